"""Readings that the characters on either side settle, whichever way the words were cut."""

import re
from functools import cache

from dfsmn_tts.text.rules import table
from dfsmn_tts.text.zh.neutral import FULL_ZI

_COUNT = "[一两二三四五六七八九十百千万几每哪]"
_TITLE = "(?:先生|女士|小姐|老师|教授|经理|医生|主任|同学|师傅|总|阿姨|校长|律师)"
_SURNAMES = table("""
曾=zeng1; 单=shan4; 解=xie4; 仇=qiu2; 区=ou1; 查=zha1; 朴=piao2; 任=ren2; 华=hua4; 盖=ge3; 纪=ji3;
缪=miao4; 翟=zhai2; 乐=yue4
""")
# Each character's readings, with what must stand before it and after it.
_RULES = {
    "只": [
        ("zhi1", _COUNT, "(?![是有能要好会])"),
        ("zhi3", "[我你您他她它们就也还却都]", "(?![身字言])"),
    ],
    "长": [
        ("chang2", "[很太多最么更较真挺]", "(?![大辈得出])"),
        ("zhang3", "(?<![特专延漫擅])", "[高胖大满]了|得[很真太好像漂不]|出了"),
        ("chang2", "(?<![校部组班家队市县局院成生增])", "文本|视频|按|时间|距离|头发"),
    ],
    "重": [
        (
            "chong2",
            "(?<![严尊体比加沉注看隆])",
            "试|装|启|置|连|发|播|写|做|来|命名|定向|拨|传|录|开",
        )
    ],
    "调": [
        (
            "tiao2",
            "(?<![强声语音单格曲协借抽])",
            "[亮暗大小高低快慢成]|到[零一二两三四五六七八九十最]|音量",
        )
    ],
    "还": [
        ("huan2", "", "[我你他她]们?的?[钱书款]|[钱款债贷]|清|不起了?$"),
        ("hai2", "(?<![归偿退交返奉生送难不])", "不(?![起上清了完还]|$)|[没是有很挺能会想]|记得"),
    ],
    "为": [("wei4", "(?<![认以作成称视变行改设选封尊立])", "[我你您他她]|大家")],
    "当": [("dang1", "^", "[我你您他她它]们?(?![没是不们])")],
    "中": [("zhong1", "在.{2,5}", "$")],
    "干": [("gan4", "(?<![饼若晒擦吹烘晾相])", "什么|啥|嘛|活|[点些]儿?(?:什么|啥)")],
    "行": [
        ("hang2", f"第{_COUNT}+|[首末换空]", "(?![动为人政程驶业李星])"),
        ("hang2", _COUNT, "代码|字|文字|命令|数据"),
        ("xing2", "[就不也还都才]", "[了吗吧啊]|$"),
    ],
    "转": [("zhuan3", "[左右]", "(?![转了圈悠])")],
    "着": [("zhao2", "[睡找够猜点][得不]", ""), ("zhao2", "睡", "了|觉")],
    "觉": [("jiao4", "睡[得不个一了]?着?", "(?!得)")],
    "得": [
        ("de5", "[看听睡找做吃走想说跑拿买]", "[出着到懂见清完起动]"),
        ("dei3", "[我你您咱还就可总也]|[我你咱]们", "(?![了到过的奖分病意知罪出以救不第]|$)"),
    ],
    "数": [("shu3", "", "[一了]数"), ("shu3", "数[一了]", "")],
    "教": [
        ("jiao4", "", "[育师室授材]"),
        ("jiao1", "", "教|[我你他她]"),
        ("jiao1", "教", "(?!学)"),
    ],
    "咋": [("za3", "(?<!羽)", "(?![呼唬舌咋])")],
    "劲": [("jin4", "[有没使股带起费来用]|[这那]个?", "(?![旅敌草松风歌舞爆])")],
    "卷": [("juan4", f"第{_COUNT}+", "")],
}


def by_neighbours(text: str, place: int) -> str | None:
    """`text` is one phrase."""
    character, before = text[place], text[max(0, place - 6) : place]
    if character == "子":
        return "zi3" if before[-1:] + character in FULL_ZI else None
    for reading, behind, ahead in _rules(character):
        if behind.search(before) and ahead.match(text, place + 1):
            return reading
    return None


@cache
def _rules(character: str) -> list[tuple[str, re.Pattern[str], re.Pattern[str]]]:
    rules = list(_RULES.get(character, ()))
    if surname := _SURNAMES.get(character):
        rules += [(surname, "姓", ""), (surname, "^|[是和找请给跟的位问]", _TITLE)]
    return [(r, re.compile(f"(?:{behind})$"), re.compile(ahead)) for r, behind, ahead in rules]
