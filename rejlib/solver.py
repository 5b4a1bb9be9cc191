"""Fit many two-class Gaussian SVMs on the same rows, sharing the work.

libsvm still solves every problem. Three things make the problems cheaper:

1. All machines and folds read one table of distances, if it fits in memory.
2. Only support vectors shape a machine. So libsvm gets a small *working set* of rows,
   which is revised until no row outside it violates the margin. The result then meets
   the optimality conditions of the whole problem.
3. A fold's working set starts from the rows nearest to the full machine's margin.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.svm import SVC

from rejlib.kernels import GaussianKernel, KernelExpansion
from rejlib.threads import batches, in_threads

GRAM_BYTES = 2**28  # the largest table that is kept: 256 MiB, and its exp as much
MAX_WORKING_SET = 5000  # its own kernel matrix takes 200 MB
THREADS = 4  # machines fitted at a time, each with such a matrix
SLACK = 5e-4  # libsvm stops when each row is about this near to its condition

#: Each row's multiplier times its sign, the intercept, and each row's score.
Machine = tuple[NDArray, float, NDArray]


class Solver:
    """Fits SVMs to some of the rows `X`, whose kernel matrix it keeps if it can."""

    def __init__(self, X: NDArray, C: float, gamma: float) -> None:
        self.X, self.C, self.gamma = X - X.mean(axis=0), C, gamma
        # libsvm itself keeps kernel values in single precision, and their exp is three
        # times as fast. Large multipliers would magnify the rounding in our scores.
        self.dtype = np.dtype(np.float32 if C <= 100 else np.float64)
        self.last_square: tuple = None, None
        self.stored = len(X) ** 2 * self.dtype.itemsize <= GRAM_BYTES
        if self.stored:
            self.log_K = self._table(GaussianKernel(X, gamma).exponent, X)
            self.K, self.log_K_gamma = self._table(np.exp, self.log_K), gamma

    def _table(self, function: Callable, X: NDArray, out: Any = None) -> NDArray:
        """Fill a square table with a function of the rows of `X`, a few at a time."""
        out = np.empty((len(X), len(X)), self.dtype) if out is None else out
        blocks = batches(out, 64), batches(X, 64)
        in_threads(lambda target, rows: np.copyto(target, function(rows)), *blocks)
        return out

    def set_gamma(self, gamma: float) -> None:
        """Change the kernel's width, seldom measuring the distances again."""
        if self.stored and gamma != self.gamma:
            # An outlier can move gamma so far that the table's rounding would show.
            if not 1e-3 < gamma / self.log_K_gamma < 1e3:
                self._table(GaussianKernel(self.X, gamma).exponent, self.X, self.log_K)
                self.log_K_gamma = gamma
            ratio = float(gamma / self.log_K_gamma)
            self._table(lambda rows: np.exp(ratio * rows), self.log_K, out=self.K)
        self.gamma = gamma

    def fit(self, train: NDArray, y: NDArray, guess: NDArray | None) -> Machine:
        """Fit the signs `y[train]`. A `guess` at every row's score saves time."""
        sign, cold = y[train], guess is None
        if np.all(sign == sign[0]):  # a fold that lacks the class
            return np.zeros(len(y)), sign[0], np.full(len(y), sign[0])
        # Few rows need no working set, least of all with no guess to start from.
        working = np.full(len(train), len(train) < (1500 if cold else 600))
        for side in np.flatnonzero(sign > 0), np.flatnonzero(sign < 0):
            working[side[:: 1 + len(side) // 300] if cold else side[0]] = True
        if guess is not None:
            margins = sign * guess[train]
            working = _widen(working | (margins < 1 + SLACK), margins, 0.7)
        for attempt in count():
            # If few rows are left out, they would not repay another round.
            working |= working.sum() > min(0.8 * len(train), MAX_WORKING_SET)
            weights, intercept, scores = self._libsvm(y, train[working])
            margins, alpha = sign * scores[train], np.abs(weights[train])
            violators = np.sum(~working & (margins < 1 - SLACK))
            # Only a support vector strictly inside the box pins the intercept down.
            if working.all() or (violators == 0 and any(alpha[alpha > 0] < self.C)):
                break
            # Rows leave the set only in the first rounds, so the loop must end.
            kept = alpha > 0 if attempt < 3 else working
            working = _widen(kept, margins, min(1, 0.25 + 3 * violators / kept.sum()))
        return weights, intercept, scores

    def _square(self, rows: NDArray) -> NDArray:
        """Return the kernel matrix of some rows. Machines often ask for the same."""
        if not self.stored:
            X = self.X[rows]
            return np.exp(self._table(GaussianKernel(X, self.gamma).exponent, X))
        key = rows.tobytes(), self.gamma
        last_key, K = self.last_square  # read as one, since threads share it
        if key != last_key:
            parts = [self.K[part].take(rows, axis=1) for part in batches(rows, 32)]
            K = np.concatenate(parts, dtype=float)
            self.last_square = key, K
        return K

    def _libsvm(self, y: NDArray, rows: NDArray) -> Machine:
        small = len(rows) <= MAX_WORKING_SET  # or libsvm computes kernel values itself
        svc = SVC(C=self.C, gamma=self.gamma, kernel="precomputed" if small else "rbf")
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svc.fit(self._square(rows) if small else self.X[rows], y[rows])
        support, alpha, b = rows[svc.support_], svc.dual_coef_[0], svc.intercept_[0]
        weights = np.bincount(support, alpha, minlength=len(y))
        if self.stored:  # a sparse vector reads only the support vectors' rows
            row = alpha.astype(self.dtype), support, [0, len(support)]
            return weights, b, (csr_array(row, (1, len(y))) @ self.K)[0] + b
        f = KernelExpansion(self.X[support], alpha, b, self.gamma)
        return weights, b, f(self.X)


def _widen(working: NDArray, margins: NDArray, growth: float) -> NDArray:
    """Add the rows of lowest margin: `growth` for each row in the set, and a few."""
    worst = np.argsort(np.where(working, np.inf, margins))
    working[worst[: int(growth * working.sum()) + max(100, len(working) // 50)]] = True
    return working


def solve(
    X: NDArray, targets: NDArray, C: float, gamma: float, folds: list, guess: Any = None
) -> tuple[NDArray, NDArray, NDArray]:
    """Fit one machine for each column of `targets`, on all rows and on each fold.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_features)
    targets : boolean ndarray of shape (n_rows, n_machines)
    C, gamma : float
    folds : list of (train, test, gamma)
        Row numbers, and the fold's own gamma. The list may be empty.
    guess : ndarray of shape (n_rows, n_machines), optional
        The scores of like machines. They change the time taken, and not the answer.

    Returns
    -------
    weights : ndarray of shape (n_rows, n_machines)
        Each row's multiplier times its sign, in the machines fitted on all rows.
    intercepts : ndarray of shape (n_machines,)
    held_out : ndarray of shape (n_rows, n_machines)
        Each row's scores from the fold that tests it.

    Examples
    --------
    >>> X, targets = np.array([[0.0], [1.0], [9.0]]), np.array([[0], [0], [1]]) == 1
    >>> weights, intercepts, _ = solve(X, targets, C=0.5, gamma=1.0, folds=[])
    >>> weights.ravel().round(2)
    array([-0.25, -0.25,  0.5 ])
    """
    solver, rows = Solver(X, C, gamma), np.arange(len(X))
    signs = np.where(targets.T, 1, -1)
    most = THREADS if len(X) > 800 else 1  # small fits are mostly Python, so they queue
    guesses: Any = [None] * len(signs) if guess is None else guess.T
    machines = in_threads(partial(solver.fit, rows), signs, guesses, most=most)
    weights, intercepts, guesses = map(np.array, zip(*machines, strict=True))
    held_out = np.zeros(targets.shape)
    for train, test, width in folds:
        solver.set_gamma(width)
        refits = in_threads(partial(solver.fit, train), signs, guesses, most=most)
        held_out[test] = np.column_stack([scores[test] for _, _, scores in refits])
    return weights.T, intercepts, held_out
