"""The four schemas of Homenda, Luckner and Pedrycz, for any number of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import is_classifier, is_outlier_detector
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, NuSVC

from rejlib import defaults
from rejlib.base import RejectingClassifier
from rejlib.machines import scorer
from rejlib.svm import OneVsRestSVM
from rejlib.validation import check_row_limit


@dataclass(eq=False, repr=False)
class _WithRejector(RejectingClassifier):
    """A schema that asks a rejector: that of the row's class, unless all share one."""

    rejector: Any = None

    def _check_problem(self, codes: NDArray) -> None:
        super()._check_problem(codes)
        if self.rejector is None:
            check_row_limit(len(codes))
        elif self._needs_foreign and is_outlier_detector(self.rejector):
            raise ValueError("The rejector must be a two-class classifier, like SVC.")

    def _fit_gates(self, X: NDArray, native: NDArray, parts: list) -> list:
        """Fit a native-versus-foreign machine on each part of the rows."""
        if self.rejector is not None:
            return [self._copy_of(self.rejector).fit(X[p], native[p]) for p in parts]
        scaler = MinMaxScaler().fit(X[native])
        return [defaults.fit_gate(X[p], native[p], scaler) for p in parts]

    def _score(self, X: NDArray, assigned: NDArray) -> NDArray:
        scores = np.empty(len(X))
        for c in np.unique(assigned):
            rows = assigned == c
            scores[rows] = self._scorers[c](X[rows])
        return scores


class GlobalRejection(_WithRejector):
    """One gate tells native from foreign, and the classifier names what passes.

    It needs foreign rows in `y`, and rejects only what resembles them. `rejector` is
    any two-class estimator, a Gaussian SVM by default. Its `decision_function`, or
    else its log-odds, is the score. The other parameters are those of
    :class:`~rejlib.base.RejectingClassifier`.

    Attributes
    ----------
    rejector_ : estimator

    Examples
    --------
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> model = GlobalRejection().fit(data.X, data.y)
    >>> model.predict([[0.2, 0.2], [0.6, -0.6]]).tolist()
    ['C1', 'foreign']
    """

    _uses_foreign = _needs_foreign = True
    _uses_classifier = False

    def _fit_rejector(self, X: NDArray, codes: NDArray) -> None:
        (self.rejector_,) = self._fit_gates(X, codes >= 0, [slice(None)])
        self._scorer = scorer(self.rejector_)

    def _score(self, X: NDArray, assigned: NDArray) -> NDArray:
        return self._scorer(X)


class LocalRejection(_WithRejector):
    """The classifier goes first, and each class has a gate of its own.

    A gate learns from its class's natives, and from the foreign rows that the
    classifier sends to that class. A class that attracts none learns from all the
    foreign rows. The parameters are those of :class:`GlobalRejection`.

    Attributes
    ----------
    rejectors_ : list of estimators
        One for each of `classes_`.

    Examples
    --------
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> model = LocalRejection().fit(data.X, data.y)
    >>> model.predict([[-0.3, -0.3], [0.6, -0.6]]).tolist()
    ['C2', 'foreign']
    """

    _uses_foreign = _needs_foreign = True

    def _fit_rejector(self, X: NDArray, codes: NDArray) -> None:
        native, sent_to = codes >= 0, codes.copy()
        sent_to[~native] = self._assign(X[~native])
        parts = [sent_to == c for c in range(len(self.classes_))]
        parts = [part | ~native if native[part].all() else part for part in parts]
        self.rejectors_ = self._fit_gates(X, native, parts)
        self._scorers = [scorer(rejector) for rejector in self.rejectors_]


class OneClassRejection(_WithRejector):
    """The classifier goes first, and each class has a one-class SVM.

    Foreign rows in `y` are ignored. `rejector` is any outlier detector with a
    `decision_function`, which is the score. By default it is a Gaussian one-class
    SVM, scored by log(Σ α K / ρ): 0 on its boundary, and alike for all classes. The
    other parameters are those of :class:`~rejlib.base.RejectingClassifier`.

    Attributes
    ----------
    rejectors_ : list of estimators
        One for each of `classes_`.

    Examples
    --------
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> model = OneClassRejection().fit(data.X, data.y)
    >>> model.predict([[0.1, 0.1], [100, 100]]).tolist()
    ['C1', 'foreign']
    """

    def _check_problem(self, codes: NDArray) -> None:
        super()._check_problem(codes)
        scores = hasattr(self.rejector, "decision_function")
        if self.rejector is not None and (not scores or is_classifier(self.rejector)):
            raise ValueError(
                "The rejector must be an outlier detector with a decision_function."
            )

    def _fit_rejector(self, X: NDArray, codes: NDArray) -> None:
        parts = [X[codes == c] for c in range(len(self.classes_))]
        if self.rejector is None:
            scaler = MinMaxScaler().fit(X)
            self.rejectors_ = [defaults.fit_one_class(part, scaler) for part in parts]
            self._scorers: list = [defaults.LogRatio(r) for r in self.rejectors_]
        else:
            self.rejectors_ = [self._copy_of(self.rejector).fit(p) for p in parts]
            self._scorers = [scorer(rejector) for rejector in self.rejectors_]


class DistanceRejection(RejectingClassifier):
    """Chow's rule: reject a row when the classifier is unsure of its class.

    The score is the top probability. A classifier without `predict_proba` gets the
    logistic of its winning score, as in the paper's equation 14. Foreign rows in `y`
    are ignored. The parameters are those of :class:`~rejlib.base.RejectingClassifier`.

    Examples
    --------
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> model = DistanceRejection().fit(data.X, data.y)
    >>> model.predict([[0.2, 0.2], [-0.1, -0.1]]).tolist()
    ['C1', 'foreign']
    """

    def _check_problem(self, codes: NDArray) -> None:
        super()._check_problem(codes)
        if len(self.classes_) == 1:
            raise ValueError(
                "DistanceRejection measures doubt between classes, but y has one "
                "class. Use OneClassRejection or NoveltyRejection."
            )
        votes = isinstance(_core(self.classifier), SVC | NuSVC | OneVsOneClassifier)
        has_proba = hasattr(self.classifier, "predict_proba")
        if votes and not has_proba and len(self.classes_) > 2:
            raise ValueError(
                "With more than two classes this classifier's scores are vote counts, "
                "not distances. Pass OneVsRestSVM(C, gamma) as the classifier."
            )

    def _fit_rejector(self, X: NDArray, codes: NDArray) -> None:
        if not hasattr(self.classifier_, "predict_proba"):
            self._scorer = scorer(self.classifier_)

    def _score(self, X: NDArray, assigned: NDArray) -> NDArray:
        if hasattr(self.classifier_, "predict_proba"):
            return self.classifier_.predict_proba(X).max(axis=1)
        f = self._scorer(X)
        return expit(np.abs(f) if f.ndim == 1 else f.max(axis=1))

    def _judge(self, X: NDArray) -> tuple[NDArray, NDArray]:
        if type(_core(self.classifier_)) is not OneVsRestSVM:
            return super()._judge(X)
        p = self.classifier_.predict_proba(X)  # one pass gives the class and the score
        return p.argmax(axis=1), p.max(axis=1)


def _core(estimator: Any) -> Any:
    """Return the estimator at the end of a pipeline, or inside a search."""
    if isinstance(estimator, Pipeline):
        return _core(estimator[-1])
    return _core(estimator.estimator) if hasattr(estimator, "refit") else estimator
