"""A column as numbers. Its other cells, or the file's, settle a cell such as 4.095."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejlib.tables.cells import Cell, Column, fold
from rejlib.tables.numbers import OTHER_MARK, PLAIN, parse, parse_plain

#: What stands for a missing number. Among a table's words or labels, it stays text.
GAPS = {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "none"}
GAPS |= {"?", ".", "-", "--", "–", "—"}


class Style(NamedTuple):
    """What a whole file shows of how it writes numbers. A workbook has no separator."""

    decimal_marks: set[str]
    separator: str


class Readings:
    """The ways to read a column as numbers. Each array follows `column.distinct`.

    Attributes
    ----------
    under : dict of arrays
        For each decimal mark, the cells' values, or NaN where a cell rules it out.
    is_number, is_word, is_ambiguous : arrays of bool
        A cell that is neither a number nor a word is a gap.
    proofs : dict of int
        For each decimal mark, how many cells allow no other.
    """

    def __init__(self, column: Column) -> None:
        self.column = column
        cells = column.distinct
        self.under = {mark: np.full(len(cells), np.nan) for mark in OTHER_MARK}
        self.units: dict[Cell, str] = {}
        self.has_both_marks = False
        self.is_word = np.full(len(cells), False)

        is_plain = np.array(
            [isinstance(cell, str) and bool(PLAIN.fullmatch(cell)) for cell in cells]
        )
        plain = list(map(str, compress(cells, is_plain.tolist())))
        for mark, values in parse_plain(plain).items():
            self.under[mark][is_plain] = values
        for k in np.flatnonzero(~is_plain).tolist():
            self._read(k)

        by_point, by_comma = ~np.isnan(self.under["."]), ~np.isnan(self.under[","])
        self.is_number = by_point | by_comma
        self.is_ambiguous = by_point & by_comma & (self.under["."] != self.under[","])
        self.proofs = {
            ".": np.count_nonzero(by_point & ~by_comma),
            ",": np.count_nonzero(by_comma & ~by_point),
        }

    def _read(self, k: int) -> None:
        cell = self.column.distinct[k]
        number = parse(cell)
        if number is None:
            self.is_word[k] = fold(cell) not in GAPS
            return
        self.under["."][k], self.under[","][k] = number.point, number.comma
        self.has_both_marks |= number.has_both_marks
        if number.unit:
            self.units[cell] = number.unit

    def either(self) -> NDArray:
        """Return a value for each cell: the right one, unless the cell is ambiguous."""
        return np.fmin(self.under["."], self.under[","])

    def to_floats(self, style: Style) -> NDArray:
        """Return each row's number, or NaN for a gap. Name a cell that is neither."""
        if self.is_word.any():
            raise ValueError(
                f"{self.column.cite(self._first(self.is_word))}, among numbers. "
                "Correct or empty that cell. Delete the row if it holds units or a "
                "note, or name the column in leave_out if it is no measurement."
            )
        self._check_one_unit()
        values = self.either()
        for mark, other in OTHER_MARK.items():
            # A cell is smaller when the mark that it holds is the decimal one.
            holds_mark = abs(self.under[mark]) < abs(self.under[other])
            if holds_mark.any():
                decimal = self._settle(mark, style)
                if not decimal:
                    raise self._ambiguity(holds_mark.argmax(), mark, style)
                values[holds_mark] = self.under[decimal][holds_mark]
        return values[self.column.codes]

    def _first(self, marked: NDArray) -> Cell:
        return self.column.distinct[marked.argmax()]

    def _settle(self, mark: str, style: Style) -> str:
        """Return the decimal mark of cells such as 4.095, or "" if nothing settles it.

        `mark` is the one that those cells hold.
        """
        other = OTHER_MARK[mark]
        n_ambiguous = self.is_ambiguous.sum()
        if self.proofs[other]:
            # Among 5,2 and 4,8 a lone 5.125 was probably typed. Beside 1.234,5, not.
            return other if self.has_both_marks and not self.proofs[mark] else ""
        if self.proofs[mark]:
            disputed = other in style.decimal_marks and self.proofs[mark] < n_ambiguous
            return "" if disputed else mark

        # The column proves nothing, so the rest of the file must.
        all_alike = n_ambiguous == self.is_number.sum()
        if style.separator == ";" and mark == "." and not all_alike:
            return ""  # 4.095 beside 997, where points often mark thousands
        if style.decimal_marks == {mark}:
            return mark
        if style.decimal_marks == {"."} and style.separator != ";":
            return "."
        if style.decimal_marks:
            return ""

        # Nothing proves anything. Custom decides, if commas separate the cells or if
        # every cell has three decimals, as when an instrument wrote them.
        customary = "," if style.separator == ";" else "."
        is_safe = style.separator == "," or all_alike
        return mark if mark == customary and is_safe else ""

    def _ambiguity(self, k: np.intp, mark: str, style: Style) -> ValueError:
        low, high = self.under[mark][k], self.under[OTHER_MARK[mark]][k]
        advice = "The cell is text, so type it again as a number."
        if style.separator:
            advice = (
                "Save the table as an Excel workbook. Or save the column with no "
                "thousands mark, and with other than three decimals."
            )
        return ValueError(
            f"{self.column.cite(self.column.distinct[k])}, which is ambiguous: it may "
            f"mean {low:g} or {high:g}. {advice}"
        )

    def _check_one_unit(self) -> None:
        """Refuse $5 beside €5, and 5% beside a 5 that may mean 5% or 500%."""
        if not self.units:
            return
        example: dict[str, Cell] = {}
        has_percent = "%" in self.units.values()
        for cell, value in zip(self.column.distinct, self.either(), strict=True):
            unit = self.units.get(cell, "")
            # A workbook stores 5% as the number 0.05, and 0 needs no unit.
            if unit or (has_percent and isinstance(cell, str) and abs(value) > 0):
                example.setdefault(unit, cell)
        if len(example) > 1:
            first, second, *_ = example.values()
            raise ValueError(
                f"{self.column.cite(second)}, but also {first!r}. Write it all in one "
                "unit."
            )
