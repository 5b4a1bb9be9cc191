"""Each row's nearest rows in its own class, for the checks on training data."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

NEIGHBOURS = 12
MOST_NEIGHBOURS = 1000
#: About this many rows, over all classes, stand for the table in a first look.
SAMPLE = 300


class ClassNeighbours:
    """The distinct rows of one class, each column scaled by its usual spread.

    Attributes
    ----------
    positions : ndarray of int
        Where the rows stand in the table.
    Z : ndarray or sparse matrix
    digits : ndarray or None
        What :func:`last_digits` gives for the whole table, if that is dense.
    reach : int
        The number of neighbours in the largest family that is looked for.
    """

    def __init__(
        self,
        Z: Any,
        positions: NDArray,
        digits: NDArray | None,
        n_sampled: int,
    ) -> None:
        self.Z = Z
        self.positions = positions
        self.digits = digits
        self.reach = min(max(NEIGHBOURS, len(positions) // 8), MOST_NEIGHBOURS)
        self.sampled = evenly_spaced(len(positions), n_sampled)

    @cached_property
    def sample(self) -> tuple[NDArray, NDArray]:
        """What `nearest` returns for the rows `sampled`, as far as `reach`."""
        return self.nearest(self.sampled, self.reach)

    def cells_moved(self) -> NDArray:
        """Count the cells in which each row of `sampled` differs from its nearest."""
        return (self.Z[self.sampled] != self.Z[self.sample[0][:, 0]]).sum(axis=1)

    def nearest(self, which: NDArray, k: int) -> tuple[NDArray, NDArray]:
        """Return the `k` neighbours of the rows `which` of `Z`, and their distances."""
        n_rows = len(self.positions)
        k = min(k, n_rows - 1)
        squares = row_norms(self.Z, squared=True)
        nearest, distances = np.empty((len(which), k), int), np.empty((len(which), k))
        for batch in gen_batches(len(which), max(1, 2**22 // n_rows)):
            rows = which[batch]
            products = safe_sparse_dot(self.Z[rows], self.Z.T, dense_output=True)
            squared = squares[rows, None] + squares - 2 * products
            squared[np.arange(len(rows)), rows] = np.inf
            near = squared.argpartition(k - 1, axis=1)[:, :k]
            squared = np.take_along_axis(squared, near, axis=1)
            nearest[batch] = np.take_along_axis(near, squared.argsort(axis=1), axis=1)
            distances[batch] = np.sqrt(np.sort(squared, axis=1).clip(0))
        return nearest, distances


def about_as_large(
    members: ClassNeighbours, classes: list[ClassNeighbours]
) -> list[ClassNeighbours]:
    """Return the classes that are large enough to show any trait that this one does."""
    least = 0.8 * len(members.positions)
    return [other for other in classes if len(other.positions) >= least]


def evenly_spaced(n_rows: int, most: int) -> NDArray:
    """Return at most `most` row numbers, spread over the table."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).astype(int)


def last_digits(Z: NDArray) -> NDArray:
    """Return each column's least step, or 0 for a column of codes or of few values."""
    gaps = np.diff(np.sort(Z, axis=0), axis=0)
    n_steps = np.count_nonzero(gaps, axis=0)
    many_valued = n_steps >= max(10, n_steps.max() / 10)
    return np.where(many_valued, gaps.min(axis=0, where=gaps > 0, initial=np.inf), 0)


def neighbours_by_class(X: Any, codes: NDArray, rows: NDArray) -> list[ClassNeighbours]:
    """Prepare the search among the `rows` of each class that has five or more."""
    members = [rows[codes[rows] == code] for code in np.unique(codes[rows])]
    members = [positions for positions in members if len(positions) >= 5]
    if not members:
        return []
    n_sampled = max(8, SAMPLE // len(members))
    if issparse(X):
        return [ClassNeighbours(X[p], p, None, n_sampled) for p in members]

    sample = X[rows[evenly_spaced(len(rows), SAMPLE)]]
    sample = np.sort(np.where(np.isfinite(sample), sample, 0), axis=0)
    low, centre, high = sample[(len(sample) * np.array([0.05, 0.5, 0.95])).astype(int)]
    spread = np.where(high > low, high - low, sample[-1] - sample[0])
    spread[spread == 0] = 1
    digits = last_digits(sample / spread)

    classes = []
    for positions in members:
        Z = X[positions] - centre
        Z /= spread
        Z[np.isnan(Z)] = 0
        Z.clip(-100, 100, out=Z)  # or a wild cell would cost the distances their digits
        classes.append(ClassNeighbours(Z, positions, digits, n_sampled))
    return classes
