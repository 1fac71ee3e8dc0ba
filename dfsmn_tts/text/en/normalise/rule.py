"""A rule turns a match into spoken words, or declines it.

Spoken words are in lower case. A capital is the name of a letter, and a comma is a pause.
Patterns bound their repeats, which keeps the time linear.
"""

import re
from collections.abc import Callable
from functools import cached_property

Match = re.Match[str]
Reader = Callable[[Match], str | None]

END = r"(?![A-Za-z\d])"
_LAST_WORD = re.compile(r"([A-Za-z]{1,20})\.?[ :#\n]{0,3}\Z")
_NEXT_WORD = re.compile(r"[ \n]{1,3}([A-Za-z]{1,20})")


class Rule:
    def __init__(self, pattern: str, read: Reader) -> None:
        self._pattern, self.read = pattern, read

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # Compiled on first use: most sentences need few rules, and start-up time counts.
        return re.compile(self._pattern)


def rule(pattern: str) -> Callable[[Reader], Rule]:
    return lambda read: Rule(pattern, read)


def table(rows: str) -> dict[str, str]:
    """`"a b=one; c=two"` → `{"a": "one", "b": "one", "c": "two"}`."""
    pairs = (row.rsplit("=", 1) for row in rows.split(";") if row.strip())
    return {key: " ".join(value.split()) for keys, value in pairs for key in keys.split()}


def text_before(match: Match, count: int) -> str:
    return match.string[max(0, match.start() - count) : match.start()]


def text_after(match: Match, count: int) -> str:
    return match.string[match.end() : match.end() + count]


def word_before(match: Match) -> str:
    """The word directly before the match, as typed, or nothing."""
    found = _LAST_WORD.search(text_before(match, 24))
    return found[1] if found else ""


def word_after(match: Match) -> str:
    found = _NEXT_WORD.match(match.string, match.end())
    return found[1] if found else ""


def spell(letters: str) -> str:
    return " ".join(filter(str.isalpha, letters.upper()))
