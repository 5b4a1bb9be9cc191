"""What every schema shares: a classifier, a score and a threshold."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from rejlib import defaults, validation
from rejlib.folds import find_twins, make_folds, renumber
from rejlib.machines import predictor
from rejlib.threads import batches
from rejlib.thresholds import class_thresholds, conformal_rank


@dataclass(eq=False, repr=False)  # writes a constructor that only stores
class RejectingClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that answers with the foreign label when a score is too low.

    This class owns the labels, the checks on input, the classifier and the threshold.
    A schema adds `_fit_rejector` and `_score`.

    Parameters
    ----------
    classifier : estimator, optional
        Any scikit-learn classifier. It is cloned, and fitted on the native rows as
        a float array, or as a table if it holds a `ColumnTransformer`. Left out, it is
        a :class:`OneVsRestSVM` on scaled features.
    native_sensitivity : float, default=0.95
        The share of fresh natives to keep. The threshold is a conformal quantile of
        the natives' out-of-fold scores.
    threshold : float, optional
        A fixed cut on the machine's own score. It overrides `native_sensitivity`.
    foreign_label : label or "auto", default="auto"
        Marks foreign rows in `y`, and rejections in `predict`. "auto" is "foreign"
        for text and -1 for numbers, but it refuses to guess if `y` holds -1.
    cv : int, splitter or list of (train, test), default=10
        The folds that give the out-of-fold scores. A fold's model learns from fewer
        rows than the final one, so fewer folds keep more natives than were asked for.
    n_jobs : int, optional
        How many folds to fit at a time.
    random_state : int, RandomState or None, default=0
        Shuffles the rows into folds, and seeds any given estimator that has no seed.

    Attributes
    ----------
    classes_ : ndarray
        The native classes.
    foreign_label_ : label
    classifier_ : estimator
    threshold_ : float
        A row is kept when `score_samples` is at least this.
    allowances_ : ndarray of shape (n_classes,)
        Added to the score of each row sent to a class. It is 0, except for a class
        whose scores run so low that it would bear most of the rejections.
    """

    #: Whether the schema can learn from foreign rows, and whether it has to.
    _uses_foreign = False
    _needs_foreign = False
    #: Whether the score depends on the classifier, which the folds must then refit.
    _uses_classifier = True

    classifier: Any = None
    _: KW_ONLY
    native_sensitivity: float = 0.95
    threshold: float | None = None
    foreign_label: Any = "auto"
    cv: Any = 10
    n_jobs: int | None = None
    random_state: Any = 0

    @abstractmethod
    def _fit_rejector(self, X: NDArray, codes: NDArray) -> None:
        """Fit what `_score` needs. `codes` index `classes_`; -1 is a foreign row.

        It also runs on shallow copies, so it must set attributes, not alter them.
        """

    @abstractmethod
    def _score(self, X: NDArray, assigned: NDArray) -> NDArray:
        """Score rows that the classifier has sent to the classes `assigned`."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the classifier and the rejector, then set the threshold.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
            A class, or the foreign label.
        groups : array-like of shape (n_rows,), optional
            Each row's speaker or writer. A group stays in one fold, so the threshold
            is set for groups that the model has not met.
        """
        self.__dict__.pop("threshold_", None)  # a failed refit must not look fitted
        X, y, groups = validation.check_table(self, X, y, groups)
        self.foreign_label_ = validation.resolve_foreign_label(self.foreign_label, y)
        native, cv = y != self.foreign_label_, self.cv
        if not self._uses_foreign:
            cv = renumber(cv, native)
            groups = None if groups is None else groups[native]
            X, y, native = X[native], y[native], native[native]
        self.classes_ = np.unique(y[native])
        self._labels = validation.with_foreign_label(self.classes_, self.foreign_label_)
        codes = np.where(native, np.searchsorted(self.classes_, y), -1)
        self._check_problem(codes)

        if self.threshold is None:
            original, common = find_twins(X, codes)
            counted = native & (original == np.arange(len(X)))
            folds = make_folds(y, native, original, groups, cv, self.random_state)
            conformal_rank(counted.sum(), self.native_sensitivity)  # refuses too few
            if self._needs_foreign and any(native[train].all() for train, _ in folds):
                raise ValueError(
                    f"One fold holds out every row labelled {self.foreign_label_!r}. "
                    "It takes 2 distinct rows, in 2 groups if you give groups."
                )
        sources = None if groups is None else groups[native]
        self.classifier_ = self._fit_classifier(X[native], y[native], sources)
        self._classify = predictor(self.classifier_)
        self._fit_rejector(X, codes)
        if self.threshold is not None:
            self.threshold_ = float(self.threshold)
            self.allowances_ = np.zeros(len(self.classes_))
            return self

        # Score each distinct native as if it were fresh: by a model that never met it.
        results = Parallel(self.n_jobs)(
            delayed(self._judge_fold)(X[train], codes[train], X[rows])
            for train, test in folds
            if len(rows := test[counted[test] & ~common[test]])
        )
        # A fresh row that repeats a common pattern gets the final model's own score.
        if (repeated := counted & common).any():
            results.append(self._judge(X[repeated]))
        assigned, scores = map(np.concatenate, zip(*results, strict=True))
        self.threshold_, self.allowances_ = class_thresholds(
            scores, assigned, len(self.classes_), self.native_sensitivity
        )
        return self

    def _check_problem(self, codes: NDArray) -> None:
        """Refuse, before any long work, what this schema cannot fit."""
        validation.check_share(self.native_sensitivity, "native_sensitivity")
        cut = self.threshold
        if cut is not None and (not isinstance(cut, Real) or np.isnan(float(cut))):
            raise ValueError(f"threshold={cut!r} must be a number, or None.")
        if self.classifier is not None and is_regressor(self.classifier):
            raise ValueError("classifier is a regressor. Pass a classifier, like SVC.")
        frozen = isinstance(self.classifier, FrozenEstimator)
        if frozen and not np.isin(self.classifier.classes_, self.classes_).all():
            raise ValueError("y lacks a class that the frozen classifier predicts.")
        if len(self.classes_) == 0:
            raise ValueError("Every row of y is foreign. Add some native rows.")
        if self._needs_foreign and (codes >= 0).all():
            raise ValueError(
                f"{type(self).__name__} learns from foreign rows, but no row of y is "
                f"{self.foreign_label_!r}. Set foreign_label, or use NoveltyRejection, "
                "OneClassRejection or DistanceRejection, which need none."
            )
        if self.classifier is None:
            validation.check_row_limit(len(codes))

    def _copy_of(self, estimator: Any) -> Any:
        """Clone a caller's estimator, and seed it so that a refit is the same.

        One that relies on column names gets a first step that puts them back.
        """
        estimator = clone(estimator)
        settings = estimator.get_params().items()
        unseeded = [k for k, v in settings if k.endswith("random_state") and v is None]
        estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
        selects = any(isinstance(v, ColumnTransformer) for _, v in settings)
        knows_names = hasattr(estimator, "feature_names_in_")  # a frozen one may
        if (selects or knows_names) and hasattr(self, "feature_names_in_"):
            namer = FunctionTransformer(
                feature_names_out=partial(_names, self.feature_names_in_)
            )
            return make_pipeline(namer.set_output(transform="pandas"), estimator)
        return estimator

    def _fit_classifier(self, X: NDArray, y: NDArray, groups: NDArray | None) -> Any:
        if len(self.classes_) == 1:
            return DummyClassifier().fit(X, y)
        if self.classifier is not None:
            return self._copy_of(self.classifier).fit(X, y)
        cv = min(self.cv, 5) if isinstance(self.cv, Integral) else 5
        native, original = np.full(len(y), True), find_twins(X, y)[0]
        folds = make_folds(y, native, original, groups, cv, self.random_state)
        return defaults.fit_classifier(X, y, folds)

    def _judge_fold(self, X: NDArray, codes: NDArray, test: NDArray) -> tuple:
        """Judge the rows `test` by a copy of the model that is refitted to `X`."""
        model, native = copy(self), codes >= 0
        if self._uses_classifier and len(self.classes_) > 1:
            rows = X[native], self.classes_[codes[native]]
            if self.classifier is None:
                model.classifier_ = defaults.refit_classifier(self.classifier_, *rows)
            else:
                model.classifier_ = clone(self.classifier_).fit(*rows)
            model._classify = predictor(model.classifier_)
        model._fit_rejector(X, codes)
        return model._judge(test)

    def _assign(self, X: NDArray) -> NDArray:
        """Return the classifier's choice for each row, as a position in `classes_`."""
        return np.searchsorted(self.classes_, self._classify(X))

    def _judge(self, X: NDArray) -> tuple[NDArray, NDArray]:
        assigned = self._assign(X)
        return assigned, self._score(X, assigned)

    def _judge_input(self, X: ArrayLike) -> tuple[NDArray, NDArray]:
        check_is_fitted(self, "threshold_")
        X = validation.check_features(self, X, reset=False)
        results = map(self._judge, batches(X))
        assigned, scores = map(np.concatenate, zip(*results, strict=True))
        return assigned, scores + self.allowances_[assigned]

    def score_samples(self, X: ArrayLike) -> NDArray:
        """Return each row's score. Higher is more native."""
        return self._judge_input(X)[1]

    def classify(self, X: ArrayLike) -> NDArray:
        """Return the class that each row would get if nothing were rejected."""
        assigned = self._judge_input(X)[0]
        return self.classes_[assigned]

    def predict(self, X: ArrayLike) -> NDArray:
        """Return each row's class, or the foreign label if its score is too low."""
        assigned, scores = self._judge_input(X)
        return self._labels[np.where(scores >= self.threshold_, assigned, -1)]

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the share of rows that get their true label, foreign included."""
        predicted = self.predict(X)
        y = validation.check_labels(y, len(predicted))
        validation.resolve_foreign_label(self.foreign_label_, y)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(predicted == y, weights=weights))


def _names(names: NDArray, *_: Any) -> NDArray:
    """Name a transformer's output columns. Unlike a lambda, this can be pickled."""
    return names
