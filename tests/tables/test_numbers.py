"""A number is read rightly, or the message names its cell."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejlib.tables.numbers import PLAIN, parse, parse_plain


def file_of(cells, beside="7", sep=";"):
    rows = [["x", "other", "kind"], *([f'"{x}"', f'"{beside}"', "a"] for x in cells)]
    return "\n".join(sep.join(row) for row in rows)


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["5,2", "5.13", "4,8"], [5.2, 5.13, 4.8]),
        (["4,095", "997", "0,5"], [4.095, 997, 0.5]),
        (["4.095", "997", "1.234,5"], [4095, 997, 1234.5]),
        (["4.095", "1.234.567"], [4095, 1234567]),
        (["12,34,567.5", "1 000"], [1234567.5, 1000]),
        (["−1.5", "(2.5)", "3.5-", "+4", ".5", "5."], [-1.5, -2.5, -3.5, 4, 0.5, 5]),
        (["1,5E-03", "2e2"], [0.0015, 200]),
        (["1.234e-05", "2.345e3", "997"], [1.234e-5, 2345, 997]),
        (["007", "04.095", "\u200e5", "--", "#N/B"], [7, 4.095, 5, np.nan, np.nan]),
        (["$1,234.50", "-$2", "($3.00)", "$(4.00)"], [1234.5, -2, -3, -4]),
        (["2,50 €", "3 €"], [2.5, 3]),
        (["12%", "0,5 %", "0"], [0.12, 0.005, 0]),
        (["TRUE", "false"], [1, 0]),
        (["１２.５", "NA", "?", ""], [12.5, np.nan, np.nan, np.nan]),
    ],
)
def test_read_rightly(read, cells, expected):
    np.testing.assert_array_equal(read(file_of(cells)).X["x"], expected)


@pytest.mark.parametrize(
    "cell",
    ["01.05.2024", "1.5.24", "ca. 5", "<0,5", "inf", "1e999", "10²", "5 3", "--5"],
)
def test_a_cell_that_is_no_number_is_named(read, cell):
    with pytest.raises(ValueError, match=f"'x' holds '{cell}' in line 3"):
        read(file_of(["5,2", cell, "4,8"]))


@pytest.mark.parametrize(
    "cells, beside, sep",
    [
        (["997", "4.095"], "7", ";"),
        (["997", "4.095"], "7,5", ";"),
        (["997", "4.095"], "7.5", ";"),
        (["997", "4,095"], "7", ";"),
        (["997", "4,095"], "7", ","),
        (["997", "4.095"], "7", "\t"),
        (["5,2", "4.095"], "7,5", ";"),
        (["5.2", "4,095"], "7.5", ","),
        (["5.13", "4.095", "2.500"], "7,5", ";"),
    ],
)
def test_ambiguous(read, cells, beside, sep):
    with pytest.raises(ValueError, match="line 3, which is ambiguous.* 4.095 or 4095"):
        read(file_of(cells, beside, sep))


@pytest.mark.parametrize(
    "cell, beside, sep, expected",
    [
        ("4.095", "7", ",", 4.095),
        ("4.095", "7.5", "\t", 4.095),
        ("4,095", "7,5", ";", 4.095),
        ("4,095", "7,5", ",", 4.095),
        ("4,095", "7.5", ",", 4095),
    ],
)
def test_settled_by_the_rest_of_the_file(read, cell, beside, sep, expected):
    assert read(file_of([cell, "997"], beside, sep)).X["x"].tolist() == [expected, 997]


@pytest.mark.parametrize("mark, sep", [(".", "\t"), (",", ";")])
def test_three_decimals_throughout(read, mark, sep):
    cells = [f"20{mark}125", f"19{mark}500"]
    assert read(file_of(cells, sep=sep)).X["x"].tolist() == [20.125, 19.5]


@pytest.mark.parametrize("cells", [["$5", "€6"], ["5%", "6"]])
def test_two_units(read, cells):
    with pytest.raises(ValueError, match="one unit"):
        read(file_of(cells))


def test_many_numbers_are_not_words_however_many_words_stand_among_them(read):
    cells = ["<0,5"] * 30 + [f"{k},5" for k in range(12)]
    with pytest.raises(ValueError, match="'<0,5' in line 2"):
        read(file_of(cells))


def test_a_few_codes_beside_a_common_word_are_categories(read):
    cells = ["2", "3", "4", "5more"] * 3
    assert read(file_of(cells)).X["x"].tolist() == cells


@settings(derandomize=True, deadline=None)
@given(
    st.floats(-1e12, 1e12),
    st.integers(0, 6),
    st.sampled_from([".,", ",.", ", ", ".'", ".", ","]),
)
def test_any_formatted_number_has_its_value_under_its_own_mark(number, places, marks):
    decimal, thousands = marks[0], marks[1:]
    text = f"{number:,.{places}f}".translate({ord("."): decimal, ord(","): thousands})
    assert parse(text)[".,".index(decimal)] == round(number, places)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.from_regex(PLAIN, fullmatch=True, alphabet="0123456789-+.,eE")))
def test_plain_cells_are_read_together_as_each_is_alone(cells):
    cells += ["4.095", "-999,999", "1.000", "0.095", "1000.095", "997", "1.2e+00"]
    under = parse_plain(cells)
    np.testing.assert_array_equal(under["."], [parse(cell).point for cell in cells])
    np.testing.assert_array_equal(under[","], [parse(cell).comma for cell in cells])
