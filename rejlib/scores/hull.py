"""How well each class can rebuild a row from its own rows nearby."""

from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin

from rejlib.scores.discriminant import Discriminant
from rejlib.scores.metric import Metric, metric_rows
from rejlib.scores.points import Points, blocks
from rejlib.scores.second_opinion import SecondOpinion
from rejlib.threads import claim_threads, in_threads

#: If the classes have n rows on average, a hull takes NEIGHBOURS_PER_ROOT √n of them,
#: up to the most. More would take in the far side of the class.
NEIGHBOURS_PER_ROOT = 2.5
MOST_NEIGHBOURS = 40
#: Among wide rows, further neighbours cost much and add little.
MOST_WIDE_NEIGHBOURS = 20
#: The price of building a row from neighbours that are far from it.
LOCALITY = 0.003
#: Among wide rows every neighbour is far, and a higher price keeps the weights even.
WIDE_LOCALITY = 0.015
#: In the vote on the class it is higher still, so that the weights average out noise.
VOTE_LOCALITY = 0.04
#: There is a vote if the second class's nearest row is within this factor of the
#: first's, in squared distance, or if that class is small.
CLOSE_SECOND = 2.0
#: Each rival class adds this many times log r + log m - 0.5 log d to the score. So the
#: fewer the classes, and the less they say about a row, the more h decides alone.
CONTEXT_WEIGHT = 0.1
RIVALS = 5
#: The rivals count up to this quantile among the natives. Or a row would gain by lying
#: far from every class.
RIVAL_CAP = 0.95
#: A class is rare if the largest is over this many times its size.
RAREST = 5
#: Its votes then count for more, up to this factor. Or one stray row could outvote 39.
MOST_RARITY = 3
#: This many training rows show how natives score.
PROBE_ROWS = 150
#: A block of rows ranks about this many points in all, but has at least 64 rows.
RANKED_AT_A_TIME = 2**21
LEAST_BLOCK = 64
#: Added to squared distances, so that a repeated row has a finite logarithm.
TINY = 1e-8
#: In place of a row's number: the class has no further row.
ABSENT = -1


def hull(
    products: NDArray, present: NDArray, locality: float = LOCALITY
) -> tuple[NDArray, NDArray, NDArray]:
    """Return the cost h of building each row from its neighbours, m and the weights.

    With squared distances q to the neighbours x, and their mean m, h is the least value
    of ‖z − Σ w x‖² + locality k Σ w² q² / m over weights w that add up to 1. That is
    wᵀ G w for one matrix G, so w is proportional to G⁻¹ 1. Fewer neighbours must take
    larger weights, which is why the price grows with their number k.

    Parameters
    ----------
    products : ndarray of shape (n_rows, k, k)
        (xᵢ − z)·(xⱼ − z). It is overwritten.
    present : ndarray of bool of shape (n_rows, k)
        Which of the k neighbours exist.
    locality : float

    Examples
    --------
    A point half-way between two rows is far from both, and close to their hull.

    >>> from rejlib.scores.hull import hull
    >>> import numpy as np
    >>> steps = np.array([[-1.0], [1.0]])
    >>> h, m, weights = hull(np.array([steps @ steps.T]), np.array([[True, True]]))
    >>> h.round(3), m.round(2), weights.round(2)
    (array([0.003]), array([1.]), array([[0.5, 0.5]]))
    """
    G = products
    if not present.all():
        G *= present[:, :, None] & present[:, None, :]
    q = np.einsum("nii->ni", G)  # a view, so adding to it changes G
    k = present.sum(axis=1)
    m = q.sum(axis=1) / k + TINY
    price = locality * k / m
    q += q * (price[:, None] * q + 1e-5) + TINY  # 1e-5 outweighs the rounding of G
    weights = np.linalg.solve(G, present[:, :, None].astype(float))[:, :, 0]
    h = 1 / weights.sum(axis=1)
    return h, m, weights * h[:, None]


@dataclass
class Rebuilt:
    """Some rows, each rebuilt by the rows of one class.

    Attributes
    ----------
    codes : ndarray of int
        That class, as a position in ``classes_``.
    h, m : ndarray
        What `hull` returns.
    d : ndarray
        The squared distance from the class's centre, on Fisher's axes.
    rivals : ndarray
        The sum of log r over the rival classes.
    near, weights : ndarray of shape (n_rows, k)
        The neighbours, and their weights in the hull.
    """

    codes: NDArray
    h: NDArray
    m: NDArray
    d: NDArray
    rivals: NDArray
    near: NDArray
    weights: NDArray


class HullClassifier(ClassifierMixin, BaseEstimator):
    """Name the class that does most to rebuild a row, and say how well it does alone.

    It reads rows as `RowScaler` returns them.

    Parameters
    ----------
    wide : bool
        Whether the rows are compared by direction.

    Attributes
    ----------
    classes_ : ndarray
    metric_ : Metric
    discriminant_ : Discriminant
    points_ : Points
        The training rows in that metric, class by class.
    order_ : ndarray of int
        Which training row each point is.
    sizes_ : ndarray of shape (n_classes,)
        How many points each class has.
    n_neighbours_ : int
        The most rows in a class's hull.
    cap_ : float
        The most that the rivals' sum of log r counts for.
    rarity_ : ndarray of shape (n_classes,)
        What a class's votes are multiplied by. It is 1, except for a rare class.
    typical_, spread_ : float
        The median and the standard deviation of the natives' scores.
    lone_offset_ : float
        If a class has only one row, what it takes to lift 9 in 10 of its natives above
        the lowest twentieth of the others.
    second_opinion_ : SecondOpinion or None
        It is None after `fit`, since it takes held-out rows to earn its place.
    """

    def __init__(self, wide: bool = False) -> None:
        self.wide = wide

    def fit(self, X: Any, y: NDArray) -> Self:
        """Keep the rows, which are in random order. The first ones give the metric."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.order_ = np.argsort(codes, kind="stable").astype(np.int32)
        self.sizes_ = sizes = np.bincount(codes)
        self.bounds_ = np.concatenate([[0], sizes.cumsum()])
        most = MOST_WIDE_NEIGHBOURS if self.wide else MOST_NEIGHBOURS
        wanted = ceil(NEIGHBOURS_PER_ROOT * np.sqrt(sizes.mean()))
        self.n_neighbours_ = min(most, wanted)
        self.rarity_ = np.clip(sizes.max() / (RAREST * sizes), 1, MOST_RARITY)
        self._place(X, codes, np.arange(len(y)))
        self.second_opinion_: SecondOpinion | None = None

        self.cap_, self.typical_, self.spread_ = np.inf, 0.0, 1.0
        self.lone_offset_ = 0.0
        if len(y) > 2:
            rows = np.arange(len(y))
            probe = rows[:: 1 + len(rows) // PROBE_ROWS]
            rebuilt = self.rebuild(X[probe], hidden=(probe, rows))
            self.cap_ = float(np.quantile(rebuilt.rivals, RIVAL_CAP))
            scores = self.scores(rebuilt)
            self.typical_ = float(np.median(scores))
            self.spread_ = max(0.1, float(scores.std()))
            if sizes.min() == 1:
                lone = self._scores_from_one_row(X[probe], rebuilt)
                shortfall = np.quantile(scores, 0.05) - np.quantile(lone, 0.1)
                self.lone_offset_ = max(0.0, float(shortfall))
        return self

    def _scores_from_one_row(self, X: Any, rebuilt: Rebuilt) -> NDArray:
        """Score natives as if their class had only one row, taken at random."""
        sizes = self.sizes_[rebuilt.codes]
        one = self.bounds_[rebuilt.codes] + np.arange(len(sizes)) % sizes
        products = self.metric_.points(X).step_products(self.points_, one[:, None])
        q = products.ravel() + TINY
        return self.scores(replace(rebuilt, h=q, m=q))

    def with_metric_from(self, X: Any, y: NDArray, rows: NDArray) -> Self:
        """Return a copy for the same `X`, in a metric from these rows alone."""
        first = np.arange(metric_rows(len(y)))
        if np.array_equal(rows[: len(first)], first):  # which gave this one's metric
            return self
        other = copy(self)
        other._place(X, y, rows)
        return other

    def _place(self, X: Any, y: NDArray, rows: NDArray) -> None:
        rows = rows[: metric_rows(len(y))]
        with claim_threads():  # or NumPy's and SciPy's threads fight over the cores
            self.metric_ = Metric(X[rows], y[rows], wide=self.wide)
        self.points_ = self.metric_.points(X[self.order_])
        sample = self.points_.dense[np.argsort(self.order_)[rows]]
        self.discriminant_ = Discriminant(
            sample, y[rows], len(self.classes_), self.metric_.basis(issparse(X))
        )

    def predict(self, X: Any) -> NDArray:
        """Return the class that wins the vote, unless a second opinion overrules it."""
        return self.classes_[self.name(X, self.rebuild(X))]

    def predict_proba(self, X: Any) -> NDArray:
        """Share 1 out by the inverse square of each class's least squared distance.

        The class that `predict` names gets the largest share. These rank rows by
        doubt, but are not calibrated.
        """
        points, parts = self.metric_.points(X), []
        for block in blocks(len(points), 256):
            ranking = points[block].ranking(self.points_)
            least = np.minimum.reduceat(ranking, self.bounds_[:-1], axis=1)
            parts.append(least + points[block].squares[:, None])
        weights = 1 / (np.vstack(parts).astype(float).clip(0) + TINY) ** 2
        named = self.name(X, self.rebuild(X))
        weights[np.arange(len(named)), named] = 1.001 * weights.max(axis=1)
        return weights / weights.sum(axis=1, keepdims=True)

    def name(self, X: Any, rebuilt: Rebuilt) -> NDArray:
        """Return each row's class, as a position in `classes_`."""
        if self.second_opinion_ is None:
            return rebuilt.codes
        return self.second_opinion_.name(X, rebuilt.codes)

    def scores(self, rebuilt: Rebuilt) -> NDArray:
        """Return each row's score. Higher is more native."""
        n_rivals = min(RIVALS, len(self.classes_) - 1)
        own = np.log(rebuilt.m) - 0.5 * np.log(rebuilt.d)
        context = n_rivals * own + np.minimum(rebuilt.rivals, self.cap_)
        return CONTEXT_WEIGHT * context - np.log(rebuilt.h)

    def rebuild(self, X: Any, hidden: tuple | None = None) -> Rebuilt:
        """Choose a class for each row, and rebuild the row from that class alone.

        Parameters
        ----------
        X : ndarray or CSR array
        hidden : pair of ndarray, optional
            A tag for each row of `X`, and one for each training row. A training row is
            hidden from the rows that share its tag.
        """
        points = self.metric_.points(X)
        tags = None if hidden is None else hidden[1][self.order_]

        def rebuild_block(block: slice) -> Any:
            some = points[block]
            ranking = some.ranking(self.points_)
            if hidden is not None:
                ranking[hidden[0][block, None] == tags] = np.inf
            return vars(self._rebuild(some, ranking)).values()

        size = min(256, RANKED_AT_A_TIME // len(self.points_))
        if size >= LEAST_BLOCK:
            parts = in_threads(rebuild_block, blocks(len(points), size), most=8)
        else:  # a large block for each thread would take too much memory
            parts = list(map(rebuild_block, blocks(len(points), LEAST_BLOCK)))
        return Rebuilt(*map(np.concatenate, zip(*parts, strict=True)))

    def _rebuild(self, points: Points, ranking: NDArray) -> Rebuilt:
        classes, r = self._nearest_classes(points, ranking)
        codes = classes[:, 0].copy()
        # A small class has no row nearby even where it is the right one.
        small = self.sizes_[classes[:, 1:2]] < MOST_NEIGHBOURS
        is_close = r[:, 1:2] < np.where(small, np.inf, CLOSE_SECOND * r[:, :1])
        close = np.flatnonzero(is_close)
        if len(close):
            codes[close] = self._vote(points[close], ranking[close])

        near = self._nearest_in_class(ranking, codes)
        locality = WIDE_LOCALITY if self.wide else LOCALITY
        h, m, weights = self._hulls(points, ranking, near, locality)
        d = self.discriminant_.distances(points.dense, codes)
        rivals = np.log(np.where(np.isfinite(r[:, 1:]), r[:, 1:], 1)).sum(axis=1)
        return Rebuilt(codes, h, m, d, rivals, near, weights)

    def _nearest_classes(
        self, points: Points, ranking: NDArray
    ) -> tuple[NDArray, NDArray]:
        """Return the nearest class and its rivals, and the squared distance to each."""
        found = [ranking[:, a:b].argmin(axis=1) for a, b in pairwise(self.bounds_)]
        nearest = np.array(found).T + self.bounds_[:-1]
        rows = np.arange(len(points))[:, None]
        classes = ranking[rows, nearest].argsort(axis=1)[:, : 1 + RIVALS]
        nearest = nearest[rows, classes]
        # The ranking is rounded, so these few distances are measured anew.
        r = np.einsum("nii->ni", points.step_products(self.points_, nearest)) + TINY
        return classes, np.where(np.isinf(ranking[rows, nearest]), np.inf, r)

    def _vote(self, points: Points, ranking: NDArray) -> NDArray:
        """Return the class with the most weight in a hull of rows of any class."""
        near = _lowest(ranking, min(MOST_NEIGHBOURS, len(self.points_)))
        weights = self._hulls(points, ranking, near, VOTE_LOCALITY)[2]
        voters = np.searchsorted(self.bounds_, near, side="right") - 1
        votes = np.zeros((len(points), len(self.classes_)))
        np.add.at(votes, (np.arange(len(points))[:, None], voters), weights)
        return np.argmax(votes * self.rarity_, axis=1)

    def _nearest_in_class(self, ranking: NDArray, codes: NDArray) -> NDArray:
        """Return each row's neighbours in the class given for it."""
        near = np.full((len(codes), self.n_neighbours_), ABSENT)
        for code in set(codes.tolist()):
            which = np.flatnonzero(codes == code)
            a, b = self.bounds_[code : code + 2]
            k = min(self.n_neighbours_, b - a)
            near[which, :k] = a + _lowest(ranking[which, a:b], k)
        return near

    def _hulls(
        self, points: Points, ranking: NDArray, near: NDArray, locality: float
    ) -> tuple[NDArray, NDArray, NDArray]:
        """Rebuild each row from those of its neighbours that are not hidden."""
        rows = np.arange(len(points))[:, None]
        present = (near != ABSENT) & np.isfinite(ranking[rows, near])
        return hull(points.step_products(self.points_, near), present, locality)

    def misfit(self, X: Any) -> Any:
        """Return each cell's weighted square of what the hull cannot rebuild."""
        rebuilt, points = self.rebuild(X), self.metric_.points(X)
        rows = np.repeat(np.arange(len(points)), rebuilt.near.shape[1])
        places = rows, rebuilt.near.ravel().clip(0)
        shape = len(points), len(self.points_)
        mixture = csr_array((rebuilt.weights.ravel(), places), shape)
        dense = points.dense - mixture @ self.points_.dense
        sparse = points.sparse - mixture @ self.points_.sparse if issparse(X) else None
        return self.metric_.by_column(dense, sparse)


def _lowest(ranking: NDArray, k: int) -> NDArray:
    """Return where the k lowest entries of each row are."""
    # They are sorted, so that sums over them do not depend on the batch.
    return np.sort(ranking.argpartition(k - 1)[:, :k])
