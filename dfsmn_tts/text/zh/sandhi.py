"""Citation readings to spoken ones: the tones of 一, 不 and the third tone, and erhua."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import rjieba

from dfsmn_tts.text.zh.neutral import is_erhua, loses_tone
from dfsmn_tts.text.zh.readings import Piece

_DIGITS = "零〇一二三四五六七八九十"


def spoken(pieces: Sequence[Piece]) -> list[list[str]]:
    """The syllables of each word of a phrase. An erhua 儿 has none of its own."""
    text = "".join(
        p.hanzi if len(p.hanzi) == len(p.citation) and not p.is_given else "_" * len(p.citation)
        for p in pieces
    )
    pinyin = [syllable for piece in pieces for syllable in piece.citation]
    spans = list(pairwise(accumulate((len(piece.citation) for piece in pieces), initial=0)))
    for (start, end), piece in zip(spans, pieces, strict=True):
        for place in range(start, end):
            if text[place] in "一不":
                pinyin[place] = pinyin[place][:-1] + _yi_or_bu(text, pinyin, place, start, end)
            elif loses_tone(text, place, start, end):
                pinyin[place] = pinyin[place][:-1] + "5"
            elif piece.tag != "nr" and _joins_previous(text, pinyin, place, start, end):
                pinyin[place - 1], pinyin[place] = (
                    f"{pinyin[place - 1][:-1]}r{pinyin[place - 1][-1]}",
                    "",
                )
    for start, end in spans:
        _third_tones(text, pinyin, start, end)
    # Then between words, short pairs first. An adverb or preposition leans on what follows it.
    joins = [
        n
        for n in range(1, len(pieces))
        if len(pieces[n - 1].citation) == 1 or pieces[n].tag[0] not in "dpc"
    ]
    joins.sort(key=lambda n: spans[n][1] - spans[n - 1][0])
    paired: set[int] = set()
    for number in joins:  # a word joins one neighbour first: 请你|等我
        if paired.isdisjoint((number - 1, number)) and _raise_before_third(
            pinyin, spans[number][0]
        ):
            paired |= {number - 1, number}
    for number in joins:
        _raise_before_third(pinyin, spans[number][0])
    return [[syllable for syllable in pinyin[start:end] if syllable] for start, end in spans]


def _joins_previous(text: str, pinyin: list[str], place: int, start: int, end: int) -> bool:
    if text[place] != "儿" or not place or (place == start and end - start > 1):
        return False
    can_join = pinyin[place - 1][-2:-1] not in ("r", "") and pinyin[place - 1][:-1] != "e"
    return can_join and is_erhua(text[place - 1], text[place + 1 : end][:1])


def _yi_or_bu(text: str, pinyin: list[str], place: int, start: int, end: int) -> str:
    before, after = text[place - 1 : place], text[place + 1 : place + 2]
    if not after:
        return pinyin[place][-1]
    falls = pinyin[place + 1][-1] == "4" or after == "个"
    if before == after and before not in _DIGITS and text[place - 2 : place - 1] != text[place]:
        return "5"
    if text[place] == "不":
        return "2" if falls else "4"
    is_place = after in "百千万亿"
    is_count = (
        bool(before)
        and before in _DIGITS + "第初周"
        and not (is_place and before != "十" and before != "第")
    )
    is_decimal = after == "点" and text[place + 2 : place + 3] in tuple(_DIGITS)
    ends_word = place == end - 1 and place > start and before not in "这那哪每"
    if (
        is_count
        or ends_word
        or is_decimal
        or after in _DIGITS + "月号楼"
        or before + after == "月日"
    ):
        return "1"
    return "2" if falls else "4"


def _third_tones(text: str, pinyin: list[str], start: int, end: int) -> None:
    """From the inside out: 展览|馆 is 2 2 3, and 小|老虎 is 3 2 3."""
    if end - start < 2 or sum(syllable.endswith("3") for syllable in pinyin[start:end]) < 2:
        return
    middle = min(start + 2, end - 1)
    if end - start == 3 and rjieba.has_word(text[start + 1 : end]):
        is_prefixed = text[start] in "小老很好有我你也" or not rjieba.has_word(
            text[start : start + 2]
        )
        middle -= is_prefixed
    _third_tones(text, pinyin, start, middle)
    _third_tones(text, pinyin, middle, end)
    _raise_before_third(pinyin, middle)


def _raise_before_third(pinyin: list[str], place: int) -> bool:
    previous = place - 1 if pinyin[place - 1] else place - 2  # past an erhua 儿
    if meets := pinyin[place].endswith("3") and pinyin[previous].endswith("3"):
        pinyin[previous] = pinyin[previous][:-1] + "2"
    return meets
