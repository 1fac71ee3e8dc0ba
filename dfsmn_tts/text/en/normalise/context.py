"""What English rules share."""

import re

from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.rules import Match, text_after, text_before

END = r"(?![A-Za-z\d])"
_LAST_WORD = re.compile(r"([A-Za-z]{1,20})\.?[ :#\n]{0,3}\Z")
_NEXT_WORD = re.compile(r"[ \n]{1,3}([A-Za-z]{1,20})")
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
_PHRASE_END = re.compile(r"[.!?,;:]\s|\n\n")
_COUNTED = frozenset("people men women children feet staff cattle sheep fish".split())


def word_before(match: Match) -> str:
    """The word directly before the match, as typed, or nothing."""
    found = _LAST_WORD.search(text_before(match, 24))
    return found[1] if found else ""


def word_after(match: Match) -> str:
    found = _NEXT_WORD.match(match.string, match.end())
    return found[1] if found else ""


def spell(letters: str) -> str:
    return " ".join(filter(str.isalpha, letters.upper()))


def is_near(match: Match, words: str) -> bool:
    """Whether one of those words stands a few words from the match, in its sentence."""
    before = _SENTENCE_END.split(text_before(match, 40))[-1]
    after = _PHRASE_END.split(text_after(match, 24))[0]  # which live text has by then
    return not set(words.split()).isdisjoint(re.findall("[a-z]+", f"{before} {after}".lower()))


def counts_something(match: Match) -> bool:
    """Whether a plural follows."""
    following = word_after(match)
    is_plural = re.fullmatch("[a-z]+[^sui]s", following) and following not in FUNCTION_WORDS
    return bool(is_plural or following in _COUNTED)
