"""Finds the clips whose transcripts are wrong, however many they are.

Each is set against its own syllables in reverse. A wrong transcript fits no better than that.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.text.words import Syllable, Token
from dfsmn_tts.training.align.graph import build_graph
from dfsmn_tts.training.align.viterbi import best_paths
from dfsmn_tts.training.matching.hearing import Observations, observe
from dfsmn_tts.training.matching.phone_models import STATES, PhoneModels, Tally

_ADAPTING_CLIPS, _ROUNDS = 200, 4
_BATCH_FRAMES = 8000
_LEAST_FIT, _LEEWAY, _HALF_LEEWAY = 0.45, 0.7, 0.3
_FEWEST_SYLLABLES = 4
_SLIPS = (1, -1, 2, -2)
_RIVALS = 12


class Match(NamedTuple):
    fit: float
    """0 if the words fit no better than their reverse, and 1 if no other phones fit better."""
    score: float
    """Comparable between texts for the same audio."""
    phones: int
    tally: Tally | None

    @property
    def is_right(self) -> bool:
        """A short text says less, so it gets the benefit of the doubt."""
        return self.fit >= _LEAST_FIT - _LEEWAY / self.phones**0.5

    @property
    def is_sure(self) -> bool:
        return self.fit >= _LEAST_FIT


class Attempt(NamedTuple):
    observations: Observations
    tokens: Sequence[Token]
    adapted_to: Tally | None = None


def matches(models: PhoneModels, attempts: Iterable[Attempt]) -> Iterator[Match]:
    batch: list[Attempt] = []
    for attempt in attempts:
        batch.append(attempt)
        if len(batch) * max(len(each.observations) for each in batch) > _BATCH_FRAMES:
            yield from _match_together(models, batch)
            batch = []
    yield from _match_together(models, batch) if batch else ()


def _match_together(models: PhoneModels, batch: Sequence[Attempt]) -> Iterator[Match]:
    scores = [models.shortfalls(each.observations, each.adapted_to) for each in batch]
    spoken = [[replace(t, pronunciations=t.pronunciations[:1]) for t in a.tokens] for a in batch]
    graphs = [
        build_graph(tokens, models.numbers, STATES) for tokens in (*spoken, *map(_reverse, spoken))
    ]
    paths = best_paths(graphs, scores * 2)
    states = [
        p if p is None else np.take(g.densities, p) for g, p in zip(graphs, paths, strict=True)
    ]
    for number, (attempt, score) in enumerate(zip(batch, scores, strict=True)):
        own, decoy = states[number], states[number + len(batch)]
        phones = sum(len(token.phones) for token in attempt.tokens)
        if own is None or decoy is None:
            yield Match(-np.inf, -np.inf, phones, None)
        else:
            tally = Tally.of(attempt.observations, own, models.count)
            total = float(score[np.arange(len(own)), own].sum())
            yield Match(_fit(score, own, decoy), total, phones, tally)


def _reverse(tokens: Sequence[Token]) -> list[Token]:
    """By syllables, so that it still sounds like the language; by phones where there are few."""
    is_short = sum(len(token.pronunciations[0]) for token in tokens) < _FEWEST_SYLLABLES
    ways = [
        (Syllable((*t.phones[::-1],), 0),) if is_short else t.pronunciations[0][::-1]
        for t in tokens
    ]
    return [replace(token, pronunciations=(way,)) for token, way in zip(tokens, ways, strict=True)][
        ::-1
    ]


def _fit(scores: NDArray, own: NDArray, decoy: NDArray) -> float:
    """Of the whole, or of its worse half, since many sentences of a corpus may begin alike."""
    is_speech = (own >= STATES) | (decoy >= STATES) | (scores.argmax(axis=1) >= STATES)
    frames = np.flatnonzero(is_speech)  # silence that is taken for silence is no evidence

    def fit_of(part: NDArray) -> float:
        return float(
            1 - (scores[part, own[part]].sum() - 1) / (scores[part, decoy[part]].sum() - 1)
        )

    return min(fit_of(frames), *(fit_of(half) + _HALF_LEEWAY for half in np.array_split(frames, 2)))


def adapt(models: PhoneModels, attempts: Sequence[Attempt]) -> list[Tally | None]:
    """To the clips that fit, in rounds. Returns each clip's part in the result."""
    tallies: list[Tally | None] = [None] * len(attempts)
    for _ in range(_ROUNDS):
        pairs = zip(attempts, tallies, strict=True)
        found = list(matches(models, (each._replace(adapted_to=tally) for each, tally in pairs)))
        better = np.percentile([max(match.fit, -1) for match in found], 70)
        tallies = [m.tally if m.is_right or m.fit >= better else None for m in found]
        models.adapt([tally for tally in tallies if tally])
    return tallies


class TranscriptJudge:
    def __init__(self, clips: Sequence[Clip], front_end: FrontEnd) -> None:
        """`clips` are in the corpus's own order."""
        self._clips, self._front_end = clips, front_end
        phones = {p for n in range(len(clips)) for token in self._tokens(n) for p in token.phones}
        self._models = PhoneModels(phones, front_end)
        chosen = range(0, len(clips), -(-len(clips) // _ADAPTING_CLIPS))
        self._adapted_to: dict[int, Tally | None] = {}
        tallies = adapt(self._models, [self._attempt(number, number) for number in chosen])
        self._adapted_to = dict(zip(chosen, tallies, strict=True))

    def judge(self, pairs: Iterable[tuple[int, int]]) -> Iterator[Match]:
        """Each pair is the numbers of a recording and of a transcript."""
        return matches(self._models, (self._attempt(*pair) for pair in pairs))

    def wrong_clips(self) -> dict[str, str]:
        """Their ids, each with the reason. That names a neighbour's transcript, if one fits."""
        numbers = range(len(self._clips))
        found = [m._replace(tally=None) for m in self.judge(zip(numbers, numbers, strict=True))]
        lengths = np.array([match.phones for match in found])
        wrong = [
            number
            for number, match in enumerate(found)
            if not match.is_right
            or (not match.is_sure and self._is_outdone(number, match, lengths))
        ]
        reasons = dict.fromkeys(wrong, "its transcript does not match its audio")
        for slip in _SLIPS:
            pairs = [(number, number + slip) for number in wrong if number + slip in numbers]
            for (audio, text), match in zip(pairs, self.judge(pairs), strict=True):
                if match.is_sure:
                    reasons[audio] = (
                        f"a line has slipped: it says the text of {self._clips[text].id}"
                    )
                    wrong.remove(audio)
        return {self._clips[number].id: reason for number, reason in reasons.items()}

    def _is_outdone(self, number: int, own: Match, lengths: NDArray) -> bool:
        """By another text of about its length. A few words may beat their reverse by chance."""
        nearest = np.argsort(np.abs(lengths - own.phones), kind="stable")[: _RIVALS + 1]
        attempt = self._attempt(number, number)
        rivals = (attempt._replace(tokens=self._tokens(n)) for n in nearest if n != number)
        return any(rival.score > own.score for rival in matches(self._models, rivals))

    def _attempt(self, audio: int, text: int) -> Attempt:
        observations = observe(*self._clips[audio].read())
        return Attempt(observations, self._tokens(text), self._adapted_to.get(audio))

    def _tokens(self, number: int) -> list[Token]:
        clip = self._clips[number]
        return self._front_end.transcript(clip.text, clip.reading, set())
