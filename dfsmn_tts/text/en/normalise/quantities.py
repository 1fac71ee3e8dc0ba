"""Money and measures."""

import re

from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.en.normalise import numerals
from dfsmn_tts.text.en.normalise.context import END, spell, word_after, word_before
from dfsmn_tts.text.en.normalise.numbers import is_year, mixed_number
from dfsmn_tts.text.en.normalise.numerals import NUMBER, cardinal, decimal
from dfsmn_tts.text.rules import Match, rule, table

CURRENCIES = table("""
$ USD=dollar cent; US$=U_S_dollar cent; £ GBP=pound penny; € EUR=euro cent; ¥ JPY=yen sen;
₹ INR Rs Rs.=rupee paisa; ₩ KRW=won jeon; ₽ RUB=ruble kopeck; CNY RMB=yuan fen;
C$ CA$ CAD=canadian_dollar cent; A$ AU$ AUD=australian_dollar cent; CHF=swiss_franc centime;
NZ$ NZD=new_zealand_dollar cent; HK$ HKD=hong_kong_dollar cent; ₿ BTC=bitcoin cent
""")
_UNITS = table("""
%=percent; ‰=per_mille; ¢=cent; °=degree; °C=degree celsius; °F=degree fahrenheit;
km Km KM=kilometer; m=meter; cm=centimeter; mm=millimeter; μm um=micrometer; nm=nanometer;
mi=mile; yd yds=yard; ft=foot; in=inch; ha=hectare; ac=acre;
kg Kg KG kgs=kilogram; g=gram; mg=milligram; μg mcg=microgram; lb lbs=pound; oz=ounce;
l L=liter; ml mL=milliliter; cl=centiliter; dl dL=deciliter; gal=gallon; qt=quart; cc=C_C;
tsp=teaspoon; tbsp Tbsp=tablespoon; pt pts=point; px=pixel; MP=megapixel;
s sec secs=second; ms=millisecond; μs=microsecond; ns=nanosecond; min mins=minute; h hr hrs=hour;
wk wks=week; mo mos=month; yr yrs=year;
mph MPH=mile per hour; kph kmh=kilometer per hour; mpg=mile per gallon; kn kt=knot;
rpm RPM=R_P_M; bpm BPM=beat per minute; fps FPS=frame per second; ppm=part per million;
Hz=hertz; kHz KHz khz=kilohertz; MHz Mhz mhz=megahertz; GHz Ghz ghz=gigahertz; dB=decibel;
kB KB kb=kilobyte; MB mb=megabyte; GB gb=gigabyte; TB tb=terabyte; PB=petabyte;
KiB=kibibyte; MiB=mebibyte; GiB=gibibyte; Kb=kilobit; Mb=megabit; Gb=gigabit;
kbps Kbps=kilobit per second; Mbps mbps=megabit per second; Gbps=gigabit per second;
W=watt; mW=milliwatt; kW kw=kilowatt; MW=megawatt; GW=gigawatt; hp=horsepower;
Wh=watt_hour; kWh kwh=kilowatt_hour; MWh=megawatt_hour; GWh=gigawatt_hour; mAh=milliamp_hour;
V=volt; mV=millivolt; kV=kilovolt; A=amp; mA=milliamp; Ω=ohm; kΩ=kilohm; K=kelvin;
J=joule; kJ=kilojoule; cal=calorie; kcal=kilocalorie; N=newton; Nm=newton_meter; kN=kilonewton;
Pa=pascal; hPa=hectopascal; kPa=kilopascal; MPa=megapascal; psi=P_S_I; mol=mole; mmol=millimole;
mmHg=millimeter of mercury
""")
_PERIODS = table("""d day=day; week=week; month=month; year=year; hour=hour; night=night;
minute=minute; second=second; person=person; user=user; gallon=gallon; liter=liter; mile=mile""")
_SCALES = table("""k K thousand=thousand; m M mn mil million=million; b B bn billion=billion;
T tn trillion=trillion; Million=million; Billion=billion; lakh=lakh; crore=crore""")
_PLURALS = {"foot": "feet", "penny": "pence", "paisa": "paise"}
_UNCHANGING = re.compile(r"percent|mille|hertz|horsepower|kelvin|yen|sen|won|yuan|fen|[A-Z]$")
_POWERS = {"2": "square", "3": "cubic", "sq": "square", "cu": "cubic"}

_TO = r"(?: ?[-–] ?| to )"
_SCALE = rf"(?:[ -]?(?P<scale>{'|'.join(_SCALES)}){END})?"
_CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
_PER = rf"(?:/(?P<per>[A-Za-zμ]{{1,7}})(?:\^?(?P<per_power>[23]))?{END})?"
_AMOUNT = rf"(?:(?:\d{{1,3}} {{1,2}})?\d{{1,2}}/[1-9]\d?(?!\d)|{NUMBER})"


def _named(name: str, singular: bool) -> str:
    """`name` takes its plural on its first word; underscores join words into one."""
    head, _, rest = name.partition(" ")
    if not singular and not _UNCHANGING.search(head):
        head = _PLURALS.get(head) or numerals.plural(head)
    return f"{head} {rest}".replace("_", " ").strip()


def _is_adjective(match: Match) -> bool:
    """As in "a $5 bill" and "a 10 km race"."""
    following = word_after(match)
    has_noun = bool(following) and following not in FUNCTION_WORDS
    return has_noun and word_before(match).lower() in ("a", "an")


def _per(match: Match) -> str | None:
    if not match["per"]:
        return ""
    if not (name := _UNITS.get(match["per"]) or _PERIODS.get(match["per"])):
        return f" per {match['per'].lower()}" if match["per"].isascii() else None
    name, power = _named(name, True), match["per_power"]
    if power and name == "second":
        return " per second squared"
    return f" per {_POWERS[power]} {name}" if power else f" per {name}"


def _money(match: Match) -> str | None:
    unit, coin = CURRENCIES[match["currency"]].split()
    amount, scale = match["amount"], _SCALES.get(match["scale"] or "")
    if (per := _per(match)) is None:
        return None
    if re.fullmatch(r"\d+(\.\d{3})*,\d\d", amount):  # as continental Europe writes it
        amount = amount.replace(".", "").replace(",", ".")
    whole, _, cents = amount.replace(",", "").partition(".")
    adjective = _is_adjective(match)
    if scale or match["last"] or len(cents) > 2:
        last = f"to {decimal(match['last'])}" if match["last"] else ""
        return f"{decimal(amount)} {last} {scale or ''} {_named(unit, adjective)}{per}"
    units, coins = int(whole or 0), int(cents.ljust(2, "0"))
    parts = (
        [f"{cardinal(units)} {_named(unit, adjective or units == 1)}"] if units or not coins else []
    )
    if coins:
        parts.append(f"{cardinal(coins)} {_named(coin, adjective or coins == 1)}")
    return " and ".join(parts) + per


_SUM = rf"(?P<amount>\d{{1,3}}(?:\.\d{{3}}){{0,3}},\d\d(?![\d,])|{NUMBER})"
money = rule(
    rf"(?P<currency>{_CURRENCY}) ?{_SUM}(?:[-–](?:{_CURRENCY})?(?P<last>{NUMBER}))?{_SCALE}{_PER}"
    r"(?: (?:dollars|USD)\b)?"
)(_money)
money_after = rule(
    rf"{_SUM}(?:{_TO}(?P<last>{NUMBER}))?{_SCALE} ?(?P<currency>{_CURRENCY}){END}{_PER}"
)(_money)


def _amount(written: str) -> str:
    if "/" not in written:
        return decimal(written)
    *whole, top, bottom = re.split("[ /]+", written)
    if whole:
        return mixed_number(whole[0], int(top), int(bottom))
    return numerals.fraction(int(top), int(bottom))


@rule(
    rf"(?P<amount>{_AMOUNT})(?:(?P<link>{_TO}| ?[x×] ?)(?P<last>{NUMBER}))?"
    r"(?: (?P<scale>thousand|million|billion))?(?P<space>[ -]?)(?:(?P<area>sq|cu|fl)\.? ?)?"
    r"(?P<unit>° ?[CF]\b|[%‰¢°]|[A-Za-zμΩ]{1,4}(?![A-Za-z]|'[a-z]))(?:\^?(?P<power>[23]))?"
    rf"(?:(?<=[%°])|(?!\d)){_PER}"
    r"(?:(?:(?<=ft|in|oz|lb|mi|yd|hr)|(?<=lbs|min|sec|tsp|bsp|hrs|gal))\.(?= [a-z\d]))?"
)
def measure(match: Match) -> str | None:
    unit, amount = match["unit"].replace(" ", ""), match["amount"]
    if unit in ("F", "C") and not match["space"] and word_before(match).lower() in _BEFORE_HEAT:
        unit = f"°{unit}"
    if unit not in _UNITS or not _is_unit(match, unit) or (per := _per(match)) is None:
        return None
    is_part = re.fullmatch(r"\d+/\d+", amount)
    is_one = (amount == "1" or is_part) and not match["last"] and not match["scale"]
    kind = "fluid" if match["area"] == "fl" else _POWERS.get(match["power"] or match["area"])
    link = "by" if (match["link"] or "").strip() in ("x", "×") else "to"
    parts = (
        _amount(amount),
        match["last"] and f"{link} {decimal(match['last'])}",
        match["scale"],
        kind,
        _named(_UNITS[unit], bool(is_one) or match["space"] == "-" or _is_adjective(match)),
    )
    return " ".join(filter(None, parts)) + per


_BEFORE_HEAT = ("to", "at", "is", "was", "of", "around", "about", "reach", "reached", "it's", "s")


def _is_unit(match: Match, unit: str) -> bool:
    """A short symbol may as well be a word, an initial or the letter of a flat."""
    following = word_after(match)
    if unit == "in":
        ends = re.match(
            r"\.(?! [A-Z]|$)| (long|wide|tall|high|deep|thick)\b",
            match.string[match.end("unit") :][:8],
        )
        after_feet = word_before(match) in ("ft", "feet", "foot")
        return not match["space"] or after_feet or bool(ends or match["area"] or match["power"])
    if unit in ("A", "K", "J", "N"):
        labelled = word_before(match)[:1].isupper() or word_before(match) in (
            "seat",
            "gate",
            "room",
        )
        return (
            not labelled
            and match["space"] == " "
            and (not following or following in FUNCTION_WORDS)
        )
    if len(unit) == 1 and unit.isalpha() and unit.isascii():
        in_code = match.string[match.start() - 1 : match.start()].isalpha()
        is_name = unit.isupper() and (
            following[:1].isupper() or match.string[match.end() :][:2] == ". "
        )
        return not (in_code or is_name or (unit == "s" and is_year(match["amount"])))
    return True


@rule(rf"(\d{{1,2}})' ?(\d{{1,2}}(?:\.\d)?)(?:\"|''){END}|(\d)'(\d{{1,2}}){END}")
def height(match: Match) -> str:
    parts = (("foot", match[1] or match[3]), ("inch", match[2] or match[4]))
    return " ".join(f"{decimal(count)} {_named(unit, count == '1')}" for unit, count in parts)


@rule(rf"({NUMBER})(\"|')(?![\w'])")
def inches_or_feet(match: Match) -> str | None:
    line = match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    if is_year(match[1]) or re.search(
        rf"(?<![\w.,!?]){match[2]}\S[^{match[2]}]*$|{match[2]}$", line
    ):
        return None  # it closes a quotation
    singular = match[1] == "1" or _is_adjective(match)
    return f"{decimal(match[1])} {_named('foot' if match[2] == chr(39) else 'inch', singular)}"


@rule(rf"({NUMBER})(k|K|M|B|bn|p|x|×){END}")
def suffixed(match: Match) -> str | None:
    amount, suffix = match.groups()
    if suffix in ("x", "×"):
        return f"{decimal(amount)} times"
    if suffix == "p":
        is_video = amount in ("360", "480", "720", "1080", "1440", "2160")
        return f"{numerals.year(int(amount))} P" if is_video else f"{decimal(amount)} pence"
    if amount + suffix.lower() == "401k":
        return "four oh one K"
    following = word_after(match)
    counts = (
        following.islower()
        and following.endswith(("s", "people"))
        and following not in FUNCTION_WORDS
    )
    if counts or "." in amount or suffix == "bn" or (suffix in "kK" and len(amount) > 1):
        return f"{decimal(amount)} {_SCALES[suffix]}"
    return f"{decimal(amount)} {spell(suffix)}"


@rule(rf"{NUMBER}(?:[x×]{NUMBER}){{1,3}}")
def dimensions(match: Match) -> str | None:
    if match[0].startswith("0x"):
        return None
    sizes = [
        numerals.year(int(n)) if is_year(n) else decimal(n) for n in re.split("[x×]", match[0])
    ]
    return (" times " if "=" in match.string[match.end() :][:2] else " by ").join(sizes)
