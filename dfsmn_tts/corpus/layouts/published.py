"""Well-known corpora, as they are distributed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts.source import Listed, Source, keyed_lines, lines
from dfsmn_tts.files import read_text

_FESTVOX_LINE = re.compile(r'\(\s*(\S+)\s+["“](.*)["”]\s*\)')
_PINYIN = re.compile(r"[a-z]+[1-5]")


def festvox(files: list[Path], source: Source) -> Iterator[Listed]:
    for place, line in lines(files[0]):
        if match := _FESTVOX_LINE.fullmatch(line):
            yield None, source.audio.clip(match[1], match[2].replace('\\"', '"'))
        else:
            yield None, Skipped(place, 'not of the form ( id "text" )')


def csmsc(files: list[Path], source: Source) -> Iterator[Listed]:
    """A line of id and marked text, then a line of pinyin."""
    for path in files:
        for (place, line), (_, following) in pairwise([*lines(path), ("", "")]):
            if not (match := re.fullmatch(r"(\d+)\s+(.*)", line)):
                continue
            if following[:1].isalpha():
                yield None, _read_as(source.audio.clip(*match.groups()), following)
            else:
                yield None, Skipped(match[1], f"{place}: no line of pinyin follows")


def aishell_1(files: list[Path], source: Source) -> Iterator[Listed]:
    """`BAC009S0002W0122 而 对 楼市`"""
    for _, name, words in keyed_lines(files[0]):
        yield (
            name[6:11],
            source.audio.clip(name, re.sub(r"(?<![A-Za-z]) | (?![A-Za-z])", "", words)),
        )


def aishell_3(files: list[Path], source: Source) -> Iterator[Listed]:
    """`SSB00050001.wav 广 guang3 州 zhou1`"""
    for _, name, pairs in (row for path in files for row in keyed_lines(path)):
        if reading := " ".join(_PINYIN.findall(pairs)):
            hanzi = "".join(_PINYIN.sub("", pairs).split())
            yield name[:7], _read_as(source.audio.clip(name, hanzi), reading)


def vctk(files: list[Path], source: Source) -> Iterator[Listed]:
    """`txt/p225/p225_001.txt`. Release 0.92 has two microphones, of which the first is taken."""
    for path in files:
        name = next(filter(source.audio.matches, [f"{path.stem}_mic1"]), path.stem)
        yield path.parent.name, source.audio.clip(name, read_text(path))


def libritts(files: list[Path], source: Source) -> Iterator[Listed]:
    """`19/198/19_198_000000_000002.normalized.txt`"""
    for path in files:
        name = path.name.removesuffix(".normalized.txt")
        yield name.partition("_")[0], source.audio.clip(name, read_text(path))


def librispeech(files: list[Path], source: Source) -> Iterator[Listed]:
    """`19-198-0000 NORTHANGER ABBEY`. In capitals, short words would be spelled."""
    for _, name, text in (row for path in files for row in keyed_lines(path)):
        yield name.partition("-")[0], source.audio.clip(name, text.capitalize())


def _read_as(entry: Clip | Skipped, reading: str) -> Clip | Skipped:
    return replace(entry, reading=reading) if isinstance(entry, Clip) else entry
