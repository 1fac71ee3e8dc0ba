"""Abbreviations, initials and Roman numerals."""

import re

from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.en.normalise.context import spell, word_after, word_before
from dfsmn_tts.text.en.normalise.numerals import ROMAN, cardinal, ordinal, roman_value
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

TITLES = table("""
mr=mister; mrs=missus; ms=miz; mx=mix; dr=doctor; drs=doctors; prof=professor; st=saint; mt=mount;
ft=fort; rev=reverend; fr=father; hon=honorable; pres=president; gov=governor; sen=senator;
rep=representative; gen=general; col=colonel; maj=major; capt=captain; lt lieut=lieutenant;
sgt=sergeant; cpl=corporal; pvt=private; adm=admiral; cmdr=commander; supt=superintendent;
det=detective; insp=inspector; messrs=messers; mme=madame; mlle=mademoiselle
""")
_PLACES = table("st=street; dr=drive; ct=court; pl=place; sq=square; ln=lane; ter=terrace")
_ALWAYS = table("""
etc=et cetera; vs=versus; jr=junior; sr=senior; inc=incorporated; ltd=limited; corp=corporation;
dept=department; govt=government; approx=approximately; ave=avenue; blvd=boulevard; rd=road;
hwy=highway; pkwy=parkway; misc=miscellaneous; assn=association; univ=university; bldg=building;
intl=international; avg=average; qty=quantity; appt=appointment; attn=attention; esq=esquire;
tbsp=tablespoon; tsp=teaspoon; lbs=pounds; oz=ounces; hrs=hours; mins=minutes; km=kilometers;
kg=kilograms; mph=M P H; pls plz=please; thx=thanks; phd=P H D; ok=okay; aka=A K A;
wwi=world war one; wwii=world war two;
incl=including; excl=excluding; asst=assistant; mgr=manager; eg=for example
""")
_WITH_STOP = table("""
co=company; bros=brothers; cf=compare; viz=namely; esp=especially; est=established; tel=telephone;
inst=institute; assoc=association; calif=california; fla=florida; feat=featuring; ft=feet; mt=mount
""")
_BEFORE_NUMBER = table("""
no=number; nos=numbers; vol=volume; vols=volumes; ch chap=chapter; p pg=page; pp=pages; fig=figure;
figs=figures; eq=equation; sec=section; art=article; para=paragraph; op=opus; pt=part; ver=version;
apt=apartment; ste=suite; rm=room; fl=floor; rte=route; ext=extension; c ca=circa; b=born; d=died;
ep=episode; ref=reference; pop=population; max=maximum; min=minimum
""")
_NEED_NO_STOP = ("vol", "pp", "pg", "apt", "ste", "rm", "ext", "ch", "rte")
_DOTTED = table("eg=for example; ie=that is; phd=P H D")
_COMPASS = table(
    "N=north; S=south; E=east; W=west; NE=northeast; NW=northwest; SE=southeast; SW=southwest"
)
ABBREVIATIONS = frozenset([*TITLES, *_PLACES, *_ALWAYS, *_WITH_STOP, *_BEFORE_NUMBER, "et", "ph"])

SENTENCE_OPENERS = (FUNCTION_WORDS - {"will", "may", "do"}) | frozenset(
    """then however what when where why how now here yes no please let let's thanks also many
    most all one both later today don't just not next first finally still meanwhile""".split()
)
_NUMBERED = frozenset(
    """act appendix article book bowl canto category chapter class episode figure grade level
    mark number page part phase round scene schedule season section series stage step
    table tier title type vatican vol volume war apollo rocky fantasy""".split()
)
_RULERS = frozenset(
    """albert alexander alfonso amenhotep anne baldwin benedict boniface carlos catherine
    charles christian clement constantine darius david edward elizabeth felipe
    ferdinand francis frederick george gregory gustav harald henry innocent isabella
    ivan james john joseph leo leopold louis ludwig mary maximilian mehmed napoleon
    nicholas otto paul pedro peter philip pius ptolemy ramesses richard robert urban
    victor wilhelm william""".split()
)


def _is_name(word: str) -> bool:
    return word[:1].isupper() and word.lower() not in SENTENCE_OPENERS


@rule(r"([A-Za-z]{1,6})(?![\w'])(\.?)")
def abbreviation(match: Match) -> str | None:
    typed, key = match[1], match[1].lower()
    if key not in ABBREVIATIONS:
        return None
    if key in _BEFORE_NUMBER and re.match(rf" ?\d| {ROMAN}\.(?<!I\.)", text_after(match, 8)):
        is_answer = typed == "no" and word_before(match) in ("", "said", "says", "say", "or")
        if (match[2] and not is_answer) or key in _NEED_NO_STOP:
            return _BEFORE_NUMBER[key]
    if typed[0].isupper() and (spoken := _title_or_place(match)):
        return spoken
    if typed.isupper() and not match[2] and key not in ("ok", "vs", "wwi", "wwii", "etc"):
        return None
    if (
        key in ("co", "bros", "est")
        and typed.islower()
        and not re.match(r" \d", text_after(match, 2))
    ):
        return None
    if key == "feat" and not re.search(r"(\(|[A-Z]\w+ )$", text_before(match, 30)):
        return None
    if key == "ave" and not word_before(match):
        return None
    if key == "mrs" or (key in ("mr", "dr") and match[2]):
        return TITLES[key]
    return _ALWAYS.get(key) or (_WITH_STOP.get(key) if match[2] and typed != "EST" else None)


def _title_or_place(match: Match) -> str | None:
    key, before, after = match[1].lower(), text_before(match, 30), word_after(match)
    if match[1].isupper() and not (match[2] and after.isupper()):
        return None
    named = re.search(r"\b([A-Z][a-z]+|\d+(?:st|nd|rd|th)) $", before)
    in_sentence = named and re.search(r"[\w,] $", before[: named.start()])
    follows_name = (
        named and named[1].lower() not in SENTENCE_OPENERS and (in_sentence or not _is_name(after))
    )
    if key in _PLACES and follows_name and not re.match(r" [A-Z]\w+'s", text_after(match, 20)):
        return _PLACES[key]
    is_certain = key in ("mr", "mrs", "ms", "dr", "prof", "st", "mt", "sgt", "capt", "lt")
    return TITLES.get(key) if is_certain or (match[2] and after[:1].isupper()) else None


@rule(r"(?:[A-Za-z]\.){2,8}(?:[A-Za-z]\b)?|[A-Za-z]\.[A-Za-z]\b(?!\.\w)|Ph\. ?D\.?")
def dotted_letters(match: Match) -> str:
    letters = re.sub("[. ]", "", match[0])
    return (not letters.isupper() and _DOTTED.get(letters.lower())) or spell(letters)


@rule(r"et al\b\.?")
def and_others(match: Match) -> str:
    return "et al"


@rule(
    r"(?<=\d )[NSEW]\b\.?(?= [A-Z\d])|(?<=°)[NSEW]\b|(?<=° )[NSEW]\b"
    r"|(?<=[a-z.] )[NS][EW]\b(?![ -][A-Z]{2})"
)
def compass(match: Match) -> str:
    return _COMPASS[match[0].rstrip(".")]


@rule(r"vs?\.?(?= [A-Z])|[vV](?=\d{1,3}\.\d)")
def letter_v(match: Match) -> str | None:
    if text_after(match, 1).isdigit():
        return "version"
    return "versus" if word_before(match)[:1].isupper() else None


@rule(r"[A-Z]\.(?= [\"(]?[A-Za-z])")
def initial(match: Match) -> str | None:
    is_pronoun = match[0] == "I." and word_before(match).islower() and len(word_after(match)) > 1
    return None if is_pronoun else match[0][0]


@rule(rf"({ROMAN}|[ivx]{{2,5}})('s)?(?![\w']|-[a-z])")
def roman(match: Match) -> str | None:
    numeral, before, clitic = match[1], word_before(match), match[2] or ""
    if not re.fullmatch(ROMAN, numeral.upper()):
        return None
    value, adjacent = roman_value(numeral), text_before(match, 2)[:1].isalpha() or before == "Vol"
    is_letter = len(numeral) == 1
    if numeral == "I" and before != "War" and _reads_as_pronoun(match):
        return None
    if adjacent and before.lower() in _NUMBERED and (numeral in "IVX" or not is_letter):
        return cardinal(value) + clitic if before != "Mark" or not is_letter else None
    is_initial = (
        is_letter
        and re.match(r"\. [A-Z]", text_after(match, 3))
        and _is_name(text_after(match, 20)[2:].partition(" ")[0])
    )
    if (
        adjacent
        and before[:1].isupper()
        and before.lower() in _RULERS
        and value < 40
        and not is_initial
    ):
        return f"the {ordinal(value)}{clitic}"
    if numeral == "IV" and not (adjacent and _is_name(before)):
        return "I V"
    if is_letter or numeral.upper() in ("XX", "XXX") or numeral in ("xi", "vi"):
        return None
    if value < 40 or (len(numeral) >= 4):
        names = re.search(r"\b([A-Z][a-z]+) (?:[A-Z]\. )?[A-Z][a-z]+ $", text_before(match, 40))
        is_heir = value <= 4 and names and names[1].lower() in _RULERS
        return (f"the {ordinal(value)}" if is_heir else cardinal(value)) + clitic
    return None


def _reads_as_pronoun(match: Match) -> bool:
    """After "the book" or "Mary", a lone I is a numeral only where no verb follows."""
    before, after = word_before(match), word_after(match)
    if not before[:1].isupper():
        return True
    if re.search(r"\b(King|Queen|Pope|Emperor|Empress|Tsar) \w+ $", text_before(match, 30)):
        return False
    linking = ("of", "and", "in", "is", "to", "by", "at", "on", "has", "for", "the", "with", "or")
    is_regnal = after in ("was", "had", "became", "died", "ruled", "reigned") or after.endswith("s")
    return after.islower() and after not in linking and not is_regnal
