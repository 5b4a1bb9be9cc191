"""Cells, and the rows and columns that remember where in the file each one stood."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

#: Text, or a number that a workbook stored as one. An empty cell is "".
Cell = str | float
#: Marks of no width, which come along with text that is pasted from a web page.
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class Row(NamedTuple):
    """The cells of one row, and its line in the file or its number in the sheet."""

    line: int
    cells: list[Cell]


class Column:
    """The cells below one name. Each distinct cell is kept, and so is read, once.

    Row k holds ``distinct[codes[k]]``, and stood in ``lines[k]``.
    """

    def __init__(self, name: str, cells: NDArray, lines: list[int], sheet: str) -> None:
        self.name = name
        self.codes, distinct = pd.factorize(cells)
        self.distinct: list[Cell] = distinct.tolist()
        self.lines = lines
        self.sheet = sheet

    def counts(self) -> NDArray:
        """Return how often each distinct cell occurs."""
        return np.bincount(self.codes)

    def texts(self) -> NDArray:
        """Return every row's cell as text."""
        return np.array(list(map(as_text, self.distinct)), dtype=object)[self.codes]

    def place_of(self, cell: Cell) -> str:
        """Say where a cell first occurs."""
        first = np.argmax(self.codes == self.distinct.index(cell))
        return place(self.lines[first], self.sheet)

    def cite(self, cell: Cell) -> str:
        """Name a cell and its place, to open a message."""
        return f"Column {self.name!r} holds {as_text(cell)!r} in {self.place_of(cell)}"


def place(line: int, sheet: str) -> str:
    """Say where a row stands. A text file's sheet has no name."""
    return f"row {line} of sheet {sheet!r}" if sheet else f"line {line}"


def as_text(cell: Cell) -> str:
    """Return a cell as a spreadsheet shows it: the number 1 is "1", not "1.0"."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def fold(cell: Cell) -> str:
    """Return a cell's text without its differences of case, spacing and letter form."""
    letters = unicodedata.normalize("NFKC", as_text(cell)).casefold()
    return " ".join(INVISIBLE.sub("", letters).split())
