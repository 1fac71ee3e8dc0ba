"""The English front end."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from dfsmn_tts.text.en.dictionary import look_up
from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.en.phones import PHONE_CLASSES, arpabet, syllabify
from dfsmn_tts.text.words import Break, Pronunciation, Token, Word

_WORD = re.compile(r"([^\W\d_]{1,30}(?:['’][^\W\d_]{1,8})?|\d)([^\w]*)")
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_BREAKS = {
    **dict.fromkeys(",;:—()", Break.PHRASE),
    ".": Break.SENTENCE,
    "?": Break.QUESTION,
    "!": Break.EXCLAMATION,
}


class EnglishWord(Word):
    __slots__ = ()

    @property
    def spoken(self) -> str:
        return " ".join(token.spoken for token in self.tokens)

    @property
    def phones(self) -> list[str]:
        return [phone for token in self.tokens for phone in arpabet(token.pronunciations[0])]

    def as_dict(self) -> dict[str, Any]:
        return {**super().as_dict(), "spoken": self.spoken, "phones": self.phones}

    def transcription(self) -> str:
        return " ".join(self.phones)


class FrontEnd:
    phone_classes: Mapping[str, Sequence[str]] = PHONE_CLASSES
    accents = 3

    def words(self, text: str) -> Iterator[Word]:
        for match in _WORD.finditer(text):
            typed, gap = match.groups()
            plain = unicodedata.normalize("NFKD", typed.lower().replace("’", "'"))
            spoken = _DIGITS[int(typed)] if typed.isdecimal() else re.sub("[^a-z']", "", plain)
            if spoken.strip("'"):
                token = Token(spoken, _pronounce(spoken), spoken in FUNCTION_WORDS)
                for mark in gap.replace("--", "—"):
                    token.break_after |= _BREAKS.get(mark, Break.NONE)
                yield EnglishWord(typed, match.start(), match.end(1), [token])


@lru_cache(maxsize=8192)
def _pronounce(word: str) -> tuple[Pronunciation, ...]:
    """The dictionary's readings, or those of the longest known pieces of the word, joined."""
    if known := look_up(word):
        return tuple(syllabify(phones) for phones in known)
    phones: list[str] = []
    while word := word.lstrip("'"):
        if word == "s":
            phones.append("Z")
            break
        size = next(size for size in range(len(word), 0, -1) if look_up(word[:size]))
        phones += look_up(word[:size])[0]
        word = word[size:]
    return (syllabify(phones),)
