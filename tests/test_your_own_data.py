"""Chapter 19 with a reader's table. `tests/tables` has the ways to save one."""

import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, OneClassSVM

import rejlib
from tests.tables.samples import make_table

CHAPTER = Path(__file__).parents[1] / "book/practice/19-your-own-data.ipynb"
CELLS = nbformat.read(CHAPTER, as_version=4).cells
PLAIN = {"NEW_PATH": None, "LABEL": "kind", "LEAVE_OUT": [], "FOREIGN": None}
#: The first cell that fits anything, and the first of the exercises.
FITTING, EXERCISES = "cell-016", "your-answer-1"

# What version 0.1.0 of the chapter printed, and told its readers to keep.
KEPT_DEFAULTS = """
{
 "recipe": {
  "schema": "novelty",
  "keep": 0.95,
  "foreign": "other"
 },
 "columns": {
  "label": "digit",
  "group": null,
  "left out": [
   "id"
  ]
 },
 "fingerprint": "4fa7498729a46396",
 "versions": {
  "rejlib": "0.1.0",
  "scikit-learn": "1.9.1",
  "numpy": "2.4.6"
 }
}
"""
KEPT_TUNED = """
{
 "recipe": {
  "schema": "global",
  "keep": 0.9,
  "foreign": "other",
  "C": 100,
  "gamma": 0.25
 },
 "columns": {
  "label": "digit",
  "group": null,
  "left out": [
   "id"
  ]
 },
 "fingerprint": "4fa7498729a46396",
 "versions": {
  "rejlib": "0.1.0",
  "scikit-learn": "1.9.1",
  "numpy": "2.4.6"
 }
}
"""


def source_of(cell_id):
    [cell] = [cell for cell in CELLS if cell.id == cell_id]
    return cell.source


@pytest.fixture
def run(tmp_path):
    """Edit the one cell, run the chapter up to some cell, and return its variables."""
    names = {}

    def run_until(stop, table, **settings):
        table.to_csv(tmp_path / "table.csv", index=False)
        settings = PLAIN | {"PATH": str(tmp_path / "table.csv")} | settings
        for cell in CELLS:
            if cell.id == stop:
                return names
            if cell.cell_type == "code":
                exec(cell.source, names)
            if cell.source.startswith("PATH = "):
                assert set(settings) <= set(names)
                names.update(settings)
        raise AssertionError(f"The chapter has no cell {stop}.")

    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        yield run_until
    plt.close("all")
    names["scratch"].cleanup()


TABLE = make_table(["a", "b", "None"], 30)
REFUSED = {
    "misspelt foreign label": (TABLE, {"FOREIGN": "nome"}, "FOREIGN is 'nome'"),
    "undeclared foreign label": (TABLE.replace("None", "foreign"), {}, "FOREIGN is"),
    "percentage": (TABLE, {"KEEP": 95}, "KEEP=95"),
    "too few rows for the share": (TABLE, {"KEEP": 0.99}, "lower KEEP"),
    "too small a sample": (TABLE, {"SAMPLE": 20}, "raise SAMPLE"),
    "rare label": (TABLE[:66], {}, "'None' has 6 distinct"),
    "two groups": (TABLE.assign(day=TABLE.index % 2), {"GROUP": "day"}, "has 2 groups"),
    "unknown schema": (TABLE, {"SCHEMA": "novel"}, "No model is called 'novel'"),
    "schema that needs foreign rows": (TABLE, {"SCHEMA": "global"}, "has none"),
    "too many rows": (
        pd.DataFrame({"x": np.arange(100_002) % 50, "kind": "a"}),
        {},
        "100,002 rows",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_before_any_fitting(run, name):
    table, settings, message = REFUSED[name]
    with pytest.raises(ValueError, match=message):
        run(FITTING, table, **settings)


def test_the_new_rows_are_checked_before_any_fitting(run, tmp_path):
    TABLE.drop(columns="price").to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(ValueError, match="new.csv: There is no column 'price'"):
        run(FITTING, TABLE, NEW_PATH=tmp_path / "new.csv")


@pytest.mark.parametrize("foreign, n_foreign", [(-1, 30), ("-1", 30), (None, 0)])
def test_minus_one_is_foreign_only_when_the_reader_says_so(run, foreign, n_foreign):
    names = run(FITTING, make_table([-1, 1, 2], 30), FOREIGN=foreign)
    assert (~names["native"]).sum() == n_foreign


def test_words_gaps_and_labels_that_look_like_something_else(run, tmp_path, capsys):
    table = make_table(["=1+1", r"$\a_b$", "01"], 40)
    table.loc[7, "price"] *= 100
    table.loc[10::8, "count"] = table.loc[11::8, "colour"] = np.nan
    (tmp_path / "new.csv").write_text(
        "Ticket;price;count;width;colour\n"
        "007;1200;4000;20,1;red\n008;1200;;0,1;red\n009;1200;4000;500;red\n"
    )
    names = run(EXERCISES, table, NEW_PATH=tmp_path / "new.csv", SCHEMA="novelty")
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()  # as mathematics, the second label would fail

    assert "Classes that played the foreign part" in capsys.readouterr().out
    assert {"one-class", "energy", "mahalanobis"} < set(names["mean"].index)
    assert names["rejected"].index[0] == 9  # its line in the file
    assert names["rejected"]["strangest column"][9] == "price"
    assert "mathjax_ignore" in names["rejected"]._repr_html_()
    sheet = openpyxl.load_workbook(tmp_path / "new-answers.xlsx").active
    written = {name: cells for name, *cells in zip(*sheet.values, strict=True)}
    assert written["line"] == [2, 3, 4]
    assert written["Ticket"] == ["007", "008", "009"]
    assert written["verdict"] == ["01", "=1+1", "foreign"]
    assert sheet["C3"].data_type == "s"
    assert written["strangest column"][2] == "width"
    assert written["p-value"][2] <= 0.05 < min(written["p-value"][:2])


@pytest.mark.parametrize("labels", [[-1, 1], ["good"]], ids=["two", "one"])
def test_too_few_classes_to_measure_rejection(run, capsys, labels):
    run(EXERCISES, make_table(labels, 50))
    printed = capsys.readouterr().out
    assert "rejection cannot be measured" in printed
    assert "We go on with 'novelty' (by default" in printed
    assert "foreign rejected" not in printed


def test_groups_foreign_rows_and_a_schema_of_the_reader_s_choice(run):
    table = make_table([1, 2, 0], 48).assign(day=lambda rows: rows.index % 6)
    names = run(EXERCISES, table, GROUP="day", FOREIGN=0, KEEP=0.9, SCHEMA="global")
    groups = names["groups"]
    assert set(groups[names["working"]]).isdisjoint(groups[names["aside"]])
    assert isinstance(names["model"], rejlib.GlobalRejection)
    assert names["model"].native_sensitivity == 0.9
    assert names["rejected"]["strangest column"].isin(table.columns).all()


def test_a_large_table_is_sampled_and_keeps_its_rare_label(run):
    table = make_table(["a", "b", "rare"], 1000)[:2030]
    names = run("cell-032", table, SAMPLE=150)
    sample = names["sample"]
    assert set(sample) < set(names["working"])
    counts = table["kind"][sample].value_counts().to_dict()
    assert counts == {"a": 74, "b": 74, "rare": 24}  # 150 × 800 / 1624, and all
    assert list(names["models"]) == ["defaults"]  # too small a sample to tune on


def test_a_label_of_ten_rows_can_be_tuned_with_few_inner_folds(run):
    table = make_table(["a", "b"], 40)[:50]
    names = run("cell-032", table, SCHEMA="one-class")
    *_, candidate = names["models"].values()
    assert (candidate.cv, candidate.classifier[-1].cv) == (3, 3)
    assert names["build"](**names["recipe"]).cv == 10


def test_the_recipe_for_dask(run):
    [recipe] = re.findall(
        r"```python\n(.*?)```", source_of("cell-045"), flags=re.DOTALL
    )
    names = run("cell-017", make_table(["good"], 50))
    exec(recipe, names)
    same = names["on_dask"].columns.drop("seconds")
    pd.testing.assert_frame_equal(names["on_dask"][same], names["runs"][same])


def test_settings_that_version_0_1_printed(run):
    pen = rejlib.datasets.load_pen_digits()
    digits = pd.DataFrame(pen.X, columns=pen.feature_names)
    digits["digit"] = np.where(pen.y <= 5, pen.y.astype(str), "other")
    digits = digits.sample(458, random_state=0)[:450]
    names = run(FITTING, digits, LABEL="digit", FOREIGN="other")
    exec(source_of("cell-026"), names)
    defaults, tuned = json.loads(KEPT_DEFAULTS), json.loads(KEPT_TUNED)

    model = names["build"](**defaults["recipe"])
    assert type(model) is rejlib.NoveltyRejection
    assert model.get_params() == type(model)(foreign_label="other").get_params()

    # The machines that 0.1.0 built from such a text, written out by hand.
    X, y = names["X"], names["y"]
    for schema, kind, rejector in [
        ("global", rejlib.GlobalRejection, SVC(C=100, gamma=0.5)),
        ("local", rejlib.LocalRejection, SVC(C=100, gamma=0.5)),
        ("one-class", rejlib.OneClassRejection, OneClassSVM(nu=0.05, gamma=0.5)),
        ("distance", rejlib.DistanceRejection, None),
        ("novelty", rejlib.NoveltyRejection, None),
    ]:
        classifier = rejlib.OneVsRestSVM(C=100, gamma=0.25)
        named = kind(make_pipeline(MinMaxScaler(), classifier))
        named.set_params(native_sensitivity=0.9, foreign_label="other")
        if rejector is not None:
            named.set_params(rejector=make_pipeline(MinMaxScaler(), rejector))
        built = names["build"](**tuned["recipe"] | {"schema": schema})
        assert type(built) is kind
        for model in named, built:
            model.fit(X[:150], y[:150])
        np.testing.assert_allclose(built.score_samples(X), named.score_samples(X))
        np.testing.assert_array_equal(built.predict(X), named.predict(X))

    names["recipe"] = tuned["recipe"]
    exec(source_of("cell-042"), names)
    assert names["settings"]["fingerprint"] == tuned["fingerprint"]
