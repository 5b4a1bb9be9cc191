"""What to expect of a new source, when only a few sources have been seen.

A new source is the worst of G + 1 with chance 1 / (G + 1), so ranks cannot give it a
p-value below that. There we extrapolate from the gap between the two worst sources. If
sources spread evenly at the low end, a new one lies c such gaps below the worst with
chance 1 / ((G + 1) (1 + c)). Under other laws that is approximate.
"""

import numpy as np
from numpy.typing import NDArray

from rejlib.calibration.conformal import rank_at

#: This quantile of its scores stands for a source. It lies below the median to make up
#: for laws with a long lower tail.
LEVEL = 0.25


class SourceModel:
    """The low end of a new source's scores, from held-out scores and their groups."""

    def __init__(self, scores: NDArray, groups: NDArray) -> None:
        _, starts, sizes = np.unique(
            np.sort(groups), return_index=True, return_counts=True
        )
        by_source = scores[np.lexsort([scores, groups])]
        levels = np.sort(by_source[starts + (LEVEL * sizes).astype(int)])
        self.n_sources = len(levels)
        self.worst, self.gap = levels[0], levels[1] - levels[0] + 1e-12

    def p_values(self, scores: NDArray) -> NDArray:
        """Return the chance of a lower score, or 1 / (G + 1) where ranks can tell."""
        n_gaps = np.maximum(0, self.worst - scores) / self.gap
        # A hair less, so that with nine sources it is at most 1 - 0.9, as rounded.
        return (1 - 1e-14) / ((self.n_sources + 1) * (1 + n_gaps))

    def cut(self, native_sensitivity: float) -> float:
        """Return the score whose p-value is 1 - `native_sensitivity`, if one has it."""
        loss = 1 - native_sensitivity
        if rank_at(loss, self.n_sources) >= 1:
            return np.inf
        n_gaps = 1 / ((self.n_sources + 1) * loss) - 1
        return self.worst - n_gaps * self.gap


def design_effect(wrong: NDArray, groups: NDArray) -> float:
    """Return how many rows are worth one independent row, for counting errors.

    This is Kish's design effect: the variance of the number of errors when whole
    groups are drawn, over its binomial variance.
    """
    source = np.unique(groups, return_inverse=True)[1]
    rate, n_sources = wrong.mean(), source.max() + 1
    if rate in (0, 1):
        return 1.0
    surplus = np.bincount(source, wrong - rate)
    by_groups = (surplus**2).sum() * n_sources / (n_sources - 1)
    return max(1.0, by_groups / (len(wrong) * rate * (1 - rate)))
