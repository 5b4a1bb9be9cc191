"""The scale on which `NoveltyRejection` compares rows."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.extmath import row_norms

from rejlib.inputs.scaling import RangeScaler, has_unit_rows
from rejlib.scores.points import blocks

#: The quantiles of a column's distinct values that set its bend.
MARKS = np.array([0, 0.05, 0.5, 0.95, 1])


class RowScaler(TransformerMixin, BaseEstimator):
    """Give each column a range of 1, and then each wide row a length of 1.

    The length of a wide row is mostly its brightness or its number of words, and says
    little about its class. If no cell is negative, as with pixels and counts, square
    roots are taken first, so that the largest cells do not drown the rest. Wide sparse
    rows stay sparse. In rows that are not wide, long tails are drawn in instead.

    Parameters
    ----------
    wide : bool

    Attributes
    ----------
    ranges_ : RangeScaler
    sparse_ : bool
        Whether rows are kept sparse.
    takes_roots_ : bool
    by_direction_ : bool
        Whether the scaled training rows all have one length, rows of zeros aside.
    """

    def __init__(self, wide: bool = False) -> None:
        self.wide = wide

    def fit(self, X: Any, y: Any = None) -> Self:
        """Measure each column of finite numbers."""
        self.sparse_ = self.wide and issparse(X)
        self.by_direction_ = self.wide or has_unit_rows(X)
        X = self.as_fitted(X)
        self.ranges_ = RangeScaler().fit(X)
        self.takes_roots_ = self.wide and bool((self.ranges_.low_ >= 0).all())
        if not self.sparse_:
            # Zero stays zero, unless it lies outside the column's range.
            zero = self.ranges_.clip(np.zeros((1, X.shape[1])))
            self.origin_ = self.ranges_.transform(zero)
            # A pixel that was inked in two rows says little about how dark it can get.
            self.reach_ = 1 + np.count_nonzero(zero.astype(X.dtype) != X, axis=0)
            # A constant column has no unit, so it is left to the check on cells.
            self.reach_[self.ranges_.constant_] = 0
        if not self.wide:
            self.bend_ = Bend(self.ranges_, X, self.origin_[0])
        return self

    def as_fitted(self, X: Any) -> Any:
        """Return the rows sparse if the training rows are kept so, and else dense."""
        if self.sparse_:
            return csr_array(X)
        return X.toarray() if issparse(X) else X

    def transform(self, X: Any) -> Any:
        """Return the scaled rows, in single precision."""
        return self.rows_and_lengths(X)[0]

    __call__ = transform

    def rows_and_lengths(self, X: Any) -> tuple[Any, NDArray]:
        """Return the scaled rows, and their lengths before the last step."""
        if self.sparse_:
            Z = self.ranges_.transform(csr_array(X))
            if self.takes_roots_:
                Z.data = _roots(Z.data)
            lengths = row_norms(Z)
            Z.data /= np.repeat(_divisors(lengths), np.diff(Z.indptr))
            return Z.astype(np.float32), lengths

        Z, lengths = np.empty(X.shape, dtype=np.float32), np.empty(X.shape[0])
        for batch in blocks(len(Z), 1 + 2**15 // X.shape[1]):
            rows = self.ranges_.transform(X[batch])
            rows -= self.origin_
            rows.clip(-self.reach_, self.reach_, out=rows)
            if self.takes_roots_:
                rows = _roots(rows)
            lengths[batch] = row_norms(rows)
            if self.wide:
                Z[batch] = rows / _divisors(lengths[batch, None])
            else:
                Z[batch] = self.bend_.apply(rows)
        return Z, lengths


class Bend:
    """An arcsinh for each column that draws in a long tail, and keeps a range of 1.

    It is nearly straight over most of the column's distinct values. Outside the range
    it goes on in a straight line, so that a far row stays far.
    """

    def __init__(self, ranges: RangeScaler, X: NDArray, origin: NDArray) -> None:
        marks = np.empty((5, X.shape[1]))
        for k, column in enumerate(X.T):
            values = np.unique(column.clip(ranges.low_[k], ranges.high_[k]))
            marks[:, k] = values[(MARKS * (len(values) - 1)).round().astype(int)]
        self.low, first, self.centre, last, self.high = ranges.transform(marks) - origin
        self.width = 2 * np.maximum(last - first, 0.01)
        span = self._bent(self.high) - self._bent(self.low)
        self.span = np.where(self.high - self.low > 1e-6, span, 1)

    def apply(self, rows: NDArray) -> NDArray:
        """Bend rows whose columns have been given a range of 1."""
        inside = rows.clip(self.low, self.high)
        return self._bent(inside) / self.span + (rows - inside)

    def _bent(self, rows: NDArray) -> NDArray:
        return np.arcsinh((rows - self.centre) / self.width)


def _roots(cells: NDArray) -> NDArray:
    """Return square roots. A new row may hold a negative cell, which keeps its sign."""
    return np.copysign(np.sqrt(np.abs(cells)), cells)


def _divisors(lengths: NDArray) -> NDArray:
    return np.where(lengths > 0, lengths, 1)
