"""What the disambiguator sees of an English sentence."""

import re
from functools import lru_cache

from dfsmn_tts.files import ASSETS
from dfsmn_tts.text.disambiguation import Item, Question

FOLDER = ASSETS / "en" / "homographs"

_PIECE = re.compile(r"[A-Za-z]+|'[a-z]{1,2}\b|\d+|\n\n|[^\s*_`#]")
_REACH_CHARACTERS = 100
_EDGE: Item = ("<edge>",)
_SENTENCE_ENDS = (".", "!", "?", "\n\n")


@lru_cache(4096)
def features(piece: str) -> Item:
    """The word, two of its endings, and its shape."""
    if piece.isdigit():
        return ("<number>", f"<{min(len(piece), 5)} digits>")
    if not piece.isalpha():
        return _EDGE if piece in _SENTENCE_ENDS else (piece, "<mark>")
    word = piece.lower()
    shape = "<lower>" if piece.islower() else "<upper>" if piece.isupper() else "<title>"
    return (word, f"-{word[-2:]}", f"~{word[-4:]}", shape)


def sentence_items(text: str) -> list[Item]:
    return [_EDGE, *map(features, _PIECE.findall(text))]


def question(text: str, start: int, end: int) -> Question:
    """The context is the sentence up to the end of the phrase, which live text has by then."""
    before = sentence_items(text[max(0, start - _REACH_CHARACTERS) : start])
    before = before[len(before) - 1 - before[::-1].index(_EDGE) :]
    after = []
    for piece in [*_PIECE.findall(text, end, end + _REACH_CHARACTERS), "."]:
        after.append(features(piece))
        if piece in (*_SENTENCE_ENDS, ",", ";", ":"):
            break
    return Question(before, features(text[start:end]), after)
