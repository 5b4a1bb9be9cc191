"""However a table was saved, it is the same table, or the message names the cause."""

import csv
import gzip
import unicodedata
from datetime import date
from itertools import product

import pandas as pd
import pytest

from tests.tables.samples import (
    FEATURES,
    TABLE,
    assert_is_the_table,
    saved,
    with_line,
    with_marks,
    workbook,
)

CLEAN = saved()
HEADER, ROWS = CLEAN.split("\n", 1)
NOTES = pd.DataFrame({"column": ["width", "kind"], "meaning": ["in mm", "the class"]})

SAME = {
    "bars": saved(sep="|"),
    "Windows line ends": saved(lineterminator="\r\n"),
    "old Mac line ends": saved(lineterminator="\r"),
    "quotes": saved(quoting=csv.QUOTE_ALL),
    "label first": saved(TABLE[["kind", *FEATURES]]).encode("utf-8-sig"),
    "spaces round commas": CLEAN.replace(",", " , "),
    "empty rows": "\n" + with_line("  ", 5) + "\n\n\n",
    "bare separators": with_line(",,,", 5) + "\n,,,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "separator after data only": HEADER + "\n" + ROWS.replace("\n", ",\n"),
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "capitals": HEADER.upper() + "\n" + ROWS,
    "details above": f"Exported,2024-05-01\nSorted by,kind\n{CLEAN}",
    "Excel's sep line": "sep=;\n" + saved(sep=";"),
    "loose accents": unicodedata.normalize("NFD", CLEAN),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "R's gaps": CLEAN.replace("\n,", "\nNA,"),
    "failed formulas": saved(na_rep="#DIV/0!"),
    "thousands commas": with_marks(".", ",", sep=","),
    "thousands spaces": with_marks(",", "\u202f"),
    "thousands apostrophes": with_marks(".", "’"),
    "thousands points": with_marks(",", ".", ["price"]),
}
REFUSED = {
    "no bytes": ("", "is empty"),
    "blank lines": ("\n \n", "is empty"),
    "byte-order mark alone": ("\ufeff", "is empty"),
    "separators alone": (";;;\n;;;\n", "is empty"),
    "a stray quote far down": (CLEAN + 3 * ROWS + '"1,2,3,red,a', "mark .* line 170"),
    "header alone": (HEADER, "no rows below"),
    "no header": (ROWS, "no column 'kind'"),
    "spaces for separators": (saved(sep=" "), "commas, semicolons"),
    "header again": (with_line(HEADER, 30), "repeated in line 30"),
    "long row": (with_line("1,5,600,1400,red,NA", 9), "6 cell.* line 9"),
    "short row": (with_line("1.5,600", 9), "2 cell.* line 9"),
    "units": (with_line("mm,,$,,", 2), "line 2"),
    "totals": (CLEAN + "1800,300000,100000,,Total\n", "line 44.* totals"),
    "two labels": (saved(TABLE[[*TABLE, "kind"]]), "2 columns are called 'kind'"),
    "UTF-16 with no mark": (saved(TABLE[:1]).encode("utf-16-le"), "encoding="),
    "archive": (gzip.compress(CLEAN.encode()), "unpacked"),
    "Shift JIS": (
        CLEAN.replace("grün", "、").replace("ñ", "n").encode("sjis"),
        "encod",
    ),
}


@pytest.mark.parametrize(
    "sep, decimal, encoding, title",
    list(
        product(
            ",;\t",
            ".,",
            ["utf-8", "utf-8-sig", "utf-16", "cp1252"],
            ["", "Parts, May; 2024\n\n"],
        )
    ),
)
def test_each_way_that_a_spreadsheet_saves_text(read, sep, decimal, encoding, title):
    content = (title + saved(sep=sep, decimal=decimal)).encode(encoding)
    assert_is_the_table(read(content))


@pytest.mark.parametrize("name", SAME)
def test_the_same_table(read, name):
    assert_is_the_table(read(SAME[name]))


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_file_and_the_cause(read, name):
    content, message = REFUSED[name]
    with pytest.raises(ValueError, match=f"parts.csv: .*{message}"):
        read(content)


def test_each_row_s_line_is_recorded(read):
    content = 'Parts\nx,note,kind\n1.5,"a\nb",a\n\n2.5,c,b\n'
    assert read(content, leave_out="note").lines.tolist() == [3, 6]
    content = workbook({"parts": TABLE[:2]}, startrow=3)
    assert read(content, name="parts.xlsx").lines.tolist() == [5, 6]


def test_gzip(read):
    assert_is_the_table(read(gzip.compress(CLEAN.encode()), name="parts.csv.gz"))
    with pytest.raises(ValueError, match="cannot be unpacked"):
        read(gzip.compress(CLEAN.encode())[:99], name="parts.csv.gz")


def test_another_encoding_is_named(read):
    content = "width,kind\n1.5,żółć\n2.5,b\n".encode("cp1250")
    assert read(content, encoding="cp1250").y.tolist() == ["żółć", "b"]
    with pytest.raises(ValueError, match="not 'utf-8'"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize("label", ["kind", None])
def test_a_comma_in_a_name_is_no_separator(read, label):
    table = read("Parts, 2024\nwidth, mm;count;kind\n1,5;7;a\n2,25;3;b\n", label)
    assert table.X["width, mm"].tolist() == [1.5, 2.25]


def test_semicolons_in_every_row_are_no_separator(read):
    table = read("width,tags,kind\n1.5,x;y;z,a\n2.5,x;y;w,b\n")
    assert table.X["tags"].tolist() == ["x;y;z", "x;y;w"]


@pytest.mark.parametrize("closing", ["fine", 'a 5"', '"odd'])
def test_a_stray_quote_swallows_no_rows(read, closing):
    notes = ["fine"] * 12
    notes[2], notes[8] = '"bent', closing
    lines = [f"{k}.5,{note},a" for k, note in enumerate(notes)]
    with pytest.raises(ValueError, match="quotation mark .* line 4"):
        read("\n".join(["width,notes,kind", *lines]), leave_out=["notes"])


def test_quotes_and_line_breaks_that_belong_to_a_note(read):
    content = 'width,notes,kind\n1.5,5" long,a\n2.5,"bent, worn,\nand ""old""",b\n'
    notes = read(content, leave_out="notes").left_out["notes"]
    assert notes.tolist() == ['5" long', 'bent, worn,\nand "old"']


@pytest.mark.parametrize(
    "sheets, options",
    [
        ({"parts": TABLE}, {}),
        ({"parts": TABLE}, {"startrow": 3, "startcol": 2}),
        ({"notes": NOTES, "parts": TABLE}, {}),
        ({"parts": TABLE, "hidden": TABLE[:5]}, {}),
    ],
)
def test_workbooks(read, sheets, options):
    assert_is_the_table(read(workbook(sheets, **options), name="parts.XLSX"))


def test_a_workbook_s_numbers_are_never_ambiguous(read):
    table = pd.DataFrame({"width": [4.095, 997], "kind": [1, 2]})
    found = read(workbook({"parts": table}), name="parts.xlsx")
    assert found.X["width"].tolist() == [4.095, 997]
    assert found.y.tolist() == ["1", "2"]


@pytest.mark.parametrize(
    "content, message",
    [
        (workbook({"May": TABLE, "June": TABLE}), "'May' and 'June'"),
        (workbook({"May": TABLE.assign(made=date(2024, 5, 1))}), "row 2 .* a date"),
        (workbook({"May": pd.DataFrame()}), "is empty"),
        (CLEAN, "ends in .csv"),
        (workbook({"May": TABLE.assign(count="4,095")}), "again as a number"),
    ],
    ids=["two sheets", "dates", "empty", "text", "a number as text"],
)
def test_workbooks_that_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, name="parts.xlsx")
