"""`NoveltyRejection` on data as people hold it, and on single impossible cells."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, issparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from rejlib import NoveltyRejection
from tests.examples import flats, kept, sentences, stripes


def many_columns(n, rng):
    table, kind = flats(n, rng)
    noise = pd.DataFrame(rng.lognormal(size=(n, 72))).add_prefix("x")
    return table.join(noise).assign(lot=1300 + rng.lognormal(8, 1, n)), kind


@pytest.fixture(scope="module")
def houses():
    rng = np.random.default_rng(0)
    model = NoveltyRejection().fit(*many_columns(900, rng))
    return model, many_columns(600, rng)[0]


def test_a_table_of_many_columns_keeps_its_share(houses):
    assert 0.92 < kept(*houses) < 0.98


@pytest.mark.parametrize(
    ("column", "cell"),
    [("lot", 0), ("area", 900), ("lot", np.nan), ("heating", "peat")],
)
def test_one_impossible_cell_is_enough_and_is_named(houses, column, cell):
    model, fresh = houses
    spoilt = fresh.assign(**{column: cell})
    shares = model.explain(spoilt)
    assert kept(model, spoilt) < 0.05
    assert np.mean(fresh.columns[shares.argmax(axis=1)] == column) > 0.9
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("column", "cell"), [("cars", -1), ("fee", -1), ("month", 13), ("month", 0)]
)
def test_one_step_past_a_wall_is_impossible(column, cell):
    def draw(n):
        table, kind = flats(n, rng)
        table = table.assign(cars=rng.poisson(1, n), month=rng.integers(1, 13, n))
        return table.assign(fee=50 * rng.poisson(1, n)), kind

    rng = np.random.default_rng(0)
    model, fresh = NoveltyRejection().fit(*draw(900)), draw(600)[0]
    spoilt = fresh.assign(**{column: cell})
    assert kept(model, spoilt) < 0.05
    assert np.mean(fresh.columns[model.explain(spoilt).argmax(axis=1)] == column) > 0.9
    # Few rows have the most cars, so that is no wall.
    cells = model.encoder_.read(fresh.assign(cars=8))
    assert not model.cell_check_.impossible(cells)[:, fresh.columns == "cars"].any()


def test_rounding_does_not_cross_a_wall():
    rng = np.random.default_rng(0)
    X, y = stripes(300, rng)
    X[:, 3] = np.minimum(rng.choice([0.3, 0.1 + 0.2, 0.5, 0.9], len(X)), 0.8)
    model = NoveltyRejection().fit(X[::2], y[::2])
    assert kept(model, X[1::2].astype(np.float32)) > 0.9


def test_rows_of_length_one_may_come_in_single_precision():
    rng = np.random.default_rng(0)
    words = rng.random((1600, 200)).argsort(axis=1) < rng.integers(5, 9, (1600, 1))
    X = words / np.linalg.norm(words, axis=1, keepdims=True)
    model = NoveltyRejection().fit(X[:1200], np.arange(1200) % 2)
    assert kept(model, X[1200:].astype(np.float32)) > 0.9


def test_wide_counts_are_compared_by_their_square_roots():
    counts = np.random.default_rng(0).integers(10, size=(200, 150))
    model = NoveltyRejection(threshold=0).fit(counts, np.arange(200) % 2)
    expected = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(model.scaler_(counts), expected, atol=1e-6)


def test_explain_names_a_cell_that_is_possible_but_not_in_this_row():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 1)) + rng.normal(0, 0.05, (800, 8))
    model, odd = NoveltyRejection().fit(X[:700], np.zeros(700)), X[700:]
    odd[:, 5] -= np.sign(odd[:, 5])
    assert kept(model, odd) == 0
    assert (model.explain(odd).argmax(axis=1) == 5).all()


def test_a_word_in_a_column_that_was_empty_is_rejected():
    table, kind = flats(200, np.random.default_rng(0))
    table["pool"] = pd.Series([None] * 200, dtype="str")
    assert kept(NoveltyRejection().fit(table, kind), table.assign(pool="big")) == 0


@pytest.mark.parametrize("words", [TfidfVectorizer(), HashingVectorizer()])
def test_texts_are_kept_and_a_row_of_zeros_is_not(words):
    rng = np.random.default_rng(0)
    (texts, y), (fresh, truth) = sentences(400, rng), sentences(400, rng)
    model = NoveltyRejection().fit(words.fit_transform(texts), y)
    assert np.mean(model.predict(words.transform(fresh)) == truth) > 0.9
    assert kept(model, words.transform(["", "qwzx vvbn"])) == 0
    shares = model.explain(words.transform(fresh[:3]))
    assert issparse(shares) == isinstance(words, HashingVectorizer)


@pytest.mark.parametrize("sizes", [[3] * 7, [9, 9, 1], [3] * 6 + [1], [200, 200, 1]])
def test_tiny_classes_are_enough(sizes):
    rng, y = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    centres = 10 * np.eye(7)[: len(sizes)]
    model = NoveltyRejection().fit(centres[y] + rng.normal(size=(len(y), 7)), y)
    assert model.classify(centres).tolist() == list(range(len(sizes)))
    assert kept(model, centres + 100) == 0


def test_a_newcomer_with_one_row_is_recognised_beside_large_classes():
    rng, found, far = np.random.default_rng(0), [], []
    for _ in range(10):
        (X, y), new = stripes(100, rng), rng.normal([20, 28, 20, 20], size=(200, 4))
        model = NoveltyRejection().fit(np.r_[X, new[:1]], np.r_[y, 9])
        found.append(np.mean(model.predict(new[1:]) == 9))
        far.append(kept(model, new + np.array([0, 8, 4, 0])))
    assert np.mean(found) > 0.6
    assert np.mean(far) < 0.05


def test_classes_of_one_stray_row_do_not_steal_the_vote():
    rng = np.random.default_rng(0)
    (X, y), (fresh, truth) = stripes(300, rng), stripes(300, rng)
    y[rng.choice(len(y), 15, replace=False)] = 10 + np.arange(15)
    assert NoveltyRejection().fit(X, y).score(fresh, truth) > 0.92


@pytest.mark.parametrize("density", [1, 0.02])
def test_far_more_columns_than_rows_lose_no_natives(density):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 10_000)) * (rng.random((300, 10_000)) < density)
    X = X if density == 1 else csr_array(X)
    model = NoveltyRejection().fit(X[:100], np.arange(100) % 3)
    assert kept(model, X[100:]) > 0.9


def test_many_classes_keep_their_share():
    rng, y = np.random.default_rng(0), np.arange(8000) % 400
    X = rng.normal(size=(400, 32))[y] + rng.normal(0, 0.7, (8000, 32))
    assert 0.935 < kept(NoveltyRejection().fit(X[:6000], y[:6000]), X[6000:]) < 0.975


def test_the_order_of_the_rows_does_not_matter():
    rng = np.random.default_rng(0)
    (X, y), (fresh, _) = stripes(800, rng), stripes(50, rng)
    order = rng.permutation(len(y))
    first, second = (
        NoveltyRejection().fit(X, y),
        NoveltyRejection().fit(X[order], y[order]),
    )
    np.testing.assert_allclose(first.p_values(fresh), second.p_values(fresh))


def test_a_saved_model_is_about_the_size_of_its_rows_in_single_precision():
    X = np.random.default_rng(0).normal(size=(2000, 16))
    model = NoveltyRejection().fit(X, np.arange(2000) % 3)
    assert len(pickle.dumps(model)) < 2 * X.astype(np.float32).nbytes


def test_a_classifier_is_judged_on_rows_that_it_has_not_met():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 3)), rng.integers(2, size=300)
    with pytest.raises(ValueError, match="max_error"):  # it errs on no training row
        NoveltyRejection(KNeighborsClassifier(1), max_error=0.2).fit(X, y)
