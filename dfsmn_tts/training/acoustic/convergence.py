"""Training until validation stops improving. It follows from the curve alone, so a run resumes."""

import math
from collections.abc import Sequence

_LEAST_GAIN = 1e-3  # of the best loss so far
_FALL, _FALLS = 0.3, 3


def rate_factor(losses: Sequence[float], patience: int) -> float:
    """On the learning rate, after the epochs of these validation losses."""
    return _FALL ** min(_stalls(losses, patience), _FALLS)


def has_converged(losses: Sequence[float], patience: int) -> bool:
    """Whether it has stalled at the lowest rate too."""
    return _stalls(losses, patience) > _FALLS


def _stalls(losses: Sequence[float], patience: int) -> int:
    best, waited, stalls = math.inf, 0, 0
    for loss in losses:
        best, waited = (loss, 0) if loss < best * (1 - _LEAST_GAIN) else (best, waited + 1)
        if waited == patience:
            waited, stalls = 0, stalls + 1
    return stalls
