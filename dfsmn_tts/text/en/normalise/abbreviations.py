"""Abbreviations, initials and Roman numerals."""

import re

from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.en.normalise.addresses import STREETS
from dfsmn_tts.text.en.normalise.context import is_near, spell, word_after, word_before
from dfsmn_tts.text.en.normalise.identifiers import ROAD
from dfsmn_tts.text.en.normalise.letters import BEFORE_LETTER
from dfsmn_tts.text.en.normalise.numerals import ROMAN, cardinal, ordinal
from dfsmn_tts.text.rules import Match, roman_value, rule, table, text_after, text_before

TITLES = table("""
mr=mister; mrs=missus; ms=miz; mx=mix; dr=doctor; drs=doctors; prof=professor; st=saint; mt=mount;
ft=fort; rev=reverend; fr=father; hon=honorable; pres=president; gov=governor; sen=senator;
rep=representative; gen=general; col=colonel; maj=major; capt=captain; lt lieut=lieutenant;
sgt=sergeant; cpl=corporal; pvt=private; adm=admiral; cmdr=commander; supt=superintendent;
det=detective; insp=inspector; messrs=messers; mme=madame; mlle=mademoiselle;
wm=william; thos=thomas; chas=charles; geo=george; jas=james; jno=john; robt=robert
""")
_PLACES = table("st=street; dr=drive; ct=court; pl=place; sq=square; ln=lane; ter=terrace")
_SAINTS = "Clair|Claire|John|James|George|Simon|Vincent|Laurent|Aubyn|Pierre|Denis|Leger|Cyr"
"""Those of surnames, as in Neville St. Clair."""
_ALWAYS = table("""
etc=et cetera; vs=versus; jr=junior; sr=senior; inc=incorporated; ltd=limited; corp=corporation;
dept=department; govt=government; approx=approximately; ave=avenue; blvd=boulevard; rd=road;
hwy=highway; pkwy=parkway; misc=miscellaneous; assn=association; univ=university; bldg=building;
intl=international; avg=average; qty=quantity; appt=appointment; attn=attention; esq=esquire;
tbsp=tablespoon; tsp=teaspoon; lbs=pounds; oz=ounces; hrs=hours; mins=minutes; km=kilometers;
kg=kilograms; mph=M P H; pls plz=please; thx=thanks; phd=P H D; ok=okay; aka=A K A;
wwi=world war one; wwii=world war two;
incl=including; excl=excluding; asst=assistant; mgr=manager; eg=for example;
ctrl=control; cmd=command; esc=escape; pgup=page up; pgdn=page down; yoy=year over year;
qoq=quarter over quarter; mmhg=millimeters of mercury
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
_ALSO_IN_CAPITALS = ("ok", "vs", "wwi", "wwii", "etc", "ctrl", "cmd", "esc", "yoy")
BIBLE_BOOKS = table("""
gen=genesis; ex exod=exodus; lev=leviticus; deut=deuteronomy; ps=psalm; prov=proverbs; isa=isaiah;
jer=jeremiah; matt=matthew; rom=romans; cor=corinthians; eph=ephesians; heb=hebrews; rev=revelation
""")
_DOTTED = table("eg=for example; ie=that is; phd=P H D")
_COMPASS = table("N=north; S=south; E=east; W=west")
_DOSES = ("BID", "TID", "QID", "PO", "PRN")
ABBREVIATIONS = frozenset(
    [*TITLES, *_PLACES, *_ALWAYS, *_WITH_STOP, *_BEFORE_NUMBER, *BIBLE_BOOKS, "et", "ph"]
)

SENTENCE_OPENERS = (FUNCTION_WORDS - {"will", "may", "do"}) | frozenset(
    """then however what when where why how now here yes no please let let's thanks also many
    most all one both later today don't just not next first finally still meanwhile""".split()
)
_NUMBERED = frozenset(
    """act appendix article book bowl canto category chapter class episode figure grade level
    mark number page part phase round scene schedule season section series stage step
    table tier title type vatican chap vol volume war apollo rocky fantasy""".split()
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
    after = text_after(match, 12)
    if key == "inst" and re.search(r"\d(st|nd|rd|th) $", text_before(match, 5)):
        return "instant"
    if key in BIBLE_BOOKS and re.match(r" \d+:\d", after):
        return BIBLE_BOOKS[key]
    has_numeral = key in ("vol", "vols", "ch", "chap", "pt") and re.match(rf" {ROMAN}\b", after)
    if key in _BEFORE_NUMBER and (has_numeral or re.match(rf" ?\d| {ROMAN}\.(?<!I\.)", after)):
        is_answer = typed == "no" and word_before(match) in ("", "said", "says", "say", "or")
        if (match[2] and not is_answer) or key in _NEED_NO_STOP:
            return _BEFORE_NUMBER[key]
    if typed[0].isupper() and (spoken := _title_or_place(match)):
        return spoken
    if typed.isupper() and not match[2] and key not in _ALSO_IN_CAPITALS:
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
    is_titled = named and named[1] in ("Lord", "Lady", "Sir", "Mount", "Port", "Cape", "Fort")
    starts_name = re.match(rf" (?:[A-Z]\w+'s|(?:{_SAINTS})\b)", text_after(match, 20))
    if key in _PLACES and follows_name and not is_titled and not starts_name:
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


@rule(r"(?:[NSEW]|[NS][EW]|[NSEW][NS][EW])\b(?:\.(?= [a-z\d]))?")
def compass(match: Match) -> str | None:
    points, before, after = match[0].rstrip("."), text_before(match, 20), text_after(match, 30)
    if len(points) == 3:
        is_sure = points[0] in points[1:] and is_near(
            match, "wind winds heading bearing course mph"
        )
    elif len(points) == 2:
        is_sure = bool(re.search("[a-z.] $", before)) and not re.match("[ -][A-Z]{2}", after)
    else:
        is_sure = bool(re.search(r"\d $", before) and re.match(r"\.? [A-Z\d]", after))
    is_placed = re.search(rf"(°|\d['\"]|{ROAD}\d+|(?i:winds?:?)) ?$", before)
    if not (is_sure or is_placed or re.match(rf"\.? (\w+ ){{1,2}}({STREETS})\b", after)):
        return None
    names = [_COMPASS[point] for point in points]
    return f"{''.join(names[:-2])} {''.join(names[-2:])}".strip()


@rule(rf"(?:{'|'.join(_DOSES)})\b")
def dose(match: Match) -> str | None:
    return spell(match[0]) if is_near(match, "mg ml mcg tablet tablets dose") else None


@rule(r"(?<=[a-z] )in\.(?= [a-z])")
def inches(match: Match) -> str | None:
    is_counted = re.fullmatch(
        "two|three|four|five|six|seven|eight|nine|ten|eleven", word_before(match)
    )
    return "inches" if is_counted else None


@rule(r"M\.(?= (?:[A-Z][a-z]{2}|d[e']))")
def monsieur(match: Match) -> str | None:
    """Only before a French name: any other M is an initial."""
    is_french = re.match(
        r" (d[e']|Du|Le|La)|.*(eau|eux|ault|ard|ier|ot|et)\b", text_after(match, 14)
    )
    return "monsieur" if is_french and not word_before(match)[:1].isupper() else None


@rule(rf"(?<![^\n])({ROMAN})(?:(?=\.?[ \t]*\n\s*\n)|\.(?= [^a-z\n]{{4,60}}\n\s*\n))")
def numbered_heading(match: Match) -> str | None:
    if (value := roman_value(match[1])) >= 100 or text_before(match, 2).strip():
        return None
    return cardinal(value) + (" ," if match[0].endswith(".") else "")


@rule(r"vs?\.?(?= [A-Z])|[vV](?=\d{1,3}\.\d)")
def letter_v(match: Match) -> str | None:
    if text_after(match, 1).isdigit():
        return "version"
    return "versus" if word_before(match)[:1].isupper() else None


@rule(r"[A-Z]\.(?= [\"(]?[A-Za-z])")
def initial(match: Match) -> str | None:
    is_pronoun = match[0] == "I." and word_before(match).islower() and len(word_after(match)) > 1
    return None if is_pronoun or word_before(match) in BEFORE_LETTER else match[0][0]


@rule(rf"({ROMAN}|[ivx]{{2,5}})('s)?(?![\w']|-[a-z])(?:(?<=[IVX][IVX])\.(?= [a-z]))?")
def roman(match: Match) -> str | None:
    numeral, before, clitic = match[1], word_before(match), match[2] or ""
    if not re.fullmatch(ROMAN, numeral.upper()):
        return None
    value, adjacent = (
        roman_value(numeral),
        text_before(match, 2)[:1].isalpha() or before.lower() in ("vol", "chap"),
    )
    is_letter = len(numeral) == 1
    if numeral == "I" and before != "War" and _reads_as_pronoun(match):
        return None
    if (
        adjacent
        and before.lower() in _NUMBERED
        and (numeral in "IVX" or not is_letter or before.lower() == "chapter")
    ):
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
