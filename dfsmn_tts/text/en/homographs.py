"""What the disambiguator sees of an English sentence."""

import re
from functools import lru_cache

from dfsmn_tts.files import ASSETS
from dfsmn_tts.text.disambiguation import Item, Question
from dfsmn_tts.text.words import classes_by_phone

FOLDER = ASSETS / "en" / "homographs"

_PIECE = re.compile(r"[A-Za-z]+|'[a-z]{1,2}\b|\d+|\n\n|[^\s*_`#]")
_REACH_CHARACTERS = 100
_EDGE: Item = ("<edge>",)
_SENTENCE_ENDS = (".", "!", "?", "\n\n")
# What one word of a kind shows of its neighbour, the others do too. No word is of more than two.
_KINDS = classes_by_phone(
    {
        "before a bare verb": "to can could will would shall should may might must cannot do does "
        "did 't 'll please let kindly i you we they",
        "modal": "can could will would shall should may might must cannot do does did 't 'll",
        "subject": "i you we they he she who nobody everyone someone anyone",
        "singular": "he she who nobody everyone someone anyone",
        "before a participle": "have has had having 've been was were is are be being 're 'm am",
        "be": "was were is are be been being 're 'm am seems seemed feel looks",
        "before a noun": "the a an this that these those my your his her its our their each every "
        "any some no another one two three",
        "possessive": "my your his its our their",
        "object": "me him her us them it myself yourself himself herself themselves",
        "preposition": "of in on at for with by from into about under over without through",
        "particle": "up down off out back away",
        "habit": "always never often usually sometimes rarely daily every each",
        "adverb": "always never often usually sometimes rarely just now then also really first",
        "degree": "very too so quite more most less how",
        "past": "yesterday ago last already once",
    }
)


@lru_cache(4096)
def features(piece: str) -> Item:
    """The word, two of its endings, and its shape. A word of grammar has its kind instead."""
    if piece.isdigit():
        return ("<number>", f"<{min(len(piece), 5)} digits>")
    if not piece.isalpha() and piece not in _KINDS:
        return _EDGE if piece in _SENTENCE_ENDS else (piece, "<mark>")
    word = piece.lower()
    shape = "<lower>" if piece.islower() else "<upper>" if piece.isupper() else "<title>"
    if kinds := _KINDS.get(word):
        return (word, *(f"<{kind}>" for kind in kinds), shape)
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
