"""Reading as a screen reader does: punctuation and emoji by name, and words letter by letter."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.words import Break, Token, Word

PUNCTUATION_LEVELS = ("none", "some", "most", "all")
_FROM_ALL = ".,!?'’…。，、！？"
_FROM_MOST = re.compile(r"P[dsefi]")  # dashes, brackets and quotes


class Verbosity(NamedTuple):
    punctuation: str = "none"
    spell: bool = False
    emoji: bool = False

    @classmethod
    def of(cls, punctuation: str, spell: bool) -> Verbosity:
        if punctuation not in PUNCTUATION_LEVELS:
            raise ConfigError(f"punctuation is one of {', '.join(PUNCTUATION_LEVELS)}")
        return cls(punctuation, spell, emoji=spell or punctuation != "none")

    def apply(self, front_end: FrontEnd) -> FrontEnd:
        return front_end if self == Verbosity() else _Verbose(front_end, self)


def character_tokens(character: str, front_end: FrontEnd) -> list[Token]:
    """Its name; none if the voice's language has none for it. It may be an emoji of several."""
    name = front_end.character_name(character)
    if name is None and not character.isascii() and not character.isalnum():
        name = _emoji_name(character, front_end.emoji_language)
    if name is None and character.isalnum() and (tokens := front_end.spelled(character)):
        return tokens
    if name is None and front_end.emoji_language == "en":  # Unicode's names are in English
        name = unicodedata.name(character[0], "").lower()
    return [token for word in front_end.read(name or "", 0) for token in word.tokens]


def _emoji_name(typed: str, language: str) -> str | None:
    import emoji

    if not emoji.is_emoji(typed) or language not in emoji.LANGUAGES:
        return None
    return emoji.demojize(typed, ("", ""), language).replace("_", " ")


class _Verbose(FrontEnd):
    def __init__(self, plain: FrontEnd, verbosity: Verbosity) -> None:
        self._plain, self._verbosity = plain, verbosity
        self._level = PUNCTUATION_LEVELS.index("all" if verbosity.spell else verbosity.punctuation)
        self.voice_name, self.stand_in = plain.voice_name, plain.stand_in

    def read(self, text: str, start: int) -> Iterator[Word]:
        previous = None
        for word in (*self._plain.read(text, start), None):
            signs = list(self._signs(text, start, word.start if word else len(text)))
            if previous and previous.tokens:
                _move_break(previous, signs)
            yield from [previous, *signs] if previous else signs
            if word and self._verbosity.spell:
                ending = word.tokens[-1].break_after if word.tokens else Break.NONE
                word.tokens = self._spelled(word.text)
                for token in word.tokens[-1:]:
                    token.break_after |= ending
            previous, start = word, max(start, word.end) if word else start

    def _signs(self, text: str, start: int, end: int) -> Iterator[Word]:
        for first, last, is_emoji in _characters(text[start:end]):
            typed = text[start + first : start + last]
            is_named = self._verbosity.emoji if is_emoji else _level_of(typed) <= self._level
            if is_named and (tokens := character_tokens(typed, self._plain)):
                yield Word(typed, start + first, start + last, tokens)

    def _spelled(self, typed: str) -> list[Token]:
        characters = "".join(unicodedata.normalize("NFC", typed).split())
        names = [character_tokens(character, self._plain) for character in characters]
        for name in filter(None, names):
            name[-1].break_after = Break.PHRASE
        return [token for name in names for token in name]

    def phone_classes(self, heard: Iterable[str] = ()) -> Mapping[str, Sequence[str]]:
        return self._plain.phone_classes(heard)

    def from_phones(self, text: str, phones: str, alphabet: str | None) -> list[Token]:
        return self._plain.from_phones(text, phones, alphabet)

    def seed_phones(self, phone: str) -> tuple[str, str]:
        return self._plain.seed_phones(phone)

    def name_unsaid(self, text: str) -> str:
        return self._plain.name_unsaid(text)

    def say_as(self, text: str, kind: str, form: str) -> list[Token]:
        return self._plain.say_as(text, kind, form)

    def may_abbreviate(self, word: str) -> bool:
        return self._plain.may_abbreviate(word)


def _characters(gap: str) -> Iterator[tuple[int, int, bool]]:
    """Where each starts and ends, and whether it is an emoji, which may be several code points."""
    ends = {}
    if not gap.isascii():
        import emoji

        ends = {found["match_start"]: found["match_end"] for found in emoji.emoji_list(gap)}
    place = 0
    while place < len(gap):
        end = ends.get(place, place + 1)
        if place in ends or unicodedata.category(gap[place])[0] in "PS":
            yield place, end, place in ends
        place = end


def _level_of(sign: str) -> int:
    if sign in _FROM_ALL:
        return 3
    return 2 if sign in '":;：；' or _FROM_MOST.match(unicodedata.category(sign)) else 1


def _move_break(word: Word, signs: Sequence[Word]) -> None:
    """The pause comes after the names of the signs that close the word."""
    last = word
    for sign in signs:
        last = sign if sign.start == last.end else last
    ending, word.tokens[-1].break_after = word.tokens[-1].break_after, Break.NONE
    last.tokens[-1].break_after |= ending
