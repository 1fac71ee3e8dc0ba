"""The documents that `say` is given, and the chapters that it writes."""

import argparse
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from dfsmn_tts.cli.inputs import input_files, open_input, text_pieces
from dfsmn_tts.documents import format_of, parse, read_document
from dfsmn_tts.documents.blocks import Block, Document
from dfsmn_tts.documents.chapters import numbered
from dfsmn_tts.errors import ConfigError, DfsmnError
from dfsmn_tts.files import read_text, write_text

_RECORD = ".dfsmn-book"
_SOUND_SETTINGS = "voice lang lexicon speed pitch volume sample_rate punctuation spell".split()


def open_book(arguments: argparse.Namespace, stack: ExitStack) -> Document:
    """All the inputs as one. Each starts a chapter, and the first gives the credits."""
    if not (files := input_files(arguments)):
        documents = [parse(text_pieces(arguments), "the text", arguments.input_format or "text")]
    else:
        documents = [_open(path, arguments, stack) for path in files]
    names = [path.stem for path in files] or ["Text"]
    titles = [document.title or name for document, name in zip(documents, names, strict=True)]
    blocks = chain.from_iterable(map(_titled, documents, titles, strict=False))
    return documents[0]._replace(blocks=blocks, title=titles[0])


def _open(path: Path, arguments: argparse.Namespace, stack: ExitStack) -> Document:
    file: io.BufferedReader = stack.enter_context(open_input(path))
    name, kind = str(path), arguments.input_format or format_of(path)
    return read_document(file, name, kind, arguments.encoding)


def _titled(document: Document, title: str) -> Iterator[Block]:
    for number, block in enumerate(document.blocks):
        yield block if number or block.chapter else block._replace(chapter=title)


def chosen_chapters(
    book: Iterable[Block], choice: str | None
) -> Iterator[tuple[int, Iterator[Block]]]:
    """`choice` is such as `3-5,9,12-`."""
    if not re.fullmatch(r"\d{1,6}(-\d{0,6})?(,\d{1,6}(-\d{0,6})?)*", choice := choice or "1-"):
        raise ConfigError("--chapters takes numbers and ranges, such as 3-5,9")
    parts = re.findall(r"(\d+)(-?)(\d*)", choice)
    ranges = [range(int(a), int(b or (10**6 if dash else a)) + 1) for a, dash, b in parts]
    count, is_any_chosen = 0, False
    for count, blocks in numbered(book):
        if any(count in each for each in ranges):
            is_any_chosen = True
            yield count, blocks
    if count and not is_any_chosen:
        raise ConfigError(f"--chapters {choice} picks none of the {count} chapters")


def chapter_files(
    chapters: Iterable[tuple[int, Iterator[Block]]], folder: Path, arguments: argparse.Namespace
) -> Iterator[tuple[Path, Iterable[Block]]]:
    """Those that are still to be written."""
    _claim(folder, arguments)
    for number, blocks in chapters:
        first = next(blocks)
        title = " ".join(re.findall(r"\w+(?:['’-]\w+)*", first.chapter or ""))[:60].strip()
        if not (path := folder / f"{number:03} {title}".strip()).with_suffix(".mp3").exists():
            yield path.with_suffix(".mp3"), chain([first], blocks)


def _claim(folder: Path, arguments: argparse.Namespace) -> None:
    """A folder resumes only the same text in the same voice."""
    digest = hashlib.sha256(repr([getattr(arguments, name) for name in _SOUND_SETTINGS]).encode())
    digest.update((arguments.text or "").encode(errors="replace"))
    for path in filter(Path.is_file, input_files(arguments)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    record = folder / _RECORD
    is_same = record.exists() and read_text(record) == digest.hexdigest()
    if not is_same and any(folder.glob("[0-9][0-9][0-9]*.mp3")):
        raise DfsmnError(f"{folder} has chapters of another text or voice; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    write_text(record, digest.hexdigest())
