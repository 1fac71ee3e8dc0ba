"""Pronounces possessives, inflections and compounds from the words that they are made of."""

import re
from collections.abc import Callable, Iterator

from dfsmn_tts.text.en.phones import PHONE_CLASSES

Phones = list[str]
LookUp = Callable[[str], Phones | None]

_MIN_STEM, _MIN_AFTER_PREFIX = 3, 5
_NAME_ENDINGS = ("man", "men", "land", "son", "ton", "den", "let")  # whose vowel is reduced
# Endings that leave their word as it was. The sounds of -s and -ed depend on the last phone.
_CLITICS = {"'s": "s", "'": "", "'ll": "AH0 L", "'d": "AH0 D", "'ve": "AH0 V", "'re": "ER0"}
_ENDINGS = {
    **{"s": "s", "es": "s", "ed": "ed", "ing": "IH0 NG", "er": "ER0"},
    **{"est": "AH0 S T", "ly": "L IY0", "ness": "N AH0 S", "less": "L AH0 S", "ful": "F AH0 L"},
    **{"ment": "M AH0 N T", "able": "AH0 B AH0 L", "ish": "IH0 SH", "ism": "IH2 Z AH0 M"},
    "ably": "AH0 B L IY0",
}
_PREFIXES = {
    **{"un": "AH0 N", "non": "N AA2 N", "re": "R IY0", "pre": "P R IY0", "mis": "M IH0 S"},
    **{"over": "OW2 V ER0", "under": "AH2 N D ER0", "anti": "AE2 N T IY0", "sub": "S AH0 B"},
    **{"multi": "M AH2 L T IY0", "micro": "M AY2 K R OW0", "semi": "S EH2 M IY0"},
}
# British spellings, which the dictionary mostly lacks.
_RESPELLINGS = (
    ("(?<=..)our", "or"),
    ("oeuvr(?=e|ing)e?", "euver"),
    ("(?<=..[iy])s(?=e|ing|ation)", "z"),
    ("(?<=[tb])re(?=s?$)", "er"),
    ("(?<=..e)ll(?=ed|ing|er)", "l"),
    ("(?<=..)ence(?=s?$)", "ense"),
)
_ELISION = re.compile("(?<=..[^aeiou])'(?=[^aeiou])")  # as in partic'lar


def split_clitic(word: str) -> tuple[str, str]:
    """`"nasa's"` → `("nasa", "'s")`."""
    stem, apostrophe, rest = word.rpartition("'")
    return (stem, apostrophe + rest) if stem and apostrophe + rest in _CLITICS else (word, "")


def attach(phones: Phones, clitic: str) -> Phones:
    return _extend(phones, _CLITICS[clitic]) if clitic else phones


def derive(word: str, look_up: LookUp) -> Phones | None:
    def known(part: str) -> Phones | None:
        return look_up(part) or _inflected(part, look_up)

    if word.endswith("in") and (found := look_up(f"{word}g")) and found[-2:] == ["IH0", "NG"]:
        return [*found[:-1], "N"]  # as in gettin'
    respellings = {word: None}
    for pattern, american in _RESPELLINGS:
        respellings |= {re.sub(pattern, american, spelling): None for spelling in respellings}
    if _ELISION.search(word):
        respellings |= {_ELISION.sub(vowel, word): None for vowel in "eaoui"}
    for respelled in list(respellings)[1:]:
        if found := known(respelled):
            return found
    if found := _inflected(word, look_up) or _inflected(word, known, only_plural=True):
        return found
    for prefix, sounds in _PREFIXES.items():
        rest = word.removeprefix(prefix)
        if rest != word and len(rest) >= _MIN_AFTER_PREFIX and (found := known(rest)):
            return sounds.split() + found
    cuts = range(_MIN_STEM, len(word) - _MIN_STEM + 1) if len(word) > 2 * _MIN_STEM else ()
    for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word))):
        head, tail = word[:cut], word[cut:]
        if (first := look_up(head)) and (second := known(tail)) and tail not in _NAME_ENDINGS:
            stems = (
                stem
                for e in _ENDINGS
                if tail.endswith(e)
                for stem in _stems(tail.removesuffix(e), e)
            )
            if _is_ordinary(head, look_up) and any(
                _is_ordinary(s, look_up) for s in (tail, *stems)
            ):
                return first + [phone.replace("1", "2") for phone in second]
    return None


def _is_ordinary(word: str, look_up: LookUp) -> bool:
    """Most of the dictionary is names, which would split any long word. Ordinary words inflect."""
    if len(word) < _MIN_STEM:
        return False
    bases = (word.removesuffix("e"), word + word[-1])
    forms = [(word + "s", word + "es"), (word + "'s",), (word + "ly", word + "less", word + "y")]
    forms += [tuple(base + ending for base in bases) for ending in ("ed", "ing")]
    return sum(any(map(look_up, spellings)) for spellings in forms) >= 2 + (len(word) == _MIN_STEM)


def _inflected(word: str, look_up: LookUp, only_plural: bool = False) -> Phones | None:
    for ending in ("s",) if only_plural else _ENDINGS:
        if word.endswith(ending):
            for stem in _stems(word.removesuffix(ending), ending):
                if len(stem) >= _MIN_STEM and (phones := look_up(stem)):
                    return _extend(phones, _ENDINGS[ending])
    return None


def _stems(base: str, ending: str) -> Iterator[str]:
    """The spellings that `base` may have had before `ending` was added."""
    if ending == "s":
        yield from () if base.endswith("s") else (base,)
    elif base.endswith("i"):
        yield base[:-1] + "y"
    elif ending == "es":
        yield from (base,) if base.endswith(("s", "x", "z", "ch", "sh", "o")) else ()
    elif ending[0] not in "aei":
        yield base
    elif re.search(r"([^aeiouls])\1$", base):
        yield from (base[:-1], base)
    else:
        yield from (base + "e", base)


def _extend(phones: Phones, sounds: str) -> Phones:
    last = phones[-1].rstrip("012")
    voiceless = "voiceless" in PHONE_CLASSES[last]
    if sounds == "s":
        sounds = "IH0 Z" if "sibilant" in PHONE_CLASSES[last] else "S" if voiceless else "Z"
    elif sounds == "ed":
        sounds = "IH0 D" if last in ("T", "D") else "T" if voiceless else "D"
    elif sounds == "L IY0" and phones[-1] == "IY0":
        phones = [*phones[:-1], "AH0"]
    added = sounds.split()
    return phones + added[added[:1] == [last] == ["L"] :]
