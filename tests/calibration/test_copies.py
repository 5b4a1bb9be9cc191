"""Rows that were entered twice, or made from others, do not vouch for each other."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from rejlib import OneClassRejection, ScoreRejection
from rejlib.calibration.copies import find_copies
from rejlib.datasets import (
    LOADERS,
    load_census,
    load_intents,
    load_letters,
    load_pen_digits,
    make_paper_data,
)
from rejlib.inputs.encoder import TableEncoder
from tests.examples import ENCLOSING, fit_natives, for_each, kept, stripes

EXPORTS = {
    "two decimals": lambda X: X.round(2),
    "one decimal": lambda X: X.round(1),
    "whole numbers": lambda X: X.round(0),
    "single precision": lambda X: X.astype(np.float32),
    "through inches": lambda X: (X / 2.54).round(2) * 2.54,
    "three more": lambda X: np.vstack([X.round(k) for k in (2, 3, 4)]),
    "cut short": np.trunc,
    "one column": lambda X: np.where(np.arange(5) == 3, X.round(), X),
    "column by column": lambda X: np.where(np.arange(5) < 2, X.round(), X.round(1)),
    "half of it": lambda X: X[::2].round(2),
}
#: These make some real rows alike too, which then count as copies.
COARSE = "whole numbers", "cut short"


@for_each()
@pytest.mark.parametrize("export", EXPORTS)
def test_a_second_export_changes_little(kind, export):
    rng, shares = np.random.default_rng(0), []
    for _ in range(3):
        X, y = stripes(100, rng)
        again = EXPORTS[export](np.column_stack([X, 100 * y]))
        labels = np.append(y, np.rint(again[:, 4] / 100).astype(int))
        model = fit_natives(kind(cv=5), np.vstack([X, again[:, :4]]), labels)
        shares.append(kept(model, stripes(500, rng)[0]))
    assert 0.92 <= np.mean(shares) <= (0.99 if export in COARSE else 0.98)


@pytest.mark.parametrize("container", [np.array, csr_array])
def test_each_copy_is_traced_to_its_original(container):
    X, y = stripes(100, np.random.default_rng(0))
    table = container(np.vstack([X, X.round(3)]))
    original, common = find_copies(table, np.tile(y, 2))
    assert np.mean(original == np.tile(np.arange(300), 2)) > 0.97
    assert not common.any()


@pytest.mark.parametrize("load", [*LOADERS.values(), make_paper_data])
def test_real_rows_are_not_taken_for_copies(load):
    data = load()
    original, _ = find_copies(data.X, data.y)
    assert (data.X[original] == data.X).all()


def test_dense_rows_on_a_grid_are_not_taken_for_rounded_copies():
    rng = np.random.default_rng(0)
    X, y = 3 * rng.normal(size=(3000, 2)), np.arange(3000) % 2
    two_instruments = np.where(rng.random((3000, 1)) < 0.4, X.round(), X)
    for table in (2 * X).round() / 2, two_instruments:
        assert (table[find_copies(table, y)[0]] == table).all()


def test_rows_that_share_their_words_are_not_taken_for_copies():
    census = load_census()
    X, y = TableEncoder().fit_read(census.X[:8000]), census.y[:8000]
    assert np.array_equal(X[find_copies(X, y)[0]], X, equal_nan=True)


def rare_digits(dtype):
    digits, sizes = load_pen_digits(), {0: 300, 1: 300, 2: 40, 3: 40}
    rows = np.concatenate([np.flatnonzero(digits.y == d)[:n] for d, n in sizes.items()])
    rare = np.setdiff1d(np.flatnonzero(np.isin(digits.y, [2, 3])), rows)
    return digits.X[rows].astype(dtype), digits.y[rows], digits.X[rare]


@for_each(ENCLOSING)
@pytest.mark.parametrize("dtype", [float, np.float32, int])
@pytest.mark.parametrize("sampler", ["SMOTE", "RandomOverSampler"])
def test_oversampling_before_fit(kind, dtype, sampler):
    over_sampling = pytest.importorskip("imblearn.over_sampling")
    X, y, rare = rare_digits(dtype)
    X, y = getattr(over_sampling, sampler)(random_state=0).fit_resample(X, y)
    if sampler == "RandomOverSampler":
        assert kept(kind().fit(X, y), rare) >= 0.8
        return
    with pytest.raises(ValueError, match="class 2.*sampler inside classifier"):
        kind().fit(X, y)


ALL_GROWN = {"sampling_strategy": dict.fromkeys(range(4), 600)}


@pytest.mark.parametrize(
    "sampler, options",
    [
        ("SMOTE", ALL_GROWN),
        ("SMOTE", {"sampling_strategy": {2: 3000, 3: 3000}}),
        ("SMOTE", {"sampling_strategy": {2: 60}}),
        ("BorderlineSMOTE", {}),
        ("SVMSMOTE", {}),
        ("SMOTENC", {"categorical_features": [16]}),
    ],
)
@pytest.mark.parametrize("afterwards", ["nothing", "rounding", "undersampling"])
def test_every_kind_of_interpolation_is_refused(sampler, options, afterwards):
    over_sampling = pytest.importorskip("imblearn.over_sampling")
    X, y, _ = rare_digits(float)
    if sampler == "SMOTENC":
        X = np.column_stack([X, np.arange(len(X)) % 3])
    sampler = getattr(over_sampling, sampler)(random_state=0, **options)
    X, y = sampler.fit_resample(X, y)
    if afterwards == "rounding":
        X = X.round()
    if afterwards == "undersampling":
        rows = (y > 1) | (np.arange(len(y)) % 3 == 0)
        X, y = X[rows], y[rows]
    with pytest.raises(ValueError, match="sampler inside classifier"):
        OneClassRejection().fit(X, y)


@pytest.mark.parametrize("sampler", ["SMOTE", "ADASYN"])
def test_interpolated_texts_are_refused(sampler):
    over_sampling = pytest.importorskip("imblearn.over_sampling")
    intents = load_intents()
    sizes = {"balance": 150, "transfer": 150, "pay_bill": 25}
    rows = np.hstack([np.flatnonzero(intents.y == c)[:n] for c, n in sizes.items()])
    X = TfidfVectorizer().fit_transform(intents.text[rows])
    sampler = getattr(over_sampling, sampler)(
        sampling_strategy="minority", random_state=0
    )
    with pytest.raises(ValueError, match="'pay_bill'.*sampler inside classifier"):
        OneClassRejection().fit(*sampler.fit_resample(X, intents.y[rows]))


@pytest.mark.parametrize("n_rows", [100, 3000])
def test_rows_along_a_curve_are_not_taken_for_made_up_ones(n_rows):
    t = np.random.default_rng(0).uniform(1, 10, n_rows)
    for columns in [t, t**2, np.log(t), np.sin(t)], [t, np.cos(3 * t), np.sin(3 * t)]:
        find_copies(np.column_stack(columns), t > 5)


@pytest.mark.parametrize("n_causes", [1, 2, 3, 4])
@pytest.mark.parametrize("scale", [3, 10, 30])
def test_rounded_columns_with_few_causes_are_not_refused(n_causes, scale):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, n_causes)) @ rng.normal(size=(n_causes, 16))
    find_copies((scale * X).round(), np.arange(1000) % 2)


@for_each(ENCLOSING)
@pytest.mark.parametrize(
    "options", [{"shrinkage": 0.2}, {"shrinkage": 0.05}, {"shrinkage": 0.2} | ALL_GROWN]
)
def test_oversampling_with_noise(kind, options):
    over_sampling = pytest.importorskip("imblearn.over_sampling")
    digits, shares = load_pen_digits(), []
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(digits.y))
        by_digit = [order[digits.y[order] == d] for d in range(4)]
        rows = np.hstack(
            [r[:n] for r, n in zip(by_digit, [300, 300, 40, 40], strict=True)]
        )
        rare = np.hstack([r[40:400] for r in by_digit[2:]])
        sampler = over_sampling.RandomOverSampler(random_state=seed, **options)
        model = kind().fit(*sampler.fit_resample(digits.X[rows] / 1, digits.y[rows]))
        shares.append(kept(model, digits.X[rare]))
    assert np.mean(shares) >= 0.8


@for_each(ENCLOSING)
@pytest.mark.parametrize("n_copies", [3, 20])
@pytest.mark.parametrize("with_originals", [True, False])
def test_augmented_rows(kind, n_copies, with_originals):
    rng = np.random.default_rng(0)
    X, y = stripes(50, rng)
    copies = [X + rng.normal(0, 0.08, X.shape) for _ in range(n_copies)]
    copies += [X] * with_originals
    model = kind(cv=3).fit(np.vstack(copies), np.tile(y, len(copies)))
    assert kept(model, stripes(500, rng)[0]) > 0.9


@for_each(ENCLOSING)
@pytest.mark.parametrize("noise", [None, 0.4])
def test_appended_rows_are_traced_even_if_no_one_of_them_shows(kind, noise):
    over_sampling = pytest.importorskip("imblearn.over_sampling")
    sampler = over_sampling.RandomOverSampler(shrinkage=noise, random_state=0)
    if noise is None:  # on whole numbers up to 15, its rows are rounded off their lines
        sampler = over_sampling.SMOTE(random_state=0)
    letters, sizes = load_letters(), {"A": 300, "B": 300, "C": 40, "D": 40}
    rows = np.concatenate(
        [np.flatnonzero(letters.y == c)[:n] for c, n in sizes.items()]
    )
    rare = np.setdiff1d(np.flatnonzero(np.isin(letters.y, ["C", "D"])), rows)
    X, y = sampler.fit_resample(letters.X[rows].astype(float), letters.y[rows])
    assert kept(kind().fit(X.round(), y), letters.X[rare]) >= 0.8


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_table_repeated_with_much_noise_is_traced_but_a_second_batch_is_not(
    is_sorted,
):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 50) if is_sorted else rng.integers(2, size=100)
    X = rng.normal(size=(100, 6))
    noisy = [X + rng.normal(0, 0.3, X.shape) for _ in range(3)]
    original = find_copies(np.vstack([X, *noisy]), np.tile(y, 4))[0]
    assert np.mean(original == np.tile(original[:100], 4)) > 0.9
    tighter = [0.7 * rng.normal(size=X.shape) for _ in range(3)]
    original = find_copies(np.vstack([X, *tighter]), np.tile(y, 4))[0]
    assert (original == np.arange(400)).all()


def test_a_sampler_inside_the_classifier():
    imblearn = pytest.importorskip("imblearn")
    X, y, rare = rare_digits(float)
    steps = imblearn.over_sampling.SMOTE(), LogisticRegression(max_iter=1000)
    model = OneClassRejection(imblearn.pipeline.make_pipeline(*steps)).fit(X / 100, y)
    assert kept(model, rare / 100) >= 0.8


def on_lines(kind, n, rng):
    """Real columns whose rows lie on lines by nature."""
    price, count = rng.lognormal(3, 1, n), rng.integers(1, 30, n)
    if kind == "proportional":
        return np.column_stack([price, 0.2 * price, count % 2])
    if kind == "products":
        return np.column_stack([price, count, price * count])
    if kind == "mostly zero":
        return price[:, None] * (rng.random((n, 3)) < 0.3)
    return rng.poisson(6, (n, 3)).astype(float)


@pytest.mark.parametrize("kind", ["proportional", "products", "mostly zero", "counts"])
@pytest.mark.parametrize("both_classes", [False, True])
def test_real_rows_on_lines_are_not_taken_for_made_up_ones(kind, both_classes):
    rng = np.random.default_rng(0)

    def draw(n):
        other = on_lines(kind, n, rng) if both_classes else rng.normal(20, 9, (n, 3))
        return np.vstack([on_lines(kind, n, rng), other])

    model = ScoreRejection(rejector="neighbour").fit(
        draw(1000), np.repeat([0, 1], 1000)
    )
    assert (
        0.935 < kept(model, draw(3000)) < (0.99 if kind == "counts" else 0.975)
    )  # ties


@for_each(ENCLOSING)
def test_independent_rows_in_tight_clusters_are_kept(kind):
    rng = np.random.default_rng(1)
    centres = 10 * rng.normal(size=(40, 5))

    def draw(n):
        y = rng.choice(3, n, p=[0.6, 0.3, 0.1])
        noise = rng.normal(0, 0.05, (n, 5))
        return centres[rng.integers(40, size=n)] + noise + 0.1 * y[:, None], y

    assert (
        np.mean([kept(kind().fit(*draw(600)), draw(1000)[0]) for _ in range(3)]) > 0.93
    )


def from_clusters(n, centres, rng):
    """Independent rows, or else noisy copies of `centres`. The law is the same."""
    cluster = rng.integers(len(centres), size=n)
    return centres[cluster] + rng.normal(0, 0.05, (n, 5)), cluster % 2


@for_each(ENCLOSING)
def test_small_clusters_are_taken_for_copies_and_calibrate_tells_which(kind):
    """One table has two futures, so `fit` has to set a cut that serves both."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(40, 5))
    model = kind().fit(*from_clusters(300, centres, rng))
    if_clusters, if_copies = (
        from_clusters(3000, centres, rng)[0],
        rng.normal(size=(3000, 5)),
    )
    assert kept(model, if_clusters) > 0.93 and kept(model, if_copies) > 0.9
    assert kept(model, if_copies + 8) == 0
    model.calibrate(*from_clusters(1000, centres, rng))
    assert 0.93 < kept(model, if_clusters) < 0.97 and kept(model, if_copies) < 0.5


@for_each(ENCLOSING)
def test_large_clusters_of_independent_rows_are_told_from_copies(kind):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(40, 5))
    model = kind().fit(*from_clusters(1200, centres, rng))
    assert 0.93 < kept(model, from_clusters(3000, centres, rng)[0]) < 0.98
