"""Checks on input. Each failure is a ValueError that names the cause and a way out."""

import unicodedata
from datetime import date, time, timedelta
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

ROW_LIMIT = 100_000


def check_table(
    estimator: BaseEstimator, X: Any, y: Any, groups: Any
) -> tuple[NDArray, NDArray, NDArray | None]:
    """Return the checked features, labels and groups that `estimator` is to fit."""
    X = check_features(estimator, X, reset=True)
    y = check_labels(y, len(X))
    check_classification_targets(y)
    return X, y, None if groups is None else check_labels(groups, len(X), "group")


def check_features(estimator: BaseEstimator, X: Any, *, reset: bool) -> NDArray:
    """Return `X` as finite floats, and record (`reset`) or compare its columns."""
    names = list(getattr(X, "columns", []))
    try:
        values = validate_data(
            estimator, X, reset=reset, dtype=np.float64, ensure_all_finite=False
        )
    except (TypeError, ValueError):
        cells = np.asarray(X, dtype=object)
        for k, column in enumerate(cells.T if cells.ndim == 2 else []):
            _check_column(column, names[k] if names else k)
        raise  # the fault is in no one cell, and scikit-learn has named it
    if not np.isfinite(values).all():
        k = int(np.isfinite(values).all(axis=0).argmin())
        _check_column(values[:, k], names[k] if names else k)
    # scikit-learn compares column names only if they are text.
    if reset:
        estimator._columns = names
    elif names and estimator._columns and names != estimator._columns:
        raise ValueError("X must have the columns that fit had, in the same order.")
    return values


def _check_column(cells: NDArray, name: Any) -> None:
    """Name the first cell that is a gap, an infinity, a time or text."""
    for row, cell in enumerate([] if _are_numbers(cells) else cells):
        if _is_missing(cell):
            what, advice = "a gap (NaN)", "Fill it in, or drop the row or the column."
        elif isinstance(cell, Real) and not _are_numbers(cell):
            what, advice = "an infinity", "Correct it, or drop the row or the column."
        elif isinstance(cell, str | date | time | timedelta) and not _are_numbers(cell):
            what = f"the text {str(cell)!r}"
            advice = "Correct it, or encode or drop the column."
        else:
            continue
        if "," in what:
            advice += " If that is a decimal comma, read the file with decimal=','."
        place = f"in row {row} (counting from 0)"
        raise ValueError(f"Column {name!r} holds {what} {place}. {advice}") from None


def _are_numbers(cells: Any) -> bool:
    try:
        return bool(np.isfinite(np.asarray(cells, dtype=float)).all())
    except (TypeError, ValueError):
        return False


def _is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or str(value) in ("nan", "<NA>", "NaT")


def check_labels(y: Any, n_rows: int | None = None, what: str = "label") -> NDArray:
    """Return one label for each row, as an array of text or of numbers."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    # As objects, so that NumPy cannot turn a number or a gap in a list into text.
    y = np.asarray(y, dtype=None if hasattr(y, "__array__") else object)
    y = column_or_1d(y, warn=True)
    if n_rows is not None and len(y) != n_rows:
        raise ValueError(f"There are {n_rows} rows, but {len(y)} {what}s.")
    values = y.tolist()
    distinct = set(values)
    if any(map(_is_missing, distinct)):
        row = next(row for row, value in enumerate(values) if _is_missing(value))
        raise ValueError(
            f"The {what} of row {row} (counting from 0) is missing (NaN or blank). "
            "Fill it in, or drop the row."
        )
    if distinct & {np.inf, -np.inf}:
        raise ValueError(f"A {what} is an infinity. Drop its row, or correct it.")
    texts = sorted(value for value in distinct if isinstance(value, str))
    if 0 < len(texts) < len(distinct):
        number = next(value for value in distinct if not isinstance(value, str))
        raise ValueError(
            f"The {what}s mix text ({texts[0]!r}) with numbers ({number!r}). "
            "Make them all one type, and foreign_label too."
        )
    spellings: dict[str, str] = {}
    for text in texts:
        if (other := spellings.setdefault(_tidy(text), text)) != text:
            raise ValueError(
                f"The {what}s {other!r} and {text!r} differ only in outer spaces or "
                "in how an accent is stored. Spell them alike, as with .str.strip()."
            )
    return np.array(values) if y.dtype == object else y


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def resolve_foreign_label(foreign_label: Any, y: NDArray) -> Any:
    """Return the label that marks foreign rows among the checked labels `y`."""
    is_text = y.dtype.kind == "U"
    if isinstance(foreign_label, str) and foreign_label == "auto":
        if not is_text and (y == -1).any():
            raise ValueError(
                "y holds -1, which may be a class or may mark foreign rows. Pass "
                "foreign_label=-1 if it marks them, or else an unused number."
            )
        foreign_label = "foreign" if is_text else -1
    expected: Any = str if is_text else (Real, np.bool_)
    if not isinstance(foreign_label, expected) or _is_missing(foreign_label):
        kind = "text" if is_text else "a number"
        raise ValueError(
            f"foreign_label={foreign_label!r} must be {kind}, like the labels in y."
        )
    for label in np.unique(y).tolist() if is_text else []:
        alike = _tidy(label).casefold() == _tidy(foreign_label).casefold()
        if alike and label != foreign_label:
            raise ValueError(
                f"The label {label!r} differs from the foreign label {foreign_label!r} "
                "only in case or outer spaces. Spell them alike, or set foreign_label."
            )
    return foreign_label


def with_foreign_label(classes: NDArray, foreign_label: Any) -> NDArray:
    """Append the foreign label to the classes, in a type that holds them all whole."""
    labels = np.append(classes, foreign_label)
    if classes.dtype.kind in "bu" and labels.dtype.kind != "i" or classes.dtype == bool:
        return np.array([*classes.tolist(), foreign_label], dtype=object)
    return labels


def check_mask(values: ArrayLike, n_rows: int, name: str) -> NDArray:
    """Return one True or False for each row."""
    if np.shape(values) != (n_rows,) or not np.isin(values, [0, 1]).all():
        raise ValueError(
            f"{name} must be True or False for each of {n_rows} rows, not a label or "
            "a row number."
        )
    return np.asarray(values, dtype=bool)


def check_share(value: Any, name: str) -> None:
    """Refuse a share that is not strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name}={value!r} must lie between 0 and 1, as 0.95 does.")


def check_class_sizes(y: ArrayLike, n_folds: int) -> None:
    """Refuse a class with fewer rows than `n_folds`."""
    labels, counts = np.unique(y, return_counts=True)
    for label, count in zip(labels.tolist(), counts, strict=True):
        if count < n_folds:
            raise ValueError(
                f"Class {label!r} has {count} sample(s), but the folds take "
                f"{n_folds} rows, not counting repeats. Add rows, drop the class, "
                "or lower cv."
            )


def check_row_limit(n_rows: int) -> None:
    """Refuse more rows than a kernel machine can fit in reasonable time."""
    if n_rows > ROW_LIMIT:
        raise ValueError(
            f"{n_rows:,} training rows are past the limit of {ROW_LIMIT:,} for the "
            "default kernel machines. Fit on a sample, or pass a linear or approximate "
            "classifier and rejector, such as LogisticRegression, SGDOneClassSVM, or "
            "a pipeline that starts with Nystroem."
        )
