"""What a front end makes of text, in any language."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from typing import Any, NamedTuple

PAUSE = "pau"


class Break(IntFlag):
    """What punctuation says about the gap after a token. Each kind includes the weaker ones."""

    NONE = 0
    PHRASE = 1
    SENTENCE = 2 | PHRASE
    QUESTION = 4 | SENTENCE
    EXCLAMATION = 8 | SENTENCE
    PARAGRAPH = 16 | SENTENCE
    RISING = 32 | QUESTION
    """A question whose pitch rises at the end."""


class Syllable(NamedTuple):
    phones: tuple[str, ...]
    accent: int
    """Lexical stress or tone."""


Pronunciation = tuple[Syllable, ...]


def classes_by_phone(classes: Mapping[str, str]) -> dict[str, list[str]]:
    """`{"nasal": "m n", "labial": "m"}` → `{"m": ["nasal", "labial"], "n": ["nasal"]}`."""
    return {
        phone: [name for name, members in classes.items() if phone in members.split()]
        for phone in sorted(set(" ".join(classes.values()).split()))
    }


@dataclass(slots=True)
class Token:
    """One spoken word. Speech uses the first pronunciation; the aligner may choose any."""

    spoken: str
    pronunciations: tuple[Pronunciation, ...]
    is_function_word: bool = False
    break_after: Break = Break.NONE
    opens_clause: bool = False
    """A speaker may take a breath before it."""
    notation: Sequence[str] = ()
    """The syllables as the language writes them, where the phones do not show that."""

    @property
    def phones(self) -> list[str]:
        return [phone for syllable in self.pronunciations[0] for phone in syllable.phones]


class TimedPhone(NamedTuple):
    phone: str
    start_s: float
    end_s: float


@dataclass(slots=True)
class Word:
    """A stretch of the text as typed, such as `$1.2 million`, and the tokens that say it."""

    text: str
    start: int
    end: int
    tokens: list[Token]
    start_s: float = math.nan
    """Seconds from the start of the audio; set when the word is spoken."""
    end_s: float = math.nan
    timed_phones: list[TimedPhone] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        """The word as `phonemes --json` prints it. A language adds its own fields."""
        return {"text": self.text, "start": self.start, "end": self.end}

    def transcription(self) -> str:
        """The word's sounds on one line, in the language's usual notation."""
        return " ".join(phone for token in self.tokens for phone in token.phones)
