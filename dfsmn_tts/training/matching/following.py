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

LEAST_PAUSE_S = 0.05

_BLOCK_S, _UNSETTLED_S, _SHORTEST_S = 48, 2, 0.3
_PHONES_AHEAD, _PHONES_BEHIND = 1200, 500
_SURE_PHONES, _SLOWEST_S = 16, 0.2  # for each phone
_ADAPTING_ROUNDS = (8, 24, 80)  # in passages
_GIVE_UP_S, _SEARCH_EVERY = 900, 8
_TO_QUIET, _CLEAR_PAUSE, _MOST_QUIET = 48, 14, 40  # in frames


class Reading(NamedTuple):
    passage: int
    start_s: float
    end_s: float
    quiet_before_s: float
    quiet_after_s: float
    observations: Observations

    @property
    def has_pauses(self) -> bool:
        return min(self.quiet_before_s, self.quiet_after_s) >= LEAST_PAUSE_S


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
            found = self._read(block, expected, is_learning)
            # Where nothing else fits, one passage out of its turn may have done so by chance.
            if len(found) == 1 and found[0].passage - expected not in (0, 1) and not is_learning:
                found = []
            if not found and (lost < 2 or lost % _SEARCH_EVERY == 0):
                tries = (self._read(block, at, is_learning) for at in self._other_places(expected))
                found = next((readings for readings in tries if len(readings) > 1), [])
            yield from found
            if found:
                time_s, expected, lost, has_begun = found[-1].end_s, found[-1].passage + 1, 0, True
            elif is_last:
                return
            else:
                time_s, lost = time_s + _BLOCK_S / 2, lost + 1

    def _other_places(self, expected: int) -> Iterator[int]:
        """Where in the text to look: further and further on, and then from the start."""
        marks = np.arange(0, self._phones_before[-1], 3 * _PHONES_AHEAD // 4)
        others = np.unique(np.searchsorted(self._phones_before, marks)).tolist()
        yield from (place for place in others if place > expected)
        yield from (place for place in others if place < expected)

    def _read(self, block: _Block, expected: int, is_learning: bool) -> list[Reading]:
        reach = self._phones_before[expected] + np.array([-_PHONES_BEHIND, _PHONES_AHEAD])
        first, end = np.searchsorted(self._phones_before, reach).tolist()
        passages = self._passages[first:end]
        hits = Chain(passages, self._models.numbers).search(block.scores, expected - first)
        hits = [hit for hit in hits if hit.end < len(block.scores) - _UNSETTLED_S / PERIOD_S]
        sizes = np.diff(self._phones_before[first : end + 1])
        hits = [h for h in hits if (h.end - h.start) * PERIOD_S < 1 + _SLOWEST_S * sizes[h.passage]]
        readings = block.readings(hits, first)
        attempts = (Attempt(r.observations, self._passages[r.passage].tokens) for r in readings)
        kept = []
        for reading, match in zip(readings, matches(self._models, attempts), strict=True):
            is_good = match.is_right if is_learning else match.is_sure
            # Among so many, some passage fits part of any speech. So it must be long and stand
            # between pauses, or come in its turn.
            stands_alone = match.phones >= _SURE_PHONES and reading.has_pauses
            is_in_turn = match.is_right and reading.passage == expected
            if is_in_turn or (is_good and (stands_alone or reading.passage == expected + 1)):
                kept.append(reading)
                expected = reading.passage + 1
        return kept if any(reading.has_pauses for reading in kept) or len(kept) > 1 else []


class _Block:
    def __init__(self, observations: Observations, models: PhoneModels, start_s: float) -> None:
        self._observations, self._start_s = observations, start_s
        self.scores = with_filler(models.shortfalls(observations))
        self._quiet = is_quiet(self.scores)

    def readings(self, hits: Sequence[Hit], first_passage: int) -> list[Reading]:
        ends, starts = [0, *(hit.end for hit in hits)], [*(hit.start for hit in hits), None]
        return [
            self._reading(hit, first_passage, ends[n], starts[n + 1]) for n, hit in enumerate(hits)
        ]

    def _reading(self, hit: Hit, first_passage: int, earliest: int, latest: int | None) -> Reading:
        early, before = _quiet_run(self._quiet[earliest : hit.start][::-1])
        late, after = _quiet_run(self._quiet[hit.end : latest])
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
    """How many frames until the first clear pause, or the longest that comes soon; and its length.

    A shorter one may be a stop's closure, before a last syllable that the search has missed.
    """
    edges = np.flatnonzero(np.diff(quiet[: _TO_QUIET + _MOST_QUIET], prepend=False, append=False))
    runs = [(first, min(end - first, _MOST_QUIET)) for first, end in edges.reshape(-1, 2).tolist()]
    soon = [run for run in runs if run[0] < _TO_QUIET]
    return max(soon, key=lambda run: min(run[1], _CLEAR_PAUSE), default=(0, 0))
