"""From a file to rows of cells. Nothing here knows what the cells mean."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetVisibleEnum,
)

from rejlib.tables.cells import Cell, Row

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
#: The comma is last, and so loses a tie, because it also occurs in names and numbers.
SEPARATORS = "\t;|,"
#: Read without being named. UTF-16 is known by its byte-order mark.
ENCODINGS = ("utf-8", "cp1252", "utf-16le", "utf-16be")
#: What a spreadsheet shows for a formula that has no value, such as #DIV/0!.
FAILED_FORMULA = re.compile(r"#N/[A-Z]|#NV|#[A-Z/0]{3,}[!?]")


class Sheet:
    """One place where the table may be: a workbook's sheet, or text cut one way.

    Only the sheet that holds the table need be read to its end. `rows` are those read
    so far, less the empty ones. If the text can be cut no further, `fault` says why.
    """

    def __init__(self, rows: Iterator[Row], name: str = "", separator: str = ""):
        self.name = name
        self.separator = separator
        self.rows: list[Row] = []
        self.fault = ""
        self._unread = filter(_is_filled, rows)

    def read(self, most: int | None = None) -> None:
        """Read some more rows, or all the rest."""
        try:
            for row in islice(self._unread, most):
                self.rows.append(row)
        except csv.Error as error:
            self.fault = str(error)


def read_sheets(path: Path, encoding: str | None) -> list[Sheet]:
    """Return a workbook's visible sheets, or a text file cut at each separator."""
    content = path.read_bytes()
    if not content:
        raise ValueError("The file is empty. Save or export it again.")
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(content)
    if path.suffix.lower() == ".gz":
        content = _unpack(content)
    text = unicodedata.normalize("NFC", _decode(content, encoding))
    if not text.strip(SEPARATORS + " \r\n"):
        raise ValueError("The file is empty: it has no cell.")
    lines = io.StringIO(text, newline=None).readlines()
    return [Sheet(_cut(lines, mark), separator=mark) for mark in SEPARATORS]


def _read_workbook(content: bytes) -> list[Sheet]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = {
            sheet.name: workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise ValueError(
            f"It cannot be opened as a workbook ({error}). Save it again, without a "
            "password. If it is text, give it a name that ends in .csv."
        ) from error
    return [Sheet(_rows_of(sheet), name=name) for name, sheet in visible.items()]


def _rows_of(sheet: CalamineSheet) -> Iterator[Row]:
    for number, values in enumerate(sheet.to_python(skip_empty_area=False), start=1):
        yield Row(number, [_stored(value) for value in values])


def _stored(value: Any) -> Cell:
    """Keep a workbook's number. Its dates and truth values become text, as in a CSV."""
    if type(value) in (int, float):
        return float(value)
    return _unless_failed(unicodedata.normalize("NFC", str(value)).strip())


def _unpack(content: bytes) -> bytes:
    try:
        return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"It cannot be unpacked ({error}). Copy it again.") from error


def _decode(content: bytes, encoding: str | None) -> str:
    advice = 'Name its encoding, as in encoding="cp1250", or save it as "CSV UTF-8".'
    if encoding is None:
        # A fixed order, not a statistical guess, which would turn "año" into "ańo".
        decoded = UnicodeDammit(content, user_encodings=ENCODINGS[:2])
        text = decoded.unicode_markup or ""
        is_known = decoded.original_encoding in ENCODINGS
        if text and (decoded.contains_replacement_characters or not is_known):
            raise ValueError(
                f"It is not text in UTF-8, UTF-16 or cp1252. {advice} An archive must "
                "be unpacked, and a workbook's name must end in .xlsx, .xls or .ods."
            )
    else:
        try:
            text = content.decode(encoding)
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"It is not {encoding!r} ({error}). {advice}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(
            f"There is a NUL character in line {line}. Delete it. If the file is "
            'UTF-16 with no byte-order mark, pass encoding="utf-16-le". An archive '
            "must be unpacked, and a workbook's name must end in .xlsx, .xls or .ods."
        )
    return text.removeprefix("\ufeff")


def _cut(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    try:
        for texts in reader:
            own_lines = lines[done : reader.line_num]
            if _swallows_rows(own_lines, len(texts), separator):
                raise csv.Error(f"it runs on to line {reader.line_num}")
            cells = map(str.strip, texts)
            if "#" in "".join(own_lines):
                cells = map(_unless_failed, cells)
            yield Row(done + 1, list(cells))
            done = reader.line_num
    except csv.Error as error:
        raise csv.Error(
            f'A quotation mark (") in line {done + 1} opens a cell that does not end '
            f"as it should ({error}). Delete the mark, or close it at the cell's end."
        ) from None


def _swallows_rows(lines: list[str], width: int, separator: str) -> bool:
    """Whether the lines of one row are each a whole row, joined by two stray quotes."""
    if len(lines) == 1:
        return False
    return all(line.count(separator) >= width - 1 for line in lines if line.strip())


def _unless_failed(text: str) -> str:
    return "" if FAILED_FORMULA.fullmatch(text) else text


def _is_filled(row: Row) -> bool:
    return row.cells.count("") < len(row.cells)
