"""The arguments that several commands share, and where they get their text."""

import argparse
import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from dfsmn_tts.files import decoded_lines

if TYPE_CHECKING:
    from dfsmn_tts.text import FrontEnd

VOICE_HELP = "a name that `voices` lists, a voice file, or a training folder"

_STDIN = Path("-")

log = logging.getLogger(__name__)


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    files = "read the text from a file; may be repeated"
    source.add_argument("-f", "--file", type=Path, action="append", help=files)
    parser.add_argument("--encoding", default="utf-8", metavar="E", help="such as utf-16 or gbk")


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


def front_end_for(arguments: argparse.Namespace) -> FrontEnd:
    from dfsmn_tts.text import load_front_end
    from dfsmn_tts.text.lexicon import load_lexicon

    return load_front_end(arguments.lang or "en", load_lexicon(arguments.lexicon))


def input_files(arguments: argparse.Namespace) -> list[Path]:
    """Standard input is `-`."""
    return arguments.file or ([_STDIN] if arguments.text in (None, "-") else [])


def reads_stdin(arguments: argparse.Namespace) -> bool:
    return input_files(arguments) == [_STDIN]


def open_input(path: Path) -> io.BufferedReader:
    # Not through sys.stdin, whose lock a waiting thread would hold at exit.
    return io.BufferedReader(io.FileIO(0, closefd=False)) if path == _STDIN else path.open("rb")


def text_pieces(arguments: argparse.Namespace) -> Iterator[str]:
    """The text as typed, in lines or parts of lines, each as soon as it arrives."""
    for number, path in enumerate(files := input_files(arguments)):
        if number:
            yield "\n\n"
        file, name = open_input(path), "standard input" if path == _STDIN else path
        yield from decoded_lines(file, name, arguments.encoding)
        file.close()
    if not files:
        text = arguments.text
        if re.fullmatch(r"[^\n]{1,200}\.[A-Za-z]{2,8}", text) and Path(text).is_file():
            log.warning("%s is taken as the text; to read that file, use -f", text)
        yield from io.StringIO(text, newline="").readlines() or [""]


def text_lines(arguments: argparse.Namespace) -> Iterator[str]:
    parts = []
    for piece in text_pieces(arguments):
        parts.append(piece)
        if piece.endswith(("\n", "\r")):
            yield "".join(parts)
            parts = []
    if parts:
        yield "".join(parts)
