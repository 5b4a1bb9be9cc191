"""The check for one impossible cell, which a distance over many columns would drown.

A cell is impossible if it is a number well outside its column's range, a gap in a
column that had none, or a new word in a column whose words all seem to be known.
"""

import numpy as np
from numpy.typing import NDArray

from rejlib.inputs.scaling import WIDE, WILD
from rejlib.scores.points import blocks

#: A column's *tail* spans this many steps between its outermost distinct values.
TAIL = 10
#: A number is impossible if it lies this many tails outside the range.
MARGIN = 2
#: An extreme that this many rows share is a *wall*, as 0 is for a count.
WALL_ROWS = 20
#: Numbers may blame about this share of the natives, and words twice as many.
FALSE_ALARMS = 0.01


class NumberCheck:
    """Finds numbers that lie more than `margin` tails outside their column's range.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
        The natives' numbers, with NaN for a gap.
    per_source : int
        How many rows one source gives. They count as one step of a tail.
    rounding : float
        A tail is at least this share of the value at its end.

    Attributes
    ----------
    ends, tails, extremes : ndarray of shape (2, n_columns)
        For the low side, and for the high side with its sign turned: where the range
        ends, how wide its tail is, and the outermost value. That differs from the end
        if it lies far from the rest, as a code such as -9999 does.
    positive : ndarray of bool of shape (n_columns,)
        The columns that stay so clear of zero that it is impossible, as an area's does.
    walls : ndarray of shape (2, n_columns)
        For each side, as above, the outermost value that a wall allows, or -inf.
    margin : float
        It is `MARGIN`, or more if the natives' own extremes stand out that far.
    """

    def __init__(self, X: NDArray, per_source: int = 1, rounding: float = 1e-6) -> None:
        outer, rows_at_extreme, lone = _outer_values(X, TAIL * per_source)
        self.extremes = outer[0]
        # A column of zeros has no unit to go by.
        floor = rounding * np.abs(outer[1]) + np.where(
            outer.any(axis=(0, 1)), 1e-100, 1e-9
        )
        # How far each extreme would lie outside, had its rows not been there.
        with np.errstate(over="ignore"):
            standing = (outer[1] - outer[0]) / np.maximum(outer[-1] - outer[1], floor)
        apart = (standing > WILD) & (outer[-1] > outer[-2])
        self.ends = np.where(apart, outer[1], outer[0])
        inner = np.where(apart, outer[-1], outer[-2])
        self.tails = np.maximum(inner - self.ends, floor)

        # Zero often stands for "unknown". Among many columns it is too often chance.
        self.positive = (self.ends[0] > self.tails[0] / 3) & (X.shape[1] < WIDE)

        self.walls = np.full(self.ends.shape, -np.inf)
        if X.shape[1] < WIDE:
            walls = _walls(X, self.extremes, WALL_ROWS * per_source)
            self.walls = np.minimum(walls, self.extremes - floor)  # rounding may cross

        by_row = np.zeros(len(X))
        np.maximum.at(by_row, rows_at_extreme[lone], standing[lone])
        allowed = max(1, int(FALSE_ALARMS * len(X)))  # one slip must not set the margin
        self.margin = MARGIN * float(np.sort(by_row)[:-allowed].max(initial=1))

    def impossible(self, X: NDArray) -> NDArray:
        """Mark the impossible cells."""
        low, high = np.maximum(self.ends - self.margin * self.tails, self.walls)
        outside = (low > X) | (-high < X) | (self.positive & (X <= 0))
        if outside.any():
            outside &= (self.extremes[0] != X) & (-self.extremes[1] != X)
        return outside


def _walls(X: NDArray, extremes: NDArray, least_rows: int) -> NDArray:
    """Allow less than one step beyond an extreme that many rows share.

    A step is the least difference between two of the column's values. So 13 is no
    month. Past a wall at 0 it is at most 1, since -1 is a common code for a gap.
    """
    n_rows = np.array([(extremes[0] == X).sum(axis=0), (-extremes[1] == X).sum(axis=0)])
    is_wall = n_rows >= least_rows
    steps = np.full(X.shape[1], np.inf)
    for k in np.flatnonzero(is_wall.any(axis=0)):
        differences = np.diff(np.unique(X[:, k]))
        steps[k] = differences.min(initial=np.inf, where=differences > 0)
    steps = np.where(extremes == 0, np.minimum(steps, 1), steps)
    return np.where(is_wall, extremes - 0.99 * steps, -np.inf)


def _outer_values(X: NDArray, tail: int) -> tuple[NDArray, NDArray, NDArray]:
    """Return the distinct values 0, 1, `tail` and `tail` + 1 steps in from each side.

    Also return a row that holds each extreme, and whether it is the only one.
    """
    ordered = np.empty(X.shape[::-1], X.dtype)
    for block in blocks(len(X), 1024):  # in one go, a long table overflows the cache
        ordered[:, block] = X[block].T
    gaps = np.isnan(ordered)
    if gaps.any():  # a column of gaps alone becomes one of zeros
        inside = np.nan_to_num(np.fmax.reduce(ordered, axis=1) / 2)
        inside += np.nan_to_num(np.fmin.reduce(ordered, axis=1) / 2)
        ordered = np.where(gaps, inside[:, None], ordered)
    rows = np.array([ordered.argmin(axis=1), ordered.argmax(axis=1)])
    ordered.sort(axis=1)
    is_new = np.full(ordered.shape, True)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    values, counts = ordered[is_new], np.count_nonzero(is_new, axis=1)

    stops = counts.cumsum()
    steps = np.minimum(np.c_[[0, 1, tail, tail + 1]], counts - 1)
    outer = np.stack([values[stops - counts + steps], -values[stops - 1 - steps]], 1)
    lone = np.array([is_new[:, :2].all(axis=1), is_new[:, -1]])
    return outer.astype(float), rows, lone


class CellCheck:
    """Finds the impossible cells of a table.

    Parameters
    ----------
    cells : ndarray of shape (n_rows, n_columns)
        The natives, as `TableEncoder.read` returns them.
    is_word : ndarray of bool of shape (n_columns,)
    per_source : int
        As for `NumberCheck`.

    Attributes
    ----------
    numbers : NumberCheck
    gapless : ndarray of bool of shape (n_columns,)
    words : dict
        For each column that takes no new word, the codes of those that it has.
    """

    def __init__(self, cells: NDArray, is_word: NDArray, per_source: int = 1) -> None:
        self.numeric = np.flatnonzero(~is_word) if is_word.any() else slice(None)
        self.numbers = NumberCheck(cells[:, self.numeric], per_source)
        self.gapless = ~np.isnan(cells).any(axis=0)

        # A new word is about as likely as a word that was seen once (Good and Turing).
        columns = np.flatnonzero(is_word)
        seen = [np.unique_counts(cells[~np.isnan(cells[:, k]), k]) for k in columns]
        once = np.array([np.sum(words.counts == 1) for words in seen])
        fewest_first = once.argsort(kind="stable")
        affordable = once[fewest_first].cumsum() <= 2 * FALSE_ALARMS * len(cells)
        self.words = {int(columns[i]): seen[i].values for i in fewest_first[affordable]}

    def impossible(self, cells: NDArray) -> NDArray:
        """Mark the impossible cells."""
        gaps = np.isnan(cells)
        found = gaps & self.gapless
        found[:, self.numeric] |= self.numbers.impossible(cells[:, self.numeric])
        for k, words in self.words.items():
            found[:, k] |= ~gaps[:, k] & (cells[:, k, None] != words).all(axis=1)
        return found


class LengthCheck:
    """Finds rows of zeros, and rows of an impossible length.

    A text with no known word is a row of zeros, which lies nearer to every text than
    they do to each other. And rows that are compared by direction lose their length.

    Parameters
    ----------
    lengths : ndarray
        Those of the natives.
    per_source : int
        As for `NumberCheck`.
    """

    def __init__(self, lengths: NDArray, per_source: int = 1) -> None:
        self.takes_zeros = bool(np.mean(lengths == 0) > 2 * FALSE_ALARMS)
        filled = np.where(lengths == 0, np.nan, lengths)
        self.numbers = NumberCheck(filled[:, None], per_source, rounding=0.02)

    def impossible(self, lengths: NDArray) -> NDArray:
        """Mark the impossible rows."""
        outside = self.numbers.impossible(lengths[:, None])[:, 0]
        return np.where(lengths == 0, not self.takes_zeros, outside)
