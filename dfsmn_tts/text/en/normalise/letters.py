"""Runs of letters: ordinary words, initialisms, words in capitals, and single letters."""

import re
from functools import lru_cache

from dfsmn_tts.text.en import dictionary, morphology
from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.en.normalise.context import spell, word_after, word_before
from dfsmn_tts.text.en.phones import letter_names
from dfsmn_tts.text.rules import Match, rule, text_after, text_before

WORD = r"[A-Za-z]{1,40}(?:'[A-Za-z]{1,12}){0,2}"

# Spelled when in capitals, although the dictionary has a word of the same letters.
_SPELLED = frozenset(
    """ABC ACA ADA AKA AMA API APR ATM BLM CEO CIA CIO COO DNA DOE DUI EPA ERA EST ETA EU FAA
    FAQ GOP HIV IOS IOU IPA IRA IRS MIA MIT NPR OMG POW PST ROI RPM SAT SEC SEO SOS
    SUV UAE UFO UPS URI URL USA USB UTC VIP WHO ASAP IEEE UCLA ESPN NCAA ADHD OECD
    RSVP YMCA""".split()
)
_SAID_AS_TWO_LETTER_WORDS = FUNCTION_WORDS - {"us", "it", "am"} | {"no", "go", "up", "oh", "hi"}
_ONSET = "(?:[bcfgps]l|[bcdfgpt]r|s[chkmnptw]|s[cpt]r|[ctwp]h|qu|tw|[^aeiou])?"
_CODA = "(?:[lnrs][cdkpt]|m[bp]|n[gs]|[cst]h|ck|[cfpx]t|[lr][fmn]|ll|ss|[^aeiouhjqw])?"
_PRONOUNCEABLE = re.compile(rf"(?:{_ONSET}[aeiouy]{{1,2}}{_CODA}){{1,6}}s?")
_HUMPS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
BEFORE_LETTER = frozenset(
    """letter vitamin plan type grade group option section appendix class series exhibit
    point part figure table model row gate team hepatitis size level column an""".split()
)
_HUMS = re.compile("h+m+|m{3,}|sh{2,}|ps+t|br{2,}|gr{2,}|z{3,}|nth|tsk")


@lru_cache(4096)
def _is_initialism(letters: str) -> bool:
    """For letters in capitals."""
    word = letters.lower()
    if len(word) <= 2:
        return word not in _SAID_AS_TWO_LETTER_WORDS
    if letters in _SPELLED or not re.search("[aeiouy]", word):
        return True
    if listed := dictionary.look_up(word):
        return _spells_out(word, listed[0])
    return len(word) == 3 or (len(word) <= 6 and not _PRONOUNCEABLE.fullmatch(word))


def _spells_out(word: str, phones: list[str]) -> bool:
    return [p.rstrip("012") for p in phones] == [p.rstrip("012") for p in letter_names(word)]


@lru_cache(8192)
def read_plain(word: str) -> str:
    """A word in lower case. One with no vowel is spelled, unless it is a hum."""
    if re.search("[aeiouy]", word) or _HUMS.fullmatch(word):
        if re.search(r"(.)\1\1", word) and not dictionary.look_up(word):  # "sooo"
            forms = [re.sub(r"(.)\1{2,}", short, word) for short in (r"\1\1", r"\1")]
            return next((form for form in forms if dictionary.look_up(form)), word)
        return word
    stem, clitic = morphology.split_clitic(word)
    return spell(stem) + clitic


def read_identifier(letters: str) -> str:
    """Letters with no context to go by, such as `getHTTPResponse`."""
    humps = _HUMPS.findall(letters)
    if letters == "iOS":
        return spell(letters)
    if len(humps) > 1 and dictionary.look_up(letters.lower()) and not letters[:2].isupper():
        return read_plain(letters.lower())
    if re.fullmatch("[A-Z][a-z][A-Z]{1,2}", letters) and not letters.endswith("TV"):  # DoD, IoT
        return spell(letters)
    if len(humps) > 1 and humps[0] in ("Mc", "Mac", "de"):
        return letters.lower()
    return " ".join(map(_read_hump, humps))


def _read_hump(hump: str) -> str:
    if hump.endswith("s") and len(hump) > 2 and hump[:-1].isupper():
        return spell(hump[:-1]) + "'s" if _is_initialism(hump[:-1]) else hump.lower()
    is_short = len(hump) <= 2 and hump.islower() and hump != "co"
    if len(hump) == 1 or ((hump.isupper() or is_short) and _is_initialism(hump.upper())):
        return spell(hump)
    return read_plain(hump.lower())


def _is_shouted(match: Match) -> bool:
    """Whether a neighbour is an ordinary word in capitals."""
    neighbours = [w for w in (word_before(match), word_after(match)) if len(w) > 1 and w.isupper()]
    return any(word.lower() in FUNCTION_WORDS or not _is_initialism(word) for word in neighbours)


@rule(WORD)
def word(match: Match) -> str:
    typed = match[0]
    is_symbols = (
        len(typed) == 2 and typed.islower() and re.search(r"(\d|\s-)$", text_before(match, 2))
    )
    if is_symbols and typed not in FUNCTION_WORDS:  # `4ac`, `ls -la`
        return spell(typed)
    if typed[1:] == typed[1:].lower() and len(typed) > 1:
        return read_plain(typed.lower())
    stem, clitic = morphology.split_clitic(typed.lower())
    stem = typed[: len(stem)]
    if len(typed) == 1:
        return _read_letter(match)
    if len(typed) <= 3 and typed.isupper() and "&" in (text_before(match, 1), text_after(match, 1)):
        return spell(typed)
    if "'" in stem or (
        stem.isupper() and clitic.upper() in typed and _says_word(match, stem, clitic)
    ):
        return read_plain(typed.lower())
    return read_identifier(stem) + clitic


def _says_word(match: Match, stem: str, clitic: str) -> bool:
    is_common = stem.lower() in FUNCTION_WORDS or stem in ("SAT", "ERA", "WHO")
    if stem == "US" and word_before(match).lower() == "the":
        return False
    opens_paragraph = not text_before(match, 2).strip()  # where printers set a word in capitals
    if (
        stem == "IT"
        and opens_paragraph
        and word_after(match) in ("was", "had", "happened", "seemed")
    ):
        return True
    is_short_word = len(stem) == 2 and stem.lower() in ("ox", "ah", "ha", "ex")
    return (is_common or is_short_word) and (bool(clitic) or _is_shouted(match))


def _read_letter(match: Match) -> str:
    letter, before, after = match[0], text_before(match, 2), text_after(match, 2)
    in_code = before[-1:].isdigit() or after[:1].isdigit() or "&" in (before[-1:], after[:1])
    if letter in "aA" and not in_code and re.match(r"\s[\w\"'$£€*(\[_`]|-[a-z]|[*_]", after):
        named = letter == "A" and word_before(match).lower() in BEFORE_LETTER
        listed = letter == "A" and (
            word_after(match) in ("and", "or", "is", "to") or after[0] == "-"
        )
        mid_sentence = letter == "A" and word_before(match).islower() and before[0].isalpha()
        spelled = re.fullmatch("[B-HJ-Z]", word_after(match)) and letter == "A"
        if not (
            named or listed or spelled or (mid_sentence and not word_after(match)[:1].isupper())
        ):
            return "a"
    return "i" if letter in "iI" and not in_code else letter.upper()


@rule(r"[A-Za-z]{1,20}(?:-[A-Za-z]{1,20}){1,3}(?![A-Za-z])")
def hyphenated(match: Match) -> str | None:
    """Whole only where its parts would mislead, as in "co-op"; so homographs keep their context."""
    whole = match[0].lower()
    is_short = min(map(len, whole.split("-"))) <= 2 and not re.search("[A-Z]{2}", match[0])
    return whole if is_short and dictionary.look_up(whole) else None


@rule(r"([A-Za-z]{2,20})-\s{1,12}([a-z]{2,20})(?![A-Za-z])")
def split_at_line_end(match: Match) -> str | None:
    whole = (match[1] + match[2]).lower()
    is_word = dictionary.look_up(whole) or ("\n" in match[0] and not dictionary.look_up(match[2]))
    return (
        whole
        if is_word and match[2] not in ("and", "or", "to") and match[0].count("\n") < 2
        else None
    )


@rule(r"([a-z]{1,20})[_*]{1,2}([a-z]{1,20})[_*]{1,2}([a-z]{1,20})\b|([A-Za-z]{3,20})\((e?s)\)")
def marked_inside(match: Match) -> str | None:
    """`un_speak_ably`, and `author(s)`."""
    whole = "".join(filter(None, match.groups())).lower()
    return (
        whole
        if match[4] or morphology.derive(whole, _first_reading) or _first_reading(whole)
        else None
    )


def _first_reading(word: str) -> list[str] | None:
    return next(iter(dictionary.look_up(word)), None)


@rule(r"(?i:([b-df-hj-np-tv-z])-(?=(?:\1-){0,3}\1[a-z]{2}))")
def stammer(match: Match) -> str:
    return f"{match[1].lower()}uh"


@rule(r"(?i:th)'(?= ?[a-z])|([A-Za-z]{2,20})'d(?![A-Za-z])")
def poetic(match: Match) -> str | None:
    """`th' end`, and `lov'd`, but not `you'd`."""
    if not match[1]:
        return "the"
    is_verb = (
        match[1].islower()
        and match[1] not in FUNCTION_WORDS
        and dictionary.look_up(f"{match[1]}ed")
    )
    return f"{match[1]}ed" if is_verb and not dictionary.look_up(match[0]) else None


@rule(r"(?i:re|de|bi)-(?=[A-Za-z]{3})")
def prefix(match: Match) -> str:
    return match[0].lower()


@rule(r"(?<!\w)'(?:em|tis|twas|til|cause|bout|n'?)(?![\w'])|[A-Za-z]{2,20}in'(?!\w)")
def elision(match: Match) -> str | None:
    elided = match[0].lower()
    is_word = dictionary.look_up(elided) or dictionary.look_up(elided[:-1] + "g")
    return elided if is_word else None
