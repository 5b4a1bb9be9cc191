"""Refuse columns that can be read, but that would mislead a model.

An id or a date is the worst of them. In a table that is sorted by class it predicts
the label in every fold, and then every new row looks foreign.
"""

import math
import re
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rejlib.tables.cells import Column, fold
from rejlib.tables.header import UNNAMED

LEAVE_OUT = "Name it in leave_out."
#: Fewer whole numbers than this may be in order, or evenly spaced, by chance.
ENOUGH_ROWS = 8
#: Fewer new rows than this may all lie outside the table's range by being foreign.
ENOUGH_NEW_ROWS = 3
#: More distinct words than this, if they seldom repeat, are not categories.
FEW_WORDS = 10
#: Nor are more than this, however often the commonest of them repeat.
MOST_WORDS = 1000

#: These patterns are sought in a column's name, spelt as "serial no" or "part id".
CALLED_ID = re.compile(r"^id\b|\b(id|uid|rowid|rownames?)$")
#: Such a name marks an id only if the numbers hardly repeat. "Lipid" is not one.
NAMED_LIKE_ID = re.compile(
    r"\b(no|nr|number|index|idx|key|row|serial)$|(nummer|#)$"
    r"|(?<!ac|ip|lu|qu|ol|gr)(?<![abmo])id$"
)
CALLED_DATE = re.compile(r"^date\b|\b(date|datetime|timestamp|fecha)$|datum$")
NAMED_LIKE_DATE = re.compile(r"\b(date|day|time|created|updated|epoch)\b")
#: Amounts may well be in order, or go up in even steps.
AMOUNT = re.compile(
    "price|preis|prix|precio|prezzo|cost|amount|income|salary|revenue|sales|value"
    r"|weight|population|\b(rent|fare)\b"
)
#: Spreadsheets count days from 1900, and Unix seconds, or parts of one, from 1970.
CLOCKS = [(36_000, 55_000), *((9e8 * n, 2.5e9 * n) for n in (1, 1e3, 1e6, 1e9))]

YEAR, MONTH, DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
#: Dates as whole numbers, which have lost any leading zero.
NUMERIC_DATES = [
    re.compile(rf"{YEAR}{MONTH}(\d\d){{0,4}}"),
    re.compile(rf"[1-3]?\d{MONTH}{YEAR}"),
    re.compile(rf"1?\d{DAY}{YEAR}"),
    re.compile(rf"[1-3]\d{MONTH}{DAY}"),
    re.compile(rf"{YEAR}(?!00)([0-4]\d|5[0-3])"),  # the week of the year
    re.compile(rf"{YEAR}(?!000)([0-2]\d\d|3[0-6]\d)"),  # the day of the year
]
MONTH_NAME = r"(jan|feb|mar|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
WRITTEN_DATE = re.compile(
    r"\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{2,4}\b|\d{4}-\d\d-\d\d|\d{4}/\d\d?/\d|\d:\d\d\b"
    rf"|^{YEAR}[-/]({MONTH}|q[1-4]|w\d\d)$|^{MONTH}/{YEAR}$"
    rf"|\b\d\d?\.?[- ]{MONTH_NAME}([- ]\d|$)|\b{MONTH_NAME}[- ]\d{{1,4}}\b,? ?\d*$"
    rf"|^\d\d?\.? (de )?[^\W\d]{{3,}}\.? (de )?{YEAR}$|^{YEAR}[年년]"
)
NUMBER_AND_UNIT = re.compile(r"(?P<before>\D{0,4} )?[-+−]?\d[\d., ]*(?P<after>\D{0,8})")


def check_named_and_filled(name: str, is_filled: bool) -> None:
    """Refuse a column with no name, or with nothing but gaps."""
    if name.startswith(UNNAMED):
        raise ValueError(
            f"Column {name!r} has no name, as when row numbers are saved with a "
            f"table. {LEAVE_OUT} If it is a measurement, give it a name in the file."
        )
    if not is_filled:
        raise ValueError(
            f"Column {name!r} has no values. {LEAVE_OUT} If it holds formulas, "
            "open the workbook and save it, so that their values are stored."
        )


def check_numbers(name: str, values: NDArray) -> None:
    """Refuse numbers that are dates or ids."""
    values = values[~np.isnan(values)]
    words = _spell_out(name)
    are_whole = not np.any(values % 1)
    if _read_from_a_clock(values, words) or (are_whole and _spell_dates(values)):
        raise _date_error(f"Column {name!r} holds numbers such as {values[0]:.0f}")
    if CALLED_DATE.search(words) and len(np.unique(values)) > FEW_WORDS:
        raise ValueError(
            f"Column {name!r} is named as a date. Later rows would be rejected for "
            f"being later. {LEAVE_OUT} If it is a measurement, rename it."
        )
    if are_whole and (sign := _sign_of_ids(values, words)):
        raise ValueError(
            f"Column {name!r} looks like a row number or an id: {sign}. {LEAVE_OUT}"
        )


def _spell_out(name: str) -> str:
    """Return the words of a name: "PartID" and "part_id" are both "part id"."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|#", spaced.lower()))


def _read_from_a_clock(values: NDArray, words: str) -> bool:
    least, most = values.min(), values.max()
    if not any(low < least and most < high for low, high in CLOCKS):
        return False
    if CALLED_DATE.search(words) or NAMED_LIKE_DATE.search(words):
        return True
    steps = np.diff(values)
    only_rises = np.all(steps >= 0) and np.count_nonzero(steps) >= ENOUGH_ROWS
    return bool(only_rises) and not AMOUNT.search(words)


def _spell_dates(values: NDArray) -> bool:
    """Whether the digits of these whole numbers are those of dates, as in 20240501."""
    # One or two values of six digits may look so by chance.
    if values.max() < (100_000 if len(np.unique(values)) > 2 else 19_000_000):
        return False
    texts = [f"{value:.0f}" for value in values[:: 1 + len(values) // 1000]]
    return any(_share_matching(form, texts) >= 0.9 for form in NUMERIC_DATES)


def _share_matching(pattern: re.Pattern, texts: list[str]) -> float:
    return sum(bool(pattern.fullmatch(text)) for text in texts) / len(texts)


def _sign_of_ids(values: NDArray, words: str) -> str:
    """Return what gives these whole numbers away as ids, or ""."""
    distinct = np.unique(values)
    n_repeats = len(values) - len(distinct)
    hardly_repeat = len(distinct) >= 3 and n_repeats <= len(values) / 10
    if CALLED_ID.search(words) and (hardly_repeat or len(distinct) > FEW_WORDS):
        return (
            "its name says so (rename it if it is a measurement, or pass it as group "
            "if it names each row's source)"
        )
    if not hardly_repeat or AMOUNT.search(words):
        return ""
    opening = "its whole numbers hardly repeat, and"
    if NAMED_LIKE_ID.search(words):
        return f"{opening} its name says so (rename it if it is a measurement)"
    if len(distinct) < ENOUGH_ROWS:
        return ""
    # Measurements that fill their range this densely would coincide about
    # n² / (2 × places) times, as birthdays do. Ids never do.
    steps = np.diff(distinct)
    places = np.ptp(distinct) / math.gcd(*map(int, steps)) + 1
    expected_repeats = len(values) ** 2 / (2 * places)
    if np.mean(steps == steps.min()) >= 0.9 or expected_repeats > 10 + 4 * n_repeats:
        return f"{opening} they are evenly spaced, or nearly"
    # Ids start again with each class, or each file that was joined to the table.
    changes = np.diff(values)
    if max(np.mean(changes >= 0), np.mean(changes <= 0)) >= 0.9:
        return f"{opening} they are in order (shuffle the rows if it is a measurement)"
    return ""


def check_words(column: Column) -> None:
    """Refuse text that is dates, numbers with a unit, or a name for each row."""
    is_filled = [cell != "" for cell in column.distinct]
    distinct = list(compress(column.distinct, is_filled))
    n_cells = column.counts()[is_filled].sum()
    dates = [cell for cell in distinct if WRITTEN_DATE.search(fold(cell))]
    if 2 * len(dates) > len(distinct):
        raise _date_error(column.cite(dates[0]))

    seldom_repeat = 2 * len(distinct) > n_cells
    matches = {cell: NUMBER_AND_UNIT.fullmatch(fold(cell)) for cell in distinct}
    units = {cell: m.group("before", "after") for cell, m in matches.items() if m}
    are_amounts = 2 * len(units) > len(distinct) and len(set(units.values())) <= 3
    if are_amounts and (seldom_repeat or len(units) > FEW_WORDS):
        raise ValueError(
            f"{column.cite(next(iter(units)))}, a number with text beside it. Keep "
            "the bare numbers, in one unit. If it is no measurement, name it in "
            "leave_out."
        )
    if len(distinct) > (FEW_WORDS if seldom_repeat else MOST_WORDS):
        raise ValueError(
            f"Column {column.name!r} holds {len(distinct)} different texts in "
            f"{n_cells} cells, so they are names or notes, not categories. "
            f"{LEAVE_OUT}"
        )


def _date_error(opening: str) -> ValueError:
    return ValueError(
        f"{opening}, which looks like a date or a time. Later rows would be rejected "
        f"for being later. {LEAVE_OUT} If it marks a batch, pass it as group."
    )


def check_no_copy(label: Column, others: list[Column]) -> None:
    """Refuse a feature that gives the label away: by its name, or in every cell."""
    called_so = re.compile(rf"{re.escape(fold(label.name))}(\.\d+)?")  # or "kind.1"
    for column in others:
        if called_so.fullmatch(fold(column.name)) or _spells_the_label(column, label):
            raise ValueError(
                f"Column {column.name!r} repeats the label column {label.name!r}, and "
                f"would give the answer away. {LEAVE_OUT} If it is something else, "
                "rename it."
            )


def _spells_the_label(column: Column, label: Column) -> bool:
    """Whether a column holds the labels, or their codes under a name like theirs."""
    if not np.array_equal(column.codes, label.codes):
        return False
    same_cells = list(map(fold, column.distinct)) == list(map(fold, label.distinct))
    named_after = f" {_spell_out(label.name)} " in f" {_spell_out(column.name)} "
    return same_cells or (named_after and len(label.distinct) > 1)


def check_shared_words(name: str, new: pd.Series, known: pd.Series) -> None:
    """Refuse a column of new rows that has none of the table's words."""
    words = new.dropna()
    if len(words) >= ENOUGH_NEW_ROWS and not words.isin(known).any():
        raise ValueError(
            f"Column {name!r} holds {words.iloc[0]!r}, and none of the table's words, "
            f"such as {known.dropna().iloc[0]!r}. Spell them as the table does. If it "
            "is a date or a batch, name it in the table's leave_out. If these rows "
            "really are all so unusual, add an ordinary row to them."
        )


def check_overlap(name: str, new: NDArray, known: NDArray) -> None:
    """Refuse a column of new rows that lies wholly outside the table's range."""
    new = new[~np.isnan(new)]
    low, high = np.nanmin(known), np.nanmax(known)
    if len(new) >= ENOUGH_NEW_ROWS and np.all((new < low) | (new > high)):
        raise ValueError(
            f"Column {name!r} runs from {new.min():g} to {new.max():g}, wholly outside "
            f"the table's {low:g} to {high:g}. If its unit has changed, convert it. If "
            "it is a date or a counter, name it in the table's leave_out. If these "
            "rows really are all so unusual, add an ordinary row to them."
        )
