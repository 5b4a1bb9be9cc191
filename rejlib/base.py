"""What every rejecting estimator shares: three steps, called fit, calibrate and cut."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from rejlib import classifiers, machines
from rejlib.calibration.conformal import conformal_rank
from rejlib.calibration.folds import (
    check_foreign_rows_remain,
    for_kept_rows,
    make_folds,
)
from rejlib.calibration.held_out import Calibration, Verdicts
from rejlib.calibration.seen import fingerprints, refuse_training_rows
from rejlib.calibration.training import TrainingSet, training_set
from rejlib.inputs import containers, labels, settings
from rejlib.inputs.rows import Rows, read_rows
from rejlib.svm import OneVsRestSVM
from rejlib.version import VersionedEstimator


class NoCutError(ValueError, AttributeError):
    """The settings give no cut. Being an AttributeError too lets the model be shown."""


class RejectingClassifier(ClassifierMixin, VersionedEstimator, ABC):
    """A classifier, a score and a cut. A row that scores below the cut is rejected.

    `fit` trains the classifier and the score, and keeps the scores of held-out rows.
    `calibrate` replaces those with scores of rows that you give. The cut is read from
    them whenever it is needed, so `set_params` moves it without a refit.

    Parameters
    ----------
    classifier : estimator, optional
        Any scikit-learn classifier or pipeline. A clone is fitted on the native rows,
        which it gets as you gave them. ``FrozenEstimator(trained)`` is used as it is.
        Left out, it is a :class:`~rejlib.OneVsRestSVM` on encoded and scaled columns.
    native_sensitivity : float, default=0.95
        The share of fresh natives to keep, on average.
    max_error : float, optional
        Keep as many rows as can be kept while at most this share of them is wrong. A
        wrong class and an accepted foreign row are both errors. It overrides
        `native_sensitivity`. After `calibrate` on independent rows like the future
        ones, the chance of getting a cut that breaks the bound is at most
        ``1 - confidence``. After `fit` alone, or with `groups`, that chance is
        approximate, since the scores are not independent. If no cut can be certified
        it raises an error, and trying again until one is voids the guarantee.
    confidence : float, default=0.9
    threshold : float, optional
        A fixed cut on the score. It overrides the three settings above, and `fit` then
        holds out no rows.
    foreign_label : label or "auto", default="auto"
        Marks foreign rows in `y`, and rejections in `predict`. "auto" is "foreign"
        for text and -1 for numbers, but it refuses to guess if `y` holds -1.
    cv : int, splitter or list of (train, test), default=10
        The folds that give the held-out scores. A fold's model learns from fewer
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
        The cut. A row is kept when `score_samples` is at least this.
    calibration_scores_ : ndarray
        The scores of the held-out natives.
    allowances_ : ndarray of shape (n_classes,)
        The class-wise offsets: each is added to the score of a row sent to its class.
        It is 0, except for a class that would otherwise bear most of the rejections.
        Only `fit` sets them, and a score that is a probability has none.
    """

    #: Whether the schema can learn from foreign rows, and whether it has to.
    uses_foreign = False
    needs_foreign = False
    #: What a row of zeros scores, where it stands for a text with no known word.
    empty_score_: float | None = None
    #: With metadata routing on, `groups` reaches `fit` unasked.
    __metadata_request__fit = {"groups": True}

    def __init__(
        self,
        classifier: Any = None,
        *,
        native_sensitivity: float = 0.95,
        max_error: float | None = None,
        confidence: float = 0.9,
        threshold: float | None = None,
        foreign_label: Any = "auto",
        cv: Any = 10,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.classifier = classifier
        self.native_sensitivity = native_sensitivity
        self.max_error = max_error
        self.confidence = confidence
        self.threshold = threshold
        self.foreign_label = foreign_label
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    # What a schema supplies.

    @abstractmethod
    def _fit_score(self, data: TrainingSet) -> None:
        """Fit what `_score` needs, after `classifier_` has been fitted.

        It also runs on shallow copies, so it must set attributes, not alter them.
        """

    @abstractmethod
    def _score(self, rows: Rows, assigned: NDArray) -> NDArray:
        """Score rows sent to the classes `assigned`. Higher is more native."""

    def _check_problem(self, data: TrainingSet) -> None:
        """Refuse, before any long work, what this schema cannot fit."""

    def _adopt_score(self) -> None:
        """Take the place of `_fit_score`, in a schema that `is_pretrained`."""

    def _needs_numbers(self) -> bool:
        """Say whether some part reads the rows as numbers."""
        return self.classifier is None

    def _score_is_probability(self) -> bool:
        return False

    def _favours_empty_rows(self) -> bool:
        """Say whether the score is plain nearness, which a row of zeros fools."""
        return False

    @property
    def is_pretrained(self) -> bool:
        """Whether frozen models give both class and score, so `calibrate` is enough."""
        return False

    @property
    def row_limit(self) -> int | None:
        """The most training rows that `fit` takes, or None if there is no limit."""
        return settings.KERNEL_ROW_LIMIT if self.classifier is None else None

    # Step 1: fit.

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the classifier and the score, and keep the scores of held-out rows.

        Parameters
        ----------
        X : array, table, sparse matrix or list of sentences
            The default machines take words and gaps, and any units.
        y : array-like of shape (n_rows,)
            A class, or the foreign label.
        groups : array-like of shape (n_rows,), optional
            Each row's source, such as its speaker or writer. A group is held out
            whole, so the cut is set for sources that the model has not met. With fewer
            than 19 groups, the cut for 95% is extrapolated from the two worst.
        """
        self._forget()
        settings.check_cut(
            self.native_sensitivity, self.max_error, self.confidence, self.threshold
        )
        everything = self._read_training_set(X, y, groups)
        data, cv = everything, self.cv
        if not self.uses_foreign:
            data = everything[everything.native]
            cv = for_kept_rows(cv, everything.native)
        self._check_problem(data)

        if self.threshold is not None:
            self._fit_parts(data)
            self.allowances_ = np.zeros(len(self.classes_))
            return self

        if self.max_error is None:  # refuse too few rows before any long work
            conformal_rank(np.sum(data.native & data.distinct), self.native_sensitivity)
        verdicts = self._fit_and_hold_out(data, cv)
        if not self.uses_foreign:
            verdicts = self._with_foreign_rows(verdicts, everything)
        self._keep_held_out(verdicts, everything)
        return self

    def _read_training_set(self, X: Any, y: Any, groups: Any) -> TrainingSet:
        """Check the input, and record its columns, classes and foreign label."""
        X = containers.as_rows(X)
        containers.check_columns(self, X, reset=True)
        y = labels.check_classes(y, containers.count_rows(X))
        groups = labels.check_groups(groups, len(y))
        self.foreign_label_ = labels.resolve_foreign_label(self.foreign_label, y)
        native = y != self.foreign_label_
        n_used = len(y) if self.uses_foreign else native.sum()
        settings.check_row_limit(n_used, self.row_limit)
        self.classes_ = classifiers.native_classes(self.classifier, y[native])
        codes = labels.encode_labels(y, self.classes_, self.foreign_label_)

        rows = Rows(X)
        if self._needs_numbers():
            rows = classifiers.read_as_numbers(self.classifier, X, y, native)
        self.encoder_ = rows.encoder
        self.fingerprints_ = fingerprints(rows[native])
        makes_folds = self.threshold is None or self.classifier is None
        return training_set(rows, y, codes, groups, look_for_copies=makes_folds)

    def _fit_parts(self, data: TrainingSet) -> None:
        self.classifier_ = self._fit_classifier(data[data.native])
        self._fit_score(data)

    def _fit_classifier(self, natives: TrainingSet) -> Any:
        return classifiers.fit(self.classifier, natives, self.cv, self.random_state)

    def _refit_classifier(self, natives: TrainingSet) -> Any:
        """Fit the classifier for one fold. The default SVM has a quicker way."""
        is_svm = isinstance(machines.final_step(self.classifier_), OneVsRestSVM)
        if self.classifier is None and is_svm:
            return classifiers.refit_default(self.classifier_, natives)
        return self._fit_classifier(natives)

    def _fit_and_hold_out(self, data: TrainingSet, cv: Any) -> Verdicts:
        """Fit on all rows, and judge each distinct one by a model that never met it."""
        folds = make_folds(data, cv, self.random_state)
        if self.needs_foreign:
            check_foreign_rows_remain(data, folds)
        self._fit_parts(data)
        judged = data.distinct & ~data.common
        parts = Parallel(self.n_jobs)(
            delayed(self._judge_fold)(data, train, test[judged[test]])
            for train, test in folds
            if judged[test].any()
        )
        # A fresh row that repeats a common pattern gets the final model's own score.
        if data.common.any():
            parts.append(self._verdicts(data, np.flatnonzero(data.common)))
        return Verdicts.joined(parts)

    def _judge_fold(self, data: TrainingSet, train: NDArray, test: NDArray) -> Verdicts:
        model, known = copy(self), data[train]
        model.classifier_ = self._refit_classifier(known[known.native])
        model._fit_score(known)
        return model._verdicts(data, test)

    def _verdicts(self, data: TrainingSet, positions: NDArray) -> Verdicts:
        assigned, scores = self._judge(data.rows[positions])
        return Verdicts(positions, assigned, scores, assigned != data.codes[positions])

    def _with_foreign_rows(self, verdicts: Verdicts, data: TrainingSet) -> Verdicts:
        """Add the rows that the schema ignored. They count towards `max_error`."""
        verdicts.positions = np.flatnonzero(data.native)[verdicts.positions]
        foreign = np.flatnonzero(~data.native & data.distinct)
        if len(foreign) == 0:
            return verdicts
        return Verdicts.joined([verdicts, self._verdicts(data, foreign)])

    def _offsets(self, verdicts: Verdicts, data: TrainingSet) -> NDArray:
        if self._score_is_probability():
            return np.zeros(len(self.classes_))
        return verdicts.offsets(data, self.native_sensitivity)

    def _keep_held_out(self, verdicts: Verdicts, data: TrainingSet) -> None:
        verdicts = verdicts.without_slips(data, self.native_sensitivity)
        offsets = self._offsets(verdicts, data)
        # A trained classifier may have met these rows, so its errors on them mislead.
        errors_count = not machines.holds_trained_classifier(self.classifier)
        self._use(verdicts.calibration(data, offsets, errors_count))
        self.allowances_ = offsets
        if self._favours_empty_rows() and data.rows[data.native].are_like_texts():
            self.empty_score_ = verdicts.scores.min() - np.ptp(verdicts.scores)

    # Step 2: calibrate.

    def calibrate(
        self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Take the held-out scores from these rows, which the model has not seen.

        Nothing but the cut is learnt from them. So if they and the future rows are
        independent draws from one source, the guarantees of `native_sensitivity` and
        `max_error` are exact. (For `max_error` with tied scores, that rests on
        simulation.) If the score is read from a ``FrozenEstimator``, call this in
        place of `fit`.

        Parameters
        ----------
        X : array, table, sparse matrix or list of sentences
        y : array-like of shape (n_rows,), optional
            Left out, all rows are native. `max_error` needs it, with foreign rows in
            the share that you expect.
        groups : array-like of shape (n_rows,), optional
            As for `fit`.
        """
        if self.is_pretrained:
            self._adopt_trained_parts(X)
        check_is_fitted(
            self,
            msg="Call fit before calibrate. Only a score that is read from "
            "FrozenEstimator(trained) needs no fit.",
        )
        rows = self._read(X)
        groups = labels.check_groups(groups, len(rows))
        codes = None
        if y is not None:
            y = labels.check_labels(y, len(rows))
            labels.resolve_foreign_label(self.foreign_label_, y)
            codes = labels.encode_labels(y, self.classes_, self.foreign_label_)
            if (codes < 0).all():
                raise ValueError("Every row of y is foreign. Add some native rows.")

        if not self.is_pretrained:
            refuse_training_rows(self.fingerprints_, fingerprints(rows))

        assigned, scores = self._judge_with_offsets(rows)
        if codes is None:
            self._use(Calibration(scores, np.full(len(rows), True), None, groups))
        else:
            self._use(Calibration(scores, codes >= 0, assigned != codes, groups))
        return self

    def _adopt_trained_parts(self, X: Any) -> None:
        """Do what `fit` would, for a model that has nothing left to learn."""
        self.classifier_ = self.classifier
        self.classes_ = classifiers.trained_classes(self.classifier)
        self.foreign_label_ = labels.foreign_label_beside(
            self.classes_, self.foreign_label
        )
        self._adopt_score()
        self.encoder_ = None
        self.allowances_ = np.zeros(len(self.classes_))
        containers.check_columns(self, containers.as_rows(X), reset=True)

    def _use(self, calibration: Calibration) -> None:
        """Keep new held-out scores, unless they cannot give the cut that is asked."""
        if self._score_is_probability() and self.classifier is not None:
            classifiers.refuse_certainty(self.classifier_, calibration.native_scores)
        self._cut(calibration)
        self.calibration_ = calibration

    # Step 3: cut.

    def _cut(self, calibration: Calibration | None) -> float:
        settings.check_cut(
            self.native_sensitivity, self.max_error, self.confidence, self.threshold
        )
        if self.threshold is not None:
            return float(self.threshold)
        calibration = calibration or self._calibration()
        if self.max_error is not None:
            return calibration.cut_for_error(self.max_error, self.confidence)
        return calibration.cut_for_share(self.native_sensitivity)

    def _calibration(self) -> Calibration:
        check_is_fitted(self)
        if not hasattr(self, "calibration_"):
            raise NotFittedError(
                "This model has no held-out scores. Call calibrate, or fit it with "
                "threshold=None."
            )
        return self.calibration_

    @property
    def threshold_(self) -> float:
        """The cut, for the present settings."""
        check_is_fitted(self)
        try:
            return self._cut(None)
        except ValueError as error:
            raise NoCutError(*error.args) from None

    @property
    def calibration_scores_(self) -> NDArray:
        """The scores of the held-out natives."""
        return self._calibration().native_scores

    # Using the model.

    def _read(self, X: Any) -> Rows:
        check_is_fitted(self)
        X = containers.as_rows(X)
        containers.check_columns(self, X, reset=False)
        return read_rows(X, self.encoder_)

    def _assign(self, rows: Rows) -> NDArray:
        """Return the classifier's choice for each row, as a position in `classes_`."""
        return np.searchsorted(self.classes_, machines.predict(self.classifier_, rows))

    def _judge(self, rows: Rows) -> tuple[NDArray, NDArray]:
        """Return each row's class, and its score before the class's offset."""
        assigned = self._assign(rows)
        return assigned, self._score(rows, assigned)

    def _judge_with_offsets(self, rows: Rows) -> tuple[NDArray, NDArray]:
        results = [self._judge(batch) for batch in rows.batches()]
        assigned, scores = map(np.concatenate, zip(*results, strict=True))
        scores = scores + self.allowances_[assigned]
        if self.empty_score_ is not None:
            scores[rows.empty] = self.empty_score_
        return assigned, scores

    def predict(self, X: Any) -> NDArray:
        """Return each row's class, or the foreign label if its score is too low."""
        check_is_fitted(self)
        cut = self._cut(None)
        assigned, scores = self._judge_with_offsets(self._read(X))
        answers = labels.with_foreign_label(self.classes_, self.foreign_label_)
        return answers[np.where(scores >= cut, assigned, -1)]

    def classify(self, X: Any) -> NDArray:
        """Return the class that each row would get if nothing were rejected."""
        assigned = [self._assign(batch) for batch in self._read(X).batches()]
        return self.classes_[np.concatenate(assigned)]

    def score_samples(self, X: Any) -> NDArray:
        """Return each row's score. Higher is more native."""
        return self._judge_with_offsets(self._read(X))[1]

    def p_values(self, X: Any) -> NDArray:
        """Return the conformal p-value of "this row is native", for each row.

        At the default cut, `predict` rejects where it is at most
        ``1 - native_sensitivity``. With few `groups` the small ones are approximate.
        """
        return self._calibration().p_values(self.score_samples(X))

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the share of rows that get their true label, foreign included."""
        predicted = self.predict(X)
        y = labels.check_labels(y, len(predicted))
        labels.resolve_foreign_label(self.foreign_label_, y)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(predicted == y, weights=weights))

    def __sklearn_clone__(self) -> Self:
        """Share a trained pipeline, since a clone of it would lose its first steps."""
        parts = self.get_params(deep=False).items()
        trained = {name: part for name, part in parts if machines.is_frozen(part)}
        return super().__sklearn_clone__().set_params(**trained)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "allowances_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags
