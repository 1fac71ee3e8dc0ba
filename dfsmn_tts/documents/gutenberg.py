"""Takes a book out of Project Gutenberg's wrapping, and from behind its own title pages."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from dfsmn_tts.documents.blocks import NAMED_HEADING, Block, Kind

_START = re.compile(r"\s*\*\*\* ?START OF TH(E|IS) PROJECT GUTENBERG")
_END = re.compile(r"\s*(\*\*\* ?END OF TH(E|IS) PROJECT GUTENBERG|End of (the )?Project Gutenberg)")
_CREDIT = re.compile(r"\s*(Produced by|E-?text prepared by|Transcribed (from|by))")
_HEADER_BLOCKS, _FRONT_BLOCKS, _FRONT_CHARACTERS = 60, 400, 4000
_MOST_HEADINGS = 4


def without_boilerplate(blocks: Iterable[Block]) -> tuple[Iterable[Block], dict[str, str]]:
    """Also returns the header's `Title` and `Author`. Any other text comes back whole."""
    rest = iter(blocks)
    header = list(islice(rest, 1))
    if header and "project gutenberg" in header[0].text.lower():
        header += islice(rest, _HEADER_BLOCKS)
    start = next((n for n, block in enumerate(header) if _START.match(block.text)), None)
    if start is None:
        return chain(header, rest), {}
    facts = "\n".join(block.text for block in header[:start])
    body = takewhile(lambda block: not _END.match(block.text), chain(header[start + 1 :], rest))
    return _from_first_chapter(body), dict(re.findall(r"(?m)^\s*(Title|Author): *(.*\S)", facts))


def _from_first_chapter(blocks: Iterator[Block]) -> Iterator[Block]:
    """Only so much is taken for title pages. More is a text that has no heading."""
    front = [block for block in islice(blocks, _FRONT_BLOCKS) if not _CREDIT.match(block.text)]
    named: list[int] = []
    characters = first = 0
    for number, block in enumerate(front):
        rows = block.text.strip().splitlines()
        if (
            block.kind is Kind.CONTENTS
            or sum(bool(NAMED_HEADING.match(r.strip())) for r in rows) > 2
        ):
            named = []
        elif block.kind is Kind.HEADING:
            named += [number] if NAMED_HEADING.match(rows[0]) else []
        elif named and rows:
            first = named[0] if number - named[0] <= _MOST_HEADINGS else named[-1]
            break
        elif (characters := characters + len(" ".join(block.text.split()))) > _FRONT_CHARACTERS:
            break
    yield from front[first:]
    yield from blocks
