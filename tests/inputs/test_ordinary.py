"""Ordinary input gives the right result."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from rejlib import NoveltyRejection, confusion_factors
from rejlib.calibration.folds import make_folds
from rejlib.calibration.training import training_set
from rejlib.inputs.rows import Rows
from tests.examples import ENCLOSING, NEED_NONE, blobs, for_each, kept


def with_foreign(X, y, rng):
    """Add a spread of foreign rows, for the schemas that need some."""
    wide = rng.normal(X.mean(axis=0), 4 * X.std(axis=0) + 1, (100, X.shape[1]))
    return np.vstack([X, wide]), np.append(y, ["foreign"] * 100)


@for_each([*ENCLOSING, "global", "local"])
@pytest.mark.parametrize("shape", [(500, 2), (100, 20)])
def test_one_gaussian_class_keeps_its_share(kind, shape):
    shares = []
    for seed in range(20):  # one seed's share varies by 3 points
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=shape), np.full(shape[0], "a")
        model = kind().fit(*(with_foreign(X, y, rng) if kind.needs_foreign else (X, y)))
        shares.append(kept(model, rng.normal(size=(1000, shape[1]))))
    assert 0.93 <= np.mean(shares) <= 0.98


@for_each(ENCLOSING)
@pytest.mark.parametrize("labels", ["a", "abc"])
def test_far_points_are_rejected(kind, labels):
    X, y = blobs(labels=labels)
    model = kind().fit(X[y != "foreign"], y[y != "foreign"])
    far = [[100, 100], [-1e6, 0], [1e100, -1e100]]
    assert model.predict(far).tolist() == ["foreign"] * 3


@for_each()
@pytest.mark.parametrize(
    "names, foreign, wrap",
    [
        (list("abcdef"), "foreign", np.array),
        (["a", "A"], "foreign", list),
        (["кот", "犬", "पक्षी"], "foreign", pd.Series),
        (["x", "y"], "foreign", pd.Categorical),
        (["x", "y"], "none of these", lambda y: pd.Series(y, dtype="string")),
        ([3, 200], 255, lambda y: np.array(y, dtype=np.uint8)),
        ([-1, 1], 0, np.array),
        ([1.0, 2.0], -1, np.array),
        ([7, 8], -1, lambda y: pd.Series(y, dtype="Int64")),
        ([False, True], -1, list),
    ],
)
def test_labels_come_back_whole(kind, names, foreign, wrap):
    X, codes = blobs(30, labels=range(len(names)), foreign=-1)
    labels = [*names, foreign]
    model = kind(foreign_label=foreign).fit(X, wrap([labels[c] for c in codes]))
    expected = kind(foreign_label=-1).fit(X, codes).predict(X)
    assert set(expected) == set(codes)
    assert model.predict(X).tolist() == [labels[c] for c in expected]


@for_each(NEED_NONE)
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint64])
def test_labels_that_cannot_hold_minus_one(kind, dtype):
    X, codes = blobs(labels=[0, 1], foreign=-1)
    y = codes[codes >= 0].astype(dtype)
    model = kind().fit(X[codes >= 0], y)
    predicted = model.predict(X).tolist()
    assert sorted(set(map(repr, predicted))) == [
        "-1",
        *map(repr, np.unique(y).tolist()),
    ]
    assert (
        confusion_factors(
            y, model.predict(X[codes >= 0]), foreign_label=-1
        ).strict_accuracy
        > 0.9
    )


@for_each()
def test_units_and_constant_columns_do_not_matter(kind):
    (X, y), (fresh, truth) = blobs(), blobs(300, seed=1)
    scaler = StandardScaler().fit(X)
    clean = kind().fit(scaler.transform(X), y).predict(scaler.transform(fresh))

    def awkward(X):
        return np.column_stack([X * (1e6, 1e-6) + (1e9, 0), np.full(len(X), 0.1)])

    assert np.mean(kind().fit(awkward(X), y).predict(awkward(fresh)) == clean) > 0.995
    assert np.mean((clean == truth)[truth != "foreign"]) > 0.88


@for_each()
def test_rounding_in_a_constant_column_does_not_matter(kind):
    (X, y), (fresh, _) = blobs(), blobs(seed=1)
    zeros = np.zeros((len(X), 1))
    model = kind().fit(np.hstack([X, zeros]), y)
    exact, rounded = (np.hstack([fresh, zeros + error]) for error in (0, 1e-17))
    assert (model.predict(rounded) == model.predict(exact)).all()


def switches(rng, n):
    """Three random bits, one that gives the class, and four that are never set."""
    X = np.hstack([rng.integers(2, size=(n, 4)), np.zeros((n, 4))])
    return X, np.where(X[:, 0], "on", "off")


def counts(rng, n):
    y = rng.choice(["few", "many"], n)
    return rng.poisson(np.where(y == "few", 1, 5)[:, None], (n, 2)), y


@for_each()
@pytest.mark.parametrize("draw", [switches, counts])
def test_tied_natives_are_kept(kind, draw):
    rng = np.random.default_rng(0)
    X, y = draw(rng, 600)
    model = kind().fit(*(with_foreign(X, y, rng) if kind.needs_foreign else (X, y)))
    fresh = draw(rng, 2000)[0]
    assert kept(model, fresh) >= 0.93
    assert [kept(model, [row]) for row in fresh[:30]] == [
        label != "foreign" for label in model.predict(fresh)[:30]
    ]


@for_each(ENCLOSING)
def test_unseen_patterns_are_rejected(kind):
    rng = np.random.default_rng(0)
    unseen = switches(rng, 50)[0] + np.eye(8)[rng.integers(4, 8, 50)]
    assert kept(kind().fit(*switches(rng, 600)), unseen) == 0
    assert kept(kind().fit(*counts(rng, 600)), [[20, 0], [0, 20], [25, 25]]) == 0


@for_each([*ENCLOSING, "global", "local"])  # a probability gets no offsets
@pytest.mark.parametrize("gap", [6, 20])
def test_a_small_wide_class_is_not_sacrificed(kind, gap):
    shares, centres = [], gap * np.eye(10)[:3]
    for seed in range(3):
        rng = np.random.default_rng(seed)
        codes = np.repeat([0, 1, 2], [500, 500, 50])
        X = rng.normal(centres[codes], np.where(codes == 2, 2, 1)[:, None])
        y = np.array(["a", "b", "small"])[codes]
        model = kind().fit(*(with_foreign(X, y, rng) if kind.needs_foreign else (X, y)))
        shares.append(kept(model, rng.normal(centres[2], 2, (500, 10))))
    assert np.mean(shares) >= 0.8


@for_each()
@pytest.mark.parametrize("copies", [1, 2, 6])
def test_sorted_and_repeated_rows_keep_its_share(kind, copies):
    shares = []
    for seed in range(4):
        X, y = blobs(70, seed, d=8)
        model = kind().fit(np.tile(X, (copies, 1)), np.tile(y, copies))
        fresh, truth = blobs(400, seed + 100, d=8)
        shares.append(kept(model, fresh[truth != "foreign"]))
    assert 0.93 <= np.mean(shares) <= 0.98


@for_each()
def test_containers_give_the_same_answers(kind):
    X, y = blobs()
    X = X.astype(np.float32)
    expected = kind().fit(X.astype(float), y).predict(X.astype(float))
    for wrap in (np.asarray, np.ndarray.tolist, pd.DataFrame, np.asfortranarray):
        assert (kind().fit(wrap(X), list(y)).predict(wrap(X)) == expected).all()


@for_each()
@pytest.mark.parametrize("names", [["length", "mass"], [0, 1]])
def test_columns_in_another_order_are_refused(kind, names):
    X, y = blobs()
    table = pd.DataFrame(X, columns=names)
    model = kind().fit(table, y)
    if names != [0, 1]:
        assert model.feature_names_in_.tolist() == names
    with pytest.raises(ValueError, match="same order"):
        model.predict(table[names[::-1]])


def test_two_foreign_rows_in_two_groups_never_share_a_fold():
    y = np.repeat(["a", "b", "c", "foreign"], [30, 30, 30, 2])
    for seed in range(60):
        groups = np.random.default_rng(seed).integers(30, size=92)
        codes = np.where(y == "foreign", -1, 0)
        data = training_set(Rows(np.eye(92)), y, codes, groups, look_for_copies=False)
        folds = make_folds(data, 10, 0)
        together = any({90, 91} <= set(test) for _, test in folds)
        assert together == (groups[90] == groups[91])


@pytest.mark.parametrize("n_foreign", [1, 2, 3])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_few_foreign_rows_do_novelty_no_harm(n_foreign, grouped):
    (X, y), (fresh, _), n = blobs(), blobs(200, seed=1), 180 + n_foreign
    model = NoveltyRejection().fit(X[:n], y[:n], np.arange(n) % 6 if grouped else None)
    assert kept(model, fresh[:600]) > 0.92 and kept(model, fresh[600:]) < 0.05


@for_each()
@pytest.mark.parametrize("threshold, share", [(-np.inf, 1), (np.inf, 0)])
def test_rejecting_nothing_or_everything(kind, threshold, share):
    X, y = blobs()
    factors = confusion_factors(y, kind(threshold=threshold).fit(X, y).predict(X))
    assert (factors.native_sensitivity, factors.foreign_miss_rate) == (share, share)
    assert np.isnan(factors.foreign_precision if share else factors.native_precision)
    assert "nan" in factors._repr_html_()
