"""The arguments that several commands share, and where they get their text."""

import argparse
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from dfsmn_tts.files import decode

if TYPE_CHECKING:
    from dfsmn_tts.text import FrontEnd

VOICE_HELP = "a name that `voices` lists, a voice file, or a training folder"

_LINE_LIMIT = 1 << 16  # bytes read at once, so that a text without line ends still streams


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument("-f", "--file", type=Path, help="read the text from a UTF-8 file")


def add_lexicon_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lexicon", metavar="FILE", help="your own pronunciations, one a line")


def add_voices_arguments(parser: argparse.ArgumentParser) -> None:
    voices = "in place of the bundled ones; may be repeated, and the first is the default"
    parser.add_argument("--voice", action="append", default=[], metavar="[NAME=]VOICE", help=voices)
    add_lexicon_argument(parser)


def add_language_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", metavar="TAG", help="en (the default), zh, or any other")
    add_lexicon_argument(parser)


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="train")
    parser.add_argument("corpus", type=Path, help="a folder of recordings, or one long one")
    add_language_arguments(parser)
    parser.add_argument("--speaker", metavar="NAME", help="the one to take, of several")
    column = "which column of its table holds the text, from 1"
    parser.add_argument("--text-column", type=int, metavar="N", help=column)


def port_number(typed: str) -> int:
    if not 0 <= int(typed) < 2**16:
        raise argparse.ArgumentTypeError("a port goes from 0 to 65535")
    return int(typed)


def front_end_for(arguments: argparse.Namespace) -> "FrontEnd":
    from dfsmn_tts.text import load_front_end
    from dfsmn_tts.text.lexicon import load_lexicon

    return load_front_end(arguments.lang or "en", load_lexicon(arguments.lexicon))


def reads_stdin(arguments: argparse.Namespace) -> bool:
    return arguments.text in (None, "-") and arguments.file in (None, Path("-"))


def text_pieces(arguments: argparse.Namespace) -> Iterator[str]:
    """The text as typed, in lines or parts of lines, each as soon as it arrives."""
    if reads_stdin(arguments):
        # Unbuffered by sys.stdin, whose lock a waiting thread would hold at exit.
        yield from _decoded(
            io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False)), "standard input"
        )
    elif arguments.file:
        with arguments.file.open("rb") as file:
            yield from _decoded(file, arguments.file)
    else:
        yield from io.StringIO(arguments.text, newline="").readlines() or [""]


def text_lines(arguments: argparse.Namespace) -> Iterator[str]:
    parts = []
    for piece in text_pieces(arguments):
        parts.append(piece)
        if piece.endswith(("\n", "\r")):
            yield "".join(parts)
            parts = []
    if parts:
        yield "".join(parts)


def _decoded(file: io.BufferedReader, source: Path | str) -> Iterator[str]:
    number = 1
    while data := file.readline(_LINE_LIMIT):
        while len(data) >= _LINE_LIMIT and not data.endswith(b"\n") and _continues(file.peek(1)):
            data += file.read(1)
        yield from io.StringIO(decode(data, source, number), newline="")
        number += data.endswith(b"\n")


def _continues(following: bytes) -> bool:
    """Whether the next byte is the middle of a character, or the end of a line."""
    return b"\x80" <= following[:1] < b"\xc0" or following[:1] == b"\n"
