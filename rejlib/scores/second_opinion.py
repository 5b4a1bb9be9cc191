"""A smooth model that may overrule the vote on the class, but never the score.

Forty votes are few where classes overlap widely or labels are noisy. A kernel ridge
regression on a few hundred landmark rows averages that noise away. It gets a say only
if held-out rows show that it helps. On wide rows it gains nothing, and is not tried.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from sklearn.utils.extmath import row_norms

from rejlib.scores.points import blocks
from rejlib.threads import claim_threads

#: It is not worth fitting if the hull misnames a smaller share of held-out natives.
WORTH_TRYING = 0.03
MOST_ROWS = 8000
MOST_LANDMARKS = 250
#: The kernel is exp(-SHARPNESS) at the mean squared distance between rows.
SHARPNESS = 0.8
RIDGE = 0.003
#: What the hull's class may get on top of the model's output, which is about 0 to 1.
HEAD_STARTS = (0.5, 0.3, 0.15, 0.05, 0.0)
#: The gain must be this many standard errors.
CLEAR_GAIN = 1.5


class SecondOpinion:
    """Ridge regression of the class indicators on Gaussian bumps round landmark rows.

    Parameters
    ----------
    Z : ndarray
        Scaled native rows in random order. The first ones are the landmarks.
    is_rare : ndarray of bool of shape (n_classes,)
        Classes that are never overruled, since least squares would neglect them.

    Attributes
    ----------
    weights : ndarray of shape (n_landmarks + 1, n_classes)
    head_start : float or None
        None until `earns_a_say` has found one that helps.
    """

    def __init__(self, Z: NDArray, is_rare: NDArray) -> None:
        self.is_rare = is_rare
        self.landmarks = _tamed(Z[: min(MOST_LANDMARKS, 1 + Z.shape[0] // 4)])
        self.squares = row_norms(self.landmarks, squared=True)
        self.gamma = float(SHARPNESS / (2 * self.landmarks.var(axis=0).sum() or 1))
        self.head_start: float | None = None

    def fit(self, Z: NDArray, codes: NDArray, fold: NDArray) -> NDArray:
        """Fit to all rows, and return each row's outputs from a fit without its fold.

        A row whose fold is -1 is never held out, and its outputs are left at 0.
        """
        features = self._features(Z)
        indicators = np.eye(len(self.is_rare))[codes]
        gram = features.T @ features + RIDGE * np.eye(features.shape[1])
        moments = features.T @ indicators
        self.weights = _solve(gram, moments).astype(np.float32)
        outputs = np.zeros(indicators.shape)
        for k in np.unique(fold[fold >= 0]):
            held, targets = features[fold == k], indicators[fold == k]
            weights = _solve(gram - held.T @ held, moments - held.T @ targets)
            outputs[fold == k] = held @ weights
        return outputs

    def earns_a_say(self, outputs: NDArray, hull: NDArray, truth: NDArray) -> bool:
        """Take the head start that names most held-out rows rightly, if it is clear."""
        best_gain = 0
        for head_start in HEAD_STARTS:
            right = self.vote(outputs, hull, head_start) == truth
            mended = np.sum(right & (hull != truth))
            spoilt = np.sum(~right & (hull == truth))
            if mended - spoilt > max(best_gain, CLEAR_GAIN * np.sqrt(mended + spoilt)):
                best_gain = mended - spoilt
                self.head_start = head_start
        return self.head_start is not None

    def name(self, Z: NDArray, hull: NDArray) -> NDArray:
        """Return the class of each row, given the one that its hull chose."""
        parts = [self._features(Z[b]) @ self.weights for b in blocks(len(hull), 512)]
        return self.vote(np.vstack(parts), hull, self.head_start)

    def vote(self, outputs: NDArray, hull: NDArray, head_start: Any) -> NDArray:
        """Return the class with the highest output, after the hull's head start."""
        is_hulls_choice = hull[:, None] == np.arange(outputs.shape[1])
        best = np.argmax(outputs + head_start * is_hulls_choice, axis=1)
        return np.where(self.is_rare[hull], hull, best)

    def _features(self, Z: NDArray) -> NDArray:
        """Return each row's kernel values at the landmarks, and a 1."""
        Z = _tamed(Z)
        products = Z @ self.landmarks.T
        squared = row_norms(Z, squared=True)[:, None] + self.squares - 2 * products
        features = np.ones((Z.shape[0], len(self.squares) + 1))
        features[:, :-1] = np.exp(-self.gamma * squared.clip(0))
        return features


def _tamed(Z: NDArray) -> NDArray:
    """Keep a wild cell from setting the kernel's width."""
    return Z.clip(-1, 1)


def _solve(gram: NDArray, moments: NDArray) -> NDArray:
    with claim_threads():  # or NumPy's and SciPy's threads fight over the cores
        factor = cho_factor(gram, check_finite=False)
        return cho_solve(factor, moments, check_finite=False)
