"""A user's model gets the user's input, and keeps its own answers."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    PredefinedSplit,
    StratifiedKFold,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, OneClassSVM
from sklearn.tree import DecisionTreeClassifier

from rejlib import DistanceRejection, GlobalRejection, OneClassRejection, ScoreRejection
from rejlib.datasets import load_intents
from tests.examples import (
    ENCLOSING,
    NEED_NONE,
    blobs,
    flats,
    for_each,
    kept,
    sentences,
    stripes,
)

OPEN = [*NEED_NONE, "neighbour"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def table_pipeline():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    steps = make_column_transformer(
        (numbers, ["area", "age"]), (OneHotEncoder(), ["heating", "view"])
    )
    return make_pipeline(steps, LogisticRegression())


def text_pipeline():
    return make_pipeline(TfidfVectorizer(), LogisticRegression())


def records(n, rng):
    table, y = flats(n, rng)
    return table[["area", "heating"]].assign(area=table.area / 50).to_dict("records"), y


def sparse_stripes(n, rng):
    X, y = stripes(n // 3, rng)
    return csr_array((X - 20) / 6), y


def notes_and_dates(n, rng):
    texts, y = sentences(n, rng)
    dates = pd.date_range("2024-05-01", periods=n)
    return pd.DataFrame({"note": texts, "day": dates}), y


def notes_pipeline():
    steps = make_column_transformer((TfidfVectorizer(), "note"))
    return make_pipeline(steps, LogisticRegression())


@for_each(OPEN)
@pytest.mark.parametrize(
    "draw, classifier",
    [
        (flats, table_pipeline()),
        (sentences, text_pipeline()),
        (records, make_pipeline(DictVectorizer(), LogisticRegression())),
        (notes_and_dates, notes_pipeline()),
        (sentences, GridSearchCV(text_pipeline(), {}, cv=2)),
        (sparse_stripes, LogisticRegression()),
    ],
    ids=["table", "sentences", "dictionaries", "notes", "search", "sparse"],
)
def test_the_classifier_gets_the_rows_as_given(kind, draw, classifier, rng):
    (X, y), (fresh, _) = draw(400, rng), draw(1000, rng)
    model = kind(classifier, cv=5).fit(X, y)
    assert (model.classify(fresh) == classifier.fit(X, y).predict(fresh)).all()
    assert 0.91 < kept(model, fresh) < 0.99


def test_both_machines_may_read_sentences(rng):
    texts, y = sentences(300, rng)
    y = np.where(y == "song", "foreign", y)
    model = GlobalRejection(text_pipeline(), text_pipeline()).fit(pd.Series(texts), y)
    answers = model.predict(["rain1 rain2 rain7", "song1 song2 my"])
    assert answers.tolist() == ["rain", "foreign"]
    with pytest.raises(ValueError, match="one entry for each row"):
        model.predict("rain1 rain2")
    with pytest.raises(ValueError, match="TfidfVectorizer"):
        GlobalRejection().fit(texts, y)


@for_each(OPEN)
def test_integer_categories_stay_categories(kind, rng):
    codes = rng.integers(6, size=300)
    table = pd.DataFrame({"code": pd.Categorical(codes), "x": rng.normal(size=300)})
    select = make_column_selector(dtype_include="category")
    steps = make_column_transformer((OneHotEncoder(), select), remainder="passthrough")
    model = kind(make_pipeline(steps, LogisticRegression()), cv=3).fit(table, codes % 2)
    assert (model.classify(table) == codes % 2).all()


@pytest.mark.parametrize("kind", [DistanceRejection, ScoreRejection])
@pytest.mark.parametrize(
    "draw, classifier", [(flats, table_pipeline()), (sentences, text_pipeline())]
)
def test_a_trained_model_needs_only_calibrate(kind, draw, classifier, rng, monkeypatch):
    (X, y), (held, truth), (fresh, _) = draw(200, rng), draw(600, rng), draw(2000, rng)
    model = kind(FrozenEstimator(classifier.fit(X, y)))
    monkeypatch.setattr(LogisticRegression, "fit", None)
    with pytest.raises(ValueError, match="calibrate"):
        model.fit(X, y)
    model.calibrate(held, truth)
    assert (model.classify(fresh) == classifier.predict(fresh)).all()
    assert (model.score_samples(fresh) == classifier.predict_proba(fresh).max(1)).all()
    assert 0.93 < kept(model, fresh) < 0.975


def test_a_trained_model_keeps_its_own_rule_and_classes(rng):
    X, y = stripes(100, rng)
    trained = FixedThresholdClassifier(LogisticRegression(), threshold=0.99)
    model = DistanceRejection(FrozenEstimator(trained.fit(X, y > 0)))
    model.calibrate(X[:100], y[:100] > 0)  # rows of one class will do
    assert (model.classify(X) == trained.predict(X)).all()
    assert model.classes_.tolist() == [False, True]


def test_a_trained_model_inside_another_is_noticed(rng):
    X, y = stripes(50, rng)
    forest = FrozenEstimator(RandomForestClassifier(10).fit(X, y))
    for classifier in make_pipeline(forest), CalibratedClassifierCV(forest):
        with pytest.raises(ValueError, match="calibrate"):
            DistanceRejection(classifier).fit(X, y)


def test_a_trained_detector_needs_only_calibrate(rng):
    (X, y), (held, _), (fresh, _) = (stripes(300, rng) for _ in range(3))
    detector = IsolationForest(n_estimators=20, random_state=0).fit(X)
    classifier = FrozenEstimator(KNeighborsClassifier().fit(X, y))
    model = ScoreRejection(classifier, FrozenEstimator(detector))
    with pytest.raises(ValueError, match="calibrate"):
        model.fit(X, y)
    scores = model.calibrate(held).score_samples(fresh)
    assert (scores == detector.decision_function(fresh)).all()


@pytest.mark.parametrize("kind", [OneClassRejection, ScoreRejection])
@pytest.mark.parametrize("scaled", [False, True])
def test_pyod_scores_are_turned_round(kind, scaled, rng):
    detector = pytest.importorskip("pyod.models.knn").KNN()
    rejector = make_pipeline(StandardScaler(), detector) if scaled else detector
    model = kind(rejector=rejector).fit(*stripes(100, rng))
    assert model.predict([[26, 20, 20, 20], [26, 40, 20, 20]]).tolist() == [1, -1]


@pytest.mark.parametrize("kind", [OneClassRejection, ScoreRejection])
def test_a_bare_detector_gets_words_as_numbers(kind, rng):
    model = kind(table_pipeline(), IsolationForest(n_estimators=15), cv=3)
    assert 0.9 < kept(model.fit(*flats(400, rng)), flats(1000, rng)[0]) < 0.99


@pytest.mark.parametrize(
    "model",
    [
        ScoreRejection(rejector=OneClassSVM()),
        OneClassRejection(rejector=OneClassSVM()),
        OneClassRejection(SVC()),
        GlobalRejection(rejector=SVC()),
    ],
)
@pytest.mark.parametrize(
    "container", [np.array, partial(pd.DataFrame, columns=["u", "v"])]
)
def test_a_first_gap_does_not_fail_a_bare_models_batch(model, container):
    (X, y), (fresh, _) = blobs(40), blobs(5, seed=1)
    model.fit(container(X), y)
    fresh[0, 1] = np.median(X[y != "foreign", 1])
    expected = model.score_samples(container(fresh))
    fresh[0, 1] = np.nan
    assert model.score_samples(container(fresh)) == pytest.approx(expected)


def test_a_model_that_takes_gaps_still_gets_them(rng):
    X, y = stripes(50, rng)
    gappy = np.column_stack([np.full(150, np.nan), X[:, 1:]])
    imputing = make_pipeline(SimpleImputer(strategy="constant"), SVC())
    for classifier in imputing, DecisionTreeClassifier(random_state=0):
        answers = OneClassRejection(classifier, cv=2).fit(X, y).classify(gappy)
        assert (answers == classifier.fit(X, y).predict(gappy)).all()


@for_each(ENCLOSING)
@pytest.mark.parametrize("vectoriser", [TfidfVectorizer(), CountVectorizer()])
def test_a_text_with_no_known_word_is_rejected(kind, vectoriser):
    intents = load_intents()
    rows = np.flatnonzero(intents.domain == "banking")[::5]
    model = kind(make_pipeline(vectoriser, LogisticRegression()), cv=3)
    model.fit(intents.text[rows], intents.y[rows])
    answers = model.predict(["xqzt blorf", "what is my bank balance"])
    assert answers.tolist() == ["foreign", "balance"]


def test_a_row_of_zeros_in_a_table_is_an_ordinary_row(rng):
    X, y = stripes(50, rng)
    assert OneClassRejection(cv=3).fit(X - 20, y).predict([[0, 0, 0, 0]]) == [0]


def test_a_clone_keeps_the_fitted_steps_before_a_frozen_model(rng):
    X, y = stripes(50, rng)
    scaler = StandardScaler().fit(X)
    trained = FrozenEstimator(LogisticRegression().fit(scaler.transform(X), y))
    pipeline = make_pipeline(scaler, trained)
    model = clone(OneClassRejection(pipeline, cv=2)).fit(X[::2] + 1, y[::2])
    assert (model.classify(X) == pipeline.predict(X)).all()


@pytest.mark.parametrize("sure", [DecisionTreeClassifier(), KNeighborsClassifier(1)])
def test_a_classifier_without_doubt_is_refused(sure, rng):
    X, y = stripes(50, rng)
    with pytest.raises(ValueError, match="shows doubt"):
        DistanceRejection(sure).fit(X, y)
    with pytest.raises(ValueError, match="shows doubt"):
        ScoreRejection(FrozenEstimator(sure.fit(X, y)), "margin").calibrate(X)


@pytest.mark.parametrize("name", ["probability", "margin", "energy"])
def test_a_frozen_svc_with_many_classes_is_refused(name, rng):
    X, y = stripes(50, rng)
    frozen = FrozenEstimator(make_pipeline(StandardScaler(), SVC()).fit(X, y))
    with pytest.raises(ValueError, match="vote counts"):
        ScoreRejection(frozen, name).calibrate(X, y)


def test_the_top_probability_is_a_probability(rng):
    X, y = stripes(100, rng)
    X[y == 2] += rng.normal(0, 3, (100, 4))
    model = DistanceRejection().fit(X, y)
    assert (model.score_samples(X) == model.classifier_.predict_proba(X).max(1)).all()


@for_each(OPEN)
def test_a_fitted_default_classifier_can_be_used_again(kind, rng):
    first = kind().fit(*stripes(60, rng))
    (X, y), (fresh, truth) = stripes(40, rng), stripes(200, rng)
    for schema in OneClassRejection, DistanceRejection:
        assert schema(first.classifier_).fit(X, y).score(fresh, truth) > 0.88


@for_each()
def test_bad_folds_and_groups_are_named(kind):
    X, y = blobs(30)
    groups = np.arange(len(y)) % 6
    for settings, third, message in [
        ({"cv": StratifiedKFold(5)}, groups, "group 0 on both sides"),
        ({"cv": "five"}, None, "cv='five'"),
        ({"cv": [([0], [999])]}, None, "cv names rows"),
        ({}, np.linspace(0.5, 2, len(y)), "no sample weights"),
    ]:
        with pytest.raises(ValueError, match=message):
            kind(**settings).fit(X, y, third)


@for_each()
def test_predefined_folds_number_all_the_rows(kind):
    X, y = blobs(30)
    order = np.random.default_rng(0).permutation(len(y))
    cv = PredefinedSplit(np.arange(len(y)) % 3)
    listed = kind(cv=list(cv.split())).fit(X[order], y[order])
    assert kind(cv=cv).fit(X[order], y[order]).threshold_ == listed.threshold_


@for_each()
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_groups_reach_a_search_inside_the_classifier(kind, in_pipeline):
    X, y = blobs(30)
    search = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [9]}, cv=GroupKFold(2)
    )
    classifier = make_pipeline(StandardScaler(), search) if in_pipeline else search
    model = kind(classifier, cv=3).fit(X, y, np.arange(len(y)) % 6)
    assert model.score(X[:90], y[:90]) > 0.85
