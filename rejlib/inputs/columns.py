"""One column of a table: whether it holds numbers or words, and what they are."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from rejlib.inputs.labels import is_gap

#: The code of a word that training never showed. A gap is NaN, in any column.
UNSEEN = -1
#: Up to this many numbers among words are taken for names, as in "2", "3", "4 or more".
NUMBERS_AS_WORDS = 10

_TIMES = (date, time, timedelta, np.datetime64, np.timedelta64)
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(\D.*)?"  # 2024-05-01
    r"|\d\d?([-/.])\d\d?\3\d{2,4}(\D.*)?"  # 01.05.2024
    r"|(\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?),?[ -](19|20)\d\d"  # 1 May 2024
    r"|(19|20)\d\d-(0[1-9]|1[0-2])"  # 2024-05
)
_COMMA_NUMBER = re.compile(r"[-+]?[\d. ]*\d,\d[\d,.]*")
_WITH_UNIT = re.compile(
    r"[-−]?([$€£¥] ?)?-?[\d.,]*\d([ \xa0\u202f:][\d.,]+)*"  # $5, −5, 1 000, 13:20
    r"( ?([%$€£¥]|°[CF]?|[a-z]{1,3}))?"  # 5%, 20 °C, 12kg
)
#: What any date or time is spelt as, which is enough to refuse its column.
_A_DATE = "0000-00-00"
_IF_CODES = ' If the column holds codes, make it .astype("category").'


class NoQuantityError(ValueError):
    """Dates, names or free text, which only the user's own pipeline can read."""


def learn_words(cells: NDArray, name: Any, categorical: bool) -> list[str] | None:
    """Return a column's words, the commonest first, or None if it holds numbers."""
    if cells.dtype.kind in "biufMm" and not categorical:
        return None
    counts = Counter(word for word in _spell(cells) if word)
    if not counts:  # empty so far, so whatever it holds later is an unseen word
        return []
    numbers = sum(map(_is_number, counts))
    if _A_DATE in counts or (not categorical and _is_meant_as_numbers(counts, numbers)):
        return None
    if len(counts) > max(NUMBERS_AS_WORDS, 0.8 * counts.total()):
        raise NoQuantityError(
            f"Column {name!r} has {len(counts)} different words in {counts.total()} "
            "cells, so it holds names or free text. Drop it, or pass a classifier "
            "that encodes it, such as a pipeline with TfidfVectorizer."
        )
    return sorted(counts, key=lambda word: (-counts[word], word))


def _is_meant_as_numbers(words: Counter, numbers: int) -> bool:
    """Say whether text stands for quantities. Reading it then names any bad cell."""
    mistyped = sum(
        bool(_DATE.fullmatch(w) or _COMMA_NUMBER.fullmatch(w)) for w in words
    )
    with_unit = sum(bool(_WITH_UNIT.fullmatch(w)) for w in words if not _is_number(w))
    if with_unit > NUMBERS_AS_WORDS:  # a few, such as pack sizes, may be names
        mistyped += with_unit
    others = len(words) - numbers - mistyped
    if others <= 0 or mistyped >= others:
        return True
    return numbers > max(NUMBERS_AS_WORDS, others)


def read_words(cells: NDArray, words: list[str]) -> NDArray:
    """Return each cell's position in `words`, or `UNSEEN`, or NaN for a gap."""
    codes: dict[str, float] = {word: k for k, word in enumerate(words)}
    codes[""] = np.nan
    return np.array([codes.get(word, UNSEEN) for word in _spell(cells)], dtype=float)


def read_numbers(cells: NDArray, name: Any) -> NDArray:
    """Return a column as floats, with NaN for a gap."""
    if cells.dtype.kind in "biuf":
        return cells.astype(float)
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        if is_gap(cell):
            continue
        if _is_time(cell) or _DATE.fullmatch(str(cell).strip()):
            advice = "Drop the column, or turn it into a quantity, such as an age."
            what = f"the date or time {str(cell)!r}"
            refuse_cell(name, row, what, advice + _IF_CODES, NoQuantityError)
        if isinstance(cell, str) and not _is_number(cell):
            advice = "Correct it, or leave it empty if it is missing."
            if "," in cell:
                advice += " If that is a decimal comma, use datasets.read_table."
            refuse_cell(name, row, f"the text {str(cell)!r}", advice + _IF_CODES)
        values[row] = float(cell)
    return values


def refuse_cell(
    name: Any, row: int, what: str, advice: str, error: type = ValueError
) -> NoReturn:
    """Raise the error that names a cell."""
    place = f"in row {row} (counting from 0)"
    raise error(f"Column {name!r} holds {what} {place}. {advice}")


def _spell(cells: Iterable) -> list[str]:
    """Write each cell as a word. A gap is "", and 2.0 is "2"."""
    return [cell.strip() if isinstance(cell, str) else _as_word(cell) for cell in cells]


def _as_word(cell: Any) -> str:
    if is_gap(cell):
        return ""
    if _is_time(cell):
        return _A_DATE
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    if not isinstance(cell, Real | Decimal):  # such as an interval from pandas.cut
        return str(cell)
    return repr(float(cell)).removesuffix(".0")


def _is_time(cell: Any) -> bool:
    return isinstance(cell, _TIMES) or type(cell).__name__ == "Period"  # of pandas


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
