"""Diagonal Gaussian mixtures, one for each HMM state."""

import numpy as np
from numpy.typing import NDArray

_PRIOR_FRAMES = 5.0  # pulls a rare component towards its state's mean and the pooled variance
_VARIANCE_FLOOR = 0.02


class Densities:
    """Expects observations of unit variance. A frame counts only for its best component."""

    def __init__(self, count: int, size: int) -> None:
        self.means = np.zeros((1, count, size))
        self.variances = np.ones((1, count, size))
        self.weights = np.ones((1, count))
        self._update_matrix()

    def log_likelihoods(self, observations: NDArray) -> NDArray[np.float32]:
        """[frames, size] → [frames, densities]."""
        return (_moments(observations) @ self._matrix).max(axis=0)

    def split(self) -> None:
        """Doubles the number of components."""
        shift = 0.2 * np.sqrt(self.variances)
        self.means = np.concatenate([self.means - shift, self.means + shift])
        self.variances = np.concatenate([self.variances] * 2)
        self.weights = np.concatenate([self.weights / 2] * 2)
        self._update_matrix()

    def fit(self, observations: NDArray, densities: NDArray, tied: int = 1) -> None:
        """One step of hard EM, given each frame's density. Each `tied` in a row are made alike."""
        components, count, size = self.means.shape
        sums = np.zeros((components, count, 2 * size + 1))
        order = np.argsort(densities, kind="stable")
        edges = np.searchsorted(densities[order], np.arange(1, count))
        for density, rows in enumerate(np.split(order, edges)):
            moments = _moments(observations[rows])
            best = (moments @ self._matrix[:, :, density].T).argmax(axis=1)
            sums[:, density] = np.eye(components, dtype=np.float32)[best].T @ moments
        sums = sums.reshape(components, -1, tied, sums.shape[-1]).sum(axis=2).repeat(tied, axis=1)
        squares, totals, frames = sums[..., :size], sums[..., size:-1], sums[..., -1:]
        state_mean = totals.sum(axis=0) / (frames.sum(axis=0) + 1)
        self.means = (totals + _PRIOR_FRAMES * state_mean) / (frames + _PRIOR_FRAMES)
        scatter = squares - 2 * self.means * totals + frames * self.means**2
        pooled = scatter.sum(axis=(0, 1)) / frames.sum()
        variances = (scatter + _PRIOR_FRAMES * pooled) / (frames + _PRIOR_FRAMES)
        self.variances = np.maximum(variances, _VARIANCE_FLOOR)
        self.weights = (frames[..., 0] + 1) / (frames[..., 0] + 1).sum(axis=0)
        self._update_matrix()

    def _update_matrix(self) -> None:
        """A log density is linear in `_moments`: [components, moments, densities]."""
        precisions = 1 / self.variances
        constant = np.log(self.weights) + 0.5 * (
            np.log(precisions) - self.means**2 * precisions
        ).sum(axis=-1)
        rows = np.concatenate([-0.5 * precisions, self.means * precisions, constant[..., None]], -1)
        self._matrix = np.ascontiguousarray(rows.transpose(0, 2, 1), np.float32)


def _moments(observations: NDArray) -> NDArray[np.float32]:
    ones = np.ones((len(observations), 1), np.float32)
    return np.concatenate([observations**2, observations, ones], axis=1)
