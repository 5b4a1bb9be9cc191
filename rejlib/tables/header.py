"""Find the header among a file's rows, and cut the rows below it into columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from rejlib.tables.cells import Column, Row, as_text, fold, place
from rejlib.tables.files import Sheet
from rejlib.tables.numbers import parse

#: How far down a sheet the header may stand.
TOP_ROWS = 60
#: A column with no name is called this and its position, as pandas calls it.
UNNAMED = "Unnamed: "
TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal"}


@dataclass
class Header:
    """A row that may be the header. The higher its rank, the likelier that is."""

    sheet: Sheet
    position: int
    n_wanted: int
    words: set[str]

    def rank(self) -> tuple[int, int]:
        """Prefer the row with most of the wanted names, and then with most words."""
        return self.n_wanted, len(self.words)

    def row(self) -> Row:
        """Return the row itself."""
        return self.sheet.rows[self.position]


def find_header(sheets: list[Sheet], wanted: Sequence[str]) -> Header:
    """Return the header. The `wanted` names settle its sheet, separator and row."""
    keys = {fold(name) for name in wanted}
    for sheet in sheets:
        sheet.read(TOP_ROWS)
    headers = [_header_of(sheet, keys) for sheet in sheets if sheet.rows]
    if not headers:
        faults = [sheet.fault for sheet in sheets if sheet.fault]
        raise ValueError(faults[-1] if faults else "The file is empty: it has no cell.")
    best = max(headers, key=Header.rank)
    best.sheet.read()
    if best.sheet.fault:
        raise ValueError(best.sheet.fault)
    for other in headers:
        alike = other.n_wanted == best.n_wanted and len(other.words & best.words) > 1
        if alike and other.sheet.name != best.sheet.name:
            raise ValueError(
                f"The sheets {best.sheet.name!r} and {other.sheet.name!r} both hold "
                "such a table. Hide the one that you do not mean, or save the other "
                "in a file of its own."
            )
    if not best.words and not best.n_wanted:
        raise ValueError("There is no header. Add a first row that names the columns.")
    return best


def _header_of(sheet: Sheet, keys: set[str]) -> Header:
    top = sheet.rows
    position = _first_full_row(top)
    naming = [k for k, row in enumerate(top) if keys & set(map(fold, row.cells))]
    headers = []
    for k in naming or [position]:
        names = {fold(cell) for cell in top[k].cells if cell != ""}
        words = {name for name in names if parse(name) is None}
        headers.append(Header(sheet, k, len(keys & names), words))
    return max(headers, key=Header.rank)


def _first_full_row(rows: list[Row]) -> int:
    """Skip titles, which fill fewer cells than a usual row. One name may be blank."""
    filled = [len(row.cells) - row.cells.count("") for row in rows]
    usual = median_low(filled[len(filled) // 2 :])
    for position, row in enumerate(rows):
        unnamed_index = row.cells[0] == "" and filled[position] == usual - 1
        if filled[position] >= usual or unnamed_index:
            break
    return position


def cut_columns(header: Header) -> list[Column]:
    """Return the columns below the header, without those that are wholly blank."""
    names = [" ".join(as_text(cell).split()) for cell in header.row().cells]
    rows, sheet = header.sheet.rows[header.position + 1 :], header.sheet.name
    if not rows:
        raise ValueError(
            f"There is a header in {place(header.row().line, sheet)}, but no rows "
            "below it. Save or export the table again."
        )
    _check_rows(rows, header.row(), sheet)
    lines = [row.line for row in rows]
    grid = np.full((len(rows), len(names)), "", dtype=object)
    for k, row in enumerate(rows):
        grid[k, : len(row.cells)] = row.cells[: len(names)]
    columns = []
    for k, (name, cells) in enumerate(zip(names, grid.T, strict=True)):
        if name or np.any(cells != ""):
            columns.append(Column(name or f"{UNNAMED}{k}", cells, lines, sheet))
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise ValueError(
                f"{count} columns are called {name!r}. Rename or delete all but one."
            )
    for column in columns:
        _check_no_total(column)
    return columns


def _check_rows(rows: list[Row], header: Row, sheet: str) -> None:
    width = len(header.cells)
    last_named = max(k for k, cell in enumerate(header.cells) if cell != "")
    for line, cells in rows:
        overflows = len(cells) > width and set(cells[width:]) != {""}
        if overflows or len(cells) <= last_named:
            raise ValueError(
                f"There are {len(cells)} cell(s) in {place(line, sheet)}, but {width} "
                f"in the header ({place(header.line, sheet)}). Look there for a stray "
                "or missing separator, or a column with no name. Delete the line if it "
                "is a note."
            )
        if cells == header.cells:
            raise ValueError(
                f"The header is repeated in {place(line, sheet)}. Delete it there."
            )


def _check_no_total(column: Column) -> None:
    code = column.codes[-1]
    last = column.distinct[code]
    if fold(last).rstrip(":") in TOTALS and column.counts()[code] == 1:
        raise ValueError(f"{column.cite(last)}, the last. Delete that row of totals.")


def pick(columns: list[Column], names: Sequence[str]) -> list[Column]:
    """Return the columns of these names, whatever their letter case in the file."""
    exact = {column.name: column for column in columns}
    folded: dict[str, list[Column]] = {}
    for name in exact.keys() - set(names):
        folded.setdefault(fold(name), []).append(exact[name])
    picked = []
    for name in names:
        found = [exact[name]] if name in exact else folded.pop(fold(name), [])
        if len(found) != 1:
            raise ValueError(
                f"There is no column {name!r}. The header reads {list(exact)[:30]}. "
                "Correct the name. The file needs a header row, and commas, "
                "semicolons, tabs or bars between its cells."
            )
        picked.append(found[0])
    return picked
