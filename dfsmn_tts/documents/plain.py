"""Plain text as books are typed: paragraphs apart by blank lines, and `_emphasis_`."""

import re
from collections.abc import Iterable, Iterator

from dfsmn_tts.documents.blocks import NAMED_HEADING, Block, Kind, Run

_LONGEST_BLOCK, _LONGEST_HEADING = 20_000, 100
_HEADING_GAP = 3  # blank lines
_MARKUP = re.compile(
    r"(?<![^\W_])_(?P<emphasis>[^_\s][^_]{0,300})_(?![^\W_])"
    r"|\[(Illustration|Footnote|Sidenote|Transcriber)[^\]]{0,2000}\]"
)
_SCENE_BREAK = re.compile(r"\s*([*#~=_•·⁂-]\s*){3,}")
_LEADER = re.compile(r"(\. ?){4,}\s*\d+\s*$", re.MULTILINE)
_ENDS_SENTENCE = re.compile(r"[.,;:!?]\W*$")


def blocks(lines: Iterable[str]) -> Iterator[Block]:
    wants_title = False
    for text, start, gap, is_whole in _paragraphs(lines):
        kind, line = _kind(text, gap) if is_whole else Kind.FRAGMENT, text.strip()
        if wants_title and len(line) <= _LONGEST_HEADING and not _ENDS_SENTENCE.search(line):
            kind = Kind.HEADING if kind is Kind.PARAGRAPH else kind
        wants_title = kind is Kind.HEADING and bool(NAMED_HEADING.fullmatch(line.rstrip(".")))
        yield Block(kind, list(_runs(text, start)), level=1)


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[str, int, int, bool]]:
    """Each with its offset, the blank lines before it, and whether it has ended."""
    parts: list[str] = []
    start = offset = gap = 0
    at_line_start = True
    for line in lines:
        if at_line_start and not line.strip():
            if parts:
                yield "".join(parts), start, gap, True
                parts, gap = [], 0
            gap += 1
        else:
            if parts and offset - start > _LONGEST_BLOCK:
                yield "".join(parts), start, gap, False
                parts, gap = [], 0
            start = start if parts else offset
            parts.append(line)
        offset, at_line_start = offset + len(line), line.endswith(("\n", "\r"))
    if parts:
        yield "".join(parts), start, gap, True


def _kind(text: str, gap: int) -> Kind:
    rows = [row.strip() for row in text.strip().splitlines()]
    named = [row for row in rows if len(row) <= _LONGEST_HEADING and NAMED_HEADING.match(row)]
    if len(text) <= 2 * _LONGEST_HEADING and _SCENE_BREAK.fullmatch(text):
        return Kind.SCENE_BREAK
    if any(_LEADER.search(row[-40:]) for row in rows) and "\n" in text.strip():
        return Kind.CONTENTS
    if not rows or len(rows) > 2 or len(text.strip()) > _LONGEST_HEADING:
        return Kind.PARAGRAPH
    is_sentence = re.search(r"\w [a-z]+ [a-z]+.*[.?!]\W*$", text.strip())
    is_named = rows[0] in named and not is_sentence
    return Kind.HEADING if is_named or (gap >= _HEADING_GAP and text.isupper()) else Kind.PARAGRAPH


def _runs(text: str, start: int) -> Iterator[Run]:
    done = 0
    for match in _MARKUP.finditer(text):
        yield Run(text[done : match.start()], start + done, start + match.start())
        if match["emphasis"]:
            yield Run(match["emphasis"], start + match.start() + 1, start + match.end() - 1, True)
        done = match.end()
    yield Run(text[done:], start + done, start + len(text))
