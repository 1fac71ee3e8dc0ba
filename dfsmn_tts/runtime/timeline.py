"""Lays a text out in time: its utterances, the silence between them, and its words and marks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.errors import NothingToSayError
from dfsmn_tts.runtime.marked_text import LeftOut, MarkedText, MarkedWord, PlacedMark
from dfsmn_tts.runtime.plan import PhoneTiming, Planner, UtterancePlan
from dfsmn_tts.runtime.result import Mark, TimedPhone, TimedWord
from dfsmn_tts.text.utterances import utterances
from dfsmn_tts.text.words import Break, Token

# From the end of one word to the start of the next, at normal speed.
_GAPS_S = ((Break.PARAGRAPH, 0.9), (Break.SENTENCE, 0.48), (Break.PHRASE, 0.21), (Break.NONE, 0.12))

Utterance = list[tuple[MarkedWord, Token]]


class Onset(NamedTuple):
    """A word, with the marks just before it."""

    word: TimedWord
    marks: list[Mark]


class Segment(NamedTuple):
    """Silence, and then an utterance. The last segment of a text has only marks in its place."""

    silent_frames: int
    plan: UtterancePlan | None
    onsets: Sequence[Onset] = ()
    final_marks: Sequence[Mark] = ()
    left_out: Sequence[LeftOut] = ()

    @property
    def frames(self) -> int:
        return self.silent_frames + (len(self.plan.controls.sources) if self.plan else 0)


class Timeline:
    """Gives the segments of one text. Live text is cut at each phrase of its first sentence."""

    def __init__(self, text: MarkedText, planner: Planner, spec: FrameSpec) -> None:
        self._text, self._planner, self._spec = text, planner, spec
        self._cuts_at_phrases = text.is_live
        self._frame, self._last_word_s, self._left_out_done = 0, 0.0, 0
        self._phones_of_word: list[TimedPhone] = []  # a very long word spans utterances

    def __iter__(self) -> Iterator[Segment]:
        text = self._text
        tokens = ((marked, token) for marked in text.words for token in marked.word.tokens)
        is_exact = text.pause_before_s is not None  # an exact pause is kept even at the very end
        owed = None if text.pause_before_s is None else self._frames(text.pause_before_s)
        for utterance in utterances(tokens, self._ends_utterance):
            gap, is_exact = self._gap_after(*utterance[-1])
            plan, timing = self._planner.plan(
                _as_said(utterance),
                [marked.settings for marked, _ in utterance],
                longest_edges=(owed, gap * 3 // 4),
            )
            silence = max(0, (owed or 0) - int(timing.frames[0]))
            self._frame += silence
            onsets = list(self._onsets(utterance, timing))
            yield Segment(silence, plan, onsets, left_out=self._newly_left_out())
            self._frame += int(timing.frames.sum())
            owed = max(0, gap - int(timing.frames[-1]))
        silence = owed if is_exact and owed else 0
        if not self._frame + silence:
            raise NothingToSayError("there is nothing to say: the text has no words")
        marks = self._timed(text.final_marks, self._last_word_s)
        yield Segment(silence, None, final_marks=marks, left_out=self._newly_left_out())

    def _newly_left_out(self) -> Sequence[LeftOut]:
        fresh, self._left_out_done = (
            self._text.left_out[self._left_out_done :],
            len(self._text.left_out),
        )
        return fresh

    def _ends_utterance(self, marked: MarkedWord, token: Token) -> bool:
        if Break.SENTENCE in token.break_after:
            self._cuts_at_phrases = False
            return True
        ends_phrase = self._cuts_at_phrases and bool(token.break_after)
        return token is marked.word.tokens[-1] and (marked.pause_after_s is not None or ends_phrase)

    def _gap_after(self, marked: MarkedWord, token: Token) -> tuple[int, bool]:
        """In frames, and whether the text asked for exactly that."""
        if marked.pause_after_s is not None and token is marked.word.tokens[-1]:
            return self._frames(marked.pause_after_s), True
        usual_s = next(seconds for kind, seconds in _GAPS_S if kind in token.break_after)
        return self._frames(usual_s / marked.settings.speed), False

    def _onsets(self, utterance: Utterance, timing: PhoneTiming) -> Iterator[Onset]:
        """A word that spans utterances is given with its last part."""
        ends = accumulate(timing.frames.tolist(), initial=self._frame)
        edges = [frame * self._spec.hop / self._spec.sample_rate for frame in ends]
        names, owners = timing.phones.names, timing.phones.tokens
        for phone, number in enumerate(owners):
            if number < 0:
                continue
            self._phones_of_word.append(TimedPhone(names[phone], edges[phone], edges[phone + 1]))
            marked, token = utterance[number]
            if owners[phone + 1] != number and token is marked.word.tokens[-1]:
                word = TimedWord.of(marked.word, self._phones_of_word)
                yield Onset(word, self._timed(marked.marks_before, word.start_s))
                self._phones_of_word, self._last_word_s = [], word.end_s

    def _timed(self, marks: Iterable[PlacedMark], next_word_s: float) -> list[Mark]:
        return [
            Mark(name, next_word_s if after_s is None else self._last_word_s + after_s)
            for name, after_s in marks
        ]

    def _frames(self, seconds: float) -> int:
        return round(seconds / self._spec.period_s)


def _as_said(utterance: Utterance) -> list[Token]:
    """A lone letter or digit is called out. As a statement it trails off, and "E" becomes "B"."""
    marked, token = utterance[0]
    text = marked.word.text
    is_character = len(utterance) == len(text) == 1 and text.isascii() and text.isalnum()
    if is_character and Break.QUESTION not in token.break_after:
        return [replace(token, break_after=Break.EXCLAMATION)]
    return [token for _, token in utterance]
