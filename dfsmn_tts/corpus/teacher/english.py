"""An English word in Kokoro's notation: IPA, with one letter for each diphthong."""

from collections.abc import Sequence

from dfsmn_tts.text.en.phones import VOWELS
from dfsmn_tts.text.words import Token

_PAIRS = """
AA ɑ  AE æ  AH ʌ  AO ɔ  AW W  AY I  EH ɛ  ER ɜɹ  EY A  IH ɪ  IY i  OW O  OY Y  UH ʊ  UW u
B b  CH ʧ  D d  DH ð  F f  G ɡ  HH h  JH ʤ  K k  L l  M m  N n  NG ŋ  P p  R ɹ  S s  SH ʃ
T t  TH θ  V v  W w  Y j  Z z  ZH ʒ
""".split()
_SYMBOLS = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
_UNSTRESSED_SYMBOLS = {"AH": "ə", "ER": "əɹ"}
_STRESS_MARKS = ("", "ˈ", "ˌ")
_FLAP = "T"
# Kokoro was trained on these forms: before a consonant, and before a vowel.
_WEAK_FORMS = {"a": ("ɐ", "ɐ"), "an": ("ɐn", "ɐn"), "to": ("tə", "tʊ")}


def english_word(token: Token, next_in_phrase: Token | None) -> str:
    syllables = token.pronunciations[0]
    if not (token.is_function_word and next_in_phrase and len(syllables) == 1):
        return _spell(token, _STRESS_MARKS)
    if token.spoken in _WEAK_FORMS:
        before_consonant, before_vowel = _WEAK_FORMS[token.spoken]
        return before_vowel if next_in_phrase.phones[0] in VOWELS else before_consonant
    return _spell(token, ("", "", ""))


def _spell(token: Token, stress_marks: Sequence[str]) -> str:
    sounds = [(phone, stress) for phones, stress in token.pronunciations[0] for phone in phones]
    symbols = []
    for place, (phone, stress) in enumerate(sounds):
        if phone in VOWELS:
            reduced = _UNSTRESSED_SYMBOLS.get(phone) if stress == 0 else None
            symbols.append(stress_marks[stress] + (reduced or _SYMBOLS[phone]))
        else:
            symbols.append(_FLAP if _is_flap(sounds, place) else _SYMBOLS[phone])
    return "".join(symbols)


def _is_flap(sounds: Sequence[tuple[str, int]], place: int) -> bool:
    """A "t" between a vowel or "r" and an unstressed vowel, as in "water" but not in "button"."""
    if sounds[place][0] != "T" or not 0 < place < len(sounds) - 1:
        return False
    before, (after, stress) = sounds[place - 1][0], sounds[place + 1]
    is_glottal = [phone for phone, _ in sounds[place + 1 : place + 3]] == ["AH", "N"]
    follows_vowel = before in VOWELS or before == "R"
    return follows_vowel and after in VOWELS and stress == 0 and not is_glottal
