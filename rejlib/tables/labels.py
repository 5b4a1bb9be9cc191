"""Columns of names: labels, groups and words. Each name must have one spelling."""

import re

from numpy.typing import NDArray

from rejlib.tables.cells import INVISIBLE, Cell, Column, as_text, fold

#: Between two words, as in hex-nut and hex_nut, it is as good as a space.
JOINING_MARK = re.compile(r"(?<=[^\W\d_]{2})[-_](?=[^\W\d_]{2})")


def to_labels(column: Column) -> NDArray:
    """Return a label or a group for each row, as text."""
    if "" in column.distinct:
        raise ValueError(
            f"Column {column.name!r} is empty in {column.place_of('')}. Fill it in. "
            "Delete the row if it holds units, totals or a note."
        )
    check_spelling(column)
    return column.texts().astype(str)


def check_spelling(column: Column) -> None:
    """Refuse two spellings of one name, which a model would take for two things."""
    first: dict[str, Cell] = {}
    for cell in column.distinct:
        other = first.setdefault(spelling_key(cell), cell)
        if as_text(other) != as_text(cell):
            raise ValueError(
                f"{column.cite(cell)}, but also {as_text(other)!r}. Spell them alike "
                "or, if they are two things, name them more distinctly."
            )


def spelling_key(cell: Cell) -> str:
    """Return what "Bolt", "bolt" and "bolt." have in common, or "1" and "1.0"."""
    key = fold(cell)
    # The letters a and A differ, as do the genotypes Aa and aa.
    if len(set(key)) == 1 and key[0].isalpha():
        return INVISIBLE.sub("", as_text(cell))
    key = JOINING_MARK.sub(" ", key)
    if re.fullmatch(r"[-+]?\d+[.,]\d+", key):
        key = key.replace(",", ".").rstrip("0")
    return re.sub(r"^\+(?=\d)|(?<=\w)\.$", "", key)
