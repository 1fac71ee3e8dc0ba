"""What every kind of document comes to."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

_COUNT = r"\d+|[ivxlc]+|(the )?(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_COUNT += r"|\w+teen|\w+ty|first|second|third|\w+th|last)"
NAMED_HEADING = re.compile(
    rf"(?i:(chapter|chap\.|part|book|volume|canto|act|stave|letter|adventure) +({_COUNT}))\b"
    r"|(\d{1,3}|[IVXLC]{1,8})(\.?\s*$|\.\s+[^a-z]+$)"
    r"|(?i:preface|foreword|introduction|prologue|epilogue|afterword)\W*$"
    r"|第[\d〇一二三四五六七八九十百千零]+[章回卷部]"
)


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    """Of a list, or a table's row."""
    SCENE_BREAK = auto()
    CONTENTS = auto()
    """A book's own table of them, which is not read."""
    FRAGMENT = auto()
    """Of a paragraph too long to hold, which the next block goes on with."""


class Run(NamedTuple):
    text: str
    start: int
    end: int
    """In the source, where an entity or a tag may be longer than what it stands for."""
    is_emphasised: bool = False


class Block(NamedTuple):
    kind: Kind
    runs: Sequence[Run] = ()
    level: int = 0
    """A heading's, from 1."""
    chapter: str | None = None
    """The title of the chapter that starts here."""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class Document(NamedTuple):
    blocks: Iterable[Block]
    title: str = ""
    author: str = ""
    cover: bytes = b""
    """A JPEG or a PNG."""
