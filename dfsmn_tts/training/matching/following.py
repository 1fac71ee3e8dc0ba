"""Follows a long recording through its text, a block at a time, and finds its place when lost."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio import io
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.training.matching.hearing import PERIOD_S, Observations, observe
from dfsmn_tts.training.matching.passages import Passage
from dfsmn_tts.training.matching.phone_models import PhoneModels
from dfsmn_tts.training.matching.search import Chain, Hit, is_quiet, with_filler
from dfsmn_tts.training.matching.transcripts import Attempt, adapt, matches

_BLOCK_S, _UNSETTLED_S, _SHORTEST_S = 48, 2, 0.3
_PHONES_AHEAD, _PASSAGES_BEHIND = 1200, 2
_SURE_PHONES = 16
_ADAPTING_ROUNDS = (8, 24, 80)  # in passages
_GIVE_UP_S, _SEARCH_EVERY = 900, 8
_TO_QUIET, _MOST_QUIET = 8, 40  # in frames


class Reading(NamedTuple):
    passage: int
    start_s: float
    end_s: float
    quiet_before_s: float
    quiet_after_s: float
    observations: Observations


class Follower:
    def __init__(self, audio: Path, passages: Sequence[Passage], front_end: FrontEnd) -> None:
        self._audio, self._passages, self.seconds = audio, passages, io.duration_s(audio)
        sizes = [sum(len(token.phones) for token in passage.tokens) for passage in passages]
        self._phones_before = np.cumsum([0, *sizes])
        phones = {phone for each in passages for token in each.tokens for phone in token.phones}
        self._models = PhoneModels(phones, front_end)

    def learn_the_speaker(self) -> bool:
        """From the first passages, of which each round finds more. False if there are none."""
        for count in _ADAPTING_ROUNDS:
            readings = list(islice(self.readings(is_learning=True), count))
            if not readings:
                return False
            passages = self._passages
            adapt(
                self._models,
                [Attempt(r.observations, passages[r.passage].tokens) for r in readings],
            )
        return True

    def readings(self, is_learning: bool = False) -> Iterator[Reading]:
        """In the order of the audio. A retake gives its passage again."""
        time_s, expected, lost, has_begun = 0.0, 0, 0, False
        while time_s < self.seconds - _SHORTEST_S and (has_begun or time_s < _GIVE_UP_S):
            samples, rate = io.read(self._audio, time_s, time_s + _BLOCK_S)
            is_last = time_s + _BLOCK_S >= self.seconds
            # The recording's own ends count as pauses.
            lead_s = 0.0 if time_s else _SHORTEST_S
            margins = round(lead_s * rate), round(is_last * (_UNSETTLED_S + _SHORTEST_S) * rate)
            block = _Block(observe(np.pad(samples, margins), rate), self._models, time_s - lead_s)
            everywhere = lost < 2 or lost % _SEARCH_EVERY == 0
            tries = (self._read(block, place, is_learning) for place in self._places(expected))
            found = next(filter(None, islice(tries, None if everywhere else 1)), [])
            yield from found
            if found:
                time_s, expected, lost, has_begun = found[-1].end_s, found[-1].passage + 1, 0, True
            elif is_last:
                return
            else:
                time_s, lost = time_s + _BLOCK_S / 2, lost + 1

    def _places(self, expected: int) -> Iterator[int]:
        """Where in the text to look: here, further and further on, and then from the start."""
        marks = np.arange(0, self._phones_before[-1], 3 * _PHONES_AHEAD // 4)
        others = np.unique(np.searchsorted(self._phones_before, marks)).tolist()
        yield expected
        yield from (place for place in others if place > expected)
        yield from (place for place in others if place < expected)

    def _read(self, block: "_Block", expected: int, is_learning: bool) -> list[Reading]:
        first = max(0, expected - _PASSAGES_BEHIND)
        end = np.searchsorted(self._phones_before, self._phones_before[expected] + _PHONES_AHEAD)
        passages = self._passages[first:end]
        hits = Chain(passages, self._models.numbers).search(block.scores, expected - first)
        hits = [hit for hit in hits if hit.end < len(block.scores) - _UNSETTLED_S / PERIOD_S]
        readings = [block.reading(hit, first) for hit in hits]
        attempts = (Attempt(r.observations, self._passages[r.passage].tokens) for r in readings)
        kept = []
        for reading, match in zip(readings, matches(self._models, attempts), strict=True):
            is_sure = match.phones >= _SURE_PHONES and (
                match.is_right if is_learning else match.is_sure
            )
            # A short passage could be heard anywhere, so it counts only in its place.
            if is_sure or (match.is_right and reading.passage == expected):
                kept.append(reading)
                expected = reading.passage + 1
        return kept


class _Block:
    def __init__(self, observations: Observations, models: PhoneModels, start_s: float) -> None:
        self._observations, self._start_s = observations, start_s
        self.scores = with_filler(models.shortfalls(observations))
        self._quiet = is_quiet(self.scores)

    def reading(self, hit: Hit, first_passage: int) -> Reading:
        early, before = _quiet_run(self._quiet[: hit.start][::-1])
        late, after = _quiet_run(self._quiet[hit.end :])
        start, end = hit.start - early, hit.end + late
        return Reading(
            passage=first_passage + hit.passage,
            start_s=self._start_s + start * PERIOD_S,
            end_s=self._start_s + end * PERIOD_S,
            quiet_before_s=before * PERIOD_S,
            quiet_after_s=after * PERIOD_S,
            observations=self._observations[max(0, start - 4) : end + 4].copy(),
        )


def _quiet_run(quiet: NDArray[np.bool_]) -> tuple[int, int]:
    """How many frames until the longest run of quiet ones that starts soon, and its length."""
    runs = [
        (first, int(np.argmin([*quiet[first : first + _MOST_QUIET], False])))
        for first in range(_TO_QUIET)
    ]
    return max(runs, key=lambda run: run[1])
