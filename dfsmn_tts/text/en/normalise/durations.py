"""Amounts in several units at once: lengths of time, angles, and old money."""

import re

from dfsmn_tts.text.en.normalise.context import END, is_near, word_before
from dfsmn_tts.text.en.normalise.numerals import cardinal, decimal, digits, pair
from dfsmn_tts.text.rules import Match, rule, table, text_before

_TIME_UNITS = table("d=day; h hr hrs=hour; m min mins=minute; s sec secs=second")
_PART = r"\d{1,3} ?(?:d|hrs?|h|mins?|m|secs?|s)(?![a-z])"
_LASTING = (
    "elapsed left remaining duration took lasted lasts finished ran lap marathon record runtime "
    "uptime timer length"
)


def counted(amounts: list[tuple[str, str]]) -> str:
    said = [(a.lstrip("0") or "0", unit) for a, unit in amounts if float(a) or len(amounts) == 1]
    return " ".join(f"{decimal(a)} {unit}{'' if a == '1' else 's'}" for a, unit in said)


@rule(rf"{_PART}(?: ?{_PART}){{1,3}}{END}")
def with_letters(match: Match) -> str | None:
    """`4h 35m`: beside hours or seconds, m is no meter."""
    amounts = [
        (count, _TIME_UNITS[unit]) for count, unit in re.findall(r"(\d+) ?([a-z]+)", match[0])
    ]
    order = [list(_TIME_UNITS.values()).index(unit) for _, unit in amounts]
    return counted(amounts) or None if order == sorted(set(order)) else None


@rule(r"(\d{1,3}):([0-5]\d):([0-5]\d)(?![\d:]| ?[AaPp]\.?[Mm]\b)")
def with_colons(match: Match) -> str | None:
    is_clock = word_before(match) in ("at", "until", "since", "by")
    if not is_near(match, _LASTING) or is_clock:
        return None
    return counted(list(zip(match.groups(), ("hour", "minute", "second"), strict=True))) or "zero"


@rule(r"(\d{1,2}):([0-5]\d)\.(\d{1,3})(?![\d.]\d)")
def lap_time(match: Match) -> str:
    return f"{cardinal(int(match[1]))} {pair(int(match[2]))} point {digits(match[3])}"


@rule(r"(\d{1,3})° ?(\d{1,2}(?:\.\d{1,4})?)'(?: ?(\d{1,2}(?:\.\d{1,4})?)(?:\"|''))?")
def angle(match: Match) -> str:
    units = zip(match.groups(), ("degree", "minute", "second"), strict=True)
    return counted([(amount, unit) for amount, unit in units if amount]) or "zero degrees"


@rule(r"(1?\d)s\.?(?: (1?\d)d\b\.?)?(?!\w)|(1?\d)d\.(?= [a-z])")
def shillings(match: Match) -> str | None:
    pence = int(match[2] or match[3] or 0)
    coins = f"{cardinal(pence)}pence" if pence == 6 else f"{cardinal(pence)} pence"
    if match[3]:
        return coins if is_near(match, "cost costs paid price owed shillings") else None
    if not match[2] and not re.search(r"£\d+,? $", text_before(match, 9)):
        return None
    whole = counted([(match[1], "shilling")])
    return f"{whole} and {coins}" if pence else whole
