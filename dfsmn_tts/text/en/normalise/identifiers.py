"""Numbers that name a thing and count nothing: flights, roads, clauses and serials."""

import re

from dfsmn_tts.text.en.normalise.context import END, spell
from dfsmn_tts.text.en.normalise.numerals import decimal, digits, year
from dfsmn_tts.text.rules import Match, rule, text_before

ROAD = r"(?:\b(?:I|US|SR|CA|[A-Z])-|\b(?:US|SR|Route|Highway|Hwy\.?|Interstate) )"
_IN_PAIRS = re.compile(rf"(?:(?i:flight|train) (?:[A-Z][A-Z\d] ?)?|{ROAD})$")
_IN_DIGITS = re.compile(
    r"(?i)(?:\b(?:ending|ends) (?:in|with)|\b(?:code|pin|id|zip|otp|passcode|password|extension|ext"
    r"|serial|isbn|(?:account|order|ticket|tracking|reference|confirmation|case|policy|card)"
    r" (?:number|no\.?|#))(?: is)?)[.: #]{0,3}$"
)
_EMERGENCY = ("911", "999", "112", "411", "311", "988")


@rule(r"\d{3,20}(?![\d%]|[.,:/-]\d|st|nd|rd|th)")
def labelled(match: Match) -> str | None:
    number, before = match[0], text_before(match, 32)
    is_dialled = number in _EMERGENCY and re.search(r"(?i)\b(call|dial) $", before)
    if is_dialled or _IN_DIGITS.search(before):
        return digits(number)
    is_paired = len(number) <= 4 and number[0] != "0" and _IN_PAIRS.search(before)
    return year(int(number)) if is_paired else None


@rule(r"([1-9]\d\d)((?:\((?:[a-z]|\d\d?)\)){1,3})")
def clause(match: Match) -> str:
    """Of a law, as in 401(k)."""
    parts = re.findall(r"\w+", match[2])
    return " ".join([year(int(match[1])), *(spell(part) or decimal(part) for part in parts)])


@rule(rf"\d{{1,4}}(?:-\d{{1,4}}){{1,4}}-[A-Z]{{1,4}}\d{{0,4}}{END}")
def serial(match: Match) -> str:
    parts = re.findall(r"\d+|[A-Z]+", match[0])
    return " ".join(spell(p) or (decimal(p) if len(p) <= 2 else digits(p)) for p in parts)
