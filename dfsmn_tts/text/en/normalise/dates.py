"""Dates and times. A date in digits is read month first, unless that is impossible."""

import re

from dfsmn_tts.text.en.normalise.abbreviations import BIBLE_BOOKS
from dfsmn_tts.text.en.normalise.context import END, is_near, spell, word_after, word_before
from dfsmn_tts.text.en.normalise.numerals import cardinal, ordinal, pair, year
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

MONTH_NAMES = """january february march april may june july august september october
november december""".split()
MONTHS = {"sept": "september"} | {key: name for name in MONTH_NAMES for key in (name[:3], name)}
WEEKDAYS = table("""mon=monday; tue tues=tuesday; wed=wednesday; thu thur thurs=thursday;
fri=friday; sat=saturday; sun=sunday""")

_MONTH = rf"(?P<month>(?i:{'|'.join(MONTHS)}))\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>[12]\d{3})(?!\d|,\d))?"
_DAYS = rf"(?P<day>{_DAY}){_TH}(?: ?[-–] ?(?P<last>{_DAY}){_TH})?"
_HALF = r"(?: ?([AaPp])(?:\. ?[Mm]\.?|[Mm])(?![A-Za-z]))"
_BOOKS = {
    *"John Luke Mark Psalms Acts".split(),
    *(name.title() for pair in BIBLE_BOOKS.items() for name in pair),
}


def read_date(month: int, day: int, written_year: str) -> str | None:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    number = int(written_year or 0)
    said = year(number) if len(written_year) == 4 else pair(number) if written_year else ""
    return f"{MONTH_NAMES[month - 1]} {ordinal(day)} {said}"


@rule(r"([12]\d{3})([-/.])(\d\d?)\2(\d\d?)(?!\d|\2\d)(?:T(?=\d))?")
def year_first(match: Match) -> str | None:
    return read_date(int(match[3]), int(match[4]), match[1])


@rule(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|(?<=/)\d\d)(?!\d|\2\d)")
def year_last(match: Match) -> str | None:
    month, day = int(match[1]), int(match[3])
    if match[2] == ".":  # those who write dots put the day first
        month, day = day, month
    return read_date(month, day, match[4]) or read_date(day, month, match[4])


@rule(r"(\d\d?)/(\d\d?)(?![\d/])")
def without_year(match: Match) -> str | None:
    before, (month, day) = word_before(match).lower(), map(int, match.groups())
    is_date = before in ("on", "due", "until", "since", "dated") or before[:3] in WEEKDAYS
    is_date = is_date or (day > 12 and bool(re.match(r" at (\d|noon)", text_after(match, 8))))
    return (
        read_date(month, day, "")
        if is_date and word_after(match) != "of" and match[0] != "9/11"
        else None
    )


@rule(r"(0[1-9]|1[0-2]|[1-9](?=/20))/((?:19|20)\d\d)(?![\d/])")
def month_and_year(match: Match) -> str | None:
    is_date = match[1][0] == "0" or is_near(
        match, "expires expiry exp expiration since until from due"
    )
    return f"{MONTH_NAMES[int(match[1]) - 1]} {year(int(match[2]))}" if is_date else None


@rule(rf"{_MONTH}-(?P<day>{_DAY})-(?P<year>[12]\d{{3}})(?!\d)")
def hyphenated(match: Match) -> str:
    return (
        f"{MONTHS[match['month'].lower()]} {ordinal(int(match['day']))} {year(int(match['year']))}"
    )


def _days(match: Match) -> str:
    return " to ".join(ordinal(int(day)) for day in (match["day"], match["last"]) if day)


def _is_month(match: Match) -> bool:
    return not match["month"].islower() or match["month"] not in ("may", "march", "mar", "dec")


def _with_year(match: Match, spoken: str) -> str:
    return f"{spoken} {year(int(match['year']))}" if match["year"] else spoken


@rule(rf"{_MONTH}\.?[ \n]{_DAYS}{END}(?![.,:]\d|%){_YEAR}")
def month_first(match: Match) -> str | None:
    spoken = f"{MONTHS[match['month'].lower()]} {_days(match)}"
    return _with_year(match, spoken) if _is_month(match) else None


@rule(
    rf"{_DAYS}(?:[ \n-]| of ){_MONTH}(?:\.(?= \d| [a-z]))?(?:(?:,? |-)(?P<year>[12]\d{{3}})(?!\d))?"
)
def day_first(match: Match) -> str | None:
    article = "" if word_before(match).lower() == "the" else "the "
    spoken = f"{article}{_days(match)} of {MONTHS[match['month'].lower()]}"
    return _with_year(match, spoken) if _is_month(match) else None


@rule(rf"{_MONTH}(?:\.?(?= '?\d)|\.(?= [a-z])|(?<![yh])(?<!Jan|Mar|Jun))")
def month_alone(match: Match) -> str | None:
    return MONTHS[match["month"].lower()] if match[0][0].isupper() else None


@rule(r"([A-Z][a-z]{2,4})(\.(?=,| ?[-–]| [a-z\d]| [A-Z][a-z]{2,8}\.? \d))?(?![a-z])")
def weekday(match: Match) -> str | None:
    name = match[1].lower()
    dated = re.match(
        r":|,? (\d|[A-Z][a-z]{2,8}\.? \d)| ?[-–] ?(Sun|Fri|Sat|Thu)",
        match.string[match.end() :][:16],
    )
    ranged = re.search(r"(Mon|Tue|Fri|Sat)\.? ?[-–] ?$", text_before(match, 8))
    return (
        WEEKDAYS.get(name) if dated or ranged or name not in ("sun", "sat", "wed", "mon") else None
    )


@rule(
    rf"([01]?\d|2[0-4])(?:(?::|\.(?=\d\d ?[AaPp]\.?[Mm]\b))"
    rf"([0-5]\d)(?::([0-5]\d))?)?(?!\d){_HALF}?"
)
def time(match: Match) -> str | None:
    hour, minute, second, half = int(match[1]), int(match[2] or 0), int(match[3] or 0), match[4]
    if not match[2] and not half:
        return None
    if word_before(match) in _BOOKS or "ratio" in (word_after(match), word_before(match)):
        return None
    parts = [cardinal(hour)]
    if minute:
        parts.append(pair(minute))
    elif not half and not 1 <= hour <= 12:
        parts.append("hundred")
    elif not half and word_after(match) != "o":
        parts.append("o'clock")
    if second:
        parts.append(f"and {cardinal(second)} {'second' if second == 1 else 'seconds'}")
    return " ".join([*parts, spell(f"{half}m") if half else ""])


@rule(rf"(\d\d?)[-–](?=\d\d?(?::\d\d)?{_HALF})")
def hour_range(match: Match) -> str:
    return f"{cardinal(int(match[1]))} to"


@rule(r"(\d{1,3}):(\d{1,3})(?!\d)")
def verse(match: Match) -> str | None:
    return (
        f"{cardinal(int(match[1]))} {cardinal(int(match[2]))}"
        if word_before(match) in _BOOKS
        else None
    )
