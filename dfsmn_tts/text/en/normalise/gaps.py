"""What the punctuation and layout between two words ask of the voice."""

import re

from dfsmn_tts.text.en.normalise.abbreviations import SENTENCE_OPENERS, TITLES
from dfsmn_tts.text.words import Break

_SHORT_LINE = 40  # a line that ends before this column was not wrapped there
_LINKING = "a an the and but or of to with by from at as than".split()
_MARKUP = re.compile(
    r"<[^<>]*>|【[^】]*】|\[(?:Pg|Page)? ?\d+\]|\]\[\w+\]"
    r"|\]\(\S*\)|!\[|\x1b\[[\d;]*|(?<!\S)[:;]-?[()DP](?!\S)"
)
_BLOCK_TAG = re.compile(r"(?i)</?(?:p|div|h\d|li|tr|br|hr|title|blockquote)\b")
_BLOCK_START = re.compile(r"[ \t]*(?:[-*+•>|]|#+|\d{1,3}[.)])\s")
_PAUSE = re.compile(r"[,;:()\[\]{}—|•·\t]|--|\s[-–]|[-–]\s|\. ?\.| > ")
_SENTENCE_START = re.compile(r"(?<![A-Z][a-z])(?<!Mrs)[.!?][\"')]*\s|\n\n")
_QUESTION_OPENING = re.compile(
    r"(?i)(?:^|[,;:\"—])[\s\"'*_#>-]*(?:(?:and|but|so|then|to|for|in|at|on|with|by|from) )?"
    r"(?:(what|wh[eo]re|when|which|who|whom|whose|why|how)\b"
    r"|(?:is|are|was|were|do|does|did|can|could|will|would|should|have|has|may|shall)(?:n't)? )"
)
INTERJECTIONS = ("oh", "ah", "alas", "ha", "ho", "aye", "ay", "lo")
_CLOSED_QUOTE = re.compile(r"[?!][_*]?[\"')]{1,2}[ \n]*\Z")
_SPEAKER = re.compile(
    r"(?:I|(?:Mrs?\. )?[A-Z][a-z]+(?: [A-Z][a-z]+)?)\s(?:asked|said|cried|answered|replied|shouted"
    r"|exclaimed|whispered|inquired|demanded|gasped|remarked|ejaculated|called|yelled)\b"
)
_OPENER = re.compile(r"[A-Z][a-z']*(?![\w.])")


def break_between(text: str, start: int, end: int, following: int, spoken: str) -> Break:
    """After the word `text[start:end]`, where the next begins at `following`."""
    gap = text[end:following]
    if gap == " " and text[end - 1] != ".":
        return Break.NONE
    marks, found = _MARKUP.sub(lambda match: "" if match[0][0] == "]" else " ", gap), Break.NONE
    if "](" in gap or "][" in gap or re.search(r"\][(\[]", text[following : following + 100]):
        marks = marks.replace("[", "")
    if re.search(r"\n[ \t]*\n", gap):
        found |= Break.PARAGRAPH
    if not found and _goes_on(text, end, following, spoken):
        return Break.PHRASE
    if "?" in marks:
        found |= Break.RISING if _asks_yes_or_no(text, end) else Break.QUESTION
    if "!" in marks:
        found |= Break.EXCLAMATION
    is_last = following == len(text)
    if _BLOCK_TAG.search(gap) or _has_full_stop(marks, is_last or text[following].isupper()):
        found |= Break.SENTENCE
    if text[end - 1] == "." and _abbreviation_ends_sentence(text, following, spoken, marks):
        found |= Break.SENTENCE
    if "\n" in gap and not is_last:
        found |= _line_break(text, start, end, following)
    if _PAUSE.search(marks) or "</t" in gap:
        found |= Break.PHRASE
    return found


def _goes_on(text: str, end: int, following: int, spoken: str) -> bool:
    """Past a `?` or `!`, as in `"Is it far?" she asked` and `Oh! my hat`."""
    gap, is_small = text[end:following], text[following : following + 1].islower()
    if _CLOSED_QUOTE.search(gap):
        return is_small or bool(_SPEAKER.match(text, following))
    return is_small and "!" in gap and spoken in INTERJECTIONS


def _asks_yes_or_no(text: str, end: int) -> bool:
    """A question falls if a clause of it starts with "what" or the like, and no later one asks."""
    sentence = _SENTENCE_START.split(text[max(0, end - 200) : end])[-1]
    openings = _QUESTION_OPENING.findall(sentence)
    return not (openings and openings[-1])


def _has_full_stop(marks: str, before_capital: bool) -> bool:
    if ".." in marks or ". ." in marks:
        return before_capital
    return "." in marks and ".," not in marks and (before_capital or marks != ".")


def _abbreviation_ends_sentence(text: str, following: int, spoken: str, marks: str) -> bool:
    if following == len(text):
        return "," not in marks
    if re.search("[,;:]", marks) or spoken in (
        *TITLES.values(),
        "versus",
        "for example",
        "that is",
    ):
        return False
    if not (opener := _OPENER.match(text, following)):
        return False
    return spoken in ("et cetera", "okay") or opener[0].lower() in SENTENCE_OPENERS


def _line_break(text: str, start: int, end: int, following: int) -> Break:
    """A heading or an item of a list ends with its line. A wrapped line does not."""
    line = text.rfind("\n", 0, start) + 1
    is_heading = text.startswith("#", line) and end - line < 150
    if is_heading or _BLOCK_START.match(text, text.rfind("\n", end, following) + 1):
        return Break.SENTENCE
    is_unfinished = text[end - 1] == "." or text[end] == "," or text[start:end] in _LINKING
    if end - line < _SHORT_LINE and not is_unfinished:
        return Break.SENTENCE if text[following].isupper() else Break.PHRASE
    return Break.NONE
