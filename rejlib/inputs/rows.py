"""Rows in two forms: as the user gave them, and as numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils.extmath import row_norms

from rejlib.inputs import containers
from rejlib.inputs.encoder import TableEncoder
from rejlib.inputs.scaling import has_unit_rows

#: Rows that are predicted at a time, which bounds the memory that it takes.
BATCH = 20_000
#: If more than this share of the natives are all zeros, such a row is an ordinary one.
MOST_EMPTY = 0.01


@dataclass
class Rows:
    """Some rows of the user's `X`.

    The user's own models read `given`, and ours read `numbers`. The table is turned
    into `cells` once, and only if some part of the model needs numbers.

    Attributes
    ----------
    X : array, table, sparse matrix or list
        All that the user passed.
    encoder : TableEncoder or None
    cells : ndarray, sparse matrix or None
        These rows, as ``encoder.read`` returns them.
    positions : ndarray of int or None
        Where in `X` these rows stand. None means all of it.
    """

    X: Any
    encoder: TableEncoder | None = None
    cells: Any = None
    positions: NDArray | None = None

    @cached_property
    def given(self) -> Any:
        """The rows in the user's container."""
        if self.positions is None:
            return self.X
        return containers.take(self.X, self.positions)

    @cached_property
    def numbers(self) -> Any:
        """The rows as finite numbers."""
        if self.encoder is None:
            raise ValueError("The machines have changed since fit. Call fit again.")
        return self.encoder.expand(self.cells)

    @cached_property
    def has_first_gaps(self) -> bool:
        """Whether these rows have gaps, though training had only plain numbers."""
        if self.encoder is None or not self.encoder.is_plain() or issparse(self.cells):
            return False
        return bool(np.isnan(self.cells).any())

    @property
    def empty(self) -> NDArray:
        """Which rows are all zeros."""
        return row_norms(self.numbers) == 0

    def are_like_texts(self) -> bool:
        """Say whether the rows are of length 1 or mostly zeros, but seldom all zeros.

        A row of zeros lies nearer to each of such rows than they do to each other.
        """
        if self.encoder is None or self.empty.mean() > MOST_EMPTY:
            return False
        return has_unit_rows(self.numbers) or (self.numbers != 0).mean() < 0.1

    def __len__(self) -> int:
        if self.positions is None:
            return containers.count_rows(self.X)
        return len(self.positions)

    def __getitem__(self, which: NDArray | slice) -> "Rows":
        positions = np.arange(len(self)) if self.positions is None else self.positions
        if np.array_equal(chosen := positions[which], positions):
            return self
        cells = None if self.cells is None else self.cells[which]
        return Rows(self.X, self.encoder, cells, chosen)

    def batches(self) -> Iterator["Rows"]:
        """Yield the rows in order, at most `BATCH` at a time."""
        for start in range(0, len(self), BATCH):
            yield self[start : start + BATCH]


def read_training_rows(X: Any, native: NDArray, vectoriser: Any) -> Rows:
    """Return all of `X`, with an encoder that has learnt from its native rows."""
    encoder = TableEncoder(vectoriser)
    return Rows(X, encoder, encoder.fit_read(X, native))


def read_rows(X: Any, encoder: TableEncoder | None) -> Rows:
    """Return all of `X`, for a fitted model with this encoder, or with none."""
    rows = Rows(X, encoder, None if encoder is None else encoder.read(X))
    if len(rows) == 0:
        raise ValueError("X has no rows.")
    return rows
