"""Pinyin as initials, finals and tones. Tone 5 is neutral, `v` is ü, and erhua is `nar3`."""

import re
import unicodedata
from functools import cache

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.words import Syllable, classes_by_phone

# After z, c, s the final i is written ii here, and after zh, ch, sh, r it is iii.
_CLASSES = {
    "initial": "b p m f d t n l g k h j q x zh ch sh r z c s",
    "stop": "b p d t g k j q zh ch z c",
    "aspirated": "p t k q ch c",
    "fricative": "f h x sh s j q zh ch z c",
    "sonorant": "m n l r",
    "labial": "b p m f",
    "alveolar": "d t n l z c s ii",
    "velar": "g k h",
    "palatal": "j q x",
    "retroflex": "zh ch sh r iii er",
    "starts open": "a ai an ang ao e ei en eng er o ou",
    "starts i": "i ia ian iang iao ie in ing iong iou",
    "starts u": "u ua uai uan uang uei uen ueng uo ong",
    "starts v": "v van ve vn iong",
    "low": "a ai an ang ao ia iang iao ua uai uan uang",
    "mid front": "ei ian ie uei van ve",
    "mid back": "e en eng er o ou iou uen ueng uo",
    "ends i": "ai ei i uai uei v",
    "ends u": "ao iao iou o ou u uo",
    "ends n": "an en ian in uan uen van vn",
    "ends ng": "ang eng iang ing iong ong uang ueng",
}
PHONE_CLASSES = classes_by_phone(_CLASSES)
_FINALS = PHONE_CLASSES.keys() - set(_CLASSES["initial"].split())
_SYLLABLE = re.compile(r"([zcs]h|[bpmfdtnlgkhjqxrzcs])?([a-z]*?)(r?)([1-5])")
_WITHOUT_INITIAL = (("yi", "i"), ("yu", "v"), ("y", "i"), ("wu", "u"), ("w", "u"))
_SHORTENED = {"iu": "iou", "ui": "uei", "un": "uen", "ue": "ve", "io": "iou", "uong": "ueng"}
_HUMS = re.compile("^h?(?:m|ng?)(?=[1-5])")
_TONE_MARKS = dict(zip("\u0304\u0301\u030c\u0300", "1234", strict=True))


@cache
def numbered(marked: str) -> str:
    """`nǚ` or `nu:3` → `nv3`."""
    letters = (
        unicodedata.normalize("NFD", marked.lower()).replace("u\u0308", "v").replace("u:", "v")
    )
    tone = next((_TONE_MARKS.get(c, c) for c in letters if c in _TONE_MARKS or c in "12345"), "5")
    return _HUMS.sub("en", re.sub("[^a-z]", "", letters) + tone)


@cache
def syllable(pinyin: str) -> Syllable:
    if not (match := _SYLLABLE.fullmatch(pinyin)):
        raise TextError(f"{pinyin!r} is not a syllable of pinyin")
    initial, final, erhua, tone = match.groups()
    if not initial:
        final = next(
            (new + final[len(old) :] for old, new in _WITHOUT_INITIAL if final.startswith(old)),
            final,
        )
        final, erhua = ("er", "") if final + erhua == "er" and pinyin[0] == "e" else (final, erhua)
    elif initial in "jqx" and final.startswith("u"):
        final = "v" + final[1:]
    elif final == "i" and initial[0] in "zcsr":
        final = "ii" if initial in "zcs" else "iii"
    if (final := _SHORTENED.get(final, final)) not in _FINALS:
        raise TextError(f"{pinyin!r} is not a syllable of pinyin")
    return Syllable(tuple(filter(None, (initial, final, erhua and "er"))), int(tone) % 5)


def marked_phones(sounds: Syllable) -> list[str]:
    """With the tone after the final: `n`, `a3`, `er` for `nar3`."""
    phones = list(sounds.phones)
    final = 0 if phones[0] in _FINALS else 1
    phones[final] += str(sounds.accent or 5)
    return phones


def parse(written: str) -> list[str]:
    """Syllables with tone numbers or marks, apart by spaces or by their numbers."""
    syllables = [numbered(part) for part in re.findall(r"[^\s\d'-]+\d?", written)]
    if not 0 < len(syllables) <= 60 or re.search("[06-9]", written):
        raise TextError(f"{written[:40]!r} is not 1 to 60 syllables of pinyin")
    for each in syllables:
        syllable(each)
    return syllables
