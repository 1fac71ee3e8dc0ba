"""The citation reading of each hanzi: from the phrase dictionary, the network and grammar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dfsmn_tts.files import ASSETS
from dfsmn_tts.text.disambiguation import REACH, Disambiguator, Item, Question
from dfsmn_tts.text.words import Break
from dfsmn_tts.text.zh import dictionary
from dfsmn_tts.text.zh.corrections import NOT_PHRASES, PHRASES, USUAL
from dfsmn_tts.text.zh.neighbours import by_neighbours
from dfsmn_tts.text.zh.neutral import is_toneless_suffix
from dfsmn_tts.text.zh.pinyin import numbered

FOLDER = ASSETS / "zh" / "polyphones"

PHRASE_BONUS, RULE_BONUS = 4.0, 2.0  # added to the network's log chances
_LONGEST_PHRASE = 6
_UNCHANGED = {"一": "yi1", "不": "bu4"}  # the dictionary has these after sandhi
_PARTICLES = {
    "的": "de5",
    "了": "le5",
    "着": "zhe5",
    "吧": "ba5",
    "吗": "ma5",
    "呢": "ne5",
    "啊": "a5",
    "呀": "ya5",
    "啦": "la5",
    "嘛": "ma5",
    "哦": "o5",
    "呗": "bei5",
    "喽": "lou5",
}


@dataclass(slots=True)
class Piece:
    """A word of a sentence. Its `tag` is jieba's part of speech."""

    start: int
    end: int
    hanzi: str
    tag: str
    citation: list[str] = field(default_factory=list)
    """Given beforehand for Latin text and the user's words."""
    is_given: bool = False
    break_after: Break = Break.NONE


def usual_reading(character: str) -> str | None:
    listed = USUAL.get(character) or dictionary.characters().get(ord(character))
    return numbered(listed.partition(",")[0]) if listed else None


def items(pieces: Sequence[Piece]) -> list[Item]:
    """What the network sees of each character."""
    return [
        (
            character,
            f"/{piece.tag}",
            f"<{piece.hanzi}>",
            f"{character}{min(n, 1)}{min(len(piece.hanzi) - 1 - n, 1)}{piece.tag[0]}",
        )
        for piece in pieces
        for n, character in enumerate(piece.hanzi)
    ]


def question(context: Sequence[Item], place: int) -> Question:
    return Question(
        context[max(0, place - REACH) : place],
        context[place],
        context[place + 1 : place + 1 + REACH],
    )


class Reader:
    def __init__(self, folder: Path) -> None:
        self._polyphones = Disambiguator(folder)

    def cite(self, pieces: Sequence[Piece]) -> None:
        """Fills in the citations of one phrase."""
        context, place = items(pieces), 0
        text = "".join(piece.hanzi for piece in pieces)
        listed = phrase_readings(pieces)
        for number, piece in enumerate(pieces):
            if not piece.is_given:
                places = range(place, place + len(piece.hanzi))
                ruled = (
                    _by_grammar(pieces, number)
                    if len(piece.hanzi) == 1 and not listed[place]
                    else None
                )
                chosen = [
                    by_neighbours(text, n) or self._choose(listed[n], ruled, context, n)
                    for n in places
                ]
                for n, character in enumerate(piece.hanzi):
                    is_listed = listed[place + n] and character in "子地"
                    if not is_listed and is_toneless_suffix(piece.hanzi, piece.tag, n):
                        chosen[n] = "de5" if character in "得地" else chosen[n][:-1] + "5"
                piece.citation = chosen
            place += len(piece.hanzi)

    def _choose(
        self, listed: str | None, ruled: str | None, context: Sequence[Item], place: int
    ) -> str:
        character = context[place][0]
        usual = usual_reading(character) or ""
        known, told = self._polyphones.readings.get(character, ()), listed or ruled
        if character in _UNCHANGED:
            return _UNCHANGED[character]
        if not known or len(context) == 1 or (told and told not in known):
            return told or usual
        scores = self._polyphones.scores(character, question(context, place))
        for reading, bonus in ((listed, PHRASE_BONUS), (ruled, RULE_BONUS)):
            if reading in scores:
                scores[reading] += bonus
        return max(scores, key=scores.__getitem__)


def phrase_readings(pieces: Sequence[Piece]) -> list[str | None]:
    """The longest phrases that lie within a word, or that are made of whole words."""
    text, edges = "".join(piece.hanzi for piece in pieces), [0]
    for piece in pieces:
        edges.append(edges[-1] + len(piece.hanzi))
    readings: list[str | None] = [None] * len(text)
    for start, end in _spans(len(text)):
        if (listed := phrase_reading(text[start:end])) and not any(readings[start:end]):
            inner = [edge for edge in edges if start < edge < end]
            if not inner or (start in edges and end in edges):
                readings[start:end] = listed
    return readings


def phrase_reading(phrase: str) -> list[str] | None:
    if phrase in PHRASES:
        return PHRASES[phrase].split()
    return None if phrase in NOT_PHRASES else dictionary.phrase(phrase)


def _spans(length: int) -> Iterator[tuple[int, int]]:
    for size in range(min(_LONGEST_PHRASE, length), 1, -1):
        yield from ((start, start + size) for start in range(length - size + 1))


def _by_grammar(pieces: Sequence[Piece], number: int) -> str | None:
    """For a character that is a word alone."""
    character = pieces[number].hanzi
    before = pieces[number - 1] if number else Piece(0, 0, "", "")
    after = pieces[number + 1] if number + 1 < len(pieces) else Piece(0, 0, "", "")
    if character in _PARTICLES and number:
        return _PARTICLES[character]
    if character == "地":
        return (
            "de5"
            if len(before.hanzi) > 1
            and before.tag[0] not in "mqrs"
            and after.tag[:1] in ("v", "p", "d", "a")
            else None
        )
    if character == "得":
        if before.tag[:1] in ("v", "a") or (
            len(before.hanzi) > 1 and before.tag[0] not in "rd" and after.tag[:1] in ("a", "d", "z")
        ):
            return "de5"
        return "dei3" if before.tag[:1] in ("r", "d") and after.tag[:1] in ("v", "p", "d") else None
    if character == "为":  # "for", where a verb follows its object
        tags = "".join(piece.tag[0] for piece in pieces[number + 1 : number + 5])
        is_copula = before.tag[:1] == "v" or any(piece.hanzi == "以" for piece in pieces[:number])
        return "wei4" if re.match("r|n+[dpc]?v(?!u)", tags) and not is_copula else None
    if character == "还" and re.match("[钱债款书贷账]|给$", after.hanzi):
        return "huan2"
    return None
