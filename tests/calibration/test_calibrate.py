"""`calibrate`, p-values and the cut that moves, against closed forms."""

import numpy as np
import pytest
from scipy import stats
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from rejlib import DistanceRejection, OneClassRejection, conformal_threshold
from rejlib.calibration.held_out import Calibration
from rejlib.calibration.sources import SourceModel
from tests.examples import blobs, fit_natives, for_each, kept


def test_the_share_kept_follows_the_beta_law():
    """The score rises with |x|, which is uniform, so the share kept is known."""
    trained = LogisticRegression().fit([[-1], [1]], ["a", "b"])
    trained.intercept_[:] = 0
    rng, n, shares = np.random.default_rng(0), 59, []
    for _ in range(600):
        model = DistanceRejection(FrozenEstimator(trained), native_sensitivity=0.9)
        cut = model.calibrate(rng.uniform(-1, 1, (n, 1))).threshold_
        shares.append(1 - np.log(cut / (1 - cut)) / trained.coef_[0, 0])
    k = 6  # a tenth of n + 1
    assert stats.kstest(shares, stats.beta(n + 1 - k, k).cdf).pvalue > 0.01
    assert stats.kstest(shares, stats.beta(n - k, k + 1).cdf).pvalue < 0.01


@for_each()
def test_calibrate_learns_nothing_but_the_cut(kind):
    (X, y), (held, truth), (fresh, _) = blobs(), blobs(33, seed=1), blobs(seed=2)
    model = kind().fit(X, y)
    before = model.score_samples(fresh)
    assert model.calibrate(held, truth) is model
    assert (model.score_samples(fresh) == before).all()
    scores = model.score_samples(held)[truth != "foreign"]
    assert (model.calibration_scores_ == scores).all()
    assert model.threshold_ == pytest.approx(np.sort(scores)[4], abs=1e-4)
    counted = (1 + (scores <= before[:, None]).sum(axis=1)) / 100
    assert model.p_values(fresh) == pytest.approx(counted)


@for_each()
@pytest.mark.parametrize("n_groups", [None, 4, 9, 30])
def test_the_cut_moves_and_agrees_with_the_p_values(kind, n_groups):
    (X, y), (fresh, _) = blobs(33), blobs(300, seed=1)
    groups = n_groups and np.arange(len(y)) % n_groups
    model = kind().fit(X, y, groups)
    p, scores = model.p_values(fresh), model.score_samples(fresh)
    for share in (0.5, 0.8, 0.9, 0.95, 0.99):
        model.set_params(native_sensitivity=share)
        assert ((model.predict(fresh) == "foreign") == (p <= 1 - share)).all()
        if groups is None:
            expected = conformal_threshold(model.calibration_scores_, share)
            assert model.threshold_ == expected
    model.set_params(threshold=np.median(scores))
    assert kept(model, fresh) == pytest.approx(0.5, abs=0.01)
    assert (model.score_samples(fresh) == scores).all()


def test_a_fixed_threshold_leaves_the_other_cuts_to_calibrate():
    X, y = blobs()
    model = OneClassRejection(threshold=0).fit(X, y).set_params(threshold=None)
    with pytest.raises(NotFittedError, match="calibrate"):
        model.predict(X)
    fresh = blobs(200, seed=1)[0][:600]
    assert kept(model.calibrate(fresh), fresh) == pytest.approx(0.95, abs=0.005)


def test_bad_calibration_rows_leave_the_model_as_it_was():
    X, y = blobs()
    model = OneClassRejection().fit(X, y)
    cut = model.threshold_
    with pytest.raises(ValueError, match="are training rows"):
        model.calibrate(X, y)
    X = blobs(seed=1)[0]
    for rows, labels, message in [
        (X[:5], None, "takes 19"),
        (X, np.where(y == "a", "z", y), "'z'.*label them 'foreign'"),
        (X[180:], y[180:], "Every row of y is foreign"),
        (X[:, :1], y, "features"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.calibrate(rows, labels)
    assert model.threshold_ == cut
    with pytest.raises(NotFittedError, match="FrozenEstimator"):
        OneClassRejection().calibrate(X, y)


def sources(n_sources, noise, rng):
    """Sources of 24 rows in three classes, each source with an offset of its own."""
    y, groups = np.arange(24 * n_sources) % 3, np.arange(24 * n_sources) // 24
    X = 6 * np.eye(6)[y] + rng.normal(size=(n_sources, 6))[groups]
    return X + rng.normal(0, noise, X.shape), y, groups


@for_each()
@pytest.mark.parametrize("n_sources, noise", [(5, 0.3), (5, 0.1), (5, 1), (12, 0.1)])
def test_a_few_sources_are_enough_for_the_next(kind, n_sources, noise):
    rng, shares = np.random.default_rng(0), []
    for _ in range(40 if n_sources == 5 else 10):
        model = fit_natives(kind(), *sources(n_sources, noise, rng))
        shares.append(kept(model, sources(60, noise, rng)[0]))
    assert 0.93 <= np.mean(shares) <= 0.99


@pytest.mark.parametrize("n_sources", [3, 5, 18])
def test_the_extrapolated_cut_is_exact_for_evenly_spread_sources(n_sources):
    rng, groups = np.random.default_rng(0), np.arange(n_sources)
    cuts = [SourceModel(rng.random(n_sources), groups).cut(0.95) for _ in range(4000)]
    assert np.clip(cuts, 0, 1).mean() == pytest.approx(0.05, abs=0.006)


@pytest.mark.parametrize("n_sources", [5, 10, 18])
@pytest.mark.parametrize(
    "shape", [np.negative, lambda d: np.exp(-d)], ids=["tail", "floor"]
)
def test_few_sources_with_skewed_scores(n_sources, shape):
    rng, groups = np.random.default_rng(0), np.arange(24 * n_sources) // 24

    def scores(groups):
        centres = rng.normal(size=(groups.max() + 1, 3))[groups]
        return shape(np.sum((centres + rng.normal(0, 0.3, centres.shape)) ** 2, axis=1))

    fresh, native = scores(np.arange(5000)), np.full(len(groups), True)
    calibrations = (
        Calibration(scores(groups), native, None, groups) for _ in range(1000)
    )
    shares = [np.mean(fresh >= c.cut_for_share(0.95)) for c in calibrations]
    assert 0.935 <= np.mean(shares) <= 0.985
