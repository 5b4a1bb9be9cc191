"""Turn the columns that are measurements into a table of numbers and words."""

from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rejlib.tables import misleading
from rejlib.tables.cells import Column, as_text, fold
from rejlib.tables.decimals import GAPS, Readings, Style
from rejlib.tables.labels import check_spelling, spelling_key

#: Up to this many whole numbers may be the names of categories, as in 2, 4, "more".
FEW_CODES = 10
#: A word among such numbers is a category if it occurs this often, and else a slip.
REPEATS = 3


def read_features(columns: list[Column], separator: str) -> tuple[pd.DataFrame, Style]:
    """Return the features of a training table, and how its file writes numbers."""
    readings = [Readings(column) for column in columns]
    numeric = [_holds_numbers(reading) for reading in readings]
    style = Style(_decimal_marks(readings, numeric), separator)
    features: dict[str, NDArray | pd.Series] = {}
    for column, reading, is_numeric in zip(columns, readings, numeric, strict=True):
        is_filled = bool(np.any(reading.is_number | reading.is_word))
        misleading.check_named_and_filled(column.name, is_filled)
        if is_numeric:
            values = reading.to_floats(style)
            misleading.check_numbers(column.name, values)
            features[column.name] = values
        else:
            misleading.check_words(column)
            check_spelling(column)
            features[column.name] = _words(column, list(map(as_text, column.distinct)))
    return pd.DataFrame(features), style


def read_features_like(
    columns: list[Column], separator: str, table: pd.DataFrame, table_style: Style
) -> tuple[pd.DataFrame, Style]:
    """Return the features of new rows, with the table's names, types and spellings."""
    readings = [Readings(column) for column in columns]
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes]
    style = Style(_decimal_marks(readings, numeric), separator)
    # A few new rows may prove nothing. They were then probably saved as the table was.
    saved_alike = separator == table_style.separator or len(columns) == 1
    if not style.decimal_marks and saved_alike:
        style = table_style
    features: dict[str, NDArray | pd.Series] = {}
    for name, reading, is_numeric in zip(table.columns, readings, numeric, strict=True):
        if is_numeric:
            values = reading.to_floats(style)
            misleading.check_overlap(name, values, table[name].to_numpy())
            features[name] = values
        else:
            words = _words_like(reading.column, table[name])
            misleading.check_shared_words(name, words, table[name])
            features[name] = words
    return pd.DataFrame(features), style


def _holds_numbers(reading: Readings) -> bool:
    """Whether a column is meant as numbers, so that a word in it is a mistake."""
    if not reading.is_word.any() or reading.is_number.sum() > FEW_CODES:
        return True
    counts = reading.column.counts()
    if counts[reading.is_word].sum() > counts[reading.is_number].sum():
        return False
    has_fractions = any(np.any(values % 1 > 0) for values in reading.under.values())
    return has_fractions or counts[reading.is_word].min() < REPEATS


def _decimal_marks(readings: list[Readings], numeric: list[bool]) -> set[str]:
    """Return the decimal marks that some cell of a column of numbers proves."""
    marks: set[str] = set()
    for reading in compress(readings, numeric):
        marks.update(mark for mark, n_cells in reading.proofs.items() if n_cells)
    return marks


def _words_like(column: Column, known: pd.Series) -> pd.Series:
    """Return each row's word, spelt as the table spells it if the table has it."""
    spellings = {spelling_key(word): word for word in known.dropna().unique()}
    words = []
    for cell in column.distinct:
        # NA is a gap, unless it is one of the table's words.
        if_new = "" if fold(cell) in GAPS else as_text(cell)
        words.append(spellings.get(spelling_key(cell), if_new))
    return _words(column, words)


def _words(column: Column, words: list[str]) -> pd.Series:
    """Return each row's word, or a gap, given the word for each distinct cell."""
    distinct = np.array([word or np.nan for word in words], dtype=object)
    return pd.Series(distinct[column.codes], dtype=str)
