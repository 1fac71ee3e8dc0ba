"""What a front end makes of text, in any language."""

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
    pinyin: Sequence[str] = ()
    """In Mandarin, the syllables as they are written, which the phones do not show."""

    @property
    def phones(self) -> list[str]:
        return [phone for syllable in self.pronunciations[0] for phone in syllable.phones]


@dataclass(slots=True)
class Word:
    """A stretch of the text as typed, such as `$1.2 million`, and the tokens that say it."""

    text: str
    start: int
    end: int
    tokens: list[Token]
    citation: list[str] = field(default_factory=list)
    """In Mandarin, a syllable for each hanzi of the normalised word, before sandhi and erhua."""
    caption: str = ""
    """The text with the author's punctuation around it, and any space after."""

    @property
    def spoken(self) -> str:
        return " ".join(token.spoken for token in self.tokens)

    @property
    def phones(self) -> list[str]:
        """Each syllable's nucleus ends in the digit of its stress or tone."""
        syllables = (syllable for token in self.tokens for syllable in token.pronunciations[0])
        return [phone for syllable in syllables for phone in self.marked_phones(syllable)]

    @property
    def break_after(self) -> Break:
        return self.tokens[-1].break_after if self.tokens else Break.NONE

    @property
    def pinyin(self) -> list[str]:
        """In Mandarin, the syllables as spoken."""
        return [syllable for token in self.tokens for syllable in token.pinyin]

    @staticmethod
    def marked_phones(syllable: Syllable) -> Sequence[str]:
        """How the word's language writes a syllable's phones."""
        return syllable.phones

    def transcription(self) -> str:
        """The word's sounds on one line, in the language's usual notation."""
        return " ".join(self.pinyin or self.phones)


_NAMED_BREAKS = (Break.PARAGRAPH, Break.SENTENCE, Break.PHRASE)


def word_fields(word: Any) -> dict[str, Any]:
    """A word, timed or not, as JSON has it. Only Mandarin's have pinyin."""
    names = ["text", "start", "end", "spoken", "phones"]
    if word.pinyin:
        names += ["pinyin", "citation"]
    ending = next((kind for kind in _NAMED_BREAKS if kind in word.break_after), Break.NONE)
    return {name: getattr(word, name) for name in names} | {"break": str(ending.name).lower()}
