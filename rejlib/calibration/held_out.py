"""What a model did with rows that it had not seen, and the cuts that follow."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from rejlib.calibration import conformal
from rejlib.calibration.error_bound import ErrorBound
from rejlib.calibration.offsets import class_offsets
from rejlib.calibration.sources import SourceModel, design_effect
from rejlib.calibration.training import TrainingSet
from rejlib.inputs.scaling import REACH, RangeScaler

#: Among fewer held-out rows than this, the lowest score or two can set the cut.
FEW_ROWS = 200
#: More rows with a wild cell than this are a part of the data.
MOST_SLIPS = 2


@dataclass
class Verdicts:
    """A model's answers on held-out rows, before any cut.

    Attributes
    ----------
    positions : ndarray of int
        Which of the training rows were judged.
    assigned : ndarray of int
        The class that each was sent to, as a position in ``classes_``.
    scores : ndarray
    wrong : ndarray of bool
        Whether accepting the row would be an error: it is foreign, or misclassified.
    """

    positions: NDArray
    assigned: NDArray
    scores: NDArray
    wrong: NDArray

    @classmethod
    def joined(cls, parts: list["Verdicts"]) -> "Verdicts":
        """Put the verdicts of several folds together."""
        names = [field.name for field in fields(cls)]
        return cls(
            *(np.concatenate([getattr(p, name) for p in parts]) for name in names)
        )

    def without_slips(self, data: TrainingSet, native_sensitivity: float) -> "Verdicts":
        """Drop the odd row with a cell like -9999, which would set a useless cut."""
        if len(self.scores) >= FEW_ROWS or not isinstance(data.rows.cells, np.ndarray):
            return self
        X = data.rows.numbers
        native = data.native[self.positions]
        Z = RangeScaler().fit(X[data.native]).transform(X[self.positions])
        slips = native & (np.abs(Z) > REACH).any(axis=1)
        enough = conformal.rank_at(1 - native_sensitivity, np.sum(native & ~slips)) >= 1
        if slips.sum() > MOST_SLIPS or not enough:
            return self
        return Verdicts(*(values[~slips] for values in vars(self).values()))

    def offsets(self, data: TrainingSet, native_sensitivity: float) -> NDArray:
        """Return the class-wise offsets that the natives among these rows give."""
        native = data.native[self.positions]
        n_classes = data.codes.max() + 1
        scores, assigned = self.scores[native], self.assigned[native]
        return class_offsets(scores, assigned, n_classes, native_sensitivity)

    def calibration(
        self, data: TrainingSet, offsets: NDArray, errors_count: bool
    ) -> "Calibration":
        """Return what the cuts are read from: these scores, with their offsets."""
        return Calibration(
            scores=self.scores + offsets[self.assigned],
            native=data.native[self.positions],
            wrong=self.wrong if errors_count else None,
            groups=None if data.groups is None else data.groups[self.positions],
        )


class Calibration:
    """Held-out scores, from which any cut or p-value can be read without a refit.

    Parameters
    ----------
    scores : ndarray
    native : ndarray of bool
    wrong : ndarray of bool, or None
        None if it is not known which rows would be errors.
    groups : ndarray or None
    """

    def __init__(
        self,
        scores: NDArray,
        native: NDArray,
        wrong: NDArray | None,
        groups: NDArray | None,
    ) -> None:
        scores = scores.astype(float)
        self.native_scores = scores[native]
        self.cuts = conformal.cuts_below(self.native_scores)
        self.sources = None
        if groups is not None:
            if len(np.unique(groups[native])) < 2:
                raise ValueError(
                    "All natives are in one group. Add some, or omit groups."
                )
            self.sources = SourceModel(self.native_scores, groups[native])
        self.error_bound = None
        if wrong is not None:
            rows_per_draw = 1 if groups is None else design_effect(wrong, groups)
            self.error_bound = ErrorBound(scores, wrong, rows_per_draw)
        self._known_cuts: dict[str, float] = {}  # so that predicting one row is quick

    def cut_for_share(self, native_sensitivity: float) -> float:
        """Return the cut that keeps this share of fresh natives."""
        rank = conformal.conformal_rank(len(self.cuts), native_sensitivity)
        if self.sources is None:
            return float(self.cuts[rank - 1])
        return float(min(self.cuts[rank - 1], self.sources.cut(native_sensitivity)))

    def cut_for_error(self, max_error: float, confidence: float) -> float:
        """Return the lowest cut with at most this error rate among what it accepts."""
        if self.error_bound is None:
            raise ValueError(
                "max_error takes labelled rows that the classifier has not seen. "
                "Pass them to calibrate(X, y), and set max_error after fit."
            )
        key = f"error {max_error} {confidence}"
        if key not in self._known_cuts:
            self._known_cuts[key] = self.error_bound.cut(max_error, confidence)
        return self._known_cuts[key]

    def p_values(self, scores: NDArray) -> NDArray:
        """Return the p-value of "this row is native" for each score."""
        p = conformal.conformal_p_values(self.cuts, scores)
        if self.sources is not None:
            tail = p < 1 / (self.sources.n_sources + 1)
            p[tail] = np.maximum(p[tail], self.sources.p_values(scores[tail]))
        return p
