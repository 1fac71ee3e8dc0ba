"""Where chapters start, from the headings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from dfsmn_tts.documents.blocks import Block, Kind

_LONGEST_TITLE = 150


def with_chapters(blocks: Iterable[Block]) -> Iterator[Block]:
    """Headings in a row make one title. Only a list of blocks is looked through for its levels."""
    level = _chapter_level(blocks) if isinstance(blocks, list) else 1
    read = (block for block in blocks if block.kind is not Kind.CONTENTS)
    for are_headings, run in groupby(read, lambda block: block.kind is Kind.HEADING):
        if not are_headings:
            yield from run
            continue
        first, *others = headings = list(run)
        if min(heading.level for heading in headings) <= level:
            first = first._replace(chapter=_title(headings, level))
        yield from (first, *others)


def _title(headings: Sequence[Block], level: int) -> str:
    """A lower heading belongs to it only after a bare number: "4. The Sea-chest"."""
    texts = [" ".join(heading.text.split()).rstrip(".") for heading in headings]
    parts = [
        text
        for number, (text, heading) in enumerate(zip(texts, headings, strict=True))
        if heading.level <= level or (number and len(texts[number - 1].split()) <= 2)
    ]
    return ". ".join(parts)[:_LONGEST_TITLE]


def _chapter_level(blocks: Sequence[Block]) -> int:
    """The highest that recurs and is mostly followed by text. Above it are the title and parts."""
    pairs = [pair for pair in pairwise(blocks) if pair[0].kind is Kind.HEADING]
    levels = sorted({heading.level for heading, _ in pairs})
    for level in levels:
        following = [after for heading, after in pairs if heading.level == level]
        lower = sum(after.kind is Kind.HEADING and after.level > level for after in following)
        if len(following) > 1 and 2 * lower <= len(following):
            return level
    return max(levels, default=1)


def numbered(blocks: Iterable[Block]) -> Iterator[tuple[int, Iterator[Block]]]:
    """Each chapter's blocks, from 1. Any text before the first heading is a chapter too."""
    count = 0

    def number(block: Block) -> int:
        nonlocal count
        count += block.chapter is not None or not count
        return count

    return groupby(blocks, number)
