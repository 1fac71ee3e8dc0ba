"""Where `say` and `phonemes` get their text."""

import argparse
import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from dfsmn_tts.files import decode


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("-f", "--file", type=Path, help="read the text from a UTF-8 file")


def text_lines(arguments: argparse.Namespace) -> Iterator[str]:
    """Each line with its ending, as it arrives."""
    if arguments.text is not None:
        yield from io.StringIO(arguments.text, newline=None).readlines() or [""]
    elif arguments.file and str(arguments.file) != "-":
        with arguments.file.open("rb") as file:
            yield from _decoded(file, arguments.file)
    else:
        yield from _decoded(sys.stdin.buffer, "standard input")


def _decoded(lines: Iterable[bytes], source: Path | str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        yield from io.StringIO(decode(line, source, number), newline=None)
