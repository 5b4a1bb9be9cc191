"""How far a row lies from its class's centre, along the axes that part the classes.

A hull sees only the rows nearby, so it follows a class however far that strays towards
another. Fisher's linear discriminant looks at each class as a whole.
"""

import numpy as np
from numpy.typing import NDArray

from rejlib.scores.metric import NO_SPREAD

#: This share of the mean variance within classes is added in every direction.
SHRINKAGE = 0.3
#: Distances well under this share of the usual one all count alike.
FLOOR = 0.5


class Discriminant:
    """Fisher's axes, and the centre of each class on them.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
    codes : ndarray of int
        Each row's class, below `n_classes`. A class need have no row.
    n_classes : int
    basis : ndarray of shape (n_columns, n_directions)
        The directions among which the axes are sought.

    Attributes
    ----------
    axes : ndarray of shape (n_columns, n_axes)
        At most one fewer than the classes. The rows have a total variance of 1 on them.
    centres : ndarray of shape (n_classes, n_axes)
        NaN for a class with no row.
    usual : float
        The rows' mean squared distance from their centres.
    """

    def __init__(
        self, X: NDArray, codes: NDArray, n_classes: int, basis: NDArray
    ) -> None:
        X = (X @ basis).astype(float)
        seen, which, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        means = (which == np.arange(len(seen))[:, None]) @ X / sizes[:, None]
        deviations = X - means[which]

        variances, rotation = np.linalg.eigh(deviations.T @ deviations / len(X))
        variances += SHRINKAGE * variances.mean() + NO_SPREAD
        whitening = rotation / np.sqrt(variances)
        apart = (means - means.mean(axis=0)) @ whitening
        axes = (
            whitening @ np.linalg.svd(apart, full_matrices=False).Vh[: len(seen) - 1].T
        )
        axes /= np.sqrt((X @ axes).var(axis=0).sum() + NO_SPREAD)

        self.axes = (basis @ axes).astype(np.float32)
        self.centres = np.full((n_classes, axes.shape[1]), np.nan)
        self.centres[seen] = means @ axes
        self.usual = float(np.sum((deviations @ axes) ** 2) / len(X))

    def distances(self, X: NDArray, codes: NDArray) -> NDArray:
        """Return d: the squared distance from this class's centre, plus the floor."""
        steps = X.astype(float) @ self.axes - self.centres[codes]
        squares = np.sum(steps**2, axis=1)
        squares[np.isnan(squares)] = self.usual
        return squares + FLOOR * self.usual + NO_SPREAD
