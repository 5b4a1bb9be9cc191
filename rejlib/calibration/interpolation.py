"""The check for made-up rows that lie between real ones, as SMOTE's do.

A held-out row of that kind is easier than any fresh row, and it vouches for the two
rows that it was made from. The cut would then reject most of its class.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rejlib.calibration.neighbours import (
    NEIGHBOURS,
    SAMPLE,
    ClassNeighbours,
    about_as_large,
    evenly_spaced,
    last_digits,
)

#: A class is refused if more than this share of its rows lie between two others.
MOST_BETWEEN = 0.2
#: Real rows lie on lines too, as counts and proportional columns do, but those lines
#: run in fewer directions than this.
MANY_DIRECTIONS = 10
#: The cosines above which two lines count as parallel, and as roughly so.
PARALLEL, ROUGHLY_PARALLEL = 0.995, 0.93
#: A sparse row is added up into this many columns, which keeps a line straight.
FOLDED_WIDTH = 64


def refuse_interpolated_rows(classes: list[ClassNeighbours], y: NDArray) -> None:
    """Raise an error that names the first class with many such rows."""
    for members in classes:
        if len(members.positions) < 20 or _first_look(members) < MOST_BETWEEN / 2:
            continue
        share, steps = _closer_look(members)
        if share <= MOST_BETWEEN:
            continue
        # Lines that come from the columns, as along a curve, are in every large class.
        # Where a sampler has left one alone, it takes less to be sure.
        large = about_as_large(members, classes)
        one_left_alone = min(map(_first_look, large)) < MOST_BETWEEN / 4
        cosine = PARALLEL if one_left_alone else ROUGHLY_PARALLEL
        if _count_directions(steps, cosine) >= MANY_DIRECTIONS:
            label = y[members.positions].tolist()[0]
            raise ValueError(
                f"{share:.0%} of the rows of class {label!r} lie on a line between two "
                "others, as rows made by SMOTE do. Fit on the real rows, and put the "
                "sampler inside classifier, with imblearn's make_pipeline. If they are "
                "frames of recordings, give each row's recording as groups."
            )


def _first_look(members: ClassNeighbours) -> float:
    """Estimate the share from a few rows, which is enough for most classes."""
    nearest = members.sample[0][:, :NEIGHBOURS]
    return _segments(members.Z, members.sampled, nearest, members.digits)[0].mean()


def _closer_look(members: ClassNeighbours) -> tuple[float, NDArray]:
    """Return the share of a class that lies on segments, and steps along those."""
    rows = evenly_spaced(len(members.positions), SAMPLE)
    nearest = members.nearest(rows, NEIGHBOURS)[0]
    digits = None if members.digits is None else last_digits(members.Z[rows])
    between, steps = _segments(members.Z, rows, nearest, digits)
    if between.any():
        # Columns that repeat each other add no dimension. In d dimensions, the mean
        # squared cosine between random directions is 1 / d.
        dimension = 1 / np.mean(_cosines(steps) ** 2)
        between, steps = _segments(members.Z, rows, nearest, digits, dimension)
    return between.mean(), steps


def _cosines(steps: NDArray) -> NDArray:
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    return directions @ directions.T


def _count_directions(steps: NDArray, cosine: float) -> float:
    """Count the steps, with those that are parallel counting as one between them."""
    parallel = np.abs(_cosines(steps)) > cosine
    return np.sum(1 / parallel.sum(axis=1))


def _segments(
    Z: Any,
    rows: NDArray,
    nearest: NDArray,
    digits: NDArray | None,
    dimension: float = np.inf,
) -> tuple[NDArray, NDArray]:
    """Mark the rows that lie on a segment between two neighbours, but for rounding.

    For each marked row, also return the step to one end of its segment.
    """
    if digits is None:
        steps = _folded(Z[nearest.ravel()]).reshape(*nearest.shape, -1)
        steps -= _folded(Z[rows])[:, None]
        digits = np.zeros(FOLDED_WIDTH)
    else:  # a sampler copies words and codes, so only the other columns are straight
        steps = (Z[nearest] - Z[rows, None]).astype(float, copy=False)
        steps[:, :, digits == 0] = 0
        digits = digits[digits > 0]
    products = steps @ steps.transpose(0, 2, 1)
    squares = np.einsum("nii->ni", products)
    first, second = squares[:, :, None], squares[:, None, :]
    # A triangle's height is twice its area over its base.
    base_squared = first + second - 2 * products
    twice_area_squared = first * second - products**2
    # Rounding moves a cell by 0.29 of its last digit on average. We allow a third more.
    rounding = max(1e-6, 0.4 * float(np.linalg.norm(digits)))
    flat = twice_area_squared <= rounding**2 * base_squared
    # The fewer the dimensions, the longer a segment must be to rule out chance.
    dimension = min(dimension, len(digits))
    shortest = rounding * max(2.5, 1000 ** (1 / max(1, dimension - 1)))
    long = np.minimum(first, second) > shortest**2
    is_end = (flat & long & (products < 0)).any(axis=2)
    between = is_end.any(axis=1)
    return between, steps[between, is_end[between].argmax(axis=1)]


def _folded(Z: Any) -> NDArray:
    """Return sparse rows as a few dense columns."""
    shape = Z.shape[0], FOLDED_WIDTH
    return csr_array(
        (Z.data, Z.indices % FOLDED_WIDTH, Z.indptr), shape, float
    ).toarray()
