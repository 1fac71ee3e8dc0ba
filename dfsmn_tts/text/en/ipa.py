"""Pronunciations as people write them, in ARPAbet or IPA."""

import re
import unicodedata

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.en.phones import PHONE_CLASSES, VOWELS
from dfsmn_tts.text.utterances import MAX_PHONES

_TABLE = """
AA ɑ ɒ a; AE æ; AH ʌ ə ɐ; AO ɔ; AW aʊ; AY aɪ ʌɪ; EH ɛ e; ER ɚ ɝ ɜ ɜɹ ɜr ɜ˞ ə˞;
EY eɪ; IH ɪ ɨ ᵻ; IY i;
OW oʊ əʊ o; OY ɔɪ; UH ʊ; UW u ʉ; B b; CH tʃ ʧ; D d; DH ð; F f; G ɡ g; HH h; JH dʒ ʤ; K k x; L l ɫ;
M m; N n; NG ŋ; P p; R ɹ r; S s; SH ʃ; T t ɾ ʔ; TH θ; V v; W w ʍ; Y j; Z z; ZH ʒ
"""
_PHONES = {symbol: row.split()[0] for row in _TABLE.split(";") for symbol in row.split()[1:]}
_STRESSES = {"ˈ": "1", "'": "1", "ˌ": "2"}
_X_SAMPA = dict(
    zip(
        [*'A{VOEIU@3QDNSTZ4?56"%', "r\\", "3`", "@`"],
        "ɑæʌɔɛɪʊəɜɒðŋʃθʒɾʔɫɐˈˌɹɝɚ",
        strict=True,
    )
)
_IGNORED = re.compile(r"[\s./\[\]ːˑ:ʰ‿\u0300-\u036f-]")
_SYMBOL = re.compile("|".join([*sorted(_PHONES, key=len, reverse=True), "."]))


def from_ipa(ipa: str) -> list[str]:
    spelled_out = re.sub("(.)\u0329", r"ə\1", unicodedata.normalize("NFD", ipa))  # syllabic n, l
    phones, stress = [], "0"
    for symbol in _SYMBOL.findall(_IGNORED.sub("", spelled_out)):
        if symbol in _STRESSES:
            stress = _STRESSES[symbol]
        elif symbol not in _PHONES:
            raise TextError(f"{symbol!r} in {ipa!r} is not an English sound in IPA")
        elif _PHONES[symbol] in VOWELS:
            phones.append(_PHONES[symbol] + stress)
            stress = "0"
        else:
            phones.append(_PHONES[symbol])
    return _stressed(_checked(phones))


def from_x_sampa(written: str) -> list[str]:
    return from_ipa(re.sub(r"r\\|[3@]`|.", lambda sign: _X_SAMPA.get(sign[0], sign[0]), written))


def from_arpabet(written: str) -> list[str]:
    """Stress digits may be left out; the first vowel then takes the stress."""
    phones = []
    for phone in written.upper().split():
        name, stress = (phone[:-1], phone[-1]) if phone[-1] in "012" else (phone, "")
        if name not in PHONE_CLASSES or (stress and name not in VOWELS):
            raise TextError(f"{phone!r} in {written!r} is not an ARPAbet phone")
        phones.append(name + (stress or ("0" if name in VOWELS else "")))
    return _checked(phones if re.search(r"\d", written) else _stressed(phones))


def _checked(phones: list[str]) -> list[str]:
    if not 0 < len(phones) <= MAX_PHONES:
        raise TextError(f"a pronunciation has 1 to {MAX_PHONES} phones, not {len(phones)}")
    return phones


def _stressed(phones: list[str]) -> list[str]:
    vowels = [n for n, phone in enumerate(phones) if phone[-1].isdigit()]
    if vowels and not any(phone.endswith("1") for phone in phones):
        phones[vowels[0]] = phones[vowels[0]][:-1] + "1"
    return phones
