"""Signs that are said, and the markup that is not."""

import re
import unicodedata

from dfsmn_tts.text.en.normalise.abbreviations import ABBREVIATIONS
from dfsmn_tts.text.en.normalise.context import word_before
from dfsmn_tts.text.en.normalise.formulas import power_words
from dfsmn_tts.text.en.normalise.numerals import cardinal
from dfsmn_tts.text.en.normalise.quantities import CURRENCIES
from dfsmn_tts.text.hidden import TAG
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

_SIGNS = table("""
&=and; +=plus; @=at; %=percent; ×=times; ÷=divided by; ±=plus or minus; ≈=approximately;
≠=does not equal; ≤=less than or equal to; ≥=greater than or equal to; √=square root of;
∞=infinity; °=degrees; §=section; ¶=paragraph; ©=copyright; →=to; ¢=cents; ♯=sharp; ♭=flat;
␂=code block
""")
_OPERATORS = {
    **{"=": "equals", "==": "equals", "===": "equals", "!=": "does not equal", "->": "to"},
    **{"<=": _SIGNS["≤"], ">=": _SIGNS["≥"], "+/-": _SIGNS["±"], "&&": "and"},
}
_SLASHED = table(
    "w/=with; w/o=without; n/a=N A; c/o=care of; and/or=and or; i/o=I O; a/c=A C; y/o=year old"
)


@rule(
    r"(?is:<(script|style|think|del|s)\b[^<>]{0,99}>.{0,300}?</\1>|<!--.{0,300}?-->"
    r"|<(?:a [^<>]{0,200}noteref[^<>]{0,100}|sup)>\[?\d{1,3}\]?</(?:a|sup)>(?<!\d<sup>\d</sup>))"
    rf"|{TAG}|~~[^~\n]{{1,300}}~~|【[^】\n]{{0,40}}†[^】\n]{{0,40}}】|\[(?:Pg|Page) \d{{1,4}}\]"
    r"|\]\[\w{1,20}\]|(?<![^\n])\[[\w^]{1,20}\]: https?://\S{1,300}"
    r"|(?<=[a-z] )\[\d\d?\](?=[\[.])"
    r"|\]\((?:[^\s()]|\([^\s()]{0,100}\)){1,1000}(?: \"[^\"\n]{0,100}\")?\)"
    r"|(?<=[^\s\d])(?<!\b[A-Za-z])\[\^?\d{1,3}\]|\[[ xX]\](?= )"
    r"|```[\w+#-]{0,20}(?=\n)|\x1b\[[\d;]{0,20}[A-Za-z]|(?<!\S)[:;]-?[()DP](?!\S)|[-=+~*_#]{3,200}"
)
def markup(match: Match) -> str | None:
    """HTML tags, link targets, footnote marks, code fences, rules, terminal colours and smileys."""
    return None if match[0] == "===" and text_before(match, 1) == " " else ""


@rule(r"(?<![\w)%.,-])[-–](?=[$£€]?\.?\d)")
def minus(match: Match) -> str | None:
    return None if match[0] == "–" and re.search(r"\d $", text_before(match, 2)) else "minus"


@rule(
    r"(?<=[\d%mMkKs.])[-–](?=[$£€']?\d)|(?<=[\d%mM.] )[-–](?= [$£€]?\d)"
    r"|(?<=\d[a-z]{2})[-–](?=\d)|(?<=[a-z.]) ?[-–] ?(?=(?:Fri|Sat|Sun|Thu))"
)
def dash_between(match: Match) -> str | None:
    before = text_before(match, 12)
    is_range = re.search(
        r"\d ?(%|[ap]\.?m\.?|[AP]\.?M\.?|[kKmM]|(?<=0)s|st|nd|rd|th)? ?$"
        r"|(Mon|Tue|Wed|Fri|Sat)\w*\.?$",
        before,
    )
    return "to" if is_range else None


@rule(r"\+/-|[=!<>]==?|->|&&|=(?![=>])")
def operator(match: Match) -> str | None:
    return _OPERATORS.get(match[0])


@rule(r"(?<=[\w)] )[<>](?= ?[\w$(-])|(?<=\w)[<>](?=\w)|(?<![^\s(])[<>](?=[\d$.])")
def comparison(match: Match) -> str | None:
    before, after = text_before(match, 12), text_after(match, 4)
    if match[0] == ">" and re.search(r"[A-Za-z]{3} $", before) and re.match(" [A-Z][a-z]", after):
        return None  # a path through menus
    is_tight = before[-1:] != " "
    if match[0] == "<" and re.match(r"3(?![\w.%])" if is_tight else r"[A-Za-z]|3(?![\w.%])", after):
        return "less than" if is_tight and before else None
    is_name = is_tight and re.search(r"[A-Za-z]{3}$", before) and after[:1].isalpha()
    return None if is_name else "less than" if match[0] == "<" else "greater than"


@rule(r"(?<=\s)--?(?=[A-Za-z][\w-]{0,30}[^`\n]{0,60}`)")
def command_option(match: Match) -> str | None:
    is_in_code = text_before(match, 100).rpartition("\n")[2].count("`") % 2
    return " ".join(["dash"] * len(match[0])) if is_in_code else None


@rule(r"[✅✔✓☑❌✖✗✘](?=[ \t]*(?:\||\Z|\n))")
def tick_in_table(match: Match) -> str | None:
    is_cell = re.search(r"\|[ \t]*$", text_before(match, 30))
    return ("yes" if match[0] in "✅✔✓☑" else "no") if is_cell else None


@rule(r"(?<=[\d)] )[*x](?= [\d(])|(?<=\d)\*(?=\d)")
def times(match: Match) -> str:
    is_size = match[0] == "x" and not re.search(r"=|\b(is|equals)\b|\?", text_after(match, 16))
    return "by" if is_size else "times"


@rule(r"(?<=[\w).,;:!?\"'])\^(-?)(\d{1,3})(?!\d)")
def power(match: Match) -> str | None:
    exponent = int(match[2])
    if re.search(r"[A-Za-z]{3}$|[^\w)]$", text_before(match, 3)):
        return ""  # a footnote
    if match[1]:
        return f"to the minus {cardinal(exponent)}"
    return power_words(exponent)


@rule(r"(?i:w/o\b|w/(?!\w)|n/a\b|c/o\b|and/or\b|i/o\b|a/c\b|y/o\b)")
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


@rule(r"&c\b\.?")
def et_cetera(match: Match) -> str:
    return "et cetera"


@rule(r"(?<=[a-z]{3}\.)\d{1,3}(?= [A-Z][a-z]* [a-z])")
def footnote_mark(match: Match) -> str | None:
    is_abbreviation = word_before(match).lower() in ABBREVIATIONS
    return None if is_abbreviation else ""


@rule(r"[^\w\s]")
def sign(match: Match) -> str | None:
    if (
        match[0] == "+"
        and re.search(r"(^|\n) *$", text_before(match, 8))
        and text_after(match, 1) == " "
    ):
        return None  # a bullet
    if match[0] == "+" and re.search(
        r"(?i)\b(ctrl|cmd|alt|shift|win|fn|option) ?$", text_before(match, 8)
    ):
        return None  # between keys
    if match[0] == "$" and re.match(r"[A-Z]{2,5}\b", text_after(match, 6)):
        return None  # a ticker
    if match[0] in CURRENCIES:
        return CURRENCIES[match[0]].split()[0]
    return _SIGNS.get(match[0])


@rule(r"(?<![Ͱ-Ͽἀ-῿])[Α-Ωα-ω](?![Ͱ-Ͽἀ-῿]| [Ͱ-Ͽἀ-῿]{2})")
def greek_letter(match: Match) -> str:
    return unicodedata.name(match[0], "sigma").split()[-1].lower().replace("lamda", "lambda")
