"""Text whose kind is given, so that nothing needs guessing."""

import re
from itertools import accumulate, pairwise

from dfsmn_tts.text.en.normalise import numerals
from dfsmn_tts.text.en.normalise.addresses import MARKS
from dfsmn_tts.text.en.normalise.dates import MONTH_NAMES, read_date
from dfsmn_tts.text.en.normalise.durations import counted
from dfsmn_tts.text.en.normalise.numbers import mixed_number
from dfsmn_tts.text.rules import roman_value


def say_as(text: str, kind: str, form: str) -> str | None:
    """`None` where the ordinary rules should read it."""
    if kind in ("expletive", "bleep"):
        return "beep"
    if kind in ("time", "duration") and (parts := re.fullmatch(r"(\d{1,3})'(\d\d?)\"", text)):
        return counted([(parts[1], "minute"), (parts[2], "second")])
    if kind == "fraction" and (
        parts := re.fullmatch(r"(\d{1,9})[+ ](\d{1,9})/([1-9]\d{0,8})", text)
    ):
        return mixed_number(parts[1], int(parts[2]), int(parts[3]))
    if kind in ("characters", "spell-out", "verbatim", "letters", "digits", "number_digit"):
        return " ".join(map(_character, text))
    if kind == "telephone":
        groups = re.findall(r"\+?\w+", text)
        return " , ".join(" ".join(map(_character, group)) for group in groups)
    if kind == "date":
        fields = re.findall("y+|m+|d+", form)
        if text.isdigit() and len(text) == len(form):  # 20240315, as yyyymmdd
            edges = pairwise(accumulate(map(len, fields), initial=0))
            text = " ".join(text[start:end] for start, end in edges)
        form = "".join(field[0] for field in fields)
        return (
            _date(re.findall(r"\d+", text), form) if re.fullmatch(r"[\d/. -]{1,12}", text) else None
        )
    if kind == "fraction" and (parts := re.fullmatch(r"(\d{1,9})/([1-9]\d{0,8})", text)):
        return numerals.fraction(int(parts[1]), int(parts[2]))
    if kind not in ("cardinal", "number", "ordinal"):
        return None
    if re.fullmatch(numerals.ROMAN, text):
        text = str(roman_value(text))
    if kind == "ordinal":
        whole = re.fullmatch(rf"({numerals.INTEGER})(?:st|nd|rd|th)?", text)
        return numerals.ordinal(int(whole[1].replace(",", ""))) if whole else None
    number = re.fullmatch(rf"(-?)0*({numerals.NUMBER})", text)
    return "minus " * len(number[1]) + numerals.decimal(number[2]) if number else None


def _character(character: str) -> str:
    if not character.isascii():
        return ""
    if character.isalnum():
        return numerals.digits(character) or character.upper()
    return MARKS.get(character, ",")


def _date(numbers: list[str], form: str) -> str | None:
    if len(numbers) != len(form) or not set(form) <= set("dmy"):
        return None
    fields = dict(zip(form, numbers, strict=True))
    month, day, year = int(fields.get("m", 0)), int(fields.get("d", 0)), fields.get("y", "")
    if month > 12 or len(year) > 4:
        return None
    if month and day:
        return read_date(month, day, year)
    parts = (
        month and MONTH_NAMES[month - 1],
        day and numerals.ordinal(day),
        year and numerals.year(int(year)),
    )
    return " ".join(part for part in parts if isinstance(part, str))
