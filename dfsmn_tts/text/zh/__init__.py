"""The Mandarin front end."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.characters import Folded
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.lexicon import Lexicon
from dfsmn_tts.text.words import Syllable, Token, Word
from dfsmn_tts.text.zh import numbers, pinyin, readings, sandhi, segments

_FUNCTION_TAGS = ("u", "p", "c", "y")  # jieba's particles, prepositions and conjunctions
_CLAUSE_TAGS = ("c", "p")
_TOKEN_SYLLABLES = 12


class MandarinWord(Word):
    __slots__ = ()

    @staticmethod
    def marked_phones(syllable: Syllable) -> list[str]:
        return pinyin.marked_phones(syllable)


class Mandarin(FrontEnd):
    name = "Mandarin"
    phone_classes = pinyin.PHONE_CLASSES
    accents = 5
    stand_in = "它"

    def __init__(self, lexicon: Lexicon, polyphone_folder: Path = readings.FOLDER) -> None:
        self._reader, self._own_words = readings.Reader(polyphone_folder), {}
        for typed, (reading, source) in lexicon.items():
            try:
                word = segments.simplified(Folded(typed).text.lower())
                self._own_words[word] = pinyin.parse(reading)
            except TextError as error:
                raise TextError(f"{source}: {typed!r}: {error}") from None

    def read(self, text: str, start: int) -> Iterator[Word]:
        folded = Folded(text)
        for phrase in segments.phrases(folded.text, folded.position(start), self._own_words):
            self._reader.cite(phrase)
            words: list[MandarinWord] = []
            for piece, syllables in zip(phrase, sandhi.spoken(phrase), strict=True):
                first, end = folded.typed_span(piece.start, piece.end)
                if piece.hanzi and not syllables:  # a 儿 that has joined the word before
                    last = words[-1]
                    last.text, last.end = text[last.start : end], end
                    last.citation = [*last.citation, *piece.citation]
                else:
                    tokens = _tokens(piece.hanzi, syllables, piece.tag)
                    words.append(
                        MandarinWord(text[first:end], first, end, tokens, citation=piece.citation)
                    )
            for token in words[-1].tokens[-1:]:
                token.break_after = phrase[-1].break_after
            yield from words

    def from_phones(self, text: str, phones: str, alphabet: str) -> list[Token]:
        if alphabet not in ("pinyin", "x-pinyin", "py"):
            raise TextError(f'Mandarin phones need alphabet="pinyin", not {alphabet!r}')
        return _tokens(text, pinyin.parse(phones), "n")

    def say_as(self, text: str, kind: str, form: str) -> list[Token]:
        text = Folded(text).text
        if kind in ("digits", "characters", "telephone"):
            one = "幺" if kind == "telephone" else "一"
            text = re.sub(
                r"\d+", lambda run: numbers.digits(run[0], one), re.sub("([A-Za-z])", r"\1 ", text)
            )
        elif kind in ("cardinal", "ordinal") and re.fullmatch(r"\d{1,16}", text):
            text = ("第" if kind == "ordinal" else "") + numbers.cardinal(int(text))
        return super().say_as(text, kind, form)

    def transcript(self, text: str, reading: str | None, reported: set[str]) -> list[Token]:
        """The corpus's pinyin is used wherever it can be matched to the text."""
        tokens = super().transcript(text, reading, reported)
        try:
            given = pinyin.parse(reading or "")
        except TextError:
            return tokens
        sizes = [len(token.pronunciations[0]) for token in tokens]
        if sum(sizes) != len(given):
            return tokens
        syllables = map(pinyin.syllable, given)
        return [
            replace(token, pronunciations=(tuple(islice(syllables, size)),))
            for token, size in zip(tokens, sizes, strict=True)
        ]


def _tokens(label: str, syllables: list[str], tag: str) -> list[Token]:
    parts = (
        syllables[n : n + _TOKEN_SYLLABLES] for n in range(0, len(syllables), _TOKEN_SYLLABLES)
    )
    return [
        Token(
            label,
            (tuple(map(pinyin.syllable, part)),),
            tag[0] in _FUNCTION_TAGS,
            opens_clause=tag in _CLAUSE_TAGS,
            pinyin=part,
        )
        for part in parts
    ]


def create(lexicon: Lexicon) -> FrontEnd:
    return Mandarin(lexicon)
