"""Viterbi search through many graphs at once, so that NumPy's loops do the work."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.training.align.graph import START, Graph


def best_paths(graphs: Sequence[Graph], scores: Sequence[NDArray]) -> list[NDArray | None]:
    """Log likelihoods [frames, densities] for each graph → its state at each frame.

    The path is `None` where there are too few frames to get through the graph.
    """
    sizes = np.array([len(graph.densities) for graph in graphs])
    firsts, total = np.cumsum(sizes) - sizes, int(sizes.sum())
    lengths = np.array([len(score) for score in scores])
    emissions = np.zeros((lengths.max(), total), np.float32)
    for graph, score, first in zip(graphs, scores, firsts, strict=True):
        emissions[: len(score), first : first + len(graph.densities)] = score[:, graph.densities]
    sources = _source_table(graphs, firsts, total)
    costs = np.concatenate([graph.costs for graph in graphs], dtype=np.float32)
    # Most states are entered only from the one before; the rest are handled apart.
    joins = np.flatnonzero((sources[:, 0] != np.arange(total) - 1) | (sources[:, 1] != total))
    join_sources = np.ascontiguousarray(sources[joins].T)

    history = emissions  # each row is overwritten with the best scores up to that frame
    best = np.full(total + 1, -np.inf, np.float32)  # the last entry stands for no state
    best[firsts] = emissions[0, firsts]
    history[0] = best[:-1]
    entering = np.empty(total, np.float32)
    for frame in range(1, len(history)):
        entering[1:] = best[:-2]
        entering[joins] = best[join_sources].max(axis=0)
        entering -= costs
        history[frame] += np.maximum(entering, best[:-1], out=entering)
        best[:-1] = history[frame]

    lasts = firsts + sizes - 1
    paths = _trace_back(history, sources, costs, lasts, lengths)
    return [
        paths[:length, n] - first if np.isfinite(history[length - 1, last]) else None
        for n, (first, last, length) in enumerate(zip(firsts, lasts, lengths, strict=True))
    ]


def _source_table(graphs: Sequence[Graph], firsts: NDArray, total: int) -> NDArray:
    """[states, most sources], padded with `total`."""
    width = max(2, *(max(map(len, graph.sources)) for graph in graphs))
    table = np.full((total, width), total)
    for graph, first in zip(graphs, firsts, strict=True):
        rows = np.array([row + [START] * (width - len(row)) for row in graph.sources])
        table[first : first + len(rows)] = np.where(rows == START, total, rows + first)
    return table


def _trace_back(
    history: NDArray, sources: NDArray, costs: NDArray, lasts: NDArray, lengths: NDArray
) -> NDArray:
    total = len(sources)
    options = np.column_stack([np.arange(total), sources])  # staying comes first
    penalties = np.where(options == total, np.float32(np.inf), costs[:, None])
    penalties[:, 0] = 0
    options = np.minimum(options, total - 1)
    paths, states, each = np.empty((len(history), len(lasts)), int), lasts, np.arange(len(lasts))
    for frame in range(len(history) - 1, 0, -1):
        paths[frame] = states
        candidates = options[states]
        chosen = (history[frame - 1, candidates] - penalties[states]).argmax(axis=1)
        states = np.where(frame < lengths, candidates[each, chosen], states)
    paths[0] = states
    return paths
