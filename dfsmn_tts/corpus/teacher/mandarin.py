"""A Mandarin word in Kokoro's notation: IPA, with an arrow for the tone after each vowel."""

import re

from dfsmn_tts.text.rules import table
from dfsmn_tts.text.words import Syllable, Token

_SYMBOLS = table("""
b=p; p=pʰ; m=m; f=f; d=t; t=tʰ; n=n; l=l; g=k; k=kʰ; h=x; j=ʨ; q=ʨʰ; x=ɕ; zh=ꭧ; ch=ꭧʰ; sh=ʂ; r=ɻ;
z=ʦ; c=ʦʰ; s=s; a=a; ai=ai; an=an; ang=aŋ; ao=au; e=ɤ; ei=ei; en=ən; eng=əŋ; er=ɚ; o=ɔ; ou=ou;
i=i; ii iii=ɨ; ia=ja; ian=jɛn; iang=jaŋ; iao=jau; ie=je; in=in; ing=iŋ; iong=jʊŋ; iou=jou; u=u;
ua=wa; uai=wai; uan=wan; uang=waŋ; uei=wei; uen=wən; ueng=wəŋ; uo=wo; ong=ʊŋ; v=y; van=ɥɛn; ve=ɥe;
vn=yn
""")
_TONES = ("", "→", "↗", "↓", "↘")
_CODA = re.compile("(?<=.)[nŋ]?ɚ?$|$")


def mandarin_word(token: Token, _: Token | None) -> str:
    return "".join(map(_spell, token.pronunciations[0]))


def _spell(syllable: Syllable) -> str:
    phones = syllable.phones
    if phones[1:2] == ("o",):  # bo is said as buo
        phones = (phones[0], "uo", *phones[2:])
    sounds = "".join(_SYMBOLS[phone] for phone in phones)
    return _CODA.sub(lambda coda: _TONES[syllable.accent] + coda[0], sounds, count=1)
