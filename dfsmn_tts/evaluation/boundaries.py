"""How well two segmentations of the same recordings agree."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import numpy as np

Segments = Sequence[tuple[str, float]]
"""Each phone's name and its end in seconds."""


def boundary_agreement(pairs: Iterable[tuple[Segments, Segments]]) -> dict[str, float]:
    """Compares the boundaries that have the same phone on each side in both segmentations."""
    gaps, total = [], 0
    for ours, theirs in pairs:
        names = [name for name, _ in ours], [name for name, _ in theirs]
        total += len(ours) - 1
        for first, other, size in SequenceMatcher(None, *names, False).get_matching_blocks():
            gaps += [ours[first + n][1] - theirs[other + n][1] for n in range(size - 1)]
    if not gaps:
        return {"compared_pct": 0.0}
    distances = 1000 * np.abs(gaps)
    return {
        "compared_pct": 100 * len(gaps) / total,
        "median_ms": float(np.median(distances)),
        "mean_offset_ms": 1000 * float(np.mean(gaps)),
        **{f"within_{ms}_ms_pct": 100 * float(np.mean(distances <= ms)) for ms in (10, 20, 50)},
    }
