"""What English rules share."""

import re

from dfsmn_tts.text.rules import Match, text_before

END = r"(?![A-Za-z\d])"
_LAST_WORD = re.compile(r"([A-Za-z]{1,20})\.?[ :#\n]{0,3}\Z")
_NEXT_WORD = re.compile(r"[ \n]{1,3}([A-Za-z]{1,20})")


def word_before(match: Match) -> str:
    """The word directly before the match, as typed, or nothing."""
    found = _LAST_WORD.search(text_before(match, 24))
    return found[1] if found else ""


def word_after(match: Match) -> str:
    found = _NEXT_WORD.match(match.string, match.end())
    return found[1] if found else ""


def spell(letters: str) -> str:
    return " ".join(filter(str.isalpha, letters.upper()))
