"""Numbers in words, by the rules of Unicode's CLDR."""

import re
import unicodedata
from functools import cached_property
from typing import Any

# These write 1,234.5, and the others 1.234,5.
_DECIMAL_POINT = set(
    "ak am ar ccp chr cy de-CH ee es-MX es-419 fil ga he hi km ko ms mt my ne sw ta th zu".split()
)
_MAX_DIGITS, _MAX_DECIMALS = 12, 6


class NumberSpeller:
    def __init__(self, language: str) -> None:
        self._names = [language, language.partition("-")[0]]
        comma = "," if _DECIMAL_POINT.intersection(self._names) else "."
        grouped = rf"[1-9]\d{{0,2}}(?:[{comma}'’\xa0\u202f\u2009]\d{{3}})+(?!\d)"
        spaced = r"[1-9]\d{0,2}(?: \d{3})*? 000(?: \d{3})*(?!\d)"  # "in 5 100 rooms" is two
        sign = r"(?:(?<![^\s(])[-−])?"
        decimals = r"(?<![.,]\d)(?<![.,]\d\d)[.,](\d+)(?![.,]?\d)"
        self.pattern = rf"({sign})({grouped}|{spaced}|\d+)(?:{decimals})?"
        """A sign, a whole number, and decimals after either mark, unless it is a date."""
        self._parts = re.compile(self.pattern)

    def spell(self, typed: str) -> str | None:
        """`None` where CLDR has no rules for the language."""
        if not self._engine or not (match := self._parts.fullmatch(typed)):
            return None
        whole, decimals = (_plain_digits(part or "") for part in match.group(2, 3))
        is_code = len(whole) > _MAX_DIGITS or (len(whole) > 1 and whole.startswith("0"))
        if is_code or len(decimals) > _MAX_DECIMALS:
            return " ".join(map(self._words, whole + decimals))
        sign = "-" if match[1] else ""
        return self._words(f"{sign}{whole}.{decimals}" if decimals else sign + whole)

    def _words(self, number: str) -> str:
        return self._engine.format_number(number).text

    @cached_property
    def _engine(self) -> Any:
        from unicode_rbnf import RbnfEngine

        supported = RbnfEngine.get_supported_languages()
        names = (name.replace("-", "_") for name in self._names)
        return next((RbnfEngine.for_language(name) for name in names if name in supported), None)


def _plain_digits(typed: str) -> str:
    return "".join(str(unicodedata.digit(each)) for each in typed if each.isdigit())
