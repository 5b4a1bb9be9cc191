"""Alphonso's system: one Gaussian SVM and one sigmoid for each class."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils.validation import check_is_fitted

from rejlib import validation
from rejlib.kernels import KernelExpansion
from rejlib.solver import solve
from rejlib.threads import batches


@dataclass(eq=False, repr=False)
class OneVsRestSVM(ClassifierMixin, BaseEstimator):
    """A Gaussian SVM for each class against the rest, with Platt's probabilities.

    Each machine's score f becomes a probability 1 / (1 + exp(A f + B)), where A and B
    are fitted on out-of-fold scores. The answers are those of scikit-learn's
    ``CalibratedClassifierCV(OneVsRestClassifier(SVC(...)), ensemble=False)``, to
    within the solver's tolerance. The features are used as given, so scale them first.
    It uses the cores that NumPy may use, which ``OMP_NUM_THREADS`` limits.

    Parameters
    ----------
    C : float, default=1.0
        The price of a margin violation.
    gamma : float, "scale" or "auto", default="scale"
        The kernel is exp(-gamma ||x - x'||^2). The names mean what they do in `SVC`.
    cv : int, splitter or list of (train, test), default=5
        The folds for the sigmoids. Every row must be in exactly one test part.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    n_support_ : ndarray of shape (n_machines,)
        Each machine's number of support vectors. Two classes need one machine.
    sigmoids_ : ndarray of shape (n_machines, 2)
        Each machine's A and B.
    expansion_ : KernelExpansion
        All the machines, on their pooled support vectors.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = OneVsRestSVM(C=10).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    >>> model.predict_proba(X[:1]).round(1)
    array([[1., 0., 0.]])
    """

    C: float = 1.0
    gamma: float | str = "scale"
    cv: Any = 5

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the machines on all rows, and their sigmoids on out-of-fold scores.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
        groups : array-like of shape (n_rows,), optional
            Rows of one group, such as a speaker, stay in one fold.
        """
        self.__dict__.pop("sigmoids_", None)  # a failed refit must not look fitted
        X, y, groups = validation.check_table(self, X, y, groups)
        validation.check_row_limit(len(X))
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class, and OneVsRestSVM needs at least two.")
        if not (isinstance(self.C, Real) and self.C > 0):
            raise ValueError(f"C must be a positive number, not {self.C!r}.")
        held_out, targets = self._fit_machines(X, y, self._folds(X, y, groups), None)
        self.sigmoids_: NDArray = np.array([*map(fit_sigmoid, held_out.T, targets.T)])
        return self

    def _fit_machines(self, X: NDArray, y: NDArray, folds: list, guess: Any) -> tuple:
        """Return each machine's out-of-fold scores, and the targets that it had."""
        gamma, two = self._gamma(X), len(self.classes_) == 2
        targets = y[:, None] == (self.classes_[1:] if two else self.classes_)
        weights, b, held_out = solve(X, targets, self.C, gamma, folds, guess)
        support = weights.any(axis=1)
        self.expansion_ = KernelExpansion(X[support], weights[support], b, gamma)
        self.n_support_ = np.count_nonzero(weights, axis=0)
        return held_out, targets

    def _gamma(self, X: NDArray) -> float:
        if self.gamma == "scale":
            return 1 / (X.shape[1] * X.var() or 1)
        if self.gamma == "auto":
            return 1 / X.shape[1]
        if isinstance(self.gamma, Real) and 0 <= float(self.gamma) < np.inf:
            return float(self.gamma)
        raise ValueError(f"gamma must be 'scale', 'auto' or >= 0: {self.gamma!r}.")

    def _folds(self, X: NDArray, y: NDArray, groups: NDArray | None) -> list:
        """List each fold's training rows, test rows and gamma."""
        cv, rows = check_cv(self.cv, y, classifier=True), np.arange(len(X))
        if isinstance(self.cv, Integral | None) and groups is not None:
            if (n_groups := len(np.unique(groups))) < cv.n_splits:
                raise ValueError(f"There are {n_groups} groups. Add some, or lower cv.")
            cv = StratifiedGroupKFold(cv.n_splits)
        validation.check_class_sizes(y, getattr(cv, "n_splits", 1))
        folds = [(rows[a], rows[b]) for a, b in cv.split(X, y, groups)]
        tested = sorted(row for _, test in folds for row in test.tolist())
        if tested != rows.tolist() or any(len(train) == 0 for train, _ in folds):
            raise ValueError("cv must test every row exactly once, as KFold does.")
        return [(train, test, self._gamma(X[train])) for train, test in folds]

    def decision_function(self, X: ArrayLike) -> NDArray:
        """Return each machine's score: a column a class, or a vector for two."""
        scores = self._in_batches(X, lambda rows: self.expansion_(rows))
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return the sigmoids' outputs, scaled to sum to 1 over the classes."""
        return self._in_batches(X, self._probabilities)

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the most probable class, which need not have the top raw score."""
        best = self._in_batches(X, lambda rows: self._probabilities(rows).argmax(1))
        return self.classes_[best]

    def _in_batches(self, X: ArrayLike, function: Any) -> NDArray:
        check_is_fitted(self, "sigmoids_")
        X = validation.check_features(self, X, reset=False)
        return np.concatenate([function(rows) for rows in batches(X)])

    def _probabilities(self, X: NDArray) -> NDArray:
        z = self.expansion_(X) * self.sigmoids_[:, 0] + self.sigmoids_[:, 1]
        z = np.hstack([-z, z]) if len(self.classes_) == 2 else z
        p = 1 / (1 + np.exp(np.minimum(z, 700)))  # exp overflows just past 700
        return p / p.sum(axis=1, keepdims=True)


def fit_sigmoid(scores: NDArray, positive: NDArray) -> NDArray:
    """Return Platt's A and B: those with the least cross-entropy to his soft targets.

    Examples
    --------
    >>> fit_sigmoid(np.array([0.0, 1.0]), np.array([False, True])).round(3)
    array([-1.386,  0.693])
    """
    n = positive.sum()
    target = np.where(positive, 1 - 1 / (n + 2), 1 / (len(scores) - n + 2))
    unit = np.array([np.abs(scores).max() or 1, 1])  # so that A and B are of one size
    design = np.column_stack([scores, np.ones(len(scores))]) / unit

    def loss_and_gradient(sigmoid: NDArray) -> tuple[float, NDArray]:
        z = design @ sigmoid
        return target @ z - log_expit(z).sum(), (target - expit(-z)) @ design

    # Platt's start, the prior, is also the answer when the scores are all alike.
    start = [0, np.log((len(scores) - n + 1) / (n + 1))]
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-12)
    return best.x / unit
