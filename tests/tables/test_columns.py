"""Columns and labels that would mislead a model, and those that only resemble them."""

import numpy as np
import pandas as pd
import pytest

from tests.tables.samples import FEATURES, make_table, saved

TABLE = make_table(["a", "b", "c"], 100)
ROW = np.arange(len(TABLE))
RNG = np.random.default_rng(0)
SPARSE = RNG.choice(10**6, len(ROW), replace=False)
DAYS = pd.Timestamp("2024-05-01") + pd.to_timedelta(RNG.integers(0, 90, len(ROW)), "D")

MISLEADING = {
    "row numbers": ("n", ROW, "an id"),
    "ids that skip": ("n", np.sort(SPARSE), "in order"),
    "ids that run down": ("n", np.sort(SPARSE)[::-1], "in order"),
    "shuffled ids": ("n", 1000 + 10 * RNG.permutation(ROW), "evenly spaced"),
    "shuffled, some dropped": ("n", RNG.permutation(400)[:300], "evenly spaced"),
    "ids with gaps": ("n", np.where(ROW % 7, ROW, np.nan), "an id"),
    "ids with a repeat": ("n", np.maximum(ROW, 1), "an id"),
    "named id": ("PartID", SPARSE, "its name"),
    "named number": ("Serial no.", SPARSE, "its name"),
    "ids for each class": ("n", RNG.permutation(ROW + ROW // 100 * 900), "evenly"),
    "ids in order in each class": (
        "n",
        np.sort(SPARSE.reshape(3, -1)).ravel(),
        "order",
    ),
    "an id in capitals": ("CUSTOMERID", SPARSE, "its name"),
    "an id that repeats": ("patient_id", ROW // 3, "as group"),
    "R's row names": ("rownames", SPARSE, "its name"),
    "Unix time with fractions": ("created at", 1714521600.5 + SPARSE, "a date"),
    "Unix time in order": ("n", (1714521600 + ROW // 9 * 86400) * 1000, "a date"),
    "spreadsheet times": ("Time", 45413 + SPARSE / 10**4, "a date"),
    "named date": ("OrderDate", DAYS.strftime("%d%m%y"), "a date"),
    "counted dates": ("n", 20240501 + ROW // 4, "a date"),
    "one date": ("n", 20240501, "a date"),
    "Unix time": ("timestamp", 1714521600 + SPARSE, "a date"),
    "spreadsheet days": ("Date", 45413 + ROW // 9, "a date"),
    **{
        form: ("n", DAYS.strftime(form), "a date")
        for form in [
            *["%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%Y%m", "%Y%m%d%H%M"],
            *["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%d.%m.%Y", "%m/%d/%y", "%Y-%m"],
            *["%d-%b-%y", "%B %d, %Y", "%b-%y", "%H:%M"],
            *["%Y%j", "%Y%W", "%d. März %Y", "%Y年%m月%d日"],
        ]
    },
    "names": ("n", [f"{k:x}z{k % 7}" for k in SPARSE], "names or notes"),
    "units": ("n", [f"{k % 40}.5 kg" for k in ROW], "text beside it"),
    "saved index": ("Unnamed: 0", SPARSE, "no name"),
    "empty": ("n", np.nan, "no values"),
    "the label again": ("kind.1", TABLE["kind"], "give the answer away"),
    "the label in capitals": ("n", TABLE["kind"].str.upper(), "the answer away"),
    "the label's code": ("kind_code", ROW // 100, "give the answer away"),
    "the label's name again": ("Kind", "x", "give the answer away"),
    "two spellings": ("n", np.where(ROW == 9, "Red", "red"), "'Red' in line 11"),
}
HARMLESS = {
    "prices": ("n", SPARSE),
    "round prices": ("n", RNG.integers(1900, 2100, len(ROW)) * 100),
    "sorted prices": ("price paid", np.sort(SPARSE)),
    "sorted prices in German": ("Verkaufspreis", np.sort(SPARSE)),
    "prices in even steps": ("list price", 1000 + 50 * ROW),
    "uneven steps": ("n", RNG.permutation(RNG.integers(1500, 3000, 300).cumsum())),
    "a price index": ("price index", SPARSE),
    "a name that ends in id": ("lipid", SPARSE),
    "a few codes named id": ("type_id", ROW % 4),
    "air pressure": ("n", RNG.integers(99_000, 104_000, len(ROW))),
    "salaries": ("n", RNG.integers(37_000, 54_000, len(ROW))),
    "a feature that sorts the classes well": ("n", ROW // 100),
    "years": ("year", 2006 + ROW // 60),
    "a count": ("number", RNG.poisson(20, len(ROW))),
    "a duration": ("time", SPARSE),
    "a constant": ("n", 200101),
    "months": ("month", DAYS.strftime("%B")),
    "age bands": ("n", [f"{k}-{k + 4}" for k in 5 * (ROW % 15)]),
    "storeys": ("n", RNG.choice(["1Story", "1.5Fin", "2Story"], len(ROW))),
}


@pytest.mark.parametrize("case", MISLEADING)
def test_refused_until_left_out(read, case):
    name, cells, message = MISLEADING[case]
    content = saved(TABLE.assign(**{name: cells}), float_format=None)
    with pytest.raises(ValueError, match=f"Column '{name}' .*{message}"):
        read(content)
    table = read(content, leave_out=[name])
    assert list(table.X) == FEATURES
    assert list(table.left_out) == [name]


@pytest.mark.parametrize("case", HARMLESS)
def test_harmless(read, case):
    name, cells = HARMLESS[case]
    table = TABLE.assign(**{name: cells})
    assert read(saved(table)).X[name].tolist() == table[name].tolist()


def test_free_text_is_refused_though_its_commonest_answers_repeat(read):
    jobs = ["teacher"] * 2000 + [f"job {k:x}z" for k in range(1200)]
    with pytest.raises(ValueError, match="'job' holds 1201 different texts"):
        read(saved(pd.DataFrame({"job": jobs, "kind": "a"})))


def test_a_saved_index_has_the_name_that_pandas_gives_it(read):
    table = read(saved(TABLE, index=True), leave_out=["Unnamed: 0"])
    assert table.left_out["Unnamed: 0"].tolist() == [str(k) for k in ROW]


@pytest.mark.parametrize("role", ["label", "group"])
@pytest.mark.parametrize(
    "first, second",
    [
        *[("Bolt", "bolt"), ("1", "1.0"), ("+1", "1"), ("nut", "nut.")],
        *[("a  b", "a b"), ("hex nut", "hex-nut"), ("nut", "nut\u200b")],
    ],
)
def test_two_spellings_are_named(read, role, first, second):
    with pytest.raises(ValueError, match="line 3") as error:
        read(f"x,who\n1.5,{first}\n2.5,{second}\n", **{"label": None, role: "who"})
    assert repr(first) in str(error.value)
    assert repr(second) in str(error.value)


def test_labels_and_groups_stay_text(read):
    names = ["a", "A", "Aa", "aa", "01", "1", "10", "-1", "NA", "$a_b$", "1.5", "15"]
    table = make_table(names, 1).assign(day=names[::-1])
    found = read(saved(table), group="DAY")
    assert found.y.tolist() == names
    assert found.groups.tolist() == names[::-1]


def test_a_missing_label(read):
    with pytest.raises(ValueError, match="'kind' is empty in line 3"):
        read("x,kind\n1.5,a\n2.5,\n")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"leave_out": ["colur"]}, "no column 'colur'.*'colour'"),
        ({"leave_out": FEATURES}, "No column is left"),
        ({"label": 4}, "by its name"),
        ({"group": "kind"}, "both the label and the group"),
        ({"like": TABLE}, "what read_table returned"),
    ],
)
def test_wrong_arguments(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(saved(TABLE), **options)
