"""Speech, as callers receive it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio import io
from dfsmn_tts.files import StrPath
from dfsmn_tts.runtime.marked_text import LeftOut
from dfsmn_tts.text.words import Break, Word, word_fields


class TimedPhone(NamedTuple):
    phone: str
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class TimedWord:
    """A word as it was said. The fields before `timed_phones` are those of `text.words.Word`."""

    text: str
    start: int
    end: int
    spoken: str
    phones: list[str]
    pinyin: list[str]
    citation: list[str]
    caption: str
    break_after: Break
    timed_phones: list[TimedPhone]

    @classmethod
    def of(cls, word: Word, timed_phones: list[TimedPhone]) -> TimedWord:
        return cls(
            text=word.text,
            start=word.start,
            end=word.end,
            spoken=word.spoken,
            phones=word.phones,
            pinyin=word.pinyin,
            citation=word.citation,
            break_after=word.break_after,
            caption=word.caption or f"{word.text} ",
            timed_phones=timed_phones,
        )

    @property
    def start_s(self) -> float:
        return self.timed_phones[0].start_s

    @property
    def end_s(self) -> float:
        return self.timed_phones[-1].end_s

    def as_dict(self) -> dict[str, Any]:
        """As JSON timings have it."""
        times = {"start_s": self.start_s, "end_s": self.end_s}
        phones = [phone._asdict() for phone in self.timed_phones]
        return {**word_fields(self), **times, "timed_phones": phones}


class Mark(NamedTuple):
    """Where an SSML `mark` falls in the audio."""

    name: str
    time_s: float


@dataclass(frozen=True, eq=False)
class Audio:
    """A whole text, or one chunk of a stream. Times count from the start of the whole text."""

    samples: io.Samples
    """Mono float32, within ±1."""
    sample_rate: int
    f0_hz: NDArray[np.float32]
    """The pitch of evenly spaced frames, about 5 ms each; zero where unvoiced."""
    words: list[TimedWord] = field(default_factory=list)
    """The words that start here."""
    marks: list[Mark] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    """What the voice could not say, in about this part of the text."""

    @classmethod
    def join(cls, chunks: Iterable[Audio]) -> Audio:
        parts = list(chunks)
        return cls(
            np.concatenate([part.samples for part in parts]),
            parts[0].sample_rate,
            np.concatenate([part.f0_hz for part in parts]),
            [word for part in parts for word in part.words],
            [mark for part in parts for mark in part.marks],
            [span for part in parts for span in part.left_out],
        )

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    def save(self, path: StrPath) -> None:
        """Writes WAV, FLAC, MP3 or Ogg, as the extension says."""
        io.write(path, [self.samples], self.sample_rate)
