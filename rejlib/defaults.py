"""The machines that a schema uses when the caller passes none.

Each scales every feature by its range among the natives, and takes the kernel's width
from the distinct native rows. So neither units nor repeated rows matter.
"""

from copy import copy

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, OneClassSVM

from rejlib.folds import Folds
from rejlib.kernels import KernelExpansion
from rejlib.svm import OneVsRestSVM

C = 10.0
NU = 0.05
#: A rejector has to follow the outline of a class, so its kernel is narrower.
REJECTOR_SHARPNESS = 2.0


def default_gamma(X: NDArray) -> float:
    """Return γ as 2 over the mean squared distance between the distinct rows.

    Examples
    --------
    >>> default_gamma(np.array([[0.0], [4.0], [4.0]]))
    0.25
    """
    return float(1 / (np.unique(X, axis=0).var(axis=0).sum() or 1))


def fit_classifier(X: NDArray, y: NDArray, folds: Folds) -> Pipeline:
    """Fit a one-versus-rest SVM on natives."""
    Z = (scaler := MinMaxScaler()).fit_transform(X)
    return make_pipeline(scaler, OneVsRestSVM(C, default_gamma(Z), folds).fit(Z, y))


def refit_classifier(classifier: Pipeline, X: NDArray, y: NDArray) -> Pipeline:
    """Fit it again on a fold. Its sigmoids come from held-out scores, so they stay."""
    Z, svm = (scaler := MinMaxScaler()).fit_transform(X), copy(classifier[-1])
    guess = svm.expansion_(classifier[0].transform(X))
    svm.set_params(gamma=default_gamma(Z))._fit_machines(Z, y, [], guess)
    return make_pipeline(scaler, svm)


def fit_gate(X: NDArray, native: NDArray, scaler: MinMaxScaler) -> Pipeline:
    """Fit an SVM that separates native rows from foreign ones."""
    Z = scaler.transform(X)
    svm = SVC(C=C, gamma=REJECTOR_SHARPNESS * default_gamma(Z[native]))
    return make_pipeline(scaler, svm.fit(Z, native))


def fit_one_class(X: NDArray, scaler: MinMaxScaler) -> Pipeline:
    """Fit a one-class SVM on the distinct rows of one class."""
    Z = scaler.transform(np.unique(X, axis=0))
    svm = OneClassSVM(nu=NU, gamma=REJECTOR_SHARPNESS * default_gamma(Z), tol=1e-5)
    return make_pipeline(scaler, svm.fit(Z))


class LogRatio:
    """Scores rows by log(Σ α K / ρ), for a machine from :func:`fit_one_class`.

    It has the sign of the decision function Σ α K − ρ. Unlike that, it does not grow
    with the size of the class, and it goes on falling far from the class.
    """

    def __init__(self, machine: Pipeline) -> None:
        self.scaler, svm = machine
        weights = svm.dual_coef_[0] / svm.offset_
        self.ratio = KernelExpansion(svm.support_vectors_, weights, 0, svm.gamma)

    def __call__(self, X: NDArray) -> NDArray:
        return np.log(self.ratio(X * self.scaler.scale_ + self.scaler.min_) + 1e-300)
