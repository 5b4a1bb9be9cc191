"""The search for rows that were made from earlier ones, and appended to the table.

A sampler appends a block for each class, and augmentation appends the whole table
again. Much noise, or rounding, hides each such row among the real ones. But together
they lie nearer to the class's earlier rows than those lie to each other, which
independent rows do not.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu
from sklearn.metrics import pairwise_distances_argmin_min

from rejlib.calibration.neighbours import SAMPLE, ClassNeighbours, evenly_spaced

#: A block has at least this many rows, and so many rows of its class come before it.
LEAST_BLOCK, LEAST_EARLIER = 20, 10
#: Real rows that are merely tighter than the earlier ones come no nearer than 1 / √2.
NEARER = 0.7


def links(
    classes: list[ClassNeighbours], codes: NDArray, original: NDArray
) -> Iterator[NDArray]:
    """Yield arrays of two rows: appended rows, and the earlier row nearest to each.

    That is a guess, so rows whose `original` is already an earlier row are left out.
    """
    period = _period(codes)
    run = np.cumsum(np.diff(codes, prepend=-1) != 0)  # each row's run of one label
    for members in classes:
        last_run = np.searchsorted(run, run[members.positions[-1]])
        n_earlier = np.searchsorted(members.positions, period or last_run)
        if (
            n_earlier < LEAST_EARLIER
            or len(members.positions) - n_earlier < LEAST_BLOCK
        ):
            continue
        earlier = ClassNeighbours(
            members.Z[:n_earlier], members.positions[:n_earlier], None, SAMPLE
        )
        usual = earlier.nearest(earlier.sampled, 1)[1][:, 0]
        block = members.Z[n_earlier:]
        sample = block[evenly_spaced(block.shape[0], SAMPLE)]
        if _are_nearer(pairwise_distances_argmin_min(sample, earlier.Z)[1], usual):
            nearest = pairwise_distances_argmin_min(block, earlier.Z)[0]
            rows = members.positions[n_earlier:]
            untraced = original[rows] >= rows[0]
            yield np.array([rows, earlier.positions[nearest]])[:, untraced]


def _period(codes: NDArray) -> int:
    """Return the number of rows after which all the labels come again, or else 0."""
    lengths = np.arange(LEAST_BLOCK, len(codes) // 2 + 1)
    for length in lengths[len(codes) % lengths == 0]:
        if np.array_equal(codes[length:], codes[:-length]):
            return int(length)
    return 0


def _are_nearer(distances: NDArray, usual: NDArray) -> bool:
    if np.median(distances) > NEARER * np.median(usual):
        return False
    return bool(mannwhitneyu(distances, usual, alternative="less").pvalue < 1e-4)
