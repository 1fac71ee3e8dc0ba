"""Trains phone HMMs from nothing, and aligns with them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.text.words import PAUSE, Token
from dfsmn_tts.training.align.densities import Densities
from dfsmn_tts.training.align.graph import Graph, build_graph
from dfsmn_tts.training.align.viterbi import best_paths

Pair = tuple[Sequence[Token], Frames]

_CEPSTRA = 16
_DELTA_FRAMES = 2
_BATCH_CELLS = 6_000_000  # frames × states searched at once; bounds the memory


class Alignment(NamedTuple):
    tokens: list[Token]
    """Each with only the pronunciation that was heard."""
    pauses: list[bool]
    """Whether a pause follows each token."""
    durations: NDArray[np.int64]
    """In frames, [phones, states], for the phones of `text.features.describe(tokens, pauses)`."""


class Aligner:
    def __init__(self, phones: Iterable[str], states: int) -> None:
        self._phones = {phone: n for n, phone in enumerate(dict.fromkeys([PAUSE, *phones]))}
        self._states = states
        self._densities = Densities(len(self._phones) * states, 3 * _CEPSTRA)
        self._mean: NDArray = np.zeros(1, np.float32)
        self._std: NDArray = np.ones(1, np.float32)

    def fit(self, pairs: Iterable[Pair], iterations: int, components: int) -> None:
        """Viterbi training from an even segmentation. Mixtures grow over the second half.

        For the first quarter, a phone's states share one density. Otherwise a vowel that always
        follows a hiss, as in Mandarin's "shi", learns the hiss as its first state and keeps it.
        """
        graphs, raw, guesses = [], [], []
        for tokens, frames in pairs:
            graphs.append(self._graph(tokens))
            raw.append(_with_deltas(frames))
            guesses.append(self._even_guess(graphs[-1], frames[:, 0]))
        order = np.argsort([len(clip) for clip in raw], kind="stable")
        graphs, guesses = [graphs[n] for n in order], [guesses[n] for n in order]
        pooled = np.concatenate([raw[n] for n in order])
        del raw
        self._mean, self._std = pooled.mean(axis=0), pooled.std(axis=0) + 1e-6
        pooled -= self._mean
        pooled /= self._std
        clips = np.split(pooled, np.cumsum([len(guess) for guess in guesses])[:-1])
        splits = np.linspace(iterations // 2, iterations, components.bit_length(), dtype=int)[:-1]
        last_tied = iterations // 4
        self._densities.fit(pooled, np.concatenate(guesses), self._states)
        for iteration in tqdm(range(iterations), "train aligner", disable=None):
            for n, (graph, path) in enumerate(self._search(zip(graphs, clips, strict=True))):
                if path is not None:
                    guesses[n] = np.array(graph.densities)[path]
            if iteration == last_tied:
                guesses = [_even_states(guess, self._states) for guess in guesses]
            for _ in range(np.count_nonzero(splits == iteration)):
                self._densities.split()
            tied = self._states if iteration < last_tied else 1
            self._densities.fit(pooled, np.concatenate(guesses), tied)

    def align(self, pairs: Iterable[Pair]) -> Iterator[Alignment | None]:
        """`None` for a clip too short for its transcript. Fastest when sorted by length."""
        clips = (
            (self._graph(tokens), (_with_deltas(frames) - self._mean) / self._std)
            for tokens, frames in pairs
        )
        for graph, path in self._search(clips):
            yield None if path is None else self._read_path(graph, path)

    def _graph(self, tokens: Sequence[Token]) -> Graph:
        return build_graph(tokens, self._phones, self._states)

    def _even_guess(self, graph: Graph, loudness: NDArray) -> NDArray:
        """Silence at the quiet ends, and the first pronunciations spread evenly between them."""
        quiet, loud = np.percentile(loudness, [3, 90])
        speech = np.flatnonzero(loudness >= quiet + 0.5 * (loud - quiet))
        spoken = [
            density
            for density, label in zip(graph.densities, graph.labels, strict=True)
            if graph.phones[label].variant == 0
        ]
        # Speakers lengthen their last sounds. Unless the guess does, every boundary starts late,
        # and training keeps that bias.
        final = 2 * self._states
        spoken[-final:] = [density for density in spoken[-final:] for _ in range(2)]
        silence = range(self._states)
        spans = np.diff([0, speech[0], speech[-1] + 1, len(loudness)]).tolist()
        return np.concatenate(
            [
                np.array(densities)[np.arange(span) * len(densities) // max(span, 1)]
                for densities, span in zip((silence, spoken, silence), spans, strict=True)
            ]
        )

    def _search(
        self, clips: Iterable[tuple[Graph, NDArray]]
    ) -> Iterator[tuple[Graph, NDArray | None]]:
        graphs: list[Graph] = []
        scores: list[NDArray] = []
        states = longest = 0
        for graph, observations in clips:
            states, longest = states + len(graph.densities), max(longest, len(observations))
            if graphs and states * longest > _BATCH_CELLS:
                yield from zip(graphs, best_paths(graphs, scores), strict=True)
                graphs, scores = [], []
                states, longest = len(graph.densities), len(observations)
            graphs.append(graph)
            scores.append(self._densities.log_likelihoods(observations))
        if graphs:
            yield from zip(graphs, best_paths(graphs, scores), strict=True)

    def _read_path(self, graph: Graph, path: NDArray) -> Alignment:
        densities = np.array(graph.densities)[path]
        visited, phone = np.unique(np.array(graph.labels)[path], return_inverse=True)
        durations = np.bincount(phone * self._states + densities % self._states)
        labels = [graph.phones[n] for n in visited]
        variants = {label.token: label.variant for label in labels if label.variant is not None}
        paused = {label.token for label in labels if label.variant is None}
        return Alignment(
            [
                replace(token, pronunciations=(token.pronunciations[variants[number]],))
                for number, token in enumerate(graph.tokens)
            ],
            [number in paused for number in range(len(graph.tokens))],
            durations.reshape(-1, self._states),
        )


def _even_states(densities: NDArray, states: int) -> NDArray:
    """Shares out each phone's frames equally among its states."""
    phones = densities // states
    starts = np.flatnonzero(np.diff(phones, prepend=-1))
    lengths = np.diff(starts, append=len(phones))
    within = np.arange(len(phones)) - starts.repeat(lengths)
    return phones * states + within * states // lengths.repeat(lengths)


def _with_deltas(frames: Frames) -> NDArray[np.float32]:
    def delta(values: NDArray) -> NDArray:
        padded = np.pad(values, ((_DELTA_FRAMES, _DELTA_FRAMES), (0, 0)), mode="edge")
        lags = range(-_DELTA_FRAMES, _DELTA_FRAMES + 1)
        return np.sum([lag * padded[_DELTA_FRAMES + lag :][: len(values)] for lag in lags], axis=0)

    static = frames[:, :_CEPSTRA]
    slope = delta(static)
    return np.concatenate([static, slope, delta(slope)], axis=1)
