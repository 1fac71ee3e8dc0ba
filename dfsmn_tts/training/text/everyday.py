"""Model-labelled everyday sentences. The published data for readings is all from encyclopaedias."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

_ROW = re.compile(r"([^\t]+)\t([^\[\]]*)\[([^\[\]]+)\]([^\[\]]*)")


class Marked(NamedTuple):
    text: str
    start: int
    end: int
    reading: str


def read_everyday(path: Path) -> Iterator[Marked]:
    """Each line has a reading, a tab, and a sentence with its one target in brackets."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (row := _ROW.fullmatch(line)):
            raise CorpusError(f"{path}, line {number}: expected a reading, a tab and a [target]")
        reading, before, target, after = row.groups()
        yield Marked(before + target + after, len(before), len(before + target), reading)
