"""Latin letters and English words, in the nearest Mandarin syllables."""

import re
from functools import cache, lru_cache

from dfsmn_tts.text.en import English
from dfsmn_tts.text.rules import table
from dfsmn_tts.text.words import Syllable
from dfsmn_tts.text.zh import dictionary
from dfsmn_tts.text.zh.pinyin import numbered

LETTERS = table("""
a=ei1; b=bi4; c=xi1; d=di4; e=yi4; f=ai2 fu5; g=ji4; h=ai2 qu5; i=ai4; j=zhei4; k=kei4; l=ai2 lou5;
m=ai2 mu5; n=en1; o=ou1; p=pi4; q=kou4; r=a4 er5; s=ai2 si5; t=ti4; u=you1; v=wei1; w=da2 bu5 liu5;
x=ai2 ke5 si5; y=wai4; z=zei4
""")
# Each consonant's initials, the nearest first; and the syllable that it makes alone.
_CONSONANTS = table("""
B=b bu; CH=ch q qi; D=d de; DH=z d ze; F=f h fu; G=g j ge; HH=h x he; JH=zh j ji; K=k q ke; L=l er;
M=m mu; N=n en; NG=n en; P=p pu; R=r l er; S=s x si; SH=sh x shi; T=t te; TH=s x si; V=w fu; W=w wu;
Y=y yi; Z=z j zi; ZH=r j ri
""")
_VOWELS = table("""
AA=a ia; AE=ai a ie; AH=e a o ie; AO=ao uo o iao a; AW=ao iao a; AY=ai ei a ia;
EH=ai ei ie e; ER=e o u ie; EY=ei ai ie e; IH=i ei; IY=i ei; OW=ou uo o iu;
OY=uo o ou; UH=u; UW=u iu ou
""")
_BEFORE_NASAL = table(
    "AA AE AO AW AY=an ian; AH EH ER EY=en an in; IH IY=in en; OW OY UH UW=un en an"
)


@cache
def _english() -> English:
    return English({})


@cache
def _syllables() -> frozenset[str]:
    readings = dictionary.characters()
    common = {readings[code].partition(",")[0] for code in readings if 0x4E00 <= code < 0x9FA5}
    return frozenset(numbered(marked)[:-1] for marked in common)


@lru_cache(4096)
def transliterate(word: str) -> tuple[str, ...]:
    if len(word) == 1 or (word.isupper() and len(word) <= 2):
        return tuple(" ".join(LETTERS[letter] for letter in word.lower()).split())
    pinyin: list[str] = []
    for token in (token for each in _english().words(word) for token in each.tokens):
        if token.spoken in LETTERS:
            pinyin += LETTERS[token.spoken].split()
        else:
            pinyin += [part for syllable in token.pronunciations[0] for part in _nearest(syllable)]
    return tuple(pinyin)


def _nearest(syllable: Syllable) -> list[str]:
    phones = list(syllable.phones)
    vowel = next((n for n, phone in enumerate(phones) if phone in _VOWELS), None)
    if vowel is None:
        return _alone(phones)
    onset, coda = phones[:vowel], phones[vowel + 1 :]
    finals = _VOWELS[phones[vowel]].split()
    if coda[:1] in (["N"], ["NG"]):
        ending = "g" if coda.pop(0) == "NG" else ""
        finals = [final + ending for final in _BEFORE_NASAL[phones[vowel]].split()] + finals
    initials = _CONSONANTS[onset[-1]].split()[:-1] if onset else ["", "y", "w"]
    # An i after these is another vowel altogether.
    options = (i + f for i in initials for f in finals if not re.fullmatch("([zcs]h?|r)i", i + f))
    core = next((option for option in options if option in _syllables()), None)
    middle = [*_alone(onset[:-1]), core] if core else [*_alone(onset), finals[0]]
    return [*middle[:-1], middle[-1] + "14"[syllable.accent != 1], *_alone(coda)]


def _alone(consonants: list[str]) -> list[str]:
    return [_CONSONANTS[consonant].split()[-1] + "5" for consonant in consonants]
