"""The novelty score, against its purpose."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rejlib import NoveltyRejection
from rejlib.curves import foreign_sensitivity_at
from rejlib.datasets import LOADERS, hold_out_classes, load_intents, make_paper_data
from rejlib.scores.metric import METRIC_ROWS


def blobs(n_classes, n_rows, n_features, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    centres = 3 * rng.normal(size=(n_classes, n_features))
    return centres[y] + rng.normal(size=(n_rows, n_features)), y


def fitted(X, y):
    """A fixed threshold skips the folds, which a test of the score does not need."""
    return NoveltyRejection(threshold=0, foreign_label=-1).fit(X, y)


def test_units_and_offsets_do_not_matter():
    X, y = blobs(3, 300, 4)
    X[:200, 3] = 7  # constant in training only
    other = X * [1e-6, 1, 1e-16, 30] + [0, 1e4, 0, 0]
    a, b = (fitted(A[:200], y[:200]).score_samples(A[200:]) for A in (X, other))
    np.testing.assert_allclose(a, b, atol=1e-2)


@pytest.mark.parametrize("n_classes", [1, 2, 5])
@pytest.mark.parametrize("n_features", [2, 20, 200])
def test_far_rows_are_rejected_in_every_direction(n_classes, n_features):
    X, y = blobs(n_classes, 150, n_features)
    model = NoveltyRejection().fit(X, y)
    steps = np.vstack([np.eye(n_features), -np.eye(n_features), np.ones(n_features)])
    for distance in (1e3, 1e300):
        far = X[0] + distance * steps
        assert np.isfinite(model.score_samples(far)).all()
        assert (model.predict(far) == -1).all()


@pytest.mark.parametrize("n_classes", [1, 3])
def test_seen_patterns_score_above_unseen_ones(n_classes):
    rng = np.random.default_rng(0)
    patterns = rng.permutation((np.arange(256)[:, None] >> np.arange(8)) & 1)
    X = patterns[rng.integers(12, size=600)]
    scores = fitted(X, rng.integers(n_classes, size=600)).score_samples(patterns)
    assert np.isfinite(scores).all() and scores[:12].min() > scores[12:].max()


def test_tied_neighbours_give_one_score_alone_and_in_a_batch():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 12))
    model = fitted(X[:300], np.zeros(300, dtype=int))
    alone = [model.score_samples([x])[0] for x in X[300:]]
    np.testing.assert_allclose(alone, model.score_samples(X[300:]), atol=1e-9)


@pytest.mark.parametrize("n_rows", [1, 5])
def test_tiny_classes_get_finite_scores(n_rows):
    X, y = blobs(2, 100, 3)
    X, y = np.vstack([X, np.full((5, 3), 9.0)]), np.r_[y, [2] * 5]
    X[-n_rows:] += np.arange(n_rows)[:, None]
    assert np.isfinite(fitted(X, y).score_samples(X + 0.1)).all()


def test_it_learns_from_foreign_rows_and_still_rejects_the_unseen():
    fresh, shares = make_paper_data(99, scale=5), []
    for seed in range(5):
        data = make_paper_data(seed)
        shown = np.isin(data.group, ["C1", "C2", "between"])
        model = NoveltyRejection().fit(data.X[shown], data.y[shown])
        rejected = model.predict(fresh.X) == "foreign"
        groups = [fresh.group == g for g in ("between", "random", "outside")]
        shares.append([rejected[g].mean() for g in (fresh.y != "foreign", *groups)])
    natives, between, random, outside = np.mean(shares, axis=0)
    assert 0.035 < natives < 0.06
    assert between >= 0.7 and random >= 0.7 and outside >= 0.99


def miss_rates(name, seed, n_train):
    """Return our foreign miss rate and the nearest neighbour's, at 95% kept."""
    data = LOADERS[name]()
    classes = np.random.default_rng(seed).permutation(np.unique(data.y))
    unseen = classes[: round(0.4 * len(classes))].tolist()
    train, test = hold_out_classes(
        data.X, data.y, unseen, max_train=n_train, random_state=seed
    )
    X, native = test.X[:1500], ~np.isin(test.original[:1500], unseen)
    ours = NoveltyRejection(threshold=0).fit(train.X, train.y).score_samples(X)
    nearest = -cdist(X, train.X).min(axis=1)
    return [1 - foreign_sensitivity_at(native, s) for s in (ours, nearest)]


@pytest.mark.parametrize("name", ["letters", "optical_digits", "pen_digits"])
def test_it_beats_the_nearest_neighbour(name):
    ours, nearest = np.mean([miss_rates(name, s, 1000) for s in range(3)], axis=0)
    assert ours < 0.8 * nearest


def test_more_rows_help_past_the_sample_that_learns_the_metric():
    few, many = (miss_rates("letters", 0, n)[0] for n in (METRIC_ROWS, 4500))
    assert many < 0.8 * few


def noisy_pen_digits(rng):
    digits = LOADERS["pen_digits"]()
    rows = rng.permutation(len(digits.y))
    y = digits.y[rows[:3000]]
    y[:300] = rng.choice(y, 300)
    return (
        digits.X[rows[:3000]],
        y,
        digits.X[rows[3000:6000]],
        digits.y[rows[3000:6000]],
    )


def overlapping_clouds(rng):
    y = rng.integers(3, size=6000)
    X = rng.normal(size=(6000, 10)) + 1.5 * np.eye(10)[y]
    return X[:3000], y[:3000], X[3000:], y[3000:]


@pytest.mark.parametrize("draw", [noisy_pen_digits, overlapping_clouds])
@pytest.mark.parametrize("cv, n_groups", [(None, None), (3, None), (None, 30)])
def test_noise_and_overlap_cost_it_no_more_than_an_svm(draw, cv, n_groups):
    X, y, fresh, truth = draw(np.random.default_rng(0))
    groups = n_groups and np.arange(len(y)) % n_groups
    model = NoveltyRejection(cv=cv).fit(X, y, groups)
    svm = make_pipeline(StandardScaler(), SVC()).fit(X, y)
    named = model.classify(fresh)
    assert np.mean(named == truth) > svm.score(fresh, truth) - 0.015
    kept = model.predict(fresh) != -1
    assert (model.predict(fresh)[kept] == named[kept]).all()
    assert 0.935 < kept.mean() < 0.975


@pytest.mark.parametrize("as_words", [False, True])
def test_it_names_150_intents_about_as_well_as_an_svm(as_words):
    intents = load_intents()
    rows = np.random.default_rng(0).permutation(np.flatnonzero(intents.y != "foreign"))
    train, test, X, y = rows[:2500], rows[2500:4500], intents.X, intents.y
    if as_words:
        X = TfidfVectorizer().fit(intents.text[train]).transform(intents.text)
    named = NoveltyRejection().fit(X[train], y[train]).classify(X[test])
    svm = SVC(C=10).fit(X[train], y[train])
    assert np.mean(named == y[test]) > svm.score(X[test], y[test]) - 0.015


def test_the_scaler_and_the_metric_give_the_models_own_distances():
    X, y = blobs(4, 200, 6)
    model = NoveltyRejection(threshold=0).fit(X, y)
    V, kept = model.scaler_(X) @ model.metric_, model.hulls_.points_.dense
    assert np.sort(cdist(V, V), None) == pytest.approx(
        np.sort(cdist(kept, kept), None), abs=1e-5
    )
