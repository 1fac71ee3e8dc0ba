"""Numbers as words."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {
    **{"one": "first", "two": "second", "three": "third", "five": "fifth"},
    **{"eight": "eighth", "nine": "ninth", "twelve": "twelfth"},
}

INTEGER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d?(?:,\d\d){1,3},\d{3}|\d{1,15})(?!\d)"
NUMBER = rf"(?:{INTEGER}(?:\.\d{{1,30}}(?!\d))?|\.\d{{1,30}}(?!\d))"
ROMAN = r"(?=[IVXLCDM])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"


def cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    size = next((size for size in _SCALES if number >= size), 10)
    count, rest = divmod(number, size)
    head = _TENS[count - 2] if size == 10 else f"{cardinal(count)} {_SCALES[size]}"
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(number: int) -> str:
    *head, last = cardinal(number).split()
    return " ".join([*head, _ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])


def digits(written: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in written if digit.isdigit())


def pair(number: int) -> str:
    """The last two digits of a year or a time."""
    return f"oh {cardinal(number)}" if number < 10 else cardinal(number)


def year(number: int) -> str:
    century, rest = divmod(number, 100)
    if number < 100 or (century % 10 == 0 and rest < 10):
        return cardinal(number)
    return f"{cardinal(century)} {pair(rest) if rest else 'hundred'}"


def decimal(written: str) -> str:
    """Anything that `NUMBER` matches."""
    whole, point, fraction = written.replace(",", "").partition(".")
    spoken = digits(whole) if whole[:1] in ("", "0") else cardinal(int(whole))
    return f"{spoken} point {digits(fraction)}".strip() if point else spoken


def fraction(numerator: int, denominator: int) -> str:
    name = {2: "half", 4: "quarter"}.get(denominator) or ordinal(denominator).removeprefix("one ")
    return f"{cardinal(numerator)} {name if numerator == 1 else plural(name)}"


def plural(words: str) -> str:
    if words.endswith("half"):
        return words[:-1] + "ves"
    return re.sub("(?<![aeo])y$", "ie", words) + ("es" if words.endswith(("x", "ch")) else "s")
