"""The containers that rows come in: arrays, tables, sparse matrices and lists."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_into_dataframe, is_pandas_dataframe
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing  # public and documented, despite its name
from sklearn.utils.validation import validate_data

from rejlib.threads import batches


def as_rows(X: Any) -> Any:
    """Return `X` as it is, or with the least change that lets us pick its rows."""
    if issparse(X):
        return X.tocsr()
    if isinstance(X, np.ma.MaskedArray):  # scikit-learn would ignore the mask
        numeric = X.dtype.kind in "biuf"
        return np.ma.filled(X.astype(float if numeric else object), np.nan)
    if hasattr(X, "__array__") and not hasattr(X, "__getitem__"):
        return np.asarray(X)
    if isinstance(X, str | dict) or not hasattr(X, "__len__"):
        raise ValueError(
            f"X is a {type(X).__name__}. Pass a table, an array or a list, with one "
            "entry for each row, even if there is only one."
        )
    return X


def count_rows(X: Any) -> int:
    """Return the number of rows. A sparse matrix has no `len`."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take(X: Any, rows: NDArray | slice) -> Any:
    """Return some rows, in the same kind of container."""
    if isinstance(X, np.ndarray):
        return X[rows]
    return _safe_indexing(X, rows)


def is_table(X: Any) -> bool:
    """Say whether `X` has columns, as sentences and dictionaries do not."""
    if hasattr(X, "shape"):
        return len(X.shape) == 2
    nested = len(X) > 0 and isinstance(X[0], list | tuple | np.ndarray)
    return nested and len(set(map(len, X))) == 1


def _is_frame(X: Any) -> bool:
    # For one row, narwhals' question would take a tenth of the time to predict.
    return not isinstance(X, np.ndarray) and is_into_dataframe(X)


def column_names(X: Any) -> list:
    """Return the names of a data frame's columns, and none for an array."""
    if is_pandas_dataframe(X):
        return X.columns.tolist()
    return nw.from_native(X).columns if _is_frame(X) else []


def like(X: Any, numbers: NDArray) -> Any:
    """Return `numbers` under the column names of `X`, if scikit-learn checks those."""
    names = column_names(X)
    if not names or not isinstance(names[0], str):
        return numbers
    library = nw.get_native_namespace(X)
    return nw.from_numpy(numbers, names, backend=library).to_native()


def split_columns(X: Any) -> list[tuple[NDArray, bool]]:
    """Return each column's cells, and whether its type declares it categorical."""
    if is_pandas_dataframe(X):
        return [(cells.to_numpy(), cells.dtype == "category") for _, cells in X.items()]
    if _is_frame(X):
        columns = nw.from_native(X).iter_columns()
        categorical = (nw.Categorical, nw.Enum)
        return [(cells.to_numpy(), cells.dtype in categorical) for cells in columns]
    # As objects, so that one word in a list does not turn its numbers into text.
    cells = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
    return [(column, False) for column in cells.T]


def plain_numbers(X: Any) -> Any:
    """Return `X` as a numeric array or sparse matrix, or None if it holds more."""
    if issparse(X):
        return X
    if is_pandas_dataframe(X):
        types = set(X.dtypes)
        if not all(isinstance(t, np.dtype) and t.kind in "biufc" for t in types):
            return None
        return X.to_numpy(np.result_type(*types, bool))
    if _is_frame(X):
        if not all(t.is_numeric() for t in nw.from_native(X).schema.values()):
            return None
        X = nw.from_native(X).to_numpy()
    values = np.asarray(X)
    return values if values.dtype.kind in "biufc" else None


def row_bytes(X: Any) -> Iterator[bytes]:
    """Yield the contents of each row of an array or a sparse matrix, for hashing."""
    if not issparse(X):
        one_row = np.dtype((np.void, X[:1].nbytes))
        for batch in batches(X, 1024):
            yield from np.frombuffer(batch.tobytes(), one_row).tolist()
        return
    X = X.sorted_indices()
    for start, end in pairwise(X.indptr):
        yield X.indices[start:end].tobytes() + X.data[start:end].tobytes()


def check_columns(estimator: BaseEstimator, X: Any, *, reset: bool) -> None:
    """Record a table's columns in `estimator` (`reset`), or compare them with those."""
    if not is_table(X):
        return
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    # scikit-learn compares column names only if they are text.
    names = column_names(X)
    if reset:
        estimator.column_names_ = names
    elif names and getattr(estimator, "column_names_", []) not in ([], names):
        raise ValueError("X must have the columns that fit had, in the same order.")
