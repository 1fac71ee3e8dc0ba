"""CMUdict, searched in place: parsing it would take longer than saying a sentence."""

import mmap
from bisect import bisect_left
from functools import cache
from pathlib import Path

from dfsmn_tts.files import ASSETS

PATH = ASSETS / "en" / "lexicon.txt"
"""Lines of `word<tab>phones[<tab>phones…]`, sorted by their bytes."""


@cache
def _contents() -> mmap.mmap:
    with PATH.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def look_up(word: str) -> list[list[str]]:
    """The pronunciations of a lower-case word in ARPAbet, the usual one first; or none."""
    contents, key = _contents(), word.encode() + b"\t"

    def line_at(offset: int) -> bytes:
        return contents[contents.rfind(b"\n", 0, offset) + 1 : contents.find(b"\n", offset)]

    line = line_at(bisect_left(range(len(contents) - 1), key, key=line_at))
    if not line.startswith(key):
        return []
    return [phones.split() for phones in line.decode().split("\t")[1:]]


def entries(path: Path = PATH) -> dict[str, list[list[str]]]:
    """The whole dictionary, for training."""
    lines = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return {word: [phones.split() for phones in readings] for word, *readings in lines}
