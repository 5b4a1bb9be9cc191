"""The search for families: rows that are one row, rounded or with noise added.

A row's distances to its neighbours jump where its family ends. But they also jump where
a real cluster ends, and rows drawn from many small clusters have the very law of noisy
copies whose originals were dropped. So small clusters count as families. That mistake
keeps too many natives, while the opposite one would reject most of them.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from rejlib.calibration.neighbours import (
    NEIGHBOURS,
    ClassNeighbours,
    about_as_large,
    evenly_spaced,
)

#: A row is a close copy if the next neighbour is this many times as far away.
JUMP = 4
#: A jump down to this size counts too, if chance gives it to one row in 150.
LEAST_JUMP, RARITY = 1.2, 150
#: A class is made of clusters if clearly more than this share of its rows lie in one.
CLUSTERED = 0.3
#: The relatives of this many rows are looked up at a time.
BATCH = 1000
TINY = 1e-9


def links(classes: list[ClassNeighbours]) -> list[NDArray]:
    """Return arrays of two rows, whose columns are the positions of two relatives."""
    found: list[NDArray] = []
    if _have_close_copies(classes):
        for members in classes:
            found += _links(members, NEIGHBOURS, _close_relatives)
    usual = {members: _usual_relatives(members) for members in classes}
    for members, count in usual.items():
        if count == 0:
            continue
        fewest = min(usual[other] for other in about_as_large(members, classes))
        if _are_families(members, count, one_left_alone=fewest < count / 4):
            found += _links(members, members.reach, _noisy_relatives_or_nearest)
    return found


def _links(
    members: ClassNeighbours, n_neighbours: int, count_relatives: Callable
) -> Iterator[NDArray]:
    """Link rows to their relatives, until each has been asked or claimed."""
    left = np.arange(len(members.positions))
    while len(left):
        rows = left[evenly_spaced(len(left), BATCH)]
        nearest, distances = members.nearest(rows, n_neighbours)
        is_relative = np.arange(nearest.shape[1]) < count_relatives(distances)[:, None]
        row, rank = np.nonzero(is_relative)
        yield members.positions[np.array([rows[row], nearest[row, rank]])]
        left = np.setdiff1d(left, np.append(rows, nearest[is_relative]))


# Copies that differ by rounding, or by very little noise.


def _close_relatives(distances: NDArray) -> NDArray:
    """Count each row's neighbours before the last `JUMP` in its sorted distances."""
    jumps = JUMP * distances[:, :-1] < distances[:, 1:]
    return (jumps * np.arange(1, distances.shape[1])).max(axis=1)


def _have_close_copies(classes: list[ClassNeighbours]) -> bool:
    """Say whether clearly more rows have a very near neighbour than chance gives.

    Among rows that differ in d cells, the nearest is `JUMP` times nearer than the next
    with chance JUMP^-d. Rounding, or a change of precision, makes that far commoner.
    """
    found, expected, asked = 0, 0.0, 0
    for members in classes:
        distances = members.sample[1][:, :NEIGHBOURS]
        found += int(np.count_nonzero(_close_relatives(distances)))
        expected += np.sum(float(JUMP) ** -members.cells_moved().clip(1))
        asked += len(distances)
    return found > max(10, 2 * expected + 0.05 * asked)


# Copies with more noise, or in greater numbers.


def _surprises(distances: NDArray) -> NDArray:
    """Return minus the log of the chance of each jump, in rows of sorted distances.

    Among independent rows in d dimensions, d k log(r[k + 1] / r[k]) is exponential for
    every k, so a third of its values exceed log 3. The jumps themselves thus tell d.
    """
    ranks = np.arange(1, distances.shape[1])
    jumps = ranks * np.diff(np.log(distances + TINY), axis=1)
    return np.log(3) * jumps / (np.quantile(jumps, 2 / 3) + TINY)


def _noisy_relatives(distances: NDArray) -> NDArray:
    """Count each row's neighbours before the widest of its surprising jumps, if any."""
    ranks = np.arange(1, distances.shape[1])
    # Rank k gets 1 / (k (k + 1)) of the chance of a false alarm. Those add up to 1.
    surprising = _surprises(distances) > np.log(RARITY * ranks * (ranks + 1))
    ratios = surprising * distances[:, 1:] / (distances[:, :-1] + TINY)
    return np.where(ratios.max(axis=1) > LEAST_JUMP, ranks[ratios.argmax(axis=1)], 0)


def _noisy_relatives_or_nearest(distances: NDArray) -> NDArray:
    """Where families run together, a row's nearest neighbour is the best guess."""
    return np.maximum(1, _noisy_relatives(distances))


def _usual_relatives(members: ClassNeighbours) -> int:
    """Return how many others share a row's cluster, or 0 if too few rows have one."""
    if issparse(members.Z) or len(members.positions) < 30:
        return 0
    counts = _noisy_relatives(members.sample[1])
    margin = 1.5 / np.sqrt(len(counts))  # three standard errors
    if np.mean(counts > 0) < CLUSTERED + margin:
        return 0
    return int(np.median(counts[counts > 0]))


def _are_families(members: ClassNeighbours, usual: int, one_left_alone: bool) -> bool:
    """Say whether a class's clusters may be noisy copies.

    `one_left_alone` says that a class as large has none, as after oversampling.
    """
    # Noise moves every cell. Rows that agree in words or zeros cluster by nature.
    n_varying = np.count_nonzero(np.ptp(members.Z[members.sampled], axis=0))
    like_noise = members.cells_moved().mean() > 0.75 * n_varying
    if usual < NEIGHBOURS:
        return like_noise
    # Clusters of independent rows differ in size, and have no row at the very centre.
    same_size = np.mean(_noisy_relatives(members.sample[1]) == usual) > 0.5
    many = len(members.positions) > 20 * usual
    return (
        (like_noise and one_left_alone)
        or (same_size and many)
        or _have_originals(members, usual)
    )


def _have_originals(members: ClassNeighbours, usual: int) -> bool:
    """Say whether most clusters have one row much nearer their mean than the rest."""
    radii = []
    for rows in np.column_stack([members.sampled, members.sample[0][:, :usual]]):
        cluster = members.Z[rows]
        radii.append(np.linalg.norm(cluster - cluster.mean(axis=0), axis=1))
    innermost = np.sort(radii)[:, :NEIGHBOURS]
    return bool(np.median(_surprises(innermost)[:, 0]) > 2)  # chance gives log 2
