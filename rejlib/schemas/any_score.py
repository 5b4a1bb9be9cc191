"""Rejection by any one score (chapter 22)."""

from typing import Any

from numpy.typing import NDArray
from sklearn.base import clone

from rejlib import classifiers, machines
from rejlib.base import RejectingClassifier
from rejlib.calibration.training import TrainingSet
from rejlib.inputs.rows import Rows
from rejlib.scores import SCORES, Score


class ScoreRejection(RejectingClassifier):
    """Any classifier, with any one score.

    Foreign rows in `y` teach it nothing. The other parameters are those of
    :class:`~rejlib.base.RejectingClassifier`.

    Parameters
    ----------
    classifier : estimator, optional
        Left out, it is a logistic regression on encoded and scaled columns, since the
        standard scores are defined on a softmax.
    rejector : str, Score or outlier detector, default="probability"
        A name ("probability", "margin", "energy", "neighbour", "mahalanobis" or
        "relative-mahalanobis"), an object from :mod:`rejlib.scores`, or a detector of
        scikit-learn or PyOD. The first three are read from the classifier. The others
        are fitted to all native rows, so they need `fit` even if it is frozen. A
        detector gets the columns in their own units, so put a scaler before it.

    Attributes
    ----------
    rejector_ : Score or estimator

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from rejlib import ScoreRejection
    >>> X, y = load_wine(return_X_y=True)
    >>> model = ScoreRejection(rejector="mahalanobis").fit(X, y)
    >>> model.predict([X[0], 2 * X[0]]).tolist()
    [0, -1]
    """

    def __init__(
        self,
        classifier: Any = None,
        rejector: Any = "probability",
        *,
        native_sensitivity: float = 0.95,
        max_error: float | None = None,
        confidence: float = 0.9,
        threshold: float | None = None,
        foreign_label: Any = "auto",
        cv: Any = 10,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            classifier,
            native_sensitivity=native_sensitivity,
            max_error=max_error,
            confidence=confidence,
            threshold=threshold,
            foreign_label=foreign_label,
            cv=cv,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.rejector = rejector

    def _chosen(self) -> Any:
        """Return `rejector` as an object: a `Score`, or an outlier detector."""
        if not isinstance(self.rejector, str):
            return self.rejector
        if self.rejector not in SCORES:
            raise ValueError(
                f"rejector={self.rejector!r} is no score. Choose from {list(SCORES)}, "
                "or pass an outlier detector."
            )
        return SCORES[self.rejector]()

    def _reads_classifier(self) -> bool:
        chosen = self._chosen()
        return isinstance(chosen, Score) and chosen.reads_classifier

    @property
    def is_pretrained(self) -> bool:
        """Whether frozen models give both class and score, so `calibrate` is enough."""
        score_is_ready = self._reads_classifier() or machines.is_frozen(self.rejector)
        return machines.is_frozen(self.classifier) and score_is_ready

    @property
    def row_limit(self) -> None:
        """There is none, since no part is a kernel machine unless you pass one."""
        return None

    def _needs_numbers(self) -> bool:
        reads_rows = machines.is_bare(self._chosen()) and not self._reads_classifier()
        return reads_rows or super()._needs_numbers()

    def _score_is_probability(self) -> bool:
        chosen = self._chosen()
        return isinstance(chosen, Score) and chosen.is_probability

    def _favours_empty_rows(self) -> bool:
        return not self._reads_classifier()

    def _check_score(self) -> None:
        chosen = self._chosen()
        if isinstance(chosen, Score):
            chosen.check(self.classifier, len(self.classes_))
        else:
            machines.check_detector(chosen)

    def _check_problem(self, data: TrainingSet) -> None:
        self._check_score()
        source = self.classifier if self._reads_classifier() else self._chosen()
        machines.refuse_trained_score(source, self.threshold)

    def _adopt_score(self) -> None:
        self._check_score()
        self.rejector_ = self._chosen()

    def _fit_classifier(self, natives: TrainingSet) -> Any:
        if self.classifier is None and len(self.classes_) > 1:
            return classifiers.fit_softmax(natives)
        return super()._fit_classifier(natives)

    def _fit_score(self, data: TrainingSet) -> None:
        chosen = self._chosen()
        if not isinstance(chosen, Score):
            self.rejector_ = machines.fit_detector(chosen, data.rows, self.random_state)
        elif chosen.reads_classifier:
            self.rejector_ = chosen
        else:
            self.rejector_ = clone(chosen).fit(data.rows.numbers, data.y)

    def _score(self, rows: Rows, assigned: NDArray) -> NDArray:
        if not isinstance(self.rejector_, Score):
            return machines.detector_scores(self.rejector_, rows)
        if not self.rejector_.reads_classifier:
            return self.rejector_.score_samples(rows.numbers)
        classifier, X = machines.with_input(self.classifier_, rows)
        return self.rejector_.score_samples(X, classifier)
