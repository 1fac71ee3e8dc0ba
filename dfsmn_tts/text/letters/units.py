"""What a voice learns in place of phones: letters with their accents, and a lexicon's IPA.

A sound of IPA is written between slashes, since /e/ need not be what the letter e says.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from dfsmn_tts.text.rules import table
from dfsmn_tts.text.words import Pronunciation, Syllable

_ACCENTS = "\u0300-\u036f"
_LETTER = re.compile(rf"(\+?)(.)([{_ACCENTS}]*)")
_SILENT = "ʼ\u0640"  # an apostrophe and Arabic's filler, which Unicode counts as letters
_CYRILLIC_STRESS = re.compile("([аеиоуыэюяєі])\u0301")  # which may also be typed з+амок
_SOUND = re.compile(f"(.(?:[\u035c\u0361].)?)([{_ACCENTS}ʰ-ʸˠ-ˤːˑ˥-˩]*)")
_NOT_SOUNDS = re.compile(r"[\s./\[\]()‿-]")
_STRESSES = {"ˈ": 1, "'": 1, "ˌ": 2}
_VOWELS = frozenset(
    "aeiouyæøœıəɐɑɒɔɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏ"  # Latin and IPA
    "аеиоуыэюяєіәөүұ"
    "αεηιουω"
    "աեէըիոօ"
    "აეიოუ"
)
_VOWEL_NAME = re.compile(r"VOWEL|JUNGSEONG|SYLLAB(LE|ICS)|KANA| LETTER ([AEIOU]{1,2})$")
_USUAL_SOUNDS = table("A=AA; E=EH; I=IY; O=OW; U=UW; C Q=K; H=HH; J=Y; X=S")
_DOTTED_I = str.maketrans("İI", "iı")
_HAS_DOTLESS_I = ("tr", "az")


def from_spelling(word: str, language: str) -> Pronunciation:
    """Hangul's syllables come apart, and an Indic vowel sign stands alone."""
    if language.partition("-")[0] in _HAS_DOTLESS_I:
        word = unicodedata.normalize("NFC", word).translate(_DOTTED_I)
    apart = unicodedata.normalize("NFKD", word.lower().replace("ς", "σ"))
    apart = _CYRILLIC_STRESS.sub(r"+\1", apart)
    return _syllables(
        [
            (unicodedata.normalize("NFC", letter + accents), len(stress))
            for stress, letter, accents in _LETTER.findall(apart)
            if unicodedata.category(letter)[0] in "LM" and letter not in _SILENT
        ]
    )


def from_units(units: Iterable[str]) -> Pronunciation:
    return _syllables([(unicodedata.normalize("NFC", unit), 0) for unit in units])


def from_ipa(ipa: str) -> Pronunciation:
    sounds, stress = [], 0
    for symbol, marks in _SOUND.findall(_NOT_SOUNDS.sub("", unicodedata.normalize("NFD", ipa))):
        if symbol in _STRESSES:
            stress = _STRESSES[symbol]
            continue
        unit = f"/{unicodedata.normalize('NFC', symbol + marks)}/"
        sounds.append((unit, stress if _is_vowel(unit) else 0))
        stress = 0 if _is_vowel(unit) else stress
    return _syllables(sounds)


def nearest(unit: str) -> list[list[str]]:
    """What may stand in for a unit that a voice never saw, the best first."""
    parts = unicodedata.normalize("NFD", unit.strip("/"))
    shorter = [unicodedata.normalize("NFC", parts[:n]) for n in range(len(parts), 0, -1)]
    as_sounds = [[f"/{each}/"] for each in shorter] if unit.startswith("/") else []
    return [*as_sounds, *([each] for each in shorter), list(unit.casefold())]  # ß is ss


def classes_of(units: Iterable[str]) -> dict[str, list[str]]:
    """A letter shares what it learns with its other accents, and an accent with other letters."""
    return {
        unit: [
            "vowel" if _is_vowel(unit) else "consonant",
            *dict.fromkeys(unicodedata.normalize("NFD", unit.strip("/"))[:8]),
        ]
        for unit in sorted(set(units))
    }


def in_english(unit: str) -> str:
    """A guess at its sound in ARPAbet, from a name such as CYRILLIC SMALL LETTER SHA."""
    name = unicodedata.name(unicodedata.normalize("NFD", unit.strip("/"))[0], "").split(" WITH")[0]
    pattern = "[AEIOU]" if _is_vowel(unit) else "[CSZ]H|[^AEIOU]"
    found = re.search(pattern, name.rpartition(" ")[2])
    return _USUAL_SOUNDS.get(found[0], found[0]) if found and found[0].isalpha() else "IY"


def _is_vowel(unit: str) -> bool:
    base = unicodedata.normalize("NFD", unit.strip("/"))[0]
    return unit != "й" and (base in _VOWELS or bool(_VOWEL_NAME.search(unicodedata.name(base, ""))))


def _syllables(sounds: Sequence[tuple[str, int]]) -> Pronunciation:
    """One for each run of vowels, from the consonant before it. That is near enough for timing."""
    vowels = [_is_vowel(unit) for unit, _ in sounds]
    runs = [n for n, is_vowel in enumerate(vowels) if is_vowel and not (n and vowels[n - 1])]
    edges = [0, *(first - 1 for first in runs[1:]), len(sounds)] if sounds else []
    return tuple(
        Syllable(tuple(unit for unit, _ in part), max(stress for _, stress in part))
        for part in (sounds[first:end] for first, end in pairwise(edges))
    )
