"""Numbers, dates, times, money, units and signs as hanzi. Rules are tried in order."""

import re

from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

_DIGITS = "零一二三四五六七八九"
_PLACES = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))
_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,16})(?:\.\d{1,30})?(?!\d)"
_TO = r"\s?[-–~—]\s?"
_MEASURES = re.compile(
    r" ?(?:[个位名只条张本件次种天周岁块元毛角分秒点米吨斤倍杯瓶碗辆台部"
    r"家人份场套双对把支片颗棵座间篇首句项门批轮遍趟箱包袋头匹架艘封根"
    r"百千万亿]|年(?!级)|小时|公[里斤顷]|厘米|毫[米升克]|星期|美元|欧元|英镑)"
)
_UNITS = table("""
km=公里; m=米; cm=厘米; mm=毫米; nm=纳米; kg KG=千克; g=克; mg=毫克; t=吨; L l=升; ml mL=毫升;
h=小时; min=分钟; s=秒; ms=毫秒; m^2 m2=平方米; km^2 km2=平方公里; cm^2=平方厘米; m^3 m3=立方米;
km/h=公里每小时; m/s=米每秒; °C=摄氏度; °F=华氏度; °=度; W=瓦; kW kw=千瓦; kWh=千瓦时; V=伏;
mAh=毫安时; Hz=赫兹; kHz=千赫; MHz=兆赫; GHz=吉赫; dB=分贝
""")
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_CURRENCIES = table("¥=元; $=美元; €=欧元; £=英镑")
_SIGNS = table(
    "+=加; ×=乘; ÷=除以; &=和; ≈=约等于; ≠=不等于; ≥=大于等于; ≤=小于等于; ±=正负; @=艾特"
) | {"=": "等于"}
_BEFORE_CODE = re.compile(
    r"(?:电话|手机|号码|热线|拨打|拨|致电|打"
    r"|编号|房间|邮编|验证码|密码|尾号|单号|航班)号?[是为: ]{0,2}$"
)


def digits(written: str, one: str = "一") -> str:
    return "".join(one if d == "1" else _DIGITS[int(d)] for d in written if d.isdigit())


def cardinal(number: int, is_first: bool = True) -> str:
    if number < 10:
        return _DIGITS[number]
    size, place = next(pair for pair in _PLACES if number >= pair[0])
    count, rest = divmod(number, size)
    head = "两" if count == 2 and size >= 1000 and is_first else cardinal(count, is_first)
    head = "" if (count, size, is_first) == (1, 10, True) else head
    if not rest:
        return head + place
    return head + place + ("零" if rest < size // 10 else "") + cardinal(rest, False)


def decimal(written: str, counts: bool = False) -> str:
    """With `counts`, a plain 2 is 两."""
    whole, _, fraction = written.replace(",", "").partition(".")
    if counts and written == "2":
        return "两"
    spoken = digits(whole) if whole[0] == "0" else cardinal(int(whole))
    return f"{spoken}点{digits(fraction)}" if fraction else spoken


@rule(r"([12]\d{3})([-/.])(1[0-2]|0?[1-9])\2(3[01]|[12]\d|0?[1-9])(?!\d)[日号]?")
def date(match: Match) -> str:
    return f"{digits(match[1])}年{cardinal(int(match[3]))}月{cardinal(int(match[4]))}日"


@rule(rf"([12]\d{{3}})(?:{_TO}(\d{{4}}))?(?= ?(?:年|赛季|届|级|至[12]\d{{3}}年))|0\d(?=年)")
def year(match: Match) -> str | None:
    if re.match(" ?年[前来的]?(历史|之久)", text_after(match, 5)):
        return None
    return "到".join(map(digits, re.findall(r"\d+", match[0])))


@rule(r"0[1-9](?= ?[月日号])")
def padded_day(match: Match) -> str:
    return digits(match[0][1])


@rule(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?!\d)分?")
def time(match: Match) -> str | None:
    if re.search("比分|战胜|击败|以$", text_before(match, 4)):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups())
    parts = (
        ("零" if n < 10 else "") + cardinal(n) + unit
        for n, unit in ((minute, "分"), (second, "秒"))
        if n
    )
    return decimal(str(hour), True) + "点" + "".join(parts)


@rule(r"(\d{1,3}):(\d{1,3})(?!\d)")
def ratio(match: Match) -> str:
    return f"{decimal(match[1])}比{decimal(match[2])}"


@rule(
    r"(?:\+86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d)|0\d{2,3}[ -]\d{7,8}(?!\d)"
    r"|[48]00-?\d{3}-?\d{4}(?!\d)"
)
def telephone(match: Match) -> str:
    return digits(match[0], "幺")


@rule(r"\d{3,20}(?![\d.%])")
def code(match: Match) -> str | None:
    if _MEASURES.match(text_after(match, 3)) and not re.match("[分点]", text_after(match, 1)):
        return None
    is_service = match[0] in ("110", "119", "120") and re.match(
        "报警|急救|电话|火警|指挥", text_after(match, 2)
    )
    if (
        is_service
        or _BEFORE_CODE.search(text_before(match, 8))
        or re.match("房间|室", text_after(match, 2))
    ):
        return digits(match[0], "幺")
    is_long = len(match[0]) >= 9 and not match[0].endswith("000")
    return digits(match[0]) if is_long or re.match("[A-Za-z]", text_before(match, 1)) else None


@rule(rf"({_NUMBER})(?:%?{_TO}({_NUMBER}))? ?([%‰])")
def percent(match: Match) -> str:
    scale = "百分之" if match[3] == "%" else "千分之"
    return "到".join(
        scale + decimal(part).replace("一百", "百", part == "100")
        for part in match.groups()[:2]
        if part
    )


@rule(rf"([¥$€£]) ?({_NUMBER})([万亿]{{0,2}})(?:[美欧]?元)?")
def money(match: Match) -> str:
    amount = re.sub(r"\.?0+$", "", match[2]) if "." in match[2] else match[2]
    return decimal(amount or "0", True) + match[3] + _CURRENCIES[match[1]]


@rule(rf"({_NUMBER}) ?({_UNIT})(?![A-Za-z\d])")
def measure(match: Match) -> str:
    return decimal(match[1], True) + _UNITS[match[2]]


@rule(r"(\d{1,4})/([1-9]\d{0,3})(?![\d/])")
def fraction(match: Match) -> str:
    return f"{decimal(match[2])}分之{decimal(match[1])}"


@rule(r"\d{1,4}(?:\.\d{1,4}){2,5}(?!\d)")
def version(match: Match) -> str:
    return "点".join(map(decimal if match[0].count(".") == 2 else digits, match[0].split(".")))


@rule(rf"(?<!\d){_NUMBER}")
def number(match: Match) -> str:
    is_ordinal = text_before(match, 2).strip().endswith(("第", "周", "期"))
    return decimal(match[0], not is_ordinal and bool(_MEASURES.match(text_after(match, 3))))


@rule(r"\d{1,30}")
def long_digits(match: Match) -> str:
    return digits(match[0])


@rule(r"[-–~—](?= ?[\d¥$])")
def dash(match: Match) -> str | None:
    if re.search(r"[\d%CF年月日点] ?$", text_before(match, 2)):
        return "减" if re.match(r"[\d. ]+=", text_after(match, 12)) else "到"
    if (
        match[0] != "-"
        or not text_after(match, 1).isdigit()
        or re.match("[A-Za-z]", text_before(match, 1))
    ):
        return None
    return "零下" if re.match(r"[\d.]+ ?(°|度|摄氏)", text_after(match, 9)) else "负"


@rule(r"[+×÷&≈≠≥≤±@=]|(?<=[\dA-Za-z])(?:[<>](?=\d)|\.(?=[a-z]{2}))|(?<=\d)\*(?=\d)")
def sign(match: Match) -> str:
    return _SIGNS.get(match[0]) or {"<": "小于", ">": "大于", ".": "点", "*": "乘"}[match[0]]


RULES = (
    *(date, year, padded_day, time, ratio, telephone, percent, money, measure, code, fraction),
    *(version, number, long_digits, dash, sign),
)
