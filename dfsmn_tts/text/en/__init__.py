"""The English front end."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.characters import Folded
from dfsmn_tts.text.disambiguation import Disambiguator
from dfsmn_tts.text.en import homographs, ipa, morphology
from dfsmn_tts.text.en.character_names import CHARACTER_NAMES
from dfsmn_tts.text.en.function_words import CLAUSE_OPENERS, FUNCTION_WORDS
from dfsmn_tts.text.en.normalise import Normaliser, Span, may_abbreviate
from dfsmn_tts.text.en.normalise.say_as import say_as
from dfsmn_tts.text.en.phones import PHONE_CLASSES, VOWELS, arpabet, syllabify
from dfsmn_tts.text.en.pronouncer import Pronouncer
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.lexicon import Lexicon
from dfsmn_tts.text.words import Break, Syllable, Token, Word

_THE_BEFORE_VOWEL = (syllabify(["DH", "IY0"]), syllabify(["DH", "AH0"]))
_ALPHABETS: dict[str | None, Callable[[str], list[str]]] = {
    **{"ipa": ipa.from_ipa, "x-sampa": ipa.from_x_sampa},
    **dict.fromkeys(("arpabet", "x-arpabet", "cmu-arpabet", None), ipa.from_arpabet),
}
_ACCENTED = {"resume": "R EH1 Z", "expose": "EH2 K S", "mate": "M AA1", "nestle": "N EH1 S L"}
"""How the reading begins that a final é stands for."""


class EnglishWord(Word):
    __slots__ = ()

    @staticmethod
    def marked_phones(syllable: Syllable) -> list[str]:
        return arpabet((syllable,))


class English(FrontEnd):
    voice_name = "an English voice"
    accents = 3
    emoji_language = "en"
    stand_in = "Thing"

    def __init__(self, lexicon: Lexicon, homograph_folder: Path = homographs.FOLDER) -> None:
        self._homographs = Disambiguator(homograph_folder)
        self._own_words: dict[str, list[str]] = {}
        self._normaliser, self._pronouncer = Normaliser({}), Pronouncer({})
        if lexicon:
            self._add_lexicon(lexicon)

    def phone_classes(self, heard: Iterable[str] = ()) -> Mapping[str, Sequence[str]]:
        return PHONE_CLASSES

    def read(self, text: str, start: int) -> Iterator[Word]:
        folded, previous = Folded(text), None
        for span in self._normaliser.spans(folded.text, folded.position(start)):
            first, end = folded.typed_span(span.start, span.end)
            word = EnglishWord(text[first:end], first, end, self._tokens(span.spoken))
            if word.tokens:
                word.tokens[-1].break_after |= span.break_after
                self._choose_reading(word, span, folded.text)
            if previous:
                _link(previous, word)
                yield previous
            previous = word
        if previous:
            yield previous

    def from_phones(self, text: str, phones: str, alphabet: str | None) -> list[Token]:
        if alphabet not in _ALPHABETS:
            raise TextError(
                f"English phones are written in ipa, x-sampa or arpabet, not {alphabet!r}"
            )
        sounds = _ALPHABETS[alphabet](phones)
        return [Token(_label(text), (syllabify(sounds),))]

    def character_name(self, character: str) -> str | None:
        return CHARACTER_NAMES.get(character)

    def spelled(self, character: str) -> list[Token]:
        """An accented letter is its letter and its accent, as in "e acute"."""
        letter, *accents = list(unicodedata.normalize("NFD", character))
        if not letter.isascii():
            return []
        names = (unicodedata.name(accent, "").lower().split()[1:2] for accent in accents)
        return self.say_as(letter, "characters", "") + self._tokens(" ".join(chain(*names)))

    def say_as(self, text: str, kind: str, form: str) -> list[Token]:
        spoken = say_as(Folded(text).text.strip(), kind, form)
        return self._tokens(spoken) if spoken else super().say_as(text, kind, form)

    def may_abbreviate(self, word: str) -> bool:
        return may_abbreviate(word)

    def is_known(self, token: Token) -> bool:
        return bool(self._pronouncer.look_up(token.spoken.replace(" ", "-")))

    def _tokens(self, spoken: str) -> list[Token]:
        tokens: list[Token] = []
        for word in spoken.split():
            if word != ",":
                label = word.lower() if word.isalpha() else _label(word)
                ways, opens = self._pronouncer.pronounce(word), word in CLAUSE_OPENERS
                tokens.append(Token(label, ways, word in FUNCTION_WORDS, opens_clause=opens))
            elif tokens:
                tokens[-1].break_after = Break.PHRASE
        return tokens

    def _choose_reading(self, word: Word, span: Span, text: str) -> None:
        target, clitic = morphology.split_clitic(span.spoken)
        if target not in self._homographs.readings or target in self._own_words:
            return
        end = span.start + len(target)
        if text[span.start : end].lower() != target:  # an abbreviation's expansion
            return
        ranked = self._homographs.rank(target, homographs.question(text, span.start, end))
        if target in _ACCENTED and not word.text.isascii():
            ranked.sort(key=lambda reading: not reading.startswith(_ACCENTED[target]))
        word.tokens[0].pronunciations = tuple(
            syllabify(morphology.attach(reading.split(), clitic)) for reading in ranked
        )

    def _add_lexicon(self, lexicon: Lexicon) -> None:
        """Respellings are read as ordinary text, without the lexicon, so that none can loop."""
        spoken = {}
        for typed, (reading, source) in lexicon.items():
            key = " ".join(Folded(typed).text.split())
            key = key if _means_only_capitals(key) else key.lower()
            name = f"{key.lower()}_" if key != key.lower() else key.replace(" ", "_")
            try:
                self._own_words[name] = self._lexicon_phones(reading)
            except TextError as error:
                raise TextError(f"{source}: {typed!r}: {error}") from None
            spoken[key] = name
        self._normaliser, self._pronouncer = Normaliser(spoken), Pronouncer(self._own_words)

    def _lexicon_phones(self, reading: str) -> list[str]:
        if reading.startswith("/"):
            return ipa.from_ipa(reading)
        parts = reading.upper().split()
        has_stress = any(part[-1].isdigit() and part[:-1] in VOWELS for part in parts)
        all_phones = all(part in PHONE_CLASSES for part in parts) and VOWELS.intersection(parts)
        if has_stress or (all_phones and reading.isupper()):
            return ipa.from_arpabet(reading)
        # In a respelling such as "koo-ber-NET-eez", capitals mark the stress and are not spelled.
        stressed = r"(?<=[a-z]-)[A-Z]{2,}|[A-Z]{2,}(?=-[a-z])"
        marked = [match.span() for match in re.finditer(stressed, reading)]
        words = list(self.read(re.sub(stressed, lambda match: match[0].lower(), reading), 0))
        if not words or not all(word.tokens for word in words):
            raise TextError(f"{reading!r} is neither ARPAbet, /IPA/ nor an English respelling")
        return [
            re.sub("[12]", "0", phone) if marked and (word.start, word.end) not in marked else phone
            for word in words
            for token in word.tokens
            for phone in arpabet(token.pronunciations[0])
        ]


def _means_only_capitals(typed: str) -> bool:
    """As IT and US do, which are common words in small letters."""
    return typed.isupper() and typed.lower() in FUNCTION_WORDS | {"who", "led", "sat", "pin", "ram"}


def _link(word: Word, following: Word) -> None:
    if word.tokens and following.tokens:
        token, sound = word.tokens[-1], following.tokens[0].pronunciations[0][0].phones[0]
        if token.spoken == "the" and sound in VOWELS and len(token.pronunciations) > 1:
            token.pronunciations = _THE_BEFORE_VOWEL


def _label(word: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:'[a-z]+)*", word.lower())) or word


def create(lexicon: Lexicon) -> FrontEnd:
    return English(lexicon)
