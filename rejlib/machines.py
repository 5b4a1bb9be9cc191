"""Fitting and asking the estimators inside a schema, be they the user's or ours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from rejlib.inputs import containers
from rejlib.inputs.rows import Rows
from rejlib.svm import shortcuts


def final_step(estimator: Any) -> Any:
    """Return the estimator at the end of a pipeline, inside a search, or frozen."""
    if isinstance(estimator, FrozenEstimator):
        return final_step(estimator.estimator)
    if isinstance(estimator, Pipeline):
        return final_step(estimator.steps[-1][1])
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
        return final_step(getattr(estimator, "best_estimator_", estimator.estimator))
    return estimator


def is_frozen(estimator: Any) -> bool:
    """Say whether this is a trained model, alone or at the end of a pipeline."""
    if isinstance(estimator, Pipeline):
        return is_frozen(estimator.steps[-1][1])
    return isinstance(estimator, FrozenEstimator)


def is_bare(detector: Any) -> bool:
    """Say whether a detector is yet to be fitted, and has no steps to make numbers."""
    return not isinstance(detector, Pipeline | FrozenEstimator)


def holds_trained_classifier(estimator: Any) -> bool:
    """Say whether some classifier in `estimator` is frozen."""
    parts = [] if estimator is None else [estimator, *estimator.get_params().values()]
    return any(isinstance(p, FrozenEstimator) and is_classifier(p) for p in parts)


def refuse_trained_score(source: Any, threshold: float | None) -> None:
    """Refuse to set a cut by a frozen model's scores on rows that it may know."""
    if threshold is None and (is_frozen(source) or holds_trained_classifier(source)):
        raise ValueError(
            "The score is read from a model that is already trained, and its own "
            "training rows would set too strict a cut. Pass it whole, as "
            "FrozenEstimator(model), and in place of fit call calibrate(X, y) with "
            "rows that it has not seen."
        )


def fit_copy(
    estimator: Any,
    X: Any,
    y: NDArray | None,
    groups: NDArray | None,
    random_state: Any,
) -> Any:
    """Clone a user's estimator, seed it so that a refit is the same, and fit it."""
    if is_frozen(estimator):
        return estimator
    estimator = clone(estimator)
    settings = estimator.get_params()
    seeds = [name for name in settings if name.endswith("random_state")]
    estimator.set_params(**{n: random_state for n in seeds if settings[n] is None})
    if groups is not None and any(map(_splits_by_groups, settings.values())):
        with config_context(enable_metadata_routing=True):
            return estimator.fit(X, y, groups=groups)
    return estimator.fit(X, y)


def _splits_by_groups(setting: Any) -> bool:
    is_splitter = hasattr(setting, "get_n_splits")
    return is_splitter and bool(
        get_routing_for_object(setting).consumes("split", ["groups"])
    )


def fit_detector(detector: Any, rows: Rows, random_state: Any) -> Any:
    """Fit a user's outlier detector. A bare one gets words and gaps as numbers."""
    if not is_bare(detector) or rows.encoder is None or rows.encoder.is_plain():
        return fit_copy(detector, rows.given, None, None, random_state)
    fitted = fit_copy(detector, rows.numbers, None, None, random_state)
    return make_pipeline(rows.encoder, fitted)


def check_detector(detector: Any) -> None:
    """Refuse a rejector that cannot score new rows after seeing natives alone."""
    scores = hasattr(detector, "decision_function") or hasattr(
        detector, "score_samples"
    )
    if not scores or is_classifier(detector):
        raise ValueError(
            "The rejector must be an outlier detector with a decision_function or "
            "score_samples. LocalOutlierFactor has them only with novelty=True."
        )


def with_input(estimator: Any, rows: Rows) -> tuple[Any, Any]:
    """Return a fitted estimator and the form of `rows` that it reads.

    Our own pipelines start with the encoder, whose work is already done. A model that
    has no way to take a gap gets it filled, or one row would fail the whole batch.
    """
    if isinstance(estimator, Pipeline) and estimator.steps[0][1] is rows.encoder:
        return estimator[1:], rows.numbers
    if rows.has_first_gaps and _fails_on_gaps(estimator):
        return estimator, containers.like(rows.X, rows.numbers)
    return estimator, rows.given


def _fails_on_gaps(estimator: Any) -> bool:
    """Say whether a model refuses gaps, and has no steps that might fill them."""
    parts = [estimator, *estimator.get_params().values()]
    has_steps = any(isinstance(part, Pipeline) for part in parts)
    return not (has_steps or get_tags(estimator).input_tags.allow_nan)


def predict(classifier: Any, rows: Rows) -> NDArray:
    """Return a fitted classifier's labels."""
    return np.ravel(shortcuts.predict(*with_input(classifier, rows)))


def binary_scores(rejector: Any, rows: Rows) -> NDArray:
    """Return a native-versus-foreign machine's decision function, or its log-odds."""
    rejector, X = with_input(rejector, rows)
    if hasattr(rejector, "decision_function"):
        return shortcuts.decision_function(rejector, X)
    p = np.asarray(rejector.predict_proba(X), dtype=float)[:, 1]
    return logit(p.clip(1e-15, 1 - 1e-15))


def detector_scores(detector: Any, rows: Rows) -> NDArray:
    """Return an outlier detector's scores, turned so that higher is more native."""
    detector, X = with_input(detector, rows)
    if not hasattr(detector, "decision_function"):
        return detector.score_samples(X)
    scores = shortcuts.decision_function(detector, X)
    # PyOD scores an outlier high, and scikit-learn scores it low.
    ancestors = type(final_step(detector)).__mro__
    is_pyod = any(kind.__module__.startswith("pyod.") for kind in ancestors)
    return -scores if is_pyod else scores
