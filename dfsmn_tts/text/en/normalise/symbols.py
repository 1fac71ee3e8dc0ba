"""Signs that are said, and the markup that is not."""

import re
import unicodedata

from dfsmn_tts.text.en.normalise.numerals import cardinal, ordinal
from dfsmn_tts.text.en.normalise.quantities import CURRENCIES
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

_SIGNS = table("""
&=and; +=plus; @=at; %=percent; ×=times; ÷=divided by; ±=plus or minus; ≈=approximately;
≠=does not equal; ≤=less than or equal to; ≥=greater than or equal to; √=square root of;
∞=infinity; °=degrees; §=section; ¶=paragraph; ©=copyright; →=to; ¢=cents; ♯=sharp; ♭=flat
""")
_OPERATORS = {
    **{"=": "equals", "==": "equals", "===": "equals", "!=": "does not equal", "->": "to"},
    **{"<=": _SIGNS["≤"], ">=": _SIGNS["≥"], "+/-": _SIGNS["±"], "&&": "and"},
}
_SLASHED = table("w/=with; w/o=without; n/a=N A; c/o=care of; and/or=and or; i/o=I O; a/c=A C")
_TAGS = """a|abbr|b|blockquote|body|br|button|center|code|del|details|div|em|font|footer|form|
h[1-6]|head|header|hr|html|i|img|input|ins|kbd|li|link|main|mark|meta|nav|ol|p|pre|s|section|small|span|
strong|sub|summary|sup|table|tbody|td|th|thead|title|tr|u|ul""".replace("\n", "")


@rule(
    r"(?is:<(script|style)\b.{0,2000}?</\1>|<!--.{0,2000}?-->|<[!?][a-z][^<>]{0,200}>"
    rf"|</?(?:{_TAGS})(?:\s[^<>]{{0,300}}=[^<>]{{0,300}})?\s?/?>|</[\w:-]{{1,30}}>"
    r"|<[a-z][\w:-]{0,30}(?:\s[\w:-]{1,30}=[^<>]{1,300}|\s?/)>)"
    r"|\]\((?:[^\s()]|\([^\s()]{0,100}\)){1,1000}(?: \"[^\"\n]{0,100}\")?\)"
    r"|(?<=\S)\[\^?\d{1,3}\]|\[[ xX]\](?= )"
    r"|```[\w+#-]{0,20}(?=\n)|\x1b\[[\d;]{0,20}[A-Za-z]|(?<!\S)[:;]-?[()DP](?!\S)|[-=+~*_#]{3,200}"
)
def markup(match: Match) -> str | None:
    """HTML tags, link targets, footnote marks, code fences, rules, terminal colours and smileys."""
    return None if match[0] == "===" and text_before(match, 1) == " " else ""


@rule(r"(?<![\w)%.,-])[-–](?=[$£€]?\.?\d)|(?<=[\d)] )-(?= [\d(][^\n=]{0,20}=)")
def minus(match: Match) -> str | None:
    return None if match[0] == "–" and re.search(r"\d $", text_before(match, 2)) else "minus"


@rule(
    r"(?<=[\d%mMk])[-–](?=[$£€]?\d)|(?<=[\d%] )[-–](?= [$£€]?\d)"
    r"|(?<=\d[a-z]{2})[-–](?=\d)|(?<=[a-z.]) ?[-–] ?(?=(?:Fri|Sat|Sun|Thu))"
)
def dash_between(match: Match) -> str | None:
    before = text_before(match, 12)
    is_range = re.search(
        r"\d ?(%|[ap]\.?m\.?|[AP]M|[kKmM]|st|nd|rd|th)? ?$|(Mon|Tue|Wed|Fri|Sat)\w*\.?$", before
    )
    return "to" if is_range else None


@rule(r"\+/-|[=!<>]==?|->|&&|=(?![=>])")
def operator(match: Match) -> str | None:
    return _OPERATORS.get(match[0])


@rule(r"(?<=[\w)] )[<>](?= ?[\w$(-])|(?<=\w)[<>](?=\d)|(?<![^\s(])[<>](?=[\d$.])")
def comparison(match: Match) -> str | None:
    if match[0] == "<" and re.match(r"[A-Za-z]|3(?![\w.%])", text_after(match, 2)):
        return None
    return "less than" if match[0] == "<" else "greater than"


@rule(r"(?<=[\d)] )[*x](?= [\d(])|(?<=\d)\*(?=\d)")
def times(match: Match) -> str:
    is_size = match[0] == "x" and not re.search(r"=|\b(is|equals)\b|\?", text_after(match, 16))
    return "by" if is_size else "times"


@rule(r"(?<=[\w)])\^(-?)(\d{1,3})(?!\d)")
def power(match: Match) -> str | None:
    exponent = int(match[2])
    if re.search("[A-Za-z]{3}$", text_before(match, 3)):
        return ""  # a footnote
    if match[1]:
        return f"to the minus {cardinal(exponent)}"
    return {2: "squared", 3: "cubed"}.get(exponent, f"to the {ordinal(exponent)}")


@rule(r"(?i:w/o\b|w/(?!\w)|n/a\b|c/o\b|and/or\b|i/o\b|a/c\b)")
def slashed(match: Match) -> str:
    return _SLASHED[match[0].lower()]


@rule(r"(?<=[\w)])/(?=[\w(])|(?<=[\w)] )/(?= [\w(])")
def slash(match: Match) -> str:
    if re.search(r"\d $", text_before(match, 2)) and re.match(r" \d", text_after(match, 2)):
        return "divided by"
    is_rate = re.match(r"(second|minute|hour|day|week|month|year)\b", text_after(match, 7))
    return "per" if is_rate else "slash"


@rule(r"(?<=\b[A-G])#|(?<!#)#(?=\w)|(?<=[a-z] )#(?= )|(?<!~)~(?= ?[\d$£€])")
def hash_or_tilde(match: Match) -> str:
    if match[0] == "~":
        return "about"
    if text_before(match, 1).isalpha():
        return "sharp"
    following = text_after(match, 2)
    return (
        "hashtag"
        if following[0].isalpha()
        else "number"
        if following.strip()[:1].isdigit()
        else "hash"
    )


@rule(r"[^\w\s]")
def sign(match: Match) -> str | None:
    if (
        match[0] == "+"
        and re.search(r"(^|\n) *$", text_before(match, 8))
        and text_after(match, 1) == " "
    ):
        return None  # a bullet
    if match[0] in CURRENCIES:
        return CURRENCIES[match[0]].split()[0]
    return _SIGNS.get(match[0])


@rule(r"(?<![Ͱ-Ͽἀ-῿])[Α-Ωα-ω](?![Ͱ-Ͽἀ-῿]| [Ͱ-Ͽἀ-῿]{2})")
def greek_letter(match: Match) -> str:
    return unicodedata.name(match[0], "sigma").split()[-1].lower().replace("lamda", "lambda")
