"""Viterbi search of a stretch of audio for any of some passages, with anything between them."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.training.matching.passages import Passage
from dfsmn_tts.training.matching.phone_models import STATES

_JUMP_COST = 60.0  # of a passage that is not the next
_EDGE_FRAMES = 2  # of pause, at the least
_FILLER_RANK = 0.12  # other speech scores as a state that has this share of them ahead of it
_PAUSE, _FILLER = -2, -1  # columns that are added to the states'


class Hit(NamedTuple):
    passage: int
    start: int
    end: int
    """The frames of its speech."""


def with_filler(shortfalls: NDArray) -> NDArray:
    """Adds the scores of a pause, and of a pause or any other sound."""
    rank = round(_FILLER_RANK * shortfalls.shape[1])
    other = -np.partition(-shortfalls[:, STATES:], rank, axis=1)[:, rank]
    pause = shortfalls[:, :STATES].max(axis=1)
    return np.column_stack([shortfalls, pause, np.maximum(pause, other)])


def is_quiet(scores: NDArray) -> NDArray[np.bool_]:
    return scores[:, _PAUSE] >= scores[:, _FILLER]


class Chain:
    """The passages' states in a row. Filler lies between them, and pauses between their words."""

    def __init__(self, passages: Sequence[Passage], numbers: Mapping[str, int]) -> None:
        columns, owners, word_starts = [_FILLER], [-1], []
        for number, passage in enumerate(passages):
            columns += [_PAUSE] * _EDGE_FRAMES
            for place, token in enumerate(passage.tokens):
                if place:
                    columns.append(_PAUSE)
                    word_starts.append(len(columns))
                columns += [STATES * numbers[p] + n for p in token.phones for n in range(STATES)]
            columns += [_PAUSE] * _EDGE_FRAMES
            owners += [number] * (len(columns) - len(owners))
            columns.append(_FILLER)
            owners.append(-1)
        self._columns, self._owners = np.array(columns), np.array(owners)
        self._fillers = np.flatnonzero(self._columns == _FILLER)
        self._skip_costs = np.full(len(columns), np.inf, np.float32)
        self._skip_costs[word_starts] = 0

    def search(self, scores: NDArray, expected: int) -> list[Hit]:
        """The passages that end within `scores`, of which `expected` is likely the first."""
        path = self._best_path(scores, expected)
        hits, start = [], 0
        for owner, run in groupby(self._owners[path].tolist()):
            end = start + len(list(run))
            if owner >= 0 and end < len(path):
                speech = start + np.flatnonzero(self._columns[path[start:end]] >= 0)
                hits.append(Hit(owner, int(speech[0]), int(speech[-1]) + 1))
            start = end
        return hits

    def _best_path(self, scores: NDArray, expected: int) -> NDArray:
        fillers, entries, skip_costs = self._fillers, self._fillers[:-1] + 1, self._skip_costs[2:]
        history = scores.take(self._columns, axis=1)  # each row becomes the best scores so far
        history[0] = -np.inf
        history[0, fillers[expected]] = 0
        entering = np.empty_like(history[0])
        for before, row in pairwise(history):
            entering[0] = before[0]
            np.maximum(before[1:], before[:-1], out=entering[1:])
            np.maximum(entering[2:], before[:-2] - skip_costs, out=entering[2:])
            entering[entries] = np.maximum(entering[entries], before[fillers].max() - _JUMP_COST)
            row += entering
        return self._trace_back(history)

    def _trace_back(self, history: NDArray) -> NDArray:
        fillers, entries = self._fillers, set((self._fillers + 1).tolist())
        # Of equals the last, since a closing pause scores as the filler after it does.
        path = [int(np.flatnonzero(history[-1] == history[-1].max())[-1])]
        for before in history[-2::-1]:
            state = path[-1]
            ways = {max(0, state - 1): before[max(0, state - 1)], state: before[state]}
            if not self._skip_costs[state]:
                ways[state - 2] = before[state - 2]
            if state in entries:
                best = int(fillers[before[fillers].argmax()])
                ways.setdefault(best, before[best] - _JUMP_COST)
            path.append(max(ways, key=ways.__getitem__))
        return np.array(path[::-1])
