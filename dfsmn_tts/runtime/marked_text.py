"""What is to be said, and how: the form that plain text and SSML share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text.words import Word

RANGES = {"speed": (0.25, 4.0), "pitch": (-12.0, 12.0), "volume": (0.0, 4.0)}


class Settings(NamedTuple):
    speed: float = 1.0
    pitch: float = 0.0
    """In semitones."""
    volume: float = 1.0
    """A factor on the amplitude."""

    def checked(self) -> Settings:
        for value, (name, (low, high)) in zip(self, RANGES.items(), strict=True):
            if not low <= value <= high:
                raise ConfigError(f"{name} is {value:g}; it goes from {low:g} to {high:g}")
        return self

    def held_in_range(self) -> Settings:
        pairs = zip(self, RANGES.values(), strict=True)
        return Settings(*(min(max(value, low), high) for value, (low, high) in pairs))


class PlacedMark(NamedTuple):
    name: str
    after_previous_s: float | None
    """Seconds after the previous word; `None` is the start of the next one."""


class MarkedWord(NamedTuple):
    word: Word
    settings: Settings
    pause_after_s: float | None = None
    """The exact time until the next word, in place of what the punctuation gives."""
    marks_before: Sequence[PlacedMark] = ()


class LeftOut(NamedTuple):
    """A stretch of the text that the voice cannot say."""

    text: str
    start: int
    end: int


class MarkedText(NamedTuple):
    words: Iterable[MarkedWord]
    pause_before_s: float | None = None
    final_marks: Sequence[PlacedMark] = ()
    is_live: bool = False
    """Whether the words are still arriving, so that waiting for more would be heard."""
    left_out: Sequence[LeftOut] = ()
    """Like `final_marks`, it is filled as the words are read."""
