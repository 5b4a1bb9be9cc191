"""Fast stand-ins for the methods of a fitted scikit-learn estimator.

libsvm evaluates one row at a time. Here a Gaussian `SVC` or `OneClassSVM`, alone or at
the end of a pipeline, evaluates blocks of rows. Any other estimator keeps its own
methods. The stand-ins take a finite float array, unchecked, and can be pickled.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import logit
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, OneClassSVM

from rejlib.kernels import GaussianKernel, KernelExpansion
from rejlib.threads import by_blocks


def scorer(estimator: Any) -> Callable:
    """Return a fitted estimator's `decision_function`, or else its log-odds.

    Two classes give one score a row, positive for the second class.

    Examples
    --------
    >>> svc = SVC(C=100).fit([[0.0], [2.0]], ["a", "b"])
    >>> scorer(svc)(np.array([[0.0], [2.0]])).round(3)
    array([-1.,  1.])
    """
    svm = _gaussian_svm(estimator)
    if svm is not None and len(svm.intercept_) == 1:
        # scikit-learn has no public name for the number that gamma="scale" stands for.
        terms = svm.support_vectors_, svm.dual_coef_[0], svm.intercept_, svm._gamma
        return _after_transformers(estimator, KernelExpansion(*terms))
    return getattr(estimator, "decision_function", partial(_log_odds, estimator))


def predictor(classifier: Any) -> Callable:
    """Return a fitted classifier's `predict`.

    Examples
    --------
    >>> svc = SVC().fit([[0.0], [2.0], [4.0]], ["a", "b", "c"])
    >>> predictor(svc)(np.array([[0.1], [3.9]])).tolist()
    ['a', 'c']
    """
    svc = _gaussian_svm(classifier)
    if type(svc) is not SVC or svc.break_ties:
        return classifier.predict
    kernel = GaussianKernel(svc.support_vectors_, svc._gamma)
    width = max(*kernel.columns.shape, len(svc.intercept_))
    vote = partial(by_blocks, partial(_vote, svc, kernel), width=width)
    return _after_transformers(classifier, vote)


def _after_transformers(estimator: Any, last: Callable) -> Callable:
    """Put a pipeline's transformers, if `estimator` is one, in front of `last`."""
    return partial(_through, estimator, last) if type(estimator) is Pipeline else last


def _through(pipeline: Pipeline, last: Callable, X: np.ndarray) -> np.ndarray:
    for _, step in pipeline.steps[:-1]:
        X = X if step in (None, "passthrough") else step.transform(X)
    if np.isnan(X := np.asarray(X, dtype=float)).any():
        raise ValueError("The pipeline's transformers turn some rows into NaN.")
    return last(X)


def _gaussian_svm(estimator: Any) -> Any:
    """Find a dense Gaussian SVM. A subclass may score otherwise, so it is not one."""
    svm = estimator[-1] if type(estimator) is Pipeline else estimator
    gaussian = type(svm) in (SVC, OneClassSVM) and svm.kernel == "rbf"
    return svm if gaussian and not issparse(svm.support_vectors_) else None


def _vote(svc: SVC, kernel: GaussianKernel, X: np.ndarray) -> np.ndarray:
    """Let each pair of classes i < j cast a vote, as libsvm does."""
    n_classes, K = len(svc.classes_), np.exp(kernel.exponent(X)).T
    i, j = np.nonzero(~np.tri(n_classes, dtype=bool))
    # sums[c, r] is what class c's support vectors add against its r-th rival.
    edges = pairwise([0, *np.cumsum(svc.n_support_)])
    sums = np.array([svc.dual_coef_[:, a:b] @ K[a:b] for a, b in edges])
    scores = (sums[i, j - 1] + sums[j, i]).T + svc.intercept_
    # scikit-learn turns libsvm's sign round when there are two classes.
    votes = np.where(scores > 0 if n_classes > 2 else scores < 0, i, j)
    votes += n_classes * np.arange(len(X))[:, None]  # each row has its own ballot boxes
    counts = np.bincount(votes.ravel(), minlength=len(X) * n_classes)
    return svc.classes_[counts.reshape(len(X), n_classes).argmax(axis=1)]


def _log_odds(estimator: Any, X: np.ndarray) -> np.ndarray:
    p = np.asarray(estimator.predict_proba(X), dtype=float)[:, 1]
    return logit(p.clip(1e-15, 1 - 1e-15))
