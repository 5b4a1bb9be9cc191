"""A common scale for all columns, which no unit and no wild cell can upset."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

#: A cell is wild if it lies this many widths of its column's core beyond that core.
WILD = 3
#: More than this share of a column's cells is a part of the data, however far it lies.
MOST_WILD = 0.2
#: This many ranges outside its column's range, a cell starts to count by its logarithm.
REACH = 10
#: Rows with this many columns of numbers are *wide*: pictures, embeddings or texts.
WIDE = 128
#: A column is *steep* if its large values are this many times its small ones.
STEEP = 100
#: At most this many rows, spread over the table, show whether it is.
KNEE_ROWS = 5000
#: The quantiles that say so: the two deciles, each with one on either side.
SHARES = np.array([0.05, 0.1, 0.2, 0.8, 0.9, 0.95])


def tame_ranges(X: NDArray) -> NDArray:
    """Return each column's least and greatest cell, wild cells aside, as two rows.

    The *core* is the shortest interval that holds three quarters of the distinct
    values. A code such as -9999 is one value, however often it is used.

    Examples
    --------
    >>> import numpy as np
    >>> from rejlib.inputs.scaling import tame_ranges
    >>> tame_ranges(np.array([[3.0, 4.0, 5.0, 6.0, 8.0, -9999.0]]).T).tolist()
    [[3.0], [8.0]]
    """
    cells = np.array(X.T, order="C")  # a row for each column, which sorts faster
    cells.sort(axis=1)
    low, high = _fences(cells)
    n_below = np.count_nonzero(cells < low[:, None], axis=1)
    n_above = np.count_nonzero(cells > high[:, None], axis=1)
    columns = np.arange(len(cells))
    tame = cells[columns, n_below], cells[columns, -1 - n_above]
    # One far value is a code, however often it is used. But 0 may be a real amount.
    n_coded = np.zeros(len(cells), dtype=int)
    for end, n_wild in (cells[:, :1], n_below), (cells[:, -1:], n_above):
        is_code = (np.count_nonzero(cells == end, axis=1) == n_wild) & (end[:, 0] != 0)
        n_coded += np.where(is_code, n_wild, 0)
    few = n_below + n_above - n_coded <= MOST_WILD * len(X)
    return np.where(few, tame, cells[:, [0, -1]].T).astype(float)


def _fences(cells: NDArray) -> tuple[NDArray, NDArray]:
    """Return where wild cells begin, below and above, for each row of sorted cells."""
    # The distinct values go to the front, and infinities fill the rest.
    values = cells.copy()
    repeats = cells[:, 1:] == cells[:, :-1]
    np.copyto(values[:, 1:], np.inf, where=repeats)
    values.sort(axis=1)
    n_values = cells.shape[1] - np.count_nonzero(repeats, axis=1)
    n_core = np.maximum(1, 3 * n_values // 4)

    starts = np.arange((n_values - n_core).max() + 1)
    starts = np.minimum(starts, (n_values - n_core)[:, None])
    lows = np.take_along_axis(values, starts, axis=1).astype(float)
    highs = np.take_along_axis(values, starts + n_core[:, None] - 1, axis=1)
    core = np.arange(len(cells)), (highs - lows).argmin(axis=1)
    low, high = lows[core], highs[core]

    # Among a handful of values, wild ones may be the majority. There the middle nine
    # tenths of the cells are the core, if they are narrower and not all alike.
    trim = cells.shape[1] // 20
    first, last = cells[:, trim], cells[:, -1 - trim]
    by_cells = (n_values <= 10) & (first < last) & (last - first < high - low)
    low, high = np.where(by_cells, [first, last], [low, high])
    n_core[by_cells] = 2

    # A few values say little about how far the next one may lie, and two say nothing.
    margin = (WILD + 50 / n_core) * (high - low)
    margin[n_values <= 2] = np.inf
    return low - margin, high + margin


def knees(X: NDArray) -> dict[int, float]:
    """Return the steep columns, each with the size at which its logarithm sets in.

    Small and large are the first and last deciles of the distinct sizes, 0 aside. The
    large ones must vary by ratios too, or noise round 0 would pass for powers of ten.
    """
    found = {}
    sizes = np.abs(X[:: 1 + len(X) // KNEE_ROWS])
    least = sizes.min(axis=0, initial=np.inf, where=sizes > 0)
    for k in np.flatnonzero(sizes.max(axis=0) / STEEP > least):
        distinct = np.unique(sizes[sizes[:, k] > 0, k])
        if len(distinct) < 20:
            continue
        logs = np.log(distinct[(SHARES * (len(distinct) - 1)).round().astype(int)])
        lower, small, low, high, large, higher = logs
        if large - small > np.log(STEEP) and higher - high > 0.2 * (low - lower):
            found[int(k)] = float(np.exp(small))
    return found


def has_unit_rows(X: Any) -> bool:
    """Say whether each row has length 1, or 0, as embeddings and TF-IDF rows do."""
    lengths = row_norms(X)
    unit = np.abs(lengths - 1) < 0.01
    return X.shape[1] > 1 and unit.mean() > 0.5 and bool((unit | (lengths == 0)).all())


def variances(X: Any) -> NDArray:
    """Return the variance of each column of an array or a sparse matrix."""
    if issparse(X):
        return np.maximum(0, X.power(2).mean(axis=0) - X.mean(axis=0) ** 2)
    return X.var(axis=0)


class RangeScaler(TransformerMixin, BaseEstimator):
    """Make the range of each column 1, as `MinMaxScaler` does, but ignore wild cells.

    A column that spans powers of ten is taken on a logarithmic scale, except in wide
    rows. Rows of unit length already share a scale, and keep it. A sparse matrix
    is scaled but not shifted, which leaves its zeros, and its distances, as they would
    be.

    Parameters
    ----------
    spread : float, optional
        Centre the rows too, and make this their root mean squared length. A linear
        model wants that, since its penalty depends on the scale.

    Attributes
    ----------
    low_, high_ : ndarray of shape (n_columns,)
        The ends of each column's range.
    ends_ : ndarray of shape (2, n_columns)
        The same, after the step that `knees_` describes.
    knees_ : dict
        For each steep column, the c with which x first becomes arcsinh(x / c). That is
        a logarithm which also takes 0 and negative numbers.
    constant_ : ndarray of bool of shape (n_columns,)
    scale_, shift_ : ndarray of shape (n_columns,)
        Within `REACH` of the range, x becomes ``x * scale_ + shift_``.
    """

    def __init__(self, spread: float | None = None) -> None:
        self.spread = spread

    def fit(self, X: Any, y: Any = None) -> Self:
        """Measure each column of finite numbers."""
        if issparse(X) and X.shape[1] < WIDE and knees(X.toarray()):
            X = X.toarray()
        self.knees_ = {}
        if has_unit_rows(X):
            self.low_, self.high_ = np.full(X.shape[1], -1.0), np.ones(X.shape[1])
        elif issparse(X):
            self.low_, self.high_ = _sparse_ranges(X)
        else:
            self.knees_ = knees(X) if X.shape[1] < WIDE else {}
            self.low_, self.high_ = self._dense_ranges(X)
        self.ends_ = low, high = self._logged(np.array([self.low_, self.high_]))
        span = high - low
        self.constant_ = span <= 1e-14 * np.abs(high)  # but for rounding
        self.span_ = np.where(self.constant_, 1, span)
        self.scale_ = 1 / self.span_
        self.shift_ = np.zeros(len(span)) if issparse(X) else -low * self.scale_
        if self.spread is not None:
            Z = self.transform(self.clip(X))
            stretch = self.spread / (np.sqrt(variances(Z).sum()) or 1)
            centre = 0 if issparse(X) else Z.mean(axis=0)
            self.scale_ = stretch * self.scale_
            self.shift_ = stretch * (self.shift_ - centre)
        return self

    def transform(self, X: Any) -> Any:
        """Return the scaled rows, in double precision."""
        if issparse(X) and not (self.shift_.any() or self.knees_):
            Z = X.astype(float)
            Z.data = self._scale(Z.data, Z.indices)
            return Z
        return self._scale(self._logged(X.toarray() if issparse(X) else X), slice(None))

    def clip(self, X: Any) -> Any:
        """Move each wild cell to the end of its column's range."""
        if not issparse(X):
            return X.clip(self.low_, self.high_)
        X = X.astype(float)
        X.data = X.data.clip(self.low_[X.indices], self.high_[X.indices])
        return X

    def _dense_ranges(self, X: NDArray) -> NDArray:
        logged, blocks = self._logged(X), gen_batches(X.shape[1], 1 + 2**17 // len(X))
        ends = np.hstack([tame_ranges(logged[:, k]) for k in blocks])
        for k, knee in self.knees_.items():
            ends[:, k] = knee * np.sinh(ends[:, k])
        return ends

    def _logged(self, X: NDArray) -> NDArray:
        if self.knees_:
            X = X.astype(float)
        for k, knee in self.knees_.items():
            X[:, k] = np.arcsinh(X[:, k] / knee)
        return X

    def _scale(self, values: NDArray, k: NDArray | slice) -> NDArray:
        """Scale values that come from the columns `k`."""
        reach = REACH * self.span_[k]
        near = values.clip(self.ends_[0, k] - reach, self.ends_[1, k] + reach)
        if (near != values).any():
            beyond = (values - near).clip(-1e100 * reach, 1e100 * reach)
            near = near + reach * np.arcsinh(beyond / reach)
        return near * self.scale_[k] + self.shift_[k]


def _sparse_ranges(X: Any) -> tuple[NDArray, NDArray]:
    """Return the tame range of each column of a sparse matrix."""
    X = X.tocsc().astype(float)
    low, high = X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()
    # Among a few stored cells, none can be told to be wild.
    for k in np.flatnonzero(np.diff(X.indptr) >= 20):
        stored = X.data[X.indptr[k] : X.indptr[k + 1]]
        low[k], high[k] = tame_ranges(stored[:, None])[:, 0]
        if len(stored) < X.shape[0]:
            low[k], high[k] = min(low[k], 0), max(high[k], 0)
    return low, high
