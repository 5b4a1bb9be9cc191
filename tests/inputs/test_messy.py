"""Messy tables give the model that the clean table gives."""

import tracemalloc
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csc_matrix, csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from rejlib import LocalRejection, OneClassRejection
from rejlib.experiment import ESTIMATORS
from tests.examples import (
    ENCLOSING,
    NEED_NONE,
    blobs,
    fit_natives,
    flats,
    for_each,
    kept,
    sentences,
    stripes,
)

RNG = np.random.default_rng(0)
X, y = stripes(100, RNG)
FRESH, TRUTH = stripes(500, RNG)
quick = settings(max_examples=4, derandomize=True, deadline=None, phases=["generate"])


@cache
def clean(kind):
    return fit_natives(kind(), X, y)


@for_each()
@quick
@given(st.lists(st.integers(-20, 20), min_size=4, max_size=4), st.integers(-100, 100))
def test_units_do_not_matter(kind, powers, shift):
    def convert(X):
        return (X + shift) * 10.0 ** np.array(powers)

    answers = fit_natives(kind(), convert(X), y).predict(convert(FRESH))
    assert np.mean(answers == clean(kind).predict(FRESH)) > 0.99


@for_each()
@settings(quick, max_examples=6)
@given(
    st.integers(0, len(X) - 1),
    st.sampled_from([0, 0, 2]),
    st.sampled_from([-9999, 20_000, 999, 1e30, -3.4e38]),
)
def test_one_wild_cell_does_not_matter(kind, row, column, value):
    spoilt = X.copy()
    spoilt[row, column] = value
    model = fit_natives(kind(), spoilt, y)
    assert abs(model.score(FRESH, TRUTH) - clean(kind).score(FRESH, TRUTH)) < 0.02


@for_each(ENCLOSING)
@pytest.mark.parametrize("rows", [[7], [7, 150, 151, 290]])
def test_a_wild_cell_opens_no_door(kind, rows):
    spoilt, far = X.copy(), FRESH.copy()
    spoilt[rows, 0], far[:, 0] = -9999, 100
    assert kept(kind().fit(spoilt, y), far) == 0


@for_each(ENCLOSING)
@pytest.mark.parametrize(
    ("per_class", "cells"), [(10, [(7, 0)]), (15, [(3, 0), (20, 2)])]
)
def test_a_wild_cell_does_not_set_the_cut_of_a_small_table(kind, per_class, cells):
    spoilt, labels = stripes(per_class, np.random.default_rng(0))
    for cell in cells:
        spoilt[cell] = -9999
    model, far = kind().fit(spoilt, labels), FRESH.copy()
    far[:, 0] = 100
    assert len(model.calibration_scores_) == len(labels) - len(cells)
    assert kept(model, far) == 0
    assert model.score(FRESH, TRUTH) > 0.8


@for_each()
@pytest.mark.parametrize(("powers", "container"), [(1, np.array), (4, csr_array)])
def test_a_column_may_span_powers_of_ten(kind, powers, container):
    def steep(X):  # the classes then lie `powers` powers of ten apart
        X = np.c_[10 ** (powers * (X[:, 0] - 20) / 6), X[:, 1:]]
        return X if kind.needs_foreign else container(X)

    model = fit_natives(kind(), steep(X), y)
    assert np.mean(model.classify(steep(FRESH)) == TRUTH) > 0.98
    assert kept(model, steep(FRESH)) > 0.92


@for_each(ENCLOSING)
@pytest.mark.parametrize("off", [[0], [0, 1]])
def test_noise_round_zero_is_not_taken_for_powers_of_ten(kind, off):
    spoilt, far, is_off = X.copy(), FRESH.copy(), np.isin(y, off)
    spoilt[is_off, 0] = np.abs(np.random.default_rng(0).normal(0, 0.001, is_off.sum()))
    far[:, 0] = 100
    assert kept(kind().fit(spoilt, y), far) == 0


@for_each()
@quick
@given(st.permutations(range(len(X))))
def test_the_order_of_rows_changes_only_the_folds(kind, order):
    model = fit_natives(kind(), X[order], y[order])
    assert np.mean(model.classify(FRESH) == clean(kind).classify(FRESH)) > 0.995
    assert 0.92 < kept(model, FRESH) < 0.99
    # With the same held-out rows, the whole model is the same. But the default
    # classifier has folds of its own, and in local rejection it routes foreign rows.
    classifier = KNeighborsClassifier() if kind is LocalRejection else None
    p, expected = (
        fit_natives(kind(classifier, threshold=0), X[rows], y[rows])
        .calibrate(FRESH)
        .p_values(FRESH)
        for rows in (order, slice(None))
    )
    assert np.mean((p <= 0.05) == (expected <= 0.05)) > 0.98


@for_each()
@quick
@given(st.integers(2, 6), st.floats(0.1, 1))
def test_copies_do_not_matter(kind, decimals, share):
    n = int(share * len(X))
    model = fit_natives(kind(), np.r_[X, X[:n].round(decimals)], np.r_[y, y[:n]])
    assert kept(model, FRESH) > kept(clean(kind), FRESH) - 0.03


@for_each()
def test_masked_cells_are_gaps(kind):
    mask = np.random.default_rng(1).random(X.shape) < 0.03
    masked = np.ma.array(np.where(mask, 1e6, X), mask=mask)
    expected = fit_natives(kind(), np.where(mask, np.nan, X), y).predict(FRESH)
    assert (fit_natives(kind(), masked, y).predict(FRESH) == expected).all()


@for_each(["one-class", "novelty"])
@pytest.mark.parametrize("n_columns", [4, 16])
def test_a_class_of_ten_beside_one_of_six_hundred(kind, n_columns):
    rng, shares = np.random.default_rng(0), []
    y, centre = np.repeat([0, 1], [600, 10]), 4 * np.eye(n_columns)[0]
    for _ in range(12):
        model = kind().fit(rng.normal(size=(610, n_columns)) + np.outer(y, centre), y)
        shares.append(kept(model, rng.normal(centre, size=(500, n_columns))))
    assert np.mean(shares) >= 0.8


def flats_with_foreign(n, seed):
    table, kind = flats(n, np.random.default_rng(seed))
    table.loc[: n // 10 - 1, "area"] += 300
    return table, np.where(np.arange(n) < n // 10, "foreign", kind)


@for_each()
def test_words_and_gaps(kind):
    (table, kinds), (fresh, truth) = flats_with_foreign(400, 0), flats(1000, RNG)
    model = kind().fit(table, kinds)
    assert 0.91 < kept(model, fresh) < 0.985
    assert np.mean(model.classify(fresh) == truth) > 0.95
    assert (model.classifier_.predict(fresh) == model.classify(fresh)).all()
    # A new word, or a gap where there was none, concerns its own row alone.
    odd = fresh.copy()
    odd.loc[0, "heating"], odd.loc[1, "area"] = "solar", np.nan
    assert (model.predict(odd)[2:] == model.predict(fresh)[2:]).all()


def as_polars(table):
    return pytest.importorskip("polars").from_pandas(table)


def as_arrow(table):
    return pytest.importorskip("pyarrow").Table.from_pandas(table)


@for_each(NEED_NONE)
@pytest.mark.parametrize(
    "convert",
    [
        as_polars,
        as_arrow,
        pd.DataFrame.convert_dtypes,
        pd.DataFrame.to_numpy,
        lambda table: table.to_numpy().tolist(),
        lambda table: table.astype({"heating": "category"}),
        lambda table: table.astype(str).mask(table.isna(), ""),
    ],
)
def test_every_kind_of_table_gives_the_same_answers(kind, convert):
    table, kinds = flats(120, np.random.default_rng(0))
    expected = kind(cv=3).fit(table, kinds).score_samples(table[:30])
    model = kind(cv=3).fit(convert(table), kinds)
    assert model.score_samples(convert(table[:30])) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("convert", [pd.DataFrame, as_polars, as_arrow])
@pytest.mark.parametrize(
    "cells, message",
    [
        ([date(2024, 5, 1 + k % 28) for k in range(120)], "date"),
        ([f"2024-05-{1 + k % 3:02}" for k in range(120)], "date"),
        (pd.date_range("2024-05-01", periods=120), "date"),
        ([f"{k % 7},14" for k in range(120)], "decimal comma"),
        ([f"{1 + k % 28} May 2024" for k in range(120)], "date"),
        ([f"${k % 40}.50" for k in range(120)], "text"),
        ([f"{k % 40} kg" for k in range(120)], "text"),
        ([f"{k % 40}kg" for k in range(120)], "text"),
        ([f"1 {100 + k % 40}" for k in range(120)], "text"),
        ([f"{k % 24}:30" for k in range(120)], "text"),
        ([f"2024-{1 + k % 12:02}" for k in range(120)], "date"),
        ([f"flat {k}" for k in range(120)], "names or free text"),
    ],
)
def test_a_column_that_would_mislead_is_refused(convert, cells, message):
    table, kinds = flats(120, np.random.default_rng(0))
    with pytest.raises(ValueError, match=f"'odd'.*{message}"):
        OneClassRejection().fit(convert(table.assign(odd=cells)), kinds)


@for_each()
def test_labels_of_numpys_string_type(kind):
    X, y = blobs(30)
    answers = kind().fit(X, y.astype(np.dtypes.StringDType())).predict(X)
    assert (answers == kind().fit(X, y).predict(X)).all()


@for_each(["global", "local", "one-class", "distance"])
@pytest.mark.parametrize("container", [csr_array, csc_matrix])
def test_a_sparse_matrix_gives_the_dense_answers(kind, container):
    X, y = blobs(40, d=5)
    X[np.abs(X) < 0.7] = 0
    expected = kind(cv=3).fit(X, y).score_samples(X)
    scores = kind(cv=3).fit(container(X), y).score_samples(container(X))
    assert scores == pytest.approx(expected, abs=0.02)


@for_each(["global", "local", "one-class", "distance", "neighbour"])
def test_a_sparse_matrix_is_never_made_dense(kind):
    """Dense, it would take 200 rows of 8 MB, again and again."""
    texts, y = sentences(200, np.random.default_rng(0))
    y = np.where(y == "song", "foreign", y)
    X = TfidfVectorizer().fit_transform(texts)
    X.resize(200, 1_000_000)
    tracemalloc.start()
    model = kind(
        cv=2, classifier=None if kind in ESTIMATORS.values() else MultinomialNB()
    )
    answers = model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400e6
    assert np.mean((answers == y)[y != "foreign"]) > 0.9


@for_each([*NEED_NONE, "neighbour"])
def test_two_wild_cells_in_a_column_of_two_values(kind):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X, fresh = (np.column_stack([y, rng.normal(size=(300, 3))]) for _ in range(2))
    X[7, 0], X[8, 0] = -9999, 9999
    assert kind().fit(X, y).score(fresh, y) > 0.9


@for_each([*NEED_NONE, "neighbour"])
def test_a_code_in_a_quarter_of_a_column(kind):
    spoilt = X.copy()
    spoilt[::4, 0] = -9999
    assert kind().fit(spoilt, y).score(FRESH, TRUTH) > 0.92


def test_a_binned_column_is_words():
    table = pd.DataFrame(X).assign(bin=pd.cut(X[:, 1], 3)).rename(columns=str)
    assert len(OneClassRejection(cv=2).fit(table, y).encoder_.words_[-1]) == 3
