"""Cuts folded text into phrases of words."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

import opencc
import rjieba

from dfsmn_tts.text.hidden import TAG
from dfsmn_tts.text.rules import first_reading
from dfsmn_tts.text.words import Break
from dfsmn_tts.text.zh import latin, numbers
from dfsmn_tts.text.zh.readings import Piece, usual_reading

_HANZI = "〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_NEXT = re.compile(
    rf"(?P<markup>{TAG}|\]\([^\s()]{{1,300}}\)|~~[^~\n]{{1,300}}~~|(?<=[{_HANZI}.])\[\d\d?\])"
    rf"|(?P<hanzi>[{_HANZI}]{{1,100}})|(?P<latin>[A-Za-z]{{1,20}}(?:'[a-z]{{1,2}})?)"
    rf"|(?P<other>[^\W\d_A-Za-zπ{_HANZI}]{{1,100}})|!=|[^\s,.!?]|\.(?=[a-z])"
)
_ITEM = re.compile(r"(?<![^\n])\d{1,2}\.(?!\d)")
_MAX_PIECES = 40  # read together; speech waits for them, and a speaker would have paused by then
_BREAKS = (
    (r"\n\s*\n", Break.PARAGRAPH),
    (r"\?", Break.QUESTION),
    ("!", Break.EXCLAMATION),
    (r"(?<!\.)\.(?!\.)", Break.SENTENCE),
    (r"[,;:()—\t|]|\.\.|\n[ \t]*[-*#]", Break.PHRASE),
)


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def simplified(hanzi: str) -> str:
    converted = _converter().convert(hanzi)
    return converted if len(converted) == len(hanzi) else hanzi


def phrases(text: str, start: int, own_words: Mapping[str, list[str]]) -> Iterator[list[Piece]]:
    """A piece in another script is a phrase alone, with no hanzi."""
    phrase: list[Piece] = []
    for piece in _pieces(text, start, own_words):
        if phrase:
            last = phrase[-1]
            last.break_after = _break_between(text, last, piece)
            is_long = len(phrase) >= _MAX_PIECES and len(last.hanzi) > 1
            if last.break_after or is_long or not (last.hanzi and piece.hanzi):
                yield phrase
                phrase = []
        phrase.append(piece)
    if phrase:
        phrase[-1].break_after = _break(text[phrase[-1].end :])
        yield phrase


def _break_between(text: str, piece: Piece, following: Piece) -> Break:
    """The number of a list's item is no sentence, and the item before it is one."""
    if _ITEM.match(text, piece.start):
        return Break.PHRASE
    gap = text[piece.end : following.start]
    return _break(gap) | (Break.SENTENCE if _ITEM.match(text, following.start) else Break.NONE)


def _break(gap: str) -> Break:
    found = Break.NONE
    for pattern, kind in _BREAKS if gap else ():
        if re.search(pattern, re.sub(r"\]\([^\s()]*\)", "", gap)):
            found |= kind
    return found


def _pieces(text: str, position: int, own_words: Mapping[str, list[str]]) -> Iterator[Piece]:
    """The user's words come first, and the rest is scanned between them."""
    for start, end in _own_spans(text, position, own_words):
        yield from _scan(text, position, start)
        word = simplified(text[start:end].lower())
        yield Piece(start, position := end, word, "n", own_words[word], is_given=True)
    yield from _scan(text, position, len(text))


def _own_spans(
    text: str, position: int, own_words: Mapping[str, list[str]]
) -> Iterator[tuple[int, int]]:
    if not own_words:
        return
    plain = simplified("".join(c.lower()[0] for c in text))
    sizes = sorted({len(word) for word in own_words}, reverse=True)
    while position < len(text):
        ends = (position + size for size in sizes if plain[position : position + size] in own_words)
        end = next(
            (end for end in ends if end <= len(text) and not _cuts_latin(plain, position, end)),
            None,
        )
        if end:
            yield position, end
        position = end or position + 1


def _cuts_latin(text: str, *edges: int) -> bool:
    return any(edge and re.match(r"[a-z]{2}|\d\d", text[edge - 1 : edge + 1]) for edge in edges)


def _scan(text: str, position: int, end: int) -> Iterator[Piece]:
    while found := _NEXT.search(text, position, end):
        start, position = found.span()
        if found["hanzi"]:
            yield from _words(simplified(found[0]), start)
        elif found["latin"] and (reading := first_reading(numbers.AT_LETTER, text[:end], start)):
            hanzi, position = reading
            yield Piece(start, position, hanzi, "m")
        elif found["latin"]:
            yield Piece(start, position, found[0], "eng", list(latin.transliterate(found[0])), True)
        elif found["other"]:
            if found[0][0].isalpha():
                yield Piece(start, position, "", "x")
        elif not found.lastgroup and (reading := first_reading(numbers.RULES, text[:end], start)):
            hanzi, position = reading
            yield Piece(start, position, hanzi, "m")


def _tagged(hanzi: str) -> Iterator[tuple[str, str]]:
    """jieba may guess that a particle starts a word."""
    for word, tag in rjieba.tag(hanzi):
        if word[0] in "的地得" and len(word) > 1 and not rjieba.has_word(word):
            yield from (*rjieba.tag(word[0]), *rjieba.tag(word[1:]))
        else:
            yield word, tag


def _words(hanzi: str, start: int) -> Iterator[Piece]:
    for word, tag in _tagged(hanzi):
        parts = [word] if len(word) <= 12 and all(map(usual_reading, word)) else list(word)
        for part in parts:
            yield Piece(
                start, start := start + len(part), part if usual_reading(part[0]) else "", tag
            )
