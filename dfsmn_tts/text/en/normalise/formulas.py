"""Everyday LaTeX, and the signs that only a formula has."""

import re

from dfsmn_tts.text.en.normalise.numerals import NUMBER, decimal, ordinal
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

_WORDS = table("""
+=plus; - –=minus; * × \\times \\cdot=times; / ÷ \\div=over; \\pm ±=plus or minus;
< \\lt=is less than; > \\gt=is greater than; \\le \\leq=is at most; \\ge \\geq=is at least;
\\ne \\neq=does not equal; \\approx=is about; \\infty=infinity; \\sqrt=the square root of;
\\sum=the sum of; \\prod=the product of; \\int=the integral of; \\lim=the limit;
\\to \\rightarrow=to;
\\sin=sine; \\cos=cosine; \\tan=tangent; \\ln=natural log; _=sub; ^=to the power; !=factorial;
% \\%=percent; '=prime; \\ldots \\dots \\cdots=and so on; , \\\\=,; \\Rightarrow \\implies=so
""") | {"=": "equals"}
_LAYOUT = re.compile(
    r"\\(boxed|left|right|[bB]igg?|q?quad|displaystyle|math\w+|text\w*|operatorname|begin|end)"
)
_FRACTION = re.compile(r"\\[dt]?frac ?\{((?:[^{}]|\{[^{}]*\})*)\} ?\{((?:[^{}]|\{[^{}]*\})*)\}")
_PIECE = re.compile(
    rf"\^ ?\{{?(?P<power>\d{{1,3}}(?![\d+-])|\\circ)|(?P<number>{NUMBER})"
    r"|\\(?:text|math)\w*\{(?P<words>[A-Za-z ]*)\}|\\[A-Za-z]+|\\.|[A-Za-z]{4,}|\S"
)
_OPERAND = r"(?:\d[a-z]{0,2}|\b[A-Za-z]|\))"
_IS_FORMULA = re.compile(r"[=^]|\b(what is|what's|calculate|solve)\b", re.IGNORECASE)


def power_words(exponent: int) -> str:
    return {2: "squared", 3: "cubed"}.get(exponent, f"to the {ordinal(exponent)}")


def in_formula(match: Match) -> bool:
    before, after = text_before(match, 16), text_after(match, 16)
    return bool(
        _IS_FORMULA.search(re.split(r"[.,;] |\n", before)[-1] + re.split(r"[.,;]\s|\n", after)[0])
    )


@rule(
    r"\$\$([^$]{1,300})\$\$|\\\((.{1,300}?)\\\)|(?s:\\\[(.{1,300}?)\\\])"
    r"|(?<![\w$])\$([^\s$](?:[^$\n]{0,200}[^\s$(/–-])?)\$(?![\w$])"
)
def latex(match: Match) -> str | None:
    formula = match[match.lastindex or 0]
    outside_commands = re.sub(r"\\[A-Za-z]+(\{[A-Za-z ]*\})?", "", formula)
    if match[4] and re.search(r"[a-z]{3} [a-z]{2}|\d (or|and|to) ", outside_commands):
        return None  # prose between two prices
    while (flatter := _FRACTION.sub(r" \1 / \2 ", formula)) != formula:
        formula = flatter
    return " ".join(filter(None, map(_piece, _PIECE.finditer(formula))))


def _piece(found: Match) -> str:
    typed = found[0]
    if found["power"]:
        return power_words(int(found["power"])) if found["power"].isdigit() else "degrees"
    if found["number"]:
        return decimal(typed)
    if found["words"] is not None:
        return found["words"].lower()
    if typed in _WORDS or _LAYOUT.fullmatch(typed):
        return _WORDS.get(typed, "")
    name = typed.removeprefix("\\")  # a Greek letter's command is its name
    if not (name.isascii() and name.isalpha()):
        return "pi" if name == "π" else ""
    return name.upper() if len(name) == 1 else name.lower()


@rule(r"[-–](?= ?(?:\d|[A-Za-z]\b|\())")
def subtraction(match: Match) -> str | None:
    follows_operand = re.search(rf"{_OPERAND} $", text_before(match, 5))
    return "minus" if follows_operand and in_formula(match) else None


@rule(r"(?<=[\dn])!(?= ?[=*/+])")
def factorial(match: Match) -> str | None:
    return "factorial" if text_after(match, 1) == " " else None
