"""Any language, from its letters. The encoder learns how they sound."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby, zip_longest

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.characters import script_of
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.letters import punctuation, units
from dfsmn_tts.text.letters.numbers import NumberSpeller
from dfsmn_tts.text.lexicon import Lexicon
from dfsmn_tts.text.utterances import MAX_PHONES
from dfsmn_tts.text.words import Break, Pronunciation, Syllable, Token, Word

log = logging.getLogger(__name__)

_WORD = "L{1,40}"  # a script without spaces is cut at that length
_LONGEST_ENTRY = 4  # in words
_INSIDE_WORDS = "'’\xad\u200c\u200d"
_STRESS_SIGN = re.compile(r"(?i)(?<!\d)\+(?=[аеёиоуыэюяєі])")
_IPA_ONLY = re.compile("[\u0250-\u02ff]")


class Letters(FrontEnd):
    accents = 3

    def __init__(self, language: str, lexicon: Lexicon, known: Collection[str] | None) -> None:
        self._language, self._known, self._numbers = language, known, NumberSpeller(language)
        self.voice_name, self.emoji_language = f"this {language} voice", language.partition("-")[0]
        self._pieces = re.compile(rf"{self._numbers.pattern}|(?P<letters>{_WORD})|\S")
        self._pronounce = lru_cache(4096)(self._pronounce_letters)
        self._replaced: set[str] = set()
        self._own_words: dict[str, list[Pronunciation]] = {}
        self._add_lexicon(lexicon)
        plain = sorted(unit for unit in known or "a" if len(unit) == 1 and unit.isalpha())
        self.stand_in = 3 * plain[0] if plain else next(iter(lexicon), "")

    def phone_classes(self, heard: Iterable[str] = ()) -> Mapping[str, Sequence[str]]:
        return units.classes_of(heard)

    def name_unsaid(self, text: str) -> str:
        if text[-1].isdecimal():
            return "numbers in digits"
        is_foreign = text[0].isalpha() and script_of(text) != script_of(self.stand_in or "a")
        return f"{script_of(text)} text" if is_foreign else repr(text[0].lower())

    def read(self, text: str, start: int) -> Iterator[Word]:
        words, last_token = list(self._words(text, start)), None
        for word, following in zip_longest(words, words[1:]):
            gap = text[word.end : following.start if following else len(text)]
            if last_token := word.tokens[-1] if word.tokens else last_token:
                last_token.break_after |= self._break(word, gap, following)
        return iter(words)

    def from_phones(self, text: str, phones: str, alphabet: str | None) -> list[Token]:
        if alphabet not in ("ipa", None):
            raise TextError(f"the phones of {self.voice_name} are written in ipa, not {alphabet!r}")
        sounds = units.from_ipa(phones) if alphabet else units.from_units(phones.split())
        return [Token(text, (self._required(sounds),))]

    def seed_phones(self, phone: str) -> tuple[str, str]:
        return (units.in_english(phone),) * 2

    def may_abbreviate(self, word: str) -> bool:
        return True  # only the next word tells

    def _words(self, text: str, start: int) -> Iterator[Word]:
        # With every letter as L, one pattern serves all scripts. `\w` lacks their vowel signs.
        shapes = "".join(map(_shape, _STRESS_SIGN.sub("L", text)))
        shapes = re.sub(f"(?<=L)[{_INSIDE_WORDS}](?=L)", "L", shapes)
        pieces, done = list(self._pieces.finditer(shapes, start)), start
        for number, piece in enumerate(pieces):
            first, end = piece.span()
            if first < done:
                continue
            if own := self._own_word(text, first, pieces[number : number + 2 * _LONGEST_ENTRY]):
                done = own.end
                yield own
            elif piece["letters"]:
                yield from self._spelled(text, first, end)
            elif piece[2]:
                tokens = self._tokens(self._numbers.spell(piece[0]) or "")
                yield Word(piece[0], first, end, tokens)
            elif punctuation.is_said(text[first]):
                yield Word(text[first], first, end, [])

    def _own_word(self, text: str, first: int, pieces: Sequence[re.Match[str]]) -> Word | None:
        for end in (piece.end() for piece in reversed(pieces)) if self._own_words else ():
            if ways := self._own_words.get(key := _key(text[first:end])):
                return Word(text[first:end], first, end, [Token(key, (way,)) for way in ways])
        return None

    def _spelled(self, text: str, first: int, end: int) -> Iterator[Word]:
        """A letter that cannot be said parts its word, and is a word without tokens."""
        if sounds := self._pronounce(typed := text[first:end]):
            yield Word(typed, first, end, [Token(typed.lower().replace("+", ""), (sounds,))])
            return
        for _, run in groupby(typed, lambda letter: self._pronounce(letter) is None):
            part = "".join(run)
            if (sounds := self._pronounce(part)) != ():
                tokens = [Token(part.lower(), (sounds,))] if sounds else []
                yield Word(part, first, first + len(part), tokens)
            first += len(part)

    def _pronounce_letters(self, typed: str) -> Pronunciation | None:
        """`None` if a letter cannot be said."""
        return self._fitted(units.from_spelling(typed, self._language))

    def _fitted(self, sounds: Pronunciation) -> Pronunciation | None:
        syllables = []
        for phones, accent in sounds:
            if not all(usable := [self._usable(unit) for unit in phones]):
                return None
            syllables.append(Syllable(tuple(chain.from_iterable(usable)), accent))
        return tuple(syllables)

    def _usable(self, unit: str) -> list[str]:
        """The unit, or what the voice has in its place, or nothing."""
        if self._known is None or unit in self._known:
            return [] if unicodedata.name(unit[0], "").startswith("CJK") else [unit]
        other = next((way for way in units.nearest(unit) if set(way) <= set(self._known)), [])
        if other and unit not in self._replaced:
            self._replaced.add(unit)
            log.warning("%s never saw %r, and says %r", self.voice_name, unit, "".join(other))
        return other

    def _required(self, sounds: Pronunciation) -> Pronunciation:
        given = [unit for syllable in sounds for unit in syllable.phones]
        if not 0 < len(given) <= MAX_PHONES:
            raise TextError(f"a pronunciation has 1 to {MAX_PHONES} sounds, not {len(given)}")
        if not (fitted := self._fitted(sounds)):
            lacking = next(unit for unit in given if not self._usable(unit))
            raise TextError(f"{self.voice_name} never saw {lacking!r}; respell the word")
        return fitted

    def _tokens(self, spoken: str) -> list[Token]:
        """Of plain words; none unless all can be said."""
        words = list(self._words(spoken, 0)) if not re.search(r"\d", spoken) else []
        is_whole = all(word.tokens for word in words)
        return [token for word in words for token in word.tokens] if is_whole else []

    def _break(self, word: Word, gap: str, following: Word | None) -> Break:
        found = punctuation.break_of(gap if following else gap + " ", self._language)
        is_short = word.text.isalnum() and len(word.text) <= (2 if word.text.isdecimal() else 1)
        if following and gap == ". " and (is_short or following.text[0].islower()):
            return Break.NONE  # after an initial, an ordinal or an abbreviation
        return found

    def _add_lexicon(self, lexicon: Lexicon) -> None:
        """A reading is IPA between slashes, or if most have signs that no word is spelled with."""
        alphabet, entries = set("".join(lexicon)), {}
        phonetic = [set(_IPA_ONLY.findall(entry.reading)) - alphabet for entry in lexicon.values()]
        is_all_ipa = 2 * sum(map(bool, phonetic)) > len(phonetic)
        for typed, (reading, source) in lexicon.items():
            try:
                if is_all_ipa or reading.startswith(("/", "[")):
                    ways = [units.from_ipa(reading.partition(",")[0])]
                else:
                    parts = re.split(r"[\s-]+", reading.strip())
                    ways = [units.from_spelling(part, self._language) for part in parts]
                entries[_key(typed)] = [self._required(way) for way in ways]
            except TextError as error:
                raise TextError(f"{source}: {typed!r}: {error}") from None
        self._own_words = entries


@lru_cache(4096)
def _shape(character: str) -> str:
    return "L" if unicodedata.category(character)[0] in "LM" else character


def _key(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFC", typed).lower().replace("’", "'").split())
