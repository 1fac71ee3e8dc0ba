"""ARPAbet: phonetic classes, and syllables by the maximal onset principle."""

from collections.abc import Sequence

from dfsmn_tts.text.words import Pronunciation, Syllable, classes_by_phone

_CLASSES = {
    "vowel": "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW",
    "diphthong": "AW AY EY OW OY",
    "lax": "AE AH EH IH UH",
    "high": "IH IY UH UW W Y",
    "low": "AA AE AO AW AY",
    "front": "AE EH EY IH IY Y",
    "back": "AA AO OW OY UH UW W",
    "rounded": "AO AW OW OY UH UW W",
    "rhotic": "ER R",
    "stop": "B CH D G JH K P T",
    "fricative": "CH DH F HH JH S SH TH V Z ZH",
    "sibilant": "CH JH S SH Z ZH",
    "nasal": "M N NG",
    "approximant": "L R W Y",
    "voiceless": "CH F HH K P S SH T TH",
    "labial": "B F M P V W",
    "dental": "DH TH",
    "alveolar": "D L N S T Z",
    "palatal": "CH JH SH Y ZH",
    "velar": "G K NG",
}
PHONE_CLASSES = classes_by_phone(_CLASSES)
VOWELS = frozenset(_CLASSES["vowel"].split())

_CLUSTERS = (
    "P R,T R,K R,B R,D R,G R,F R,TH R,SH R,P L,K L,B L,G L,F L,S L,T W,K W,D W,G W,S W,TH W,"
    "P Y,K Y,B Y,G Y,F Y,V Y,M Y,HH Y,HH W,S P,S T,S K,S F,S M,S N,"
    "S P R,S P L,S P Y,S T R,S K R,S K W,S K L,S K Y"
)
_ONSETS = frozenset(
    [(), *((phone,) for phone in PHONE_CLASSES if phone != "NG")]
    + [tuple(cluster.split()) for cluster in _CLUSTERS.split(",")]
)


def syllabify(arpabet: Sequence[str]) -> Pronunciation:
    """`["HH", "AH0", "L", "OW1"]` → HH AH (unstressed), L OW (stressed)."""
    phones = tuple(phone.rstrip("012") for phone in arpabet)
    nuclei = [n for n, phone in enumerate(phones) if phone in VOWELS]
    if not nuclei:
        return (Syllable(phones, 0),)
    syllables, start = [], 0
    for nucleus, following in zip(nuclei, [*nuclei[1:], len(phones)], strict=True):
        end = nucleus + 1 if following < len(phones) else following
        while phones[end:following] not in _ONSETS:
            end += 1
        syllables.append(Syllable(phones[start:end], int(arpabet[nucleus][-1])))
        start = end
    return tuple(syllables)


def arpabet(pronunciation: Pronunciation) -> list[str]:
    """The inverse of `syllabify`."""
    return [
        f"{phone}{stress}" if phone in VOWELS else phone
        for phones, stress in pronunciation
        for phone in phones
    ]


_LETTER_NAMES = """
EY1, B IY1, S IY1, D IY1, IY1, EH1 F, JH IY1, EY1 CH, AY1, JH EY1, K EY1, EH1 L, EH1 M, EH1 N,
OW1, P IY1, K Y UW1, AA1 R, EH1 S, T IY1, Y UW1, V IY1, D AH1 B AH0 L Y UW0, EH1 K S, W AY1, Z IY1
""".split(",")


def letter_names(letters: str) -> list[str]:
    names = (_LETTER_NAMES[ord(letter) - ord("a")] for letter in letters.lower() if letter != "'")
    return " ".join(names).split()
