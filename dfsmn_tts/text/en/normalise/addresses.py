"""Ways to reach someone: telephone numbers, streets, e-mail, web addresses and file names."""

import re

from dfsmn_tts.text.en.normalise import letters
from dfsmn_tts.text.en.normalise.context import END, word_before
from dfsmn_tts.text.en.normalise.numerals import decimal, digits, year
from dfsmn_tts.text.rules import Match, rule, table, text_after, text_before

STATES = table("""
AL=alabama; AK=alaska; AZ=arizona; AR=arkansas; CA=california; CO=colorado; CT=connecticut;
DE=delaware; FL=florida; GA=georgia; HI=hawaii; ID=idaho; IL=illinois; IN=indiana; IA=iowa;
KS=kansas; KY=kentucky; LA=louisiana; ME=maine; MD=maryland; MA=massachusetts; MI=michigan;
MN=minnesota; MS=mississippi; MO=missouri; MT=montana; NE=nebraska; NV=nevada; NH=new hampshire;
NJ=new jersey; NM=new mexico; NY=new york; NC=north carolina; ND=north dakota; OH=ohio;
OK=oklahoma; OR=oregon; PA=pennsylvania; RI=rhode island; SC=south carolina; SD=south dakota;
TN=tennessee; TX=texas; UT=utah; VT=vermont; VA=virginia; WA=washington; WV=west virginia;
WI=wisconsin; WY=wyoming
""")
_ALSO_WORDS = ("OK", "OR", "IN", "ME", "HI", "OH", "ID", "MD", "MA", "MS", "LA", "PA")
MARKS = table("""
.=dot; @=at; /=slash; \\=backslash; -=dash; _=underscore; :=colon; +=plus; ?=question mark;
&=and; #=hash; %=percent; ~=tilde
""") | {"=": "equals"}
_ENDINGS = """com|org|net|edu|gov|io|ai|co|uk|us|de|fr|ca|au|cn|jp|ru|eu|tv|dev|app|info|biz|
shop|store|news|blog|online|site|tech|cloud|xyz|gg|fm|ly|ch|nl|se|nz|
txt|pdf|docx?|xlsx?|pptx?|csv|json|xml|ya?ml|toml|html?|css|js|ts|py|rs|cpp|sh|md|cfg|ini|log|exe|
zip|tar|gz|png|jpe?g|gif|svg|wav|flac|mp[34]""".replace("\n", "")
STREETS = "St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Ln|Lane|Way|Ct|Court|Pl|Place"
_PATH = r"[\w./?=&#%~+:@-]{0,300}[\w/]"


@rule(
    r"(?:\+\d{1,3}[ .-]?|1[ .-])?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}(?![\d-])"
    r"|\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,6}(?!\d)|0\d{2,4}(?: \d{3,6}){1,2}(?!\d)"
    r"|1-8\d\d-(?=[A-Z])|[2-9]\d\d-\d{4}(?![\d-])"
)
def telephone(match: Match) -> str | None:
    groups = re.findall(r"\d+", match[0])
    is_range = (
        len(groups) == 2 and all(group.endswith("0") for group in groups) and groups[0] != "1"
    )
    if is_range or (match[0][0] == "+" and len("".join(groups)) < 8):
        return None
    if len(groups) == 2 and word_before(match).lower() in ("pages", "pp", "years", "between"):
        return None
    spoken = ["eight hundred" if g == "800" and len(groups) > 1 else digits(g) for g in groups]
    return ("plus " if match[0][0] == "+" else "") + " , ".join(spoken)


@rule(
    rf"[1-9]\d{{2,4}}(?=[A-Z]? (?:[NSEW]\.? )?"
    rf"(?:(?:[A-Z][a-z]+|\d+[a-z]{{2}}) ){{1,2}}(?:{STREETS})\b)"
)
def house_number(match: Match) -> str | None:
    if word_before(match).lower() in ("in", "since", "by", "the"):
        return None
    return digits(match[0]) if len(match[0]) == 5 else year(int(match[0]))


@rule(r"(?<=[a-z], )[A-Z]{2}(?![\w'-])(?=( \d{5}\b)?)")
def state(match: Match) -> str | None:
    after_town = re.search(r"\b[A-Z][a-z]+, $", text_before(match, 30))
    is_place = re.search(
        r"\b(in|to|from|near|of|at) ([A-Z][a-z]+ ?){1,2}, $", text_before(match, 40)
    )
    is_sure = match[1] or (after_town and (is_place or match[0] not in _ALSO_WORDS))
    return (
        STATES.get(match[0])
        if is_sure and not (match[0] == "OK" and text_after(match, 1) == "?")
        else None
    )


@rule(r"(?<=\b[A-Z]{2} )\d{5}(?![\d-])")
def zip_code(match: Match) -> str | None:
    return digits(match[0]) if word_before(match) in (*STATES, "DC") else None


def _read_out(address: str) -> str:
    spoken = []
    for part in re.findall(r"[A-Za-z]{1,30}|\d{1,30}|.", address):
        if part.isdigit():
            spoken.append(decimal(part) if len(part) <= 2 else digits(part))
        elif part.isalpha() and part.isascii():
            spoken.append(letters.read_identifier(part))
        else:
            spoken.append(MARKS.get(part, ""))
    return " ".join(spoken)


@rule(
    rf"(?i:https?://|ftp://|mailto:)({_PATH})|(?i:www)\.{_PATH}"
    r"|\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}"
    rf"|[A-Za-z\d][\w-]{{0,62}}(?:\.[\w-]{{1,63}}){{0,4}}\.(?:{_ENDINGS}){END}(?::\d{{2,5}})?(?:/(?:{_PATH})?)?"
)
def web_address(match: Match) -> str:
    """The scheme and a closing slash are not said."""
    return _read_out((match[1] or match[0]).removesuffix("/"))


@rule(
    rf"(?<![^\s(`\"])(?:(?:~|\.{{1,2}})?/[A-Za-z.]{_PATH}|\.(?:{_ENDINGS}|NET|env|git\w{{0,6}})\b|[A-Z]:\\[\w\\.-]{{0,200}}\w)"
)
def file_path(match: Match) -> str:
    return _read_out(match[0])
