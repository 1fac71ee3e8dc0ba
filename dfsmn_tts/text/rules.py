"""A rule turns a match into spoken words, or declines it. Patterns bound their repeats."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

Match = re.Match[str]
Reader = Callable[[Match], str | None]

_ROMAN = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))


class Rule:
    def __init__(self, pattern: str, read: Reader) -> None:
        self._pattern, self.read = pattern, read

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # Compiled on first use: most sentences need few rules, and start-up time counts.
        return re.compile(self._pattern)


def rule(pattern: str) -> Callable[[Reader], Rule]:
    return lambda read: Rule(pattern, read)


def first_reading(rules: Iterable[Rule], text: str, start: int) -> tuple[str, int] | None:
    """What the first rule that accepts says, and where its match ends."""
    for each in rules:
        if (match := each.pattern.match(text, start)) and (spoken := each.read(match)) is not None:
            return spoken, match.end()
    return None


def table(rows: str) -> dict[str, str]:
    """`"a b=one; c=two"` → `{"a": "one", "b": "one", "c": "two"}`."""
    pairs = (row.rsplit("=", 1) for row in rows.split(";") if row.strip())
    return {key: " ".join(value.split()) for keys, value in pairs for key in keys.split()}


def text_before(match: Match, count: int) -> str:
    return match.string[max(0, match.start() - count) : match.start()]


def text_after(match: Match, count: int) -> str:
    return match.string[match.end() : match.end() + count]


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.upper()]
    return sum(-v if v < later else v for v, later in zip(values, [*values[1:], 0], strict=True))
