"""Read a user's table, from the file to X and y."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from rejlib.tables.cells import Column
from rejlib.tables.features import read_features, read_features_like
from rejlib.tables.files import read_sheets
from rejlib.tables.header import cut_columns, find_header, pick
from rejlib.tables.labels import to_labels
from rejlib.tables.misleading import check_no_copy


def read_table(
    path: str | PathLike,
    label: str | None = None,
    *,
    group: str | None = None,
    leave_out: str | Iterable[str] = (),
    like: Bunch | None = None,
    encoding: str | None = None,
) -> Bunch:
    """Read a CSV, TSV or Excel file as it was saved.

    The separator, the decimal mark, the sheet and the header row are found from the
    file. Titles above the header and empty rows are skipped. Names of columns match
    in any letter case.

    Parameters
    ----------
    path : str or path
        A text file, which may be gzipped, or a workbook (.xlsx, .xls, .xlsb, .ods).
    label : str, optional
        The column that holds the class. New rows have none.
    group : str, optional
        The column that holds each row's source, such as a patient or a batch.
    leave_out : list of str
        Columns that are not measurements, such as ids, dates and notes.
    like : Bunch, optional
        What `read_table` returned for the training table. `X` then has that table's
        columns, in its order, and any other column is left out.
    encoding : str, optional
        Needed for text in anything but UTF-8, UTF-16 or cp1252. Without it, such text
        is refused, or is taken for cp1252 and has wrong letters outside ASCII.

    Returns
    -------
    Bunch
        ``X`` is a DataFrame of floats and words, with NaN for a gap. Among numbers,
        NA, ? and the like are gaps, 12% is 0.12, and true is 1. ``y`` and ``groups``
        are arrays of text, or None: the label 01 stays "01". ``left_out`` is a
        DataFrame of text. ``lines`` gives each row's line in the file, or its number
        in the sheet. ``style`` records how numbers were written, for `like`.

    Raises
    ------
    ValueError
        If the file is ambiguous, or would mislead a model: 4.095 beside 997 in a file
        with semicolons, a word among numbers, both "Bolt" and "bolt", an id or a date
        among the features, or a column of three or more new rows that lies wholly
        outside the table's range or words. The message names the place and the way out.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from rejlib.datasets import read_table
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "parts.csv")
    ...     _ = path.write_text("Parts\\nID;Width;Kind\\n7;2,5;bolt\\n8;0,75;nut\\n")
    ...     table = read_table(path, "kind", leave_out=["id"])
    >>> table.X["Width"].tolist(), table.y.tolist()
    ([2.5, 0.75], ['bolt', 'nut'])
    """
    leave_out = [leave_out] if isinstance(leave_out, str) else list(leave_out)
    roles = [name for name in (label, group) if name is not None]
    for name in roles + leave_out:
        if not isinstance(name, str):
            raise ValueError(f"Give a column by its name, in quotes, not as {name!r}.")
    if label is not None and label == group:
        raise ValueError(f"Column {label!r} cannot be both the label and the group.")
    if like is not None and not (isinstance(like, Bunch) and "style" in like):
        raise ValueError("like must be what read_table returned for the table.")
    try:
        return _read(Path(path).expanduser(), label, group, leave_out, like, encoding)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read(
    path: Path,
    label: str | None,
    group: str | None,
    leave_out: list[str],
    like: Bunch | None,
    encoding: str | None,
) -> Bunch:
    roles = [name for name in (label, group) if name is not None]
    # New rows need the table's features, but not the columns that it left out.
    others = leave_out if like is None else list(like.X.columns)
    wanted = list(dict.fromkeys(roles + others))
    header = find_header(read_sheets(path, encoding), wanted)
    columns = cut_columns(header)
    named = dict(zip(wanted, pick(columns, wanted), strict=True))
    taken = {column.name for column in named.values()}
    rest = [column for column in columns if column.name not in taken]

    y = None if label is None else to_labels(named[label])
    groups = None if group is None else to_labels(named[group])
    separator = header.sheet.separator
    if like is None:
        if not rest:
            raise ValueError("No column is left to learn from. Leave fewer out.")
        if label is not None:
            check_no_copy(named[label], rest)
        X, style = read_features(rest, separator)
        left_out = {name: named[name] for name in leave_out}
    else:
        features = [named[name] for name in others]
        X, style = read_features_like(features, separator, like.X, like.style)
        left_out = {column.name: column for column in rest}
    table = Bunch(X=X, y=y, groups=groups, left_out=_texts(left_out, X))
    table.update(lines=np.array(columns[0].lines), style=style)
    return table


def _texts(columns: dict[str, Column], X: pd.DataFrame) -> pd.DataFrame:
    texts = {name: column.texts() for name, column in columns.items()}
    return pd.DataFrame(texts, index=X.index)
