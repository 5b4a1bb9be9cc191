"""New rows are read like the table, and their answers are written as text."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rejlib.tables import write_table
from tests.tables.samples import FEATURES, LABELS, TABLE, saved, workbook


@pytest.fixture
def table(read):
    numbered = saved(sep=";", decimal=",", index=True, index_label="id")
    return read(numbered, leave_out=["id"])


@pytest.mark.parametrize(
    "name, content",
    [
        ("new.csv", saved(TABLE[FEATURES])),
        ("new.csv", saved(TABLE[FEATURES], sep=";")),
        ("new.csv", saved(TABLE[FEATURES[::-1]].rename(columns=str.upper), sep="\t")),
        ("new.xlsx", workbook({"new": TABLE})),
    ],
    ids=["commas", "points", "other order and case", "workbook"],
)
def test_saved_in_another_way(read, table, name, content):
    new = read(content, None, name, like=table)
    pd.testing.assert_frame_equal(new.X, TABLE[FEATURES])
    assert new.y is None


def test_one_row_with_gaps_and_an_id_of_its_own(read, table):
    new = read("ticket;width;count;price;colour\n007;4,095;;9;\n", None, like=table)
    np.testing.assert_array_equal(new.X.iloc[0, :3].tolist(), [4.095, np.nan, 9])
    assert new.X["colour"].isna().all()
    assert new.X.dtypes.equals(table.X.dtypes)
    assert new.left_out.to_dict("list") == {"ticket": ["007"]}


def test_words_take_the_table_s_spelling_and_new_words_stay(read, table):
    content = "width,count,price,colour\n1,600,1200,RED\n1,600,1200,7\n"
    assert read(content, None, like=table).X["colour"].tolist() == ["red", "7"]


def test_na_is_a_gap_unless_the_table_has_that_word(read):
    table = read("region,colour,kind\nNA,red,a\nEU,,b\n")
    new = read("region,colour\nNA,NA\n", None, like=table)
    assert new.X["region"][0] == "NA"
    assert pd.isna(new.X["colour"][0])


def test_one_column(read):
    table = read("width;kind\n1,5;a\n2,5;b\n")
    assert read("width\n1,75\n2\n", None, like=table).X["width"].tolist() == [1.75, 2]


@pytest.mark.parametrize(
    "rows, message",
    [
        (TABLE.drop(columns="price"), "no column 'price'"),
        (TABLE.assign(price="dear"), "'price' holds 'dear' in line 2"),
        (TABLE.assign(price=TABLE["price"] * 100), "'price' .* wholly outside"),
        (TABLE.assign(colour="rot"), "'colour' holds 'rot', and none of the table's"),
    ],
)
def test_refused(read, table, rows, message):
    with pytest.raises(ValueError, match=message):
        read(saved(rows), None, like=table)


def test_answers_keep_their_types(tmp_path):
    labels = [*LABELS, "{=1+1}", "@a", "$a_b$", "https://example.org"]
    answers = pd.DataFrame({"=verdict": labels, "p": 0.25, "id": 10**17 + 1})
    answers.loc[0, "p"] = np.nan
    write_table(tmp_path / "answers.xlsx", answers)
    verdicts, p_values, ids = openpyxl.load_workbook(
        tmp_path / "answers.xlsx"
    ).active.columns
    assert [cell.value for cell in verdicts] == ["=verdict", *labels]
    assert {cell.data_type for cell in verdicts} == {"s"}
    assert [cell.value for cell in p_values[:3]] == ["p", None, 0.25]
    assert ids[1].value == "100000000000000001"


def test_answers_go_to_a_workbook_only(tmp_path):
    with pytest.raises(ValueError, match=r"\.xlsx"):
        write_table(tmp_path / "answers.csv", TABLE)
