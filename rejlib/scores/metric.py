"""A metric that stretches the directions in which the classes differ.

Kernel ridge regression is fitted to the class indicators, and each direction is
stretched by a power of the fit's mean squared slope along it. This is one round of the
recursive feature machine of Radhakrishnan, Beaglehole, Pandit and Belkin (2024).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array, issparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from rejlib.inputs.scaling import variances
from rejlib.scores.points import Points, blocks

#: The metric is learnt from at most this many rows.
METRIC_ROWS = 1500
#: The kernel is exp(-SHARPNESS) at the mean squared distance between rows.
SHARPNESS = 2.0
RIDGE = 0.005
#: The slopes are taken at this many of the rows.
SLOPE_ROWS = 300
#: A direction of no use for telling classes apart keeps this share of the mean slope.
SLOPE_FLOOR = 0.05
#: At most this many directions are stretched.
RANK = 64
#: The power of the squared slope that stretches a direction; 0.5 is the slope itself.
POWER = 0.4
#: In a table, each column is first stretched on its own, in a round on fewer rows.
COLUMN_POWER = 0.25
COLUMN_ROWS = 500
#: Rows of many columns are stretched less, since a sample says less about each column.
WIDE_POWER = 0.25
#: A dense row says enough about one column, and a sparse one about this many in use.
SPARSE_COLUMNS_PER_ROW = 10
#: Rows with a smaller total variance than this are all alike.
NO_SPREAD = 1e-10


def metric_rows(n_rows: int) -> int:
    """Return the most rows from which a table of this size learns its metric.

    The time grows as their cube. From 2,000 rows on it is therefore a quarter of the
    table, and at least 1,000, which also leaves enough other rows to set the cut.
    """
    if n_rows < 2000:
        return METRIC_ROWS
    return min(METRIC_ROWS, max(1000, n_rows // 4))


class Metric:
    """The stretch that is learnt from some scaled rows.

    Parameters
    ----------
    Z : ndarray or CSR array
        Some 1,500 rows at most, as `RowScaler` returns them, in random order.
    codes : ndarray of int
    wide : bool
        Whether the rows are compared by direction.

    Attributes
    ----------
    columns : ndarray of int, or slice
        The columns that `directions` spans: of sparse rows, only those in use.
    directions : ndarray of shape (n_columns, n_directions)
        Orthonormal.
    stretches : ndarray of shape (n_directions,)
        Each is at least 1, which is the stretch of every other direction.
    """

    def __init__(self, Z: Any, codes: NDArray, *, wide: bool) -> None:
        self.wide = wide
        self.columns: Any = slice(None)
        if issparse(Z):
            self.columns = np.union1d(Z.indices, [0])
            sample = Z[:, self.columns]
        else:
            Z = Z.clip(-1, 1)  # or a wild cell would set the kernel's width
            sample = Z - Z.mean(axis=0)

        classes = np.unique(codes)
        self.column_stretches = np.float32(1)
        self.directions = np.eye(sample.shape[1], 1, dtype=np.float32)
        self.stretches = np.ones(1)
        if len(classes) > 1 and variances(sample).sum() > NO_SPREAD:
            indicators = codes[:, None] == classes
            # Few classes say little about where further ones may lie.
            damping = 1 - 1 / len(classes)
            # With too many columns, it would pull apart only the rows that it has seen.
            columns_per_row = SPARSE_COLUMNS_PER_ROW if issparse(Z) else 1
            damping *= min(1, columns_per_row * sample.shape[0] / sample.shape[1])
            if not wide:
                few = slice(COLUMN_ROWS)
                H = slope_weights(sample[few] @ sample[few].T, indicators[few])
                slopes = column_slopes(sample[few], H)
                self.column_stretches = slopes ** np.float32(damping * COLUMN_POWER)
                sample = sample * self.column_stretches
            gram = safe_sparse_dot(sample, sample.T, dense_output=True)
            H = slope_weights(gram, indicators)
            self.directions, slopes = steepest_directions(sample, H, np.vdot(H, gram))
            self.stretches = slopes ** (damping * (WIDE_POWER if wide else POWER))

        # Every metric gives a total variance of 1, so that folds score on one scale.
        dense = self._dense_coordinates(Z[:SLOPE_ROWS])
        spread = dense.var(axis=0).sum()
        if issparse(Z):
            spread += variances(sample).sum()
        self.centre = dense.mean(axis=0)
        self.unit = float(np.sqrt(spread)) if spread > NO_SPREAD else 1.0

    def points(self, Z: Any) -> Points:
        """Return points whose Euclidean distances are the rows' in this metric."""
        dense = np.empty((Z.shape[0], len(self.centre)), dtype=np.float32)
        for batch in blocks(len(dense), 1 + 2**18 // len(self.centre)):
            dense[batch] = (self._dense_coordinates(Z[batch]) - self.centre) / self.unit
        return Points(dense, Z / np.float32(self.unit) if issparse(Z) else None)

    def matrix(self) -> NDArray:
        """Return W such that ``Z @ W`` has the points' distances, for narrow rows."""
        return self._dense_coordinates(np.eye(len(self.centre))) / self.unit

    def basis(self, sparse: bool) -> NDArray:
        """Return the directions, in the dense coordinates of the points."""
        return np.eye(len(self.stretches)) if sparse else self.directions

    def by_column(self, dense: NDArray, sparse: Any) -> Any:
        """Return the squared length that each column's part of some steps has alone."""
        weights = np.ones((dense if sparse is None else sparse).shape[1])
        weights[self.columns] += self.directions**2 @ (self.stretches**2 - 1)
        if sparse is not None:
            return csr_array(sparse.power(2) * weights)
        return self._stretch(dense, 1 / self.stretches) ** 2 * weights

    def _stretch(self, Z: NDArray, stretches: NDArray) -> NDArray:
        directions = self.directions.astype(float)
        return Z + (Z @ directions * (stretches - 1)) @ directions.T

    def _dense_coordinates(self, Z: Any) -> NDArray:
        if issparse(Z):
            # Stretching would fill the zeros. Further columns give the same distances.
            along = Z[:, self.columns] @ self.directions
            return along * np.sqrt(self.stretches**2 - 1)
        stretched = self._stretch(
            Z.astype(float) * self.column_stretches, self.stretches
        )
        if self.wide:
            stretched /= np.maximum(row_norms(stretched), NO_SPREAD)[:, None]
        return stretched


def slope_weights(gram: NDArray, indicators: NDArray) -> NDArray:
    """Return H such that Zᵀ H Z sums g gᵀ over the gradients g of a kernel ridge fit.

    The rows Z enter through `gram`, which is Z Zᵀ.

    The fit for class c is f(z) = Σⱼ Aⱼc K(z, zⱼ). Its gradient at row i is a constant
    times Σⱼ Aⱼc Kᵢⱼ zⱼ − f(zᵢ) zᵢ. Multiplied out, that needs no loop over classes.
    """
    squares = gram.diagonal()
    mean_squared_distance = 2 * float(squares.mean() - gram.mean())
    gamma = SHARPNESS / max(mean_squared_distance, NO_SPREAD)
    K = 2 * gamma * gram
    K -= gamma * squares
    K -= gamma * squares[:, None]
    np.exp(K, out=K)

    S = K[:SLOPE_ROWS].copy()
    K[np.diag_indices_from(K)] += RIDGE
    targets = (indicators - indicators.mean(axis=0)).astype(K.dtype)
    # K is symmetric, and LAPACK can factorise its transpose without a copy.
    factor = cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
    A = cho_solve(factor, targets, check_finite=False)
    fitted = S @ A

    H = S.T @ S
    H *= A @ A.T
    cross = S * (fitted @ A.T)
    H[: len(S)] -= cross
    H[:, : len(S)] -= cross.T
    H[np.diag_indices(len(S))] += row_norms(fitted, squared=True)
    return H


def column_slopes(Z: NDArray, H: NDArray) -> NDArray:
    """Return the diagonal of Zᵀ H Z over its mean, and then raised by the floor."""
    slopes = np.einsum("ij,ij->j", Z, H @ Z).clip(0)
    return slopes / (slopes.mean() + NO_SPREAD) + SLOPE_FLOOR


def steepest_directions(Z: Any, H: NDArray, trace: float) -> tuple[NDArray, NDArray]:
    """Return the top eigenvectors of Zᵀ H Z, and their slopes over that of the rest.

    `trace` is the sum of all its eigenvalues.
    """
    n_rows, n_columns = Z.shape
    basis = np.eye(n_columns, min(n_columns, RANK), dtype=np.float32)
    if n_columns > RANK:
        # Two rounds of the power method find them, with no matrix of n_columns².
        rank = min(RANK, 1 + n_rows // 4)
        basis = Z.T @ H[:, :rank]
        for _ in range(2):
            basis = np.linalg.qr(Z.T @ (H @ (Z @ basis)))[0]
    projected = Z @ basis
    slopes, rotation = np.linalg.eigh(projected.T @ (H @ projected))
    slopes = slopes.clip(0).astype(float)

    total, rest = slopes.sum(), slopes.min()
    if n_columns > RANK:
        total = max(total, trace)
        rest = (total - slopes.sum()) / (n_columns - len(slopes))
    floor = SLOPE_FLOOR * total / n_columns + NO_SPREAD
    return basis @ rotation, np.maximum(1, (slopes + floor) / (rest + floor))
