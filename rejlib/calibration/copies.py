"""The search for rows that were entered more than once.

A row and its copy must share a fold, or one would vouch for the other.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, issparse
from scipy.sparse.csgraph import connected_components

from rejlib.calibration import appended, families
from rejlib.calibration.interpolation import refuse_interpolated_rows
from rejlib.calibration.neighbours import SAMPLE, evenly_spaced, neighbours_by_class
from rejlib.inputs import containers
from rejlib.inputs.rows import Rows


def first_alike(values: NDArray) -> NDArray:
    """Return, for each value, the position of the first that equals it."""
    _, first, which = np.unique(values, return_index=True, return_inverse=True)
    return first[which]


def first_equal_row(X: Any) -> NDArray:
    """Return, for each row of numbers, the position of the first that equals it."""
    if not issparse(X):
        X = X + 0.0  # which turns -0 into 0
    keys = [hash(contents) for contents in containers.row_bytes(X)]
    return first_alike(np.array(keys))


def distinct_rows(X: Any) -> Any:
    """Return the rows of numbers that do not repeat an earlier one."""
    return X[np.unique(first_equal_row(X))]


def comparable(rows: Rows) -> Any:
    """Return numbers that are equal where the rows are, whatever the rows hold."""
    if rows.cells is not None:
        return rows.cells
    X = rows.given
    if issparse(X):
        return csr_array(X, dtype=float)
    if isinstance(X, np.ndarray) and X.ndim > 2:  # pictures, for the user's own model
        X = X.reshape(len(X), -1)
    if not containers.is_table(X):
        return _as_codes(X)[:, None]
    columns = [cells for cells, _ in containers.split_columns(X)]
    numbers = [c if c.dtype.kind in "biuf" else _as_codes(c) for c in columns]
    return np.column_stack(numbers).astype(float)


def _as_codes(cells: Any) -> NDArray:
    """Keep numbers, and give each other value a number of its own."""
    codes: dict[str, int] = {}
    numbers = np.empty(len(cells))
    for row, cell in enumerate(cells):
        is_number = isinstance(cell, float)
        numbers[row] = cell if is_number else codes.setdefault(str(cell), len(codes))
    return numbers


def first_equal(X: Any, y: NDArray) -> NDArray:
    """Return, for each row, the position of the first with its numbers and label."""
    return first_alike(first_equal_row(X) * len(y) + first_alike(y))


def find_copies(
    X: Any, y: NDArray, groups: NDArray | None = None
) -> tuple[NDArray, NDArray]:
    """Tell a measurement entered again from a pattern that fresh rows will repeat.

    Parameters
    ----------
    X : ndarray or sparse matrix
        The rows, as :func:`comparable` returns them.
    y : ndarray
        Their labels. Only rows with one label can be copies.
    groups : ndarray, optional
        Rows of one group may be as near as they like, since they share a fold anyway.
        Without groups, rows that were interpolated from others are refused.

    Returns
    -------
    original : ndarray of int
        The position of the first row that each row copies, exactly or nearly.
    common : ndarray of bool
        The rows that repeat by nature, as counts do. Each is its own original.
    """
    everyone, codes = np.arange(len(y)), first_alike(y)
    original = first_equal(X, codes)
    repeats = np.bincount(original)[original]
    common = _common_patterns(X, codes, repeats)
    candidates = everyone[(original == everyone) & ~common]
    classes = neighbours_by_class(X, codes, candidates)
    if groups is None:
        refuse_interpolated_rows(classes, y)
    links = families.links(classes)
    if not issparse(X):
        links += _coarse_links(X, codes)
    original = _join(links, original, groups)
    original = _join(list(appended.links(classes, codes, original)), original, groups)
    common &= np.bincount(original)[original] == repeats
    return np.where(common, everyone, original), common


def _common_patterns(X: Any, codes: NDArray, repeats: NDArray) -> NDArray:
    """Mark the patterns that occur five times or more, and not by accident.

    Such a pattern either fills a tenth of its class, or would be expected to occur
    even if each of the class's columns were shuffled.
    """
    common = repeats >= 5
    for code in np.unique(codes[common]):
        members = codes == code
        size = members.sum()
        expected = np.zeros(size)
        if not issparse(X):
            expected += size
            for column in X[members].T:
                alike = first_alike(column)
                expected *= np.bincount(alike)[alike] / size
        common[members] &= (expected >= 1) | (repeats[members] >= 0.1 * size)
    return common


def _coarse_links(X: NDArray, codes: NDArray) -> list[NDArray]:
    """Link copies that were rounded, or cut short, so hard that they lie far off."""
    decimals = _coarse_decimals(X[evenly_spaced(len(X), SAMPLE)])
    if not decimals or X.shape[1] < 2:
        return []
    is_coarse = np.all([_is_round(X[:, k], d) for k, d in decimals.items()], axis=0)
    if is_coarse.mean() < 0.1:
        return []
    for shorten in (np.rint, np.trunc):
        short = X.copy()
        for k, d in decimals.items():
            fine = X[~is_coarse, k].clip(-1e30, 1e30)
            short[~is_coarse, k] = shorten(fine * 10**d) / 10**d
        first = first_equal(short, codes)
        is_copy = is_coarse & np.isin(first, first[~is_coarse])
        # An independent row would find no match about as often as a fine one does.
        alone = np.sum(np.bincount(first[~is_coarse]) == 1) / np.sum(~is_coarse)
        unmatched = 1 - is_copy[is_coarse].mean()
        if unmatched + 0.02 < alone / 2:
            linked = np.flatnonzero(np.isin(first, first[is_copy]))
            return [np.array([linked, first[linked]])]
    return []


def _coarse_decimals(X: NDArray) -> dict[int, int]:
    """Find the columns in which many values, but not all, have fewer decimals."""
    decimals: dict[int, int] = {}
    for d in (2, 1, 0):
        # Zeros are common by nature. Of other values, a tenth are this round by chance.
        coarse = np.sum(_is_round(X, d) & (np.abs(X) > 0), axis=0)
        finer = np.sum(~_is_round(X, d), axis=0)
        mixed = (coarse > 0.25 * finer) & (np.minimum(coarse, finer) > 0.1 * len(X))
        decimals |= dict.fromkeys(np.flatnonzero(mixed).tolist(), d)
    return decimals


def _is_round(X: NDArray, decimals: int) -> NDArray:
    """Mark the cells that have no more decimals than this."""
    with np.errstate(over="ignore", invalid="ignore"):
        return ~(np.abs(X.round(decimals) - X) > 0)


def _join(links: list[NDArray], original: NDArray, groups: NDArray | None) -> NDArray:
    """Give all the rows that are linked as exact or near copies one original."""
    if not links:
        return original
    pairs = np.hstack(links)
    if groups is not None:
        pairs = pairs[:, groups[pairs[0]] != groups[pairs[1]]]
    starts, ends = np.hstack([pairs, [np.arange(len(original)), original]])
    graph = coo_array((np.ones(len(starts)), (starts, ends)), (len(original),) * 2)
    return first_alike(connected_components(graph, directed=False)[1])
