"""What any script's punctuation means, from the names that Unicode gives it."""

import re
import unicodedata
from functools import cache

from dfsmn_tts.text.words import Break

_BREAKS = (
    ("INVERTED|INITIAL", Break.NONE),
    ("QUESTION MARK", Break.QUESTION),
    ("EXCLAMATION", Break.EXCLAMATION),
    ("FULL STOP|DANDA|SECTION$|KHAN", Break.SENTENCE),
    ("COMMA|COLON|DASH|PARENTHESIS|BRACKET|ELLIPSIS|SHAD", Break.PHRASE),
)
_SIGNS = "%‰&+=<>@§°×÷±"


def break_of(gap: str, language: str) -> Break:
    """Of what lies between two words."""
    if re.search(r"\n\s*\n", gap):
        return Break.PARAGRAPH | break_of(gap.replace("\n", " "), language)
    if len(gap) == 1 and gap in ".:,":  # inside a date, a time or an address
        return Break.NONE
    found = Break.PHRASE if " - " in gap else Break.NONE
    for mark in set(gap):
        found |= Break.QUESTION if mark in ";\u037e" and language[:2] == "el" else _of_mark(mark)
    return found


@cache
def _of_mark(mark: str) -> Break:
    name = unicodedata.name(mark, "") if unicodedata.category(mark)[0] == "P" else ""
    return next((kind for words, kind in _BREAKS if re.search(words, name)), Break.NONE)


def is_said(sign: str) -> bool:
    """Whether a reader would put a word for it."""
    return sign in _SIGNS or unicodedata.category(sign) in ("Sc", "No", "Nl")
