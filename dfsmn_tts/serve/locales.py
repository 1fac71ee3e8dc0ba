"""A voice's language as Home Assistant may ask for it, which is by an exact match."""

from dfsmn_tts.text.rules import table

_REGIONS = table("""
en=US GB AU CA IE IN NZ ZA; zh=CN TW SG; de=DE AT CH; fr=FR CA BE CH; es=ES MX US AR; pt=PT BR;
nl=NL BE; ar=SA EG; ca=ES; cs=CZ; cy=GB; da=DK; el=GR; et=EE; fa=IR; he=IL; hi=IN; ka=GE; kk=KZ;
ko=KR; nb=NO; sl=SI; sr=RS; sv=SE; sw=KE; uk=UA; vi=VN
""")


def locales_of(tag: str) -> list[str]:
    """`de` → `de`, `de_DE`, `de-DE` and so on. Most languages share their code with a country."""
    language, _, rest = tag.partition("-")
    regions = [rest] if rest else _REGIONS.get(language, language.upper()).split()
    return [language, *(f"{language}{mark}{region}" for region in regions for mark in "_-")]
