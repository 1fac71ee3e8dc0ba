"""Numbers that stand without a unit: counts, years, ordinals, fractions, ranges and codes."""

import re

from dfsmn_tts.text.en.normalise import numerals
from dfsmn_tts.text.en.normalise.context import (
    END,
    counts_something,
    is_near,
    word_after,
    word_before,
)
from dfsmn_tts.text.en.normalise.formulas import in_formula
from dfsmn_tts.text.en.normalise.numerals import INTEGER, NUMBER, cardinal, decimal, digits, year
from dfsmn_tts.text.rules import Match, rule, text_after, text_before

_BEFORE_YEAR = frozenset(
    """in since by until till from during before after circa c year the of his her their its
    a early late mid spring summer autumn fall winter ad""".split()
)
_PROGRESS = "done complete completed passed passing failed remaining left finished correct"
_MARKED = re.compile(r"(?i)\b(rated|rating|scored?|got|it)( of| an?|:)? $")
_IDIOMS = {"24/7": "twenty four seven", "9/11": "nine eleven"}


def is_year(written: str) -> bool:
    return len(written) == 4 and written.isdigit() and 1001 <= int(written) <= 2099


@rule(rf"\d{{1,4}}(?:\.\d{{1,5}}){{2,7}}(?!\d)|(?<=\b[vV])\d{{1,3}}\.\d{{1,3}}{END}")
def dotted(match: Match) -> str:
    parts = match[0].split(".")
    if len(parts) == 4 and all(int(part) < 256 for part in parts) and len(parts[0]) > 1:
        return " dot ".join(map(digits, parts))
    if len(parts[0]) < 4 and all(len(part) == 3 for part in parts[1:]) and len(parts) < 6:
        return cardinal(int("".join(parts)))  # thousands, as continental Europe writes them
    return " point ".join(map(decimal, parts))


@rule(r"[1-9]\d{0,2}(?: \d{3}){1,4}(?![\d-])")
def spaced_thousands(match: Match) -> str | None:
    """Only where a group could not be a number of its own."""
    return cardinal(int(match[0].replace(" ", ""))) if " 0" in match[0] else None


@rule(rf"({INTEGER})(?i:st|nd|rd|th)(s?){END}")
def ordinal(match: Match) -> str:
    return numerals.ordinal(int(match[1].replace(",", ""))) + match[2]


@rule(rf"'?(\d{{1,3}}0)'?s{END}")
def decade(match: Match) -> str | None:
    is_seconds = word_before(match).lower() in ("for", "after", "every", "wait", "in", "within")
    if is_seconds and len(match[1]) < 4 and "'" not in match[0]:
        return None
    spoken = year(int(match[1])) if int(match[1]) else "two thousand"
    return numerals.plural(spoken.removeprefix("one "))


@rule(rf"(?<![\w'])'(\d\d){END}(?!')")
def short_year(match: Match) -> str:
    return numerals.pair(int(match[1])) if match[1] != "00" else "two thousand"


@rule(r"(?:(\d{1,3})[ -]{1,2})?(\d{1,4})/(\d{1,4})(?i:(?:st|nd|rd|th)s?\b)?(?![\d/]|\.\d)")
def fraction(match: Match) -> str | None:
    whole, top, bottom = match[1], int(match[2]), int(match[3])
    if match[0] in _IDIOMS:
        return _IDIOMS[match[0]]
    if whole:
        return mixed_number(whole, top, bottom) if top < bottom <= 64 else None
    if is_year(match[2]):
        return f"{year(top)} {year(bottom)}"
    if top == bottom in (20, 50):
        return f"{cardinal(top)} {cardinal(bottom)}"
    if is_near(match, "mmhg pressure bp") and top > bottom:
        return f"{year(top)} over {cardinal(bottom)}"
    if top <= bottom and counts_something(match) and is_near(match, _PROGRESS):
        return f"{cardinal(top)} of {cardinal(bottom)}"
    if _MARKED.search(text_before(match, 12)) or (
        bottom in (10, 100) and top > 1 and word_after(match) != "of"
    ):
        return f"{cardinal(top)} out of {cardinal(bottom)}"
    if 0 < top < bottom and (bottom <= 16 or bottom in (32, 64, 100, 1000) or top == 1):
        return numerals.fraction(top, bottom)
    return f"{decimal(match[2])} {'out of' if top == bottom else 'over'} {decimal(match[3])}"


@rule(r"(\d{1,2}\.\d\d?)/(5|10|100)(?![\d/]|\.\d)")
def rating(match: Match) -> str | None:
    is_rating = float(match[1]) <= int(match[2]) and not in_formula(match)
    return f"{decimal(match[1])} out of {decimal(match[2])}" if is_rating else None


def mixed_number(whole: str, top: int, bottom: int) -> str:
    part = numerals.fraction(top, bottom)
    article = "an" if part.startswith("one e") else "a"
    return f"{decimal(whole)} and {re.sub('^one', article, part)}"


@rule(rf"({NUMBER})(?:[-–]| ?– ?| - )({NUMBER})(?![\d:/]|[-–.]\d|st|nd|rd|th)")
def number_range(match: Match) -> str:
    first, last = match.groups()
    if re.match(r" ?=", text_after(match, 2)):
        return f"{decimal(first)} minus {decimal(last)}"
    is_record = re.search(r"\b(are|is|went|were|improved to|fell to) $", text_before(match, 12))
    if is_record and is_near(match, "season record year conference"):
        return f"{decimal(first)} and {decimal(last)}"
    if is_year(first) and (is_year(last) or len(last) == 2) and last.isdigit():
        ending = numerals.pair if len(last) == 2 else year
        return f"{year(int(first))} to {ending(int(last))}"
    return f"{decimal(first)} to {decimal(last)}"


@rule(r"\d{1,12}(?:-[\dX]{1,12}){2,7}(?!\d)|\d{4}(?: \d{4}){3}(?!\d)|\d{5}-\d{4}(?!\d)")
def grouped_code(match: Match) -> str | None:
    groups = re.split("[- ]", match[0])
    if " " in match[0] and all(map(is_year, groups)):
        return None
    if max(map(len, groups)) <= 2 and "X" not in match[0]:
        return " ".join(map(decimal, groups))
    return " , ".join(digits(group) + " X" * group.count("X") for group in groups)


@rule(rf"({NUMBER})[eE]([-+]?)(\d{{1,3}}){END}")
def scientific(match: Match) -> str:
    sign = "minus " if match[2] == "-" else ""
    return f"{decimal(match[1])} times ten to the {sign}{cardinal(int(match[3]))}"


@rule(rf"({NUMBER})((?::\d{{1,3}}){{1,3}})(?!\d)")
def ratio(match: Match) -> str:
    return " to ".join(map(decimal, match[0].split(":")))


@rule(r"(\d{1,3}),(\d{1,2})(?![\d,])(?= ?(?:[%€°]|(?:[mkc]?[gml]|km|mL|L)\b))")
def decimal_comma(match: Match) -> str:
    return decimal(f"{match[1]}.{match[2]}")


@rule(rf"(?<!\d){NUMBER}('?s{END})?")
def number(match: Match) -> str:
    written, before = match[0].removesuffix(match[1] or ""), word_before(match).lower()
    if match[1]:
        return f"{decimal(written)}'s"
    if before in ("version", "python") and "." in written[1:]:
        return " point ".join(map(decimal, written.split(".")))
    if not written.isdigit():
        return decimal(written)
    is_count = (counts_something(match) and before not in _BEFORE_YEAR) or in_formula(match)
    if len(written) >= 8 and not written.endswith("000") and not is_count:
        return digits(written)
    if is_year(written) and not is_count:
        return year(int(written))
    if len(written) in (3, 4) and written[0] != "0" and text_before(match, 1).isalpha():
        return year(int(written))  # a model, such as A380
    return decimal(written)


@rule(r"\d{1,100}")
def long_digits(match: Match) -> str:
    return digits(match[0])
