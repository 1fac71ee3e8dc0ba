"""The Mandarin front end."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.characters import Folded
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.lexicon import Lexicon
from dfsmn_tts.text.words import Syllable, Token, Word
from dfsmn_tts.text.zh import numbers, pinyin, readings, sandhi, segments
from dfsmn_tts.text.zh.character_names import CHARACTER_NAMES

_FUNCTION_TAGS = ("u", "p", "c", "y")  # jieba's particles, prepositions and conjunctions
_CLAUSE_TAGS = ("c", "p")
_TOKEN_SYLLABLES = 12
_BEFORE_FOLDING = str.maketrans("，、○", ";;〇")
_PROSODY_MARKS = {"#1": " ", "#2": " ", "#3": "，", "#4": "。"}


class MandarinWord(Word):
    __slots__ = ()

    @staticmethod
    def marked_phones(syllable: Syllable) -> list[str]:
        return pinyin.marked_phones(syllable)


class Mandarin(FrontEnd):
    voice_name = "a Mandarin voice"
    accents = 5
    emoji_language = "zh"
    stand_in = "它"
    seed_voice = "xiaoxiao"

    def __init__(self, lexicon: Lexicon, polyphone_folder: Path = readings.FOLDER) -> None:
        self._reader, self._own_words = readings.Reader(polyphone_folder), {}
        for typed, (reading, source) in lexicon.items():
            try:
                word = segments.simplified(Folded(typed).text.lower())
                self._own_words[word] = pinyin.parse(reading)
            except TextError as error:
                raise TextError(f"{source}: {typed!r}: {error}") from None

    def phone_classes(self, heard: Iterable[str] = ()) -> Mapping[str, Sequence[str]]:
        return pinyin.PHONE_CLASSES

    def read(self, text: str, start: int) -> Iterator[Word]:
        # Folded, a full-width comma between digits would join them: 98，105.
        folded = Folded(text.translate(_BEFORE_FOLDING))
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

    def from_phones(self, text: str, phones: str, alphabet: str | None) -> list[Token]:
        if alphabet not in ("pinyin", "x-pinyin", "py", None):
            raise TextError(f'Mandarin phones need alphabet="pinyin", not {alphabet!r}')
        return _tokens(text, pinyin.parse(phones), "n")

    def character_name(self, character: str) -> str | None:
        return CHARACTER_NAMES.get(character)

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

    def without_notes(self, transcript: str) -> str:
        return re.sub(r"#[1-4](?!\d)", lambda mark: _PROSODY_MARKS[mark[0]], transcript)

    def name_unsaid(self, text: str) -> str:
        kind = super().name_unsaid(text)
        return repr(text[0]) if kind == "Chinese text" else kind

    def transcript(self, text: str, reading: str | None, reported: set[str]) -> list[Token]:
        """The corpus's pinyin is used wherever it can be matched to the text."""
        words = list(self.words(self.without_notes(text), reported))
        try:
            shares = _shared_out(pinyin.parse(reading or ""), [word.citation for word in words])
        except TextError:
            shares = None
        if shares is None:
            return [token for word in words for token in word.tokens]
        tokens: list[Token] = []
        for word, syllables in zip(words, shares, strict=True):
            if syllables:
                sounds = (tuple(map(pinyin.syllable, syllables)),)
                tokens.append(replace(word.tokens[0], spoken=word.spoken, pronunciations=sounds))
            tokens[-1].break_after = word.tokens[-1].break_after
        return tokens


def _shared_out(given: list[str], citations: list[list[str]]) -> list[list[str]] | None:
    """Each word's part of a corpus's pinyin, in which a 儿 may have joined a syllable."""
    shares, done, has_erhua = [], 0, False
    for citation in citations:
        first = done
        for syllable in citation:
            if has_erhua and syllable[:-1] == "er":
                has_erhua = False
            elif done == len(given):
                return None
            else:
                has_erhua, done = given[done][-2] == "r" and given[done][:-1] != "er", done + 1
        shares.append(given[first:done])
    return shares if done == len(given) else None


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
