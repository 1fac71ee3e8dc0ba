"""Folds typographic characters to plain ones, and remembers where each came from."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

SAMPLE_CHARACTERS = 1000
"""So much of a text shows what it is written in."""

_FOLDED = {
    **dict.fromkeys("‘’‚‛ʼ´′＇", "'"),
    **dict.fromkeys("“”„‟«»‹›″「」『』", '"'),
    **dict.fromkeys("‐‑‒−", "-"),
    **dict.fromkeys("―⸺", "—"),
    **dict.fromkeys("\x0b\x0c\x85\u2028", "\n"),
    **dict(zip("øØłŁđĐðÐıħĦ⁄∕。、⁻º", "oOlLdDdDihH//.,-°", strict=True)),
    **{"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"},
    **{"\u2029": "\n\n", "\u200b": "", "™": " ", "℠": " ", "®": " ", "№": "No."},
}
_UNUSUAL = re.compile(r"&#?\w{2,8};|[⁻⁰¹²³⁴-⁹]+|\r\n?|[^\n\t -~]")
_CONTROL = re.compile(r"[^\n\t -%'-~]")
_TAG = re.compile(r"<[/?!]?[A-Za-z][^<>]*(?:>|$)")
_SCRIPTS = {"CJK": "Chinese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese", "HANGUL": "Korean"}


class Folded:
    """`text` is the typed text with plain letters, digits, quotes and spaces."""

    def __init__(self, typed: str) -> None:
        self.text = typed
        self._origins: Sequence[int] = range(len(typed) + 1)
        if not _CONTROL.search(typed):
            return
        parts, origins, done = [], [], 0
        for match in _UNUSUAL.finditer(typed):
            plain = _fold(match[0])
            if plain != match[0]:
                parts += [typed[done : match.start()], plain]
                origins += [*range(done, match.start()), *[match.start()] * len(plain)]
                done = match.end()
        self.text = "".join([*parts, typed[done:]])
        self._origins = [*origins, *range(done, len(typed) + 1)]

    def position(self, typed_offset: int) -> int:
        return bisect_left(self._origins, typed_offset)

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        while self.text[start] == " ":  # a fraction is folded with a space before it
            start += 1
        after = bisect_left(self._origins, self._origins[end - 1] + 1)
        return self._origins[start], self._origins[after]


@lru_cache(4096)
def _fold(typed: str) -> str:
    if typed[0] == "&":
        unescaped = html.unescape(typed)
        return _fold(unescaped) if len(unescaped) == 1 and unescaped != "&" else unescaped
    if typed[0] == "\r":
        return "\n"
    if typed[0] in "⁻⁰¹²³⁴⁵⁶⁷⁸⁹":
        return "^" + unicodedata.normalize("NFKC", typed).replace("−", "-")
    if typed in _FOLDED:
        return _FOLDED[typed]
    category = unicodedata.category(typed)
    if "DINGBAT" in unicodedata.name(typed, "") and category == "No":
        return f" {unicodedata.numeric(typed):.0f}"
    if category == "Nd":
        return str(unicodedata.digit(typed))
    if category in ("Mn", "Me", "Cf", "Lm") and typed != "ー":
        return ""
    if category in ("Cc", "Cs", "Co", "Cn") and typed not in "\n\t\x1b":
        return " "
    plain = unicodedata.normalize("NFKD", typed)
    if plain != typed and (category[0] != "L" or plain[0].isascii() or typed in "µΩ"):
        if category == "Sm" and not plain.isascii():  # ≠ is not =
            return typed
        return (" " if "⁄" in plain else "") + "".join(map(_fold, plain))
    return typed


def script_of(word: str) -> str:
    """A name for the writing system of a word's first letter."""
    first = re.split("[ -]", unicodedata.name(word[0], "UNKNOWN"))[0]
    return "phonetic or extended Latin" if first == "LATIN" else _SCRIPTS.get(first, first.title())


def has_only_plain_letters(typed: str) -> bool:
    """Those of English, once it is folded."""
    return all(c.isascii() or not c.isalnum() for c in set(Folded(typed).text))


def is_chinese(text: str) -> bool:
    """Whether it is mostly hanzi, each of which says as much as two letters. Tags do not count."""
    if text.isascii():
        return False
    scripts = Counter(map(script_of, filter(str.isalpha, _TAG.sub("", text[:SAMPLE_CHARACTERS]))))
    hanzi = scripts.pop("Chinese", 0)
    return 2 * hanzi >= max(1, scripts.total()) and not scripts.keys() & {"Japanese", "Korean"}
