"""The Gaussian kernel, and weighted sums of it, as matrix products."""

import numpy as np
from numpy.lib.introspect import opt_func_info
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from rejlib.threads import by_blocks

MAX_REACH = 100.0  # in kernel widths; the product's error is 2e-16 times its square

_ROUNDER = np.float64(1.5 * 2**39)  # floats of this size are 1/8192 apart
_HALF_EXP = np.append(np.exp(-np.arange(40 * 8192) / 8192) / 2, 0)
_NUMPY_EXP_IS_FAST = any(
    loop["current"].startswith(("AVX512", "X86_V4"))
    for loop in opt_func_info("^exp$", "float64").get("exp", {}).values()
)


class GaussianKernel:
    """The kernel exp(-gamma ||x - c||^2) between any rows x and fixed centres c.

    In units of the kernel's width the exponent is 2 x.c - x.x - c.c, which is one
    matrix product of the rows (x, x.x, 1) with the columns (2c, -1, -c.c).

    Parameters
    ----------
    centres : array-like of shape (n_centres, n_features)
    gamma : float
    """

    def __init__(self, centres: ArrayLike, gamma: float) -> None:
        centres = np.asarray(centres, dtype=float)
        # The three terms cancel, so a large common offset would cost digits.
        self.origin = centres.mean(axis=0)
        self.scale = np.sqrt(gamma)
        centres = (centres - self.origin) * self.scale
        squares = np.einsum("ij,ij->i", centres, centres)
        self.reach = np.sqrt(squares.max())
        self.columns = np.vstack([2 * centres.T, -np.ones(len(centres)), -squares])

    def exponent(self, X: np.ndarray) -> np.ndarray:
        """Return -gamma ||x - c||^2, of shape (n_rows, n_centres)."""
        # 30 widths beyond every centre the kernel is 0, so clipping changes nothing.
        limit = (self.reach + 30) / max(self.scale, 1e-150)
        X = (X - self.origin).clip(-limit, limit) * self.scale
        if self.reach > MAX_REACH:
            return -cdist(X, self.columns[:-2].T / 2, "sqeuclidean")
        rows = np.ones((len(X), X.shape[1] + 2))
        rows[:, :-2], rows[:, -2] = X, np.einsum("ij,ij->i", X, X)
        return rows @ self.columns


def gaussian_kernel(A: ArrayLike, B: ArrayLike, gamma: float) -> np.ndarray:
    """Return exp(-gamma ||a - b||^2) for each row a of `A` and each row b of `B`.

    Examples
    --------
    >>> gaussian_kernel([[0, 0]], [[0, 0], [1, 1]], gamma=0.5).round(3)
    array([[1.   , 0.368]])
    """
    exponent = GaussianKernel(B, gamma).exponent(np.asarray(A, dtype=float))
    return np.exp(exponent, out=exponent)


def table_exp(x: np.ndarray) -> np.ndarray:
    """Overwrite an array of -1e11 < x <= 0 with exp(x), by looking it up.

    Split x into a multiple g of 1/8192 and a small rest r. Then exp(g) is in a table,
    and exp(r) is 1 + r + r^2/2 = ((r + 1)^2 + 1) / 2 to within 4e-14. Below -40 the
    result is 0. Unless NumPy has AVX-512, this takes half the time of its `exp`.

    Examples
    --------
    >>> table_exp(np.array([0.0, -1.0, -50.0])).round(12).tolist()
    [1.0, 0.367879441171, 0.0]
    """
    g, spare = np.empty((2, *x.shape))
    np.add(x, _ROUNDER, out=g)
    # Consecutive floats have consecutive bit patterns, which count the steps to g.
    steps = np.subtract(_ROUNDER.view(np.int64), g.view(np.int64), spare.view(np.int64))
    g -= _ROUNDER + 1
    x -= g  # r + 1
    x *= x
    x += 1
    x *= _HALF_EXP.take(steps, mode="clip", out=g)
    return x


class KernelExpansion:
    """The functions f(x) = sum_i weights[i] K(centres[i], x) + intercept.

    Parameters
    ----------
    centres : array-like of shape (n_centres, n_features)
        The support vectors, pooled over all machines.
    weights : array-like of shape (n_centres, n_outputs) or (n_centres,)
        One column for each machine.
    intercept : float or array-like of shape (n_outputs,)
    gamma : float

    Examples
    --------
    >>> f = KernelExpansion([[0.0], [2.0]], [1.0, -1.0], intercept=0.5, gamma=1.0)
    >>> f([[0.0], [1.0], [1e300]]).round(3)
    array([1.482, 0.5  , 0.5  ])
    """

    def __init__(
        self, centres: ArrayLike, weights: ArrayLike, intercept: ArrayLike, gamma: float
    ) -> None:
        self.kernel = GaussianKernel(centres, gamma)
        self.weights = np.ascontiguousarray(weights, dtype=float)
        self.intercept = np.asarray(intercept, dtype=float)
        # The table must cost less than 1e-9. Without an intercept to swamp them, the
        # tiny values that it drops would matter too.
        light = np.abs(self.weights).sum(axis=0).max() * 4e-14 < 1e-9
        self.look_up = light and self.intercept.all() and self.kernel.reach <= MAX_REACH

    def __call__(self, X: ArrayLike) -> np.ndarray:
        """Return the values at the rows of `X`: a column for each of `weights`."""
        width = max(self.kernel.columns.shape)
        return by_blocks(self._block, np.asarray(X, dtype=float), width)

    def _block(self, X: np.ndarray) -> np.ndarray:
        x = self.kernel.exponent(X)
        K = table_exp(x) if self.look_up and not _NUMPY_EXP_IS_FAST else np.exp(x, x)
        return K @ self.weights + self.intercept
