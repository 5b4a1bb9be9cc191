"""Which rows `NoveltyRejection` scores to set its cut, and what each may not see.

A hull needs no refit to leave a row out. The metric does, so rows are scored in folds:
each against all other rows, in a metric that was learnt outside its fold.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from rejlib.calibration.copies import first_alike, first_equal
from rejlib.calibration.folds import Folds
from rejlib.calibration.training import TrainingSet
from rejlib.scores.hull import RAREST
from rejlib.scores.metric import metric_rows
from rejlib.scores.row_scaler import RowScaler

#: About this many rows are scored at most. The share kept then varies by 0.6 points.
MOST_SCORED = 1500
#: So many rows that the final metric has not seen are enough, with no second metric.
ENOUGH_SCORED = 1200
MOST_FOLDS = 5
#: A class with this many held-out scores gets an offset of its own.
OWN_OFFSET = 40
#: The tag of a row from which nothing is hidden.
NO_TAG = -1


class Deck:
    """The distinct training rows, in a random order that ignores the one they came in.

    The metric is learnt from the front of the deck, and rows are scored from the back.

    Attributes
    ----------
    order : ndarray of int
        The positions in `data` of the shuffled rows.
    kept : ndarray of int
        Those that the hulls keep: the natives, less their copies.
    Z : ndarray or CSR array
        The kept rows, scaled.
    lengths : ndarray
        The length of every row of `data`, from the scaler.
    """

    def __init__(self, data: TrainingSet, scaler: RowScaler, random_state: Any) -> None:
        self.data = data
        Z, self.lengths = scaler.rows_and_lengths(data.rows.numbers)
        random = check_random_state(random_state)
        keys = Z @ random.uniform(size=Z.shape[1])
        by_content = np.lexsort([data.codes, keys.round(9)])
        order = random.permutation(by_content[data.distinct[by_content]])
        self.order = _rare_classes_last(order, data.codes)

        self.distinct_natives = self.order[data.native[self.order]]
        self.kept = self.distinct_natives
        if data.common.any():
            firsts = first_equal(Z[self.kept], data.codes[self.kept])
            self.kept = self.kept[np.unique(firsts)]
        self.Z = Z[self.kept]

    def folds(self, native_sensitivity: float, *, small_training_part: bool) -> Folds:
        """Return pairs of rows to learn from, and rows to score.

        With `small_training_part`, a fold need learn from no more than the metric does.
        """
        order, groups, n_rows = self.order, self.data.groups, len(self.order)
        # A strict cut rests on the lowest few scores, so it takes more rows.
        n_scored = max(MOST_SCORED, round(20 / (1 - native_sensitivity)))
        n_folds, n_taught = MOST_FOLDS, metric_rows(n_rows)
        if groups is None and small_training_part and n_rows > n_taught:
            n_spare = n_rows - n_taught
            n_folds = min(MOST_FOLDS, int(np.ceil(n_rows / n_spare)))
            if n_spare >= n_scored * ENOUGH_SCORED / MOST_SCORED:
                train, test = np.split(order, [max(n_taught, n_rows - n_scored)])
                return [(train, self._worth_scoring(test, native_sensitivity))]

        if groups is None:
            fold = np.arange(n_rows) * n_folds // n_rows
        else:
            fold = _group_numbers(groups[order]) % n_folds
        share_native = self.data.native[order].mean()
        back = order[-round(n_scored / share_native) :]
        scored = np.isin(order, self._worth_scoring(back, native_sensitivity))
        return [
            (order[fold != k], order[(fold == k) & scored])
            for k in np.unique(fold[scored])
        ]

    def _worth_scoring(self, rows: NDArray, native_sensitivity: float) -> NDArray:
        """Drop a row that is alone in its class, unless the cut cannot do without it.

        Left out, it would score as a foreign row does.
        """
        data = self.data
        sizes = np.bincount(data.codes[self.distinct_natives])
        alone = data.native[rows] & ~data.common[rows] & (sizes[data.codes[rows]] == 1)
        n_left = np.sum(data.native[rows] & ~alone)
        enough = (n_left + 1) * (1 - native_sensitivity) >= 1
        return rows[~alone] if enough else rows

    def with_folds(self, judged: NDArray, most_others: int) -> tuple[NDArray, NDArray]:
        """Return these natives and then some others, with a fold for each row.

        A fold holds whole groups. Without groups, the others are in no fold, or -1.
        """
        natives = self.distinct_natives
        others = natives[~np.isin(natives, judged)][:most_others]
        rows = np.concatenate([judged, others])
        if self.data.groups is not None:
            return rows, _group_numbers(self.data.groups[rows]) % MOST_FOLDS
        # A splitter may have judged a row twice.
        return rows, np.append(
            first_alike(judged) % MOST_FOLDS, np.full(len(others), -1)
        )

    def hidden_from(self, rows: NDArray) -> tuple[NDArray, NDArray]:
        """Return tags that hide from each row itself and its copies, or its group.

        A fresh row that repeats a common pattern would meet it, so that stays.
        """
        data = self.data
        tags = data.original if data.groups is None else first_alike(data.groups)
        return np.where(data.common[rows], NO_TAG, tags[rows]), tags[self.kept]


def _group_numbers(groups: NDArray) -> NDArray:
    """Number the groups from 0, in the order in which they first appear."""
    return np.unique(first_alike(groups), return_inverse=True)[1]


def offset_pools(assigned: NDArray, sizes: NDArray) -> NDArray:
    """Return a number for each class. Classes with one number share an offset.

    Many offsets from a few scores each would flatter those scores, and the cut would be
    too strict. So such classes form two pools: the rare ones, and the rest.
    """
    n_scored = np.bincount(assigned, minlength=len(sizes))
    shared = np.where(RAREST * sizes < sizes.max(), -1, -2)
    pools = np.where(n_scored >= OWN_OFFSET, np.arange(len(sizes)), shared)
    return np.unique(pools, return_inverse=True)[1]


def _rare_classes_last(order: NDArray, codes: NDArray) -> NDArray:
    """Move a few rows of very small classes to the back, where they will be scored.

    A large table would otherwise score too few of them to give them an offset.
    """
    sizes = np.bincount(codes[order] + 1)[codes[order] + 1]
    rare = sizes < min(len(order) / 100, sizes.mean() / 10)
    if len(order) <= MOST_SCORED or rare.sum() > MOST_SCORED / 10:
        return order
    return np.concatenate([order[~rare], order[rare]])
