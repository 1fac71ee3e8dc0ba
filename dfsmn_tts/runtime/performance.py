"""Speaks a whole script: utterance after utterance, with the gaps between them and the times."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

import numpy as np

from dfsmn_tts.errors import NothingToSayError
from dfsmn_tts.runtime.result import Audio, Mark
from dfsmn_tts.runtime.script import Cue, PlacedMark, Script
from dfsmn_tts.runtime.speaker import Plan, Speaker
from dfsmn_tts.text.utterances import utterances
from dfsmn_tts.text.words import Break, TimedPhone, Token

# From the end of one word to the start of the next, at normal speed.
_GAPS_S = ((Break.PARAGRAPH, 0.9), (Break.SENTENCE, 0.48), (Break.PHRASE, 0.21), (Break.NONE, 0.12))
_SILENCE_CHUNK = 400  # frames

Utterance = list[tuple[Cue, Token]]
Renderer = Callable[[Iterator[Plan]], Iterator[Iterable[Audio]]]
"""Gives each plan's chunks. It may read ahead."""


class Performance:
    """Iterating gives the audio. Live text is cut at each phrase until its first sentence ends."""

    def __init__(self, speaker: Speaker, script: Script, render: Renderer) -> None:
        self._speaker, self._script, self._render = speaker, script, render
        self._spec = speaker.spec
        self._hurried = script.is_live
        self._planned: deque[tuple[int, Utterance, Plan]] = deque()  # with the silence before
        self._final_silence = 0
        self._frame = 0  # how many have been yielded
        self._last_word_s = 0.0

    def __iter__(self) -> Iterator[Audio]:
        for chunks in self._render(self._plans()):
            silence, utterance, plan = self._planned.popleft()
            yield from self._silence(silence)
            yield from self._speak(utterance, plan, chunks)
        yield from self._silence(self._final_silence)
        if not self._frame:
            raise NothingToSayError("there is nothing to say: the text has no words")
        if marks := [self._timed(mark, self._last_word_s) for mark in self._script.final_marks]:
            nothing = np.zeros(0, np.float32)
            yield Audio(nothing, self._spec.sample_rate, nothing, marks=marks)

    def _plans(self) -> Iterator[Plan]:
        script = self._script
        tokens = ((cue, token) for cue in script.cues for token in cue.word.tokens)
        owed = None if script.pause_before_s is None else self._frames(script.pause_before_s)
        is_exact = owed is not None  # an exact pause is kept even at the very end
        for utterance in utterances(tokens, self._ends_utterance):
            cue, token = utterance[-1]
            is_exact = cue.pause_after_s is not None and token is cue.word.tokens[-1]
            usual_s = next(s for kind, s in _GAPS_S if kind in token.break_after)
            gap = self._frames(cue.pause_after_s or 0 if is_exact else usual_s / cue.settings.speed)
            plan = self._speaker.plan(
                [token for _, token in utterance],
                [cue.settings for cue, _ in utterance],
                (owed, gap * 3 // 4),
            )
            self._planned.append(((owed or 0) - plan.frames[0], utterance, plan))
            yield plan
            owed = gap - plan.frames[-1]
        self._final_silence = owed or 0 if is_exact else 0

    def _ends_utterance(self, cue: Cue, token: Token) -> bool:
        is_word_end = token is cue.word.tokens[-1]
        if Break.SENTENCE in token.break_after:
            self._hurried = False
            return True
        return is_word_end and (
            cue.pause_after_s is not None or (self._hurried and bool(token.break_after))
        )

    def _speak(self, utterance: Utterance, plan: Plan, chunks: Iterable[Audio]) -> Iterator[Audio]:
        period_s = self._spec.period_s
        ends = accumulate(plan.frames.tolist(), initial=self._frame)
        edges = [frame * self._spec.hop / self._spec.sample_rate for frame in ends]
        for phone, (name, number) in enumerate(zip(*plan.phones[:2], strict=True)):
            if number >= 0:
                timed = TimedPhone(name, edges[phone], edges[phone + 1])
                utterance[number][0].word.timed_phones.append(timed)
        # A word so long that it spans utterances is given with its last part.
        waiting = deque(cue for cue, token in utterance if token is cue.word.tokens[-1])
        for chunk in chunks:
            self._frame += len(chunk.f0_hz)
            while (
                waiting and waiting[0].word.timed_phones[0].start_s < (self._frame - 0.5) * period_s
            ):
                cue = waiting.popleft()
                word = cue.word
                word.start_s, word.end_s = word.timed_phones[0].start_s, word.timed_phones[-1].end_s
                chunk.words.append(word)
                chunk.marks.extend(self._timed(mark, word.start_s) for mark in cue.marks_before)
                self._last_word_s = word.end_s
            yield chunk

    def _silence(self, frames: int) -> Iterator[Audio]:
        for first in range(0, frames, _SILENCE_CHUNK):
            count = int(min(_SILENCE_CHUNK, frames - first))
            self._frame += count
            samples = np.zeros(count * self._spec.hop, np.float32)
            yield Audio(samples, self._spec.sample_rate, np.zeros(count, np.float32))

    def _timed(self, mark: PlacedMark, next_word_s: float) -> Mark:
        name, after_s = mark
        return Mark(name, next_word_s if after_s is None else self._last_word_s + after_s)

    def _frames(self, seconds: float) -> int:
        return round(seconds / self._spec.period_s)
