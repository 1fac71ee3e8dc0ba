"""Money and measures."""

import re

from dfsmn_tts.text.en.function_words import FUNCTION_WORDS
from dfsmn_tts.text.en.normalise import numerals
from dfsmn_tts.text.en.normalise.context import (
    END,
    counts_something,
    is_near,
    spell,
    word_after,
    word_before,
)
from dfsmn_tts.text.en.normalise.formulas import in_formula
from dfsmn_tts.text.en.normalise.numbers import is_year, mixed_number
from dfsmn_tts.text.en.normalise.numerals import NUMBER, cardinal, decimal
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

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
V=volt; mV=millivolt; kV=kilovolt; mA=milliamp; Ω=ohm; kΩ=kilohm;
kJ=kilojoule; cal=calorie; kcal=kilocalorie; Nm=newton_meter; kN=kilonewton;
Pa=pascal; hPa=hectopascal; kPa=kilopascal; MPa=megapascal; psi=P_S_I; mol=mole; mmol=millimole;
mmHg=millimeter of mercury; bps=bit per second
""")
_COOKING = (
    "add stir mix whisk pour beat melt sugar butter flour cream milk water oil salt beer rice"
)
_WEATHER = "high low highs lows temperature temp fever oven bake preheat feels outside heat"
_IN_CONTEXT = {
    **dict.fromkeys(("pt", "pts"), (_COOKING, "pint")),
    **{"c": (_COOKING, "cup"), "T": (_COOKING, "tablespoon"), "t": (_COOKING, "teaspoon")},
    **{"F": (_WEATHER, "degree fahrenheit"), "C": (_WEATHER, "degree celsius")},
    "mb": ("pressure barometer barometric hurricane storm", "millibar"),
    "bps": ("yield yields rate rates fed spread spreads cut hike margin", "basis_point"),
    "A": ("current draws draw fuse breaker rated amps charger output supply volts", "amp"),
    "N": ("force weight thrust tension load friction exerts pulls", "newton"),
    "K": ("temperature temperatures boils melts cooled heated degrees color colour", "kelvin"),
    "J": ("energy work heat", "joule"),
}
"""Symbols that are other things too, with the words that are evidence for the unit."""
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
    cents = amount.partition(".")[2]
    adjective = _is_adjective(match)
    if match["last"] and not scale and len(cents) == 2:
        return f"{_in_coins(amount, unit, coin)} to {_in_coins(match['last'], unit, coin)}{per}"
    if scale or match["last"] or len(cents) > 2:
        own_scale = re.search(r"\d([kKmMB])[-–]", match[0])
        last = f"to {decimal(match['last'])}" if match["last"] else ""
        last = f"{_SCALES[own_scale[1]]} {last}" if own_scale else last
        return f"{decimal(amount)} {last} {scale or ''} {_named(unit, adjective)}{per}"
    return _in_coins(amount, unit, coin, adjective) + per


def _in_coins(amount: str, unit: str, coin: str, adjective: bool = False) -> str:
    whole, _, cents = amount.replace(",", "").partition(".")
    if len(cents) > 2:
        return f"{decimal(amount)} {_named(unit, adjective)}"
    units, coins = int(whole or 0), int(cents.ljust(2, "0"))
    parts = ((units, unit, units or not coins), (coins, coin, coins))
    return " and ".join(
        f"{cardinal(count)} {_named(name, adjective or count == 1)}"
        for count, name, is_said in parts
        if is_said
    )


_SUM = rf"(?P<amount>\d{{1,3}}(?:\.\d{{3}}){{0,3}},\d\d(?![\d,])|{NUMBER})"
money = rule(
    rf"(?P<currency>{_CURRENCY}) ?{_SUM}(?:[kKmMB]?[-–](?:{_CURRENCY})?(?P<last>{NUMBER}))?"
    rf"{_SCALE}{_PER}(?: (?:dollars|USD)\b)?"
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
    r"(?:(?:(?<= c)|(?<=ft|in|oz|lb|mi|yd|hr|pt|qt)"
    r"|(?<=lbs|min|sec|tsp|bsp|hrs|gal))\.(?= [a-z\d]))?"
)
def measure(match: Match) -> str | None:
    unit, amount = match["unit"].replace(" ", ""), match["amount"]
    if unit in ("F", "C") and not match["space"] and word_before(match).lower() in _BEFORE_HEAT:
        unit = f"°{unit}"
    evidence, name = _IN_CONTEXT.get(unit, ("", ""))
    if not is_near(match, evidence):
        name = _UNITS.get(unit, "")
    if not name or not _is_unit(match, unit) or (per := _per(match)) is None:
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
        _named(name, bool(is_one) or match["space"] == "-" or _is_adjective(match)),
    )
    return " ".join(filter(None, parts)) + per


_BEFORE_HEAT = ("to", "at", "is", "was", "of", "around", "about", "reach", "reached", "it's", "s")


def _is_unit(match: Match, unit: str) -> bool:
    """A short symbol may as well be a word, an initial or the letter of a flat."""
    following = word_after(match)
    if unit == "in":
        ends = re.match(
            r"\.(?! [A-Z]|$)| (long|wide|tall|high|deep|thick|of)\b",
            match.string[match.end("unit") :][:8],
        )
        after_feet = word_before(match) in ("ft", "feet", "foot")
        return not match["space"] or after_feet or bool(ends or match["area"] or match["power"])
    if unit == "m" and not match["space"] and counts_something(match):
        return False  # million
    if (
        unit.islower()
        and len(unit) <= 2
        and not match["space"]
        and re.search(r"[-+] $", text_before(match, 2))
    ):
        return not in_formula(match)
    if len(unit) == 1 and unit.isalpha() and unit.isascii():
        in_code = match.string[match.start() - 1 : match.start()].isalpha()
        is_name = (
            unit.isupper()
            and unit not in "FC"
            and (following[:1].isupper() or re.match(r"\.[ A-Z]", text_after(match, 2)))
        )
        return not (in_code or is_name or (unit == "s" and is_year(match["amount"])))
    return True


@rule(rf"(\d{{1,2}})' ?(\d{{1,2}}(?:\.\d)?)(?:\"|''){END}|(\d)'(\d{{1,2}}){END}")
def height(match: Match) -> str:
    parts = (("foot", match[1] or match[3]), ("inch", match[2] or match[4]))
    return " ".join(f"{decimal(count)} {_named(unit, count == '1')}" for unit, count in parts)


@rule(rf"(?:(\d{{1,3}})[-–])?({NUMBER})(\"|')(?![\w'])")
def inches_or_feet(match: Match) -> str | None:
    first, amount, mark = match.groups()
    line = text_before(match, 200).rpartition("\n")[2]
    if is_year(amount) or re.search(rf"(?<![\w.,!?]){mark}\S[^{mark}]*$|{mark}$", line):
        return None  # it closes a quotation
    unit = _named("foot" if mark == "'" else "inch", amount == "1" or _is_adjective(match))
    return f"{f'{decimal(first)} to ' if first else ''}{decimal(amount)} {unit}"


@rule(rf"({NUMBER})(k|K|m|M|B|bn|p|x|×){END}")
def suffixed(match: Match) -> str | None:
    amount, suffix = match.groups()
    if suffix in ("x", "×"):
        return f"{decimal(amount)} times"
    if suffix == "p":
        is_video = amount in ("360", "480", "720", "1080", "1440", "2160")
        return f"{numerals.year(int(amount))} P" if is_video else f"{decimal(amount)} pence"
    if amount + suffix.lower() == "401k":
        return "four oh one K"
    is_scale = "." in amount or suffix == "bn" or (suffix in "kK" and len(amount) > 1)
    if is_scale or counts_something(match):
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
