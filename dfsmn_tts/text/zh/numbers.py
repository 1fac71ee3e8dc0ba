"""Numbers, dates, times, money, units and signs as hanzi. Rules are tried in order."""

import re

from dfsmn_tts.text.rules import Match, roman_value, rule, table, text_after, text_before

_DIGITS = "零一二三四五六七八九"
_PLACES = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))
_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,16})(?:\.\d{1,30})?(?!\d)"
_TO = r"\s?[-–~—]\s?"
_MEASURES = re.compile(
    r" ?(?:[个位名只条张本件次种天周岁块元毛角分秒点米吨斤倍杯瓶碗辆台部"
    r"家人份场套双对把支片颗棵座间篇首句项门批轮遍趟箱包袋头匹架艘封根"
    r"厅百千万亿]|卫(?![星生])|室(?=\d厅)|年(?!级)|小时|公[里斤顷]|厘米|毫[米升克]|星期|美元|欧元|英镑)"
)
_UNITS = table("""
km=公里; m=米; cm=厘米; mm=毫米; nm=纳米; kg KG=千克; g=克; mg=毫克; t=吨; L l=升; ml mL=毫升;
h=小时; min=分钟; s=秒; ms=毫秒; m^2 m2=平方米; km^2 km2=平方公里; cm^2=平方厘米; m^3 m3=立方米;
km/h=公里每小时; m/s=米每秒; °C=摄氏度; °F=华氏度; °=度; W=瓦; kW kw=千瓦; kWh=千瓦时; V=伏;
mAh=毫安时; Hz=赫兹; kHz=千赫; MHz=兆赫; GHz=吉赫; dB=分贝;
mm^2 mm2=平方毫米; cm^3 cm3=立方厘米; μg ug=微克; μm=微米; mmol=毫摩尔; kcal=千卡; mmHg=毫米汞柱
""")
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_CURRENCIES = table("""
¥=元; $ US$=美元; €=欧元; £=英镑; HK$=港元; NT$=新台币; A$ AU$=澳元; C$ CA$=加元;
S$=新加坡元; ₩=韩元; ₽=卢布; ₹=卢比; ฿=泰铢; JP¥=日元
""")
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_SIGNS = table("""
+=加; × *=乘; ÷=除以; &=和; ≈=约等于; ≠=不等于; ≥=大于等于; ≤=小于等于; ±=正负; @=艾特;
<=小于; >=大于; .=点; π=派; √=根号; ␂=代码块
""") | {"=": "等于", ">=": "大于等于", "<=": "小于等于", "!=": "不等于"}
_MONEY_WORDS = re.compile("薪|工资|收入|存款|预算|首付|房价|总价|售价|贷款|赚|粉丝|播放|点赞")
_MATCH_WORDS = re.compile("比分|胜|败|负于|不敌|[大小]组赛|决赛|联赛|战平|领先|落后|逆转|力克|队")
_NAMES = {"985": "一", "996": "一", "211": "幺", "618": "幺", "520": "一", "315": "幺", "666": "一"}
"""Numbers that are names unless they count something, each with how it says 1."""
_EMERGENCY = "报警|急救|电话|火警|指挥"
_SERVICES = re.compile(r"1(?:23\d\d|00[0-18][06])|9[56]\d{3}")
_BEFORE_CODE = re.compile(
    r"(?:电话|手机|号码|热线|拨打|拨|致电|打|错误码|状态码"
    r"|编号|工号|学号|账号|卡号|房间|邮编|验证码|密码|尾号|单号|航班)号?[是为: ]{0,2}$"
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
    is_round = match[0].endswith("00") and not match[2]
    has_lasted = re.search("(了|过去|长达|距今|已有|超过|约|近)$", text_before(match, 2))
    is_span = is_round and (has_lasted or re.match(" ?年[前了]", text_after(match, 3)))
    if is_span or re.match(" ?年[前来的]?(历史|之久)", text_after(match, 5)):
        return None
    return "到".join(map(digits, re.findall(r"\d+", match[0])))


@rule(r"(1[0-2]|0?[1-9])([-/])(3[01]|[12]\d|0?[1-9])\2([12]\d{3})(?!\d)")
def year_last(match: Match) -> str:
    return f"{digits(match[4])}年{cardinal(int(match[1]))}月{cardinal(int(match[3]))}日"


@rule(r"((?:19|20)\d\d)([-/.])(0[1-9]|1[0-2])(?![\d%])")
def year_and_month(match: Match) -> str | None:
    is_dated = match[2] != "." or re.search("时间|日期|期|于|至|自|从", text_before(match, 6))
    is_amount = _MEASURES.match(text_after(match, 3)) or text_after(match, 2) == "赛季"
    return (
        f"{digits(match[1])}年{cardinal(int(match[3]))}月" if is_dated and not is_amount else None
    )


@rule(r"(1[0-2]|[1-9])([/.])(3[01]|[12]\d|0?[1-9])(?:([日号])|(?=放假|开学|截止|上线|发布|当天))")
def month_and_day(match: Match) -> str:
    return f"{cardinal(int(match[1]))}月{cardinal(int(match[3]))}{match[4] or '号'}"


@rule(r"0[1-9](?= ?[月日号])")
def padded_day(match: Match) -> str:
    return digits(match[0][1])


@rule(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?!\d)分?(?i: ?([ap])\.?m(?![a-z])\.?)?")
def time(match: Match) -> str | None:
    if re.search("比分|战胜|击败|以$", text_before(match, 4)):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    half = {"a": "上午", "p": "下午"}.get((match[4] or "").lower(), "")
    parts = (
        ("零" if n < 10 else "") + cardinal(n) + unit
        for n, unit in ((minute, "分"), (second, "秒"))
        if n
    )
    return half + decimal(str(hour), True) + "点" + "".join(parts)


@rule(r"(\d{1,3}):(\d{1,3})(?!\d)")
def ratio(match: Match) -> str:
    return f"{decimal(match[1])}比{decimal(match[2])}"


@rule(r"(\d{1,3})-(\d{1,3})(?![\d%/-]|\.\d)")
def score(match: Match) -> str | None:
    """A range rises, and has a unit or nothing after it."""
    after = text_after(match, 4)
    if _MEASURES.match(after) or re.match("[月日号页章度°A-Za-z=]| =", after):
        return None
    is_score = int(match[1]) >= int(match[2]) or _MATCH_WORDS.search(text_before(match, 8) + after)
    return f"{decimal(match[1])}比{decimal(match[2])}" if is_score else None


@rule(r"[05-9][05](?=后)")
def generation(match: Match) -> str:
    return digits(match[0])


@rule(
    r"(?:\+86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d)|0\d{2,3}[ -]\d{7,8}(?!\d)"
    r"|[48]00-?\d{3}-?\d{4}(?!\d)"
)
def telephone(match: Match) -> str:
    return digits(match[0], "幺")


@rule(r"\d{3,20}(?![\d%]|\.\d)")
def code(match: Match) -> str | None:
    if _MEASURES.match(text_after(match, 3)) and not re.match("[分点]", text_after(match, 1)):
        return None
    before, after = text_before(match, 8), text_after(match, 3)
    is_emergency = match[0] in ("110", "119", "120") and re.search(_EMERGENCY, before[-2:] + after)
    is_called = is_emergency or _SERVICES.fullmatch(match[0]) or _BEFORE_CODE.search(before)
    if is_called or re.match("房间|室|错误|报错", after):
        return digits(match[0], "幺")
    if match[0] in _NAMES and not re.search("[是为有共约第]|[花用]了$|[-~¥$]$", before):
        return digits(match[0], _NAMES[match[0]])
    return digits(match[0]) if len(match[0]) >= 9 and not match[0].endswith("000") else None


@rule(r"(?<=[A-Za-z])\d{1,20}(?![\d%]|\.\d)")
def model(match: Match) -> str | None:
    """After letters, as in G1234 and B5K83D. Alone, one or two digits are a number: A20."""
    if len(match[0]) > 2:
        return digits(match[0], "一" if match[0][0] == "0" else "幺")
    return digits(match[0]) if re.match("[A-Z]", text_after(match, 1)) else None


@rule(rf"({_NUMBER})(?:%?{_TO}({_NUMBER}))? ?([%‰])")
def percent(match: Match) -> str:
    scale = "百分之" if match[3] == "%" else "千分之"
    return "到".join(
        scale + decimal(part).replace("一百", "百", part == "100")
        for part in match.groups()[:2]
        if part
    )


@rule(rf"({_CURRENCY}) ?({_NUMBER})([万亿]{{0,2}})(?:[美欧]?元)?")
def money(match: Match) -> str:
    amount = re.sub(r"\.?0+$", "", match[2]) if "." in match[2] else match[2]
    return decimal(amount or "0", True) + match[3] + _CURRENCIES[match[1]]


@rule(rf"({_NUMBER}) ?({_UNIT}|w)(?![A-Za-z\d])")
def measure(match: Match) -> str | None:
    is_wan = match[2] == "w" or (match[2] == "W" and _MONEY_WORDS.search(text_before(match, 8)))
    return decimal(match[1], True) + ("万" if is_wan else _UNITS[match[2]])


@rule(rf"/(?:({_UNIT})(?![A-Za-z\d])|(?=[斤个件人天月年次份晚吨升米克瓶箱]|小时|公[斤里]|平))")
def per(match: Match) -> str | None:
    is_amount = re.search(r"\d ?[^\d\s,./]{1,3}$", text_before(match, 5))
    return "每" + _UNITS.get(match[1], "") if is_amount else None


@rule(r"(?<=[\dA-Za-z)])\^(\d{1,3})(?!\d)")
def power(match: Match) -> str:
    return {"2": "的平方", "3": "的立方"}.get(match[1], f"的{decimal(match[1])}次方")


@rule(r"(?=[IVX])X{0,3}(?:I[XV]|V?I{0,3})(?=[级卷期类型章部区代])")
def roman(match: Match) -> str | None:
    is_numeral = match[0] and (
        len(match[0]) > 1 or match[0] == "I" or text_before(match, 1) == "第"
    )
    return cardinal(roman_value(match[0])) if is_numeral else None


@rule(r"(\d{1,4})/([1-9]\d{0,3})(?![\d/])")
def fraction(match: Match) -> str:
    if int(match[1]) > max(int(match[2]), 20):  # a pair of readings, as of blood pressure
        return f"{decimal(match[1])}比{decimal(match[2])}"
    return f"{decimal(match[2])}分之{decimal(match[1])}"


@rule(r"\d{1,4}(?:\.\d{1,4}){2,5}(?!\d)")
def version(match: Match) -> str:
    return "点".join(map(decimal if match[0].count(".") == 2 else digits, match[0].split(".")))


@rule(rf"(?<!\d){_NUMBER}")
def number(match: Match) -> str:
    is_ordinal = text_before(match, 2).strip().endswith(("第", "周", "期"))
    after = re.sub(rf"^{_TO}\d+", "", text_after(match, 8))
    counts = _MEASURES.match(after) and not (is_ordinal or after.startswith("年级"))
    return decimal(match[0], bool(counts))


@rule(r"\d{1,30}")
def long_digits(match: Match) -> str:
    return digits(match[0])


@rule(r"[-–~—](?= ?[\d¥$]|周|星期)")
def dash(match: Match) -> str | None:
    before, after = text_before(match, 5), text_after(match, 12)
    if re.search(r"\d ?[^\d\s,.;:(=+]{0,2} ?$|[周期][一二三四五六日]$", before):
        return "减" if re.match(r"[\d. ]+=", after) else "到"
    is_name = re.search("[A-Za-z歼运轰直苏米图]$|[东风红旗]{2}$", before)
    if match[0] != "-" or not after[:1].isdigit() or is_name:
        return None
    return "零下" if re.match(rf"[\d.]+({_TO}-?[\d.]+)? ?(°|度|摄氏)", after) else "负"


@rule(r"[<>!]=|[+×÷&≈≠≥≤±@=π√␂]|(?<=[\dA-Za-z])\.(?=[a-z])|(?<=\d)\*(?=\d)|[<>](?= ?[\w-])")
def sign(match: Match) -> str | None:
    is_quoted = match[0] in "<>" and not re.search(r"\w ?$", text_before(match, 2))
    is_operand = match[0] not in ("<", ">") or re.match(r" ?[\dA-Za-z-]", text_after(match, 2))
    return _SIGNS[match[0]] if is_operand and not is_quoted else None


RULES = (
    *(date, year_last, year_and_month, month_and_day, year, padded_day, time, ratio, telephone),
    *(score, generation, percent, money, model, measure, code, fraction, version, number),
    *(long_digits, dash, per, power, sign),
)
AT_LETTER = (money, roman)
