"""Reading text and writing files atomically."""

import codecs
import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from dfsmn_tts.errors import DfsmnError

ASSETS = Path(__file__).parent / "assets"
StrPath = str | os.PathLike[str]


def decode(data: bytes, source: StrPath) -> str:
    """UTF-8 with or without a byte order mark, or an error that names the line."""
    try:
        text = data.decode("utf-8-sig")
        if "\0" not in text:  # as UTF-16 without its mark would have
            return text
        line = text.count("\n", 0, text.index("\0"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start)
    raise DfsmnError(f"{source}, line {line + 1}: not UTF-8; save the text as UTF-8")


def decoded_lines(file: io.BufferedReader, source: StrPath, encoding: str) -> Iterator[str]:
    """Each as soon as it arrives. A long one comes in parts."""
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)  # which refuses codecs that are not for text
    except LookupError:
        raise DfsmnError(f"no encoding is named {encoding}") from None
    decoder, number, rest = codecs.getincrementaldecoder(name)(), 1, ""
    for place, data in enumerate(chain(iter(lambda: file.read1(2**16), b""), [b""])):
        try:
            text = rest + decoder.decode(data, final=not data)
            fault = text.count("\n", 0, text.index("\0")) if "\0" in text else None
        except UnicodeError as error:
            fault = data.count(b"\n", 0, getattr(error, "start", 0))
        if fault is not None:
            raise DfsmnError(
                f"{source}, line {number + fault}: not {name.upper()}; "
                "name its encoding with --encoding, such as utf-16, cp1252 or gbk"
            )
        text, number = text if place else text.removeprefix("\ufeff"), number + text.count("\n")
        lines = io.StringIO(text, newline="").readlines()
        is_unfinished = data and lines and not text.endswith("\n") and len(lines[-1]) < 2**16
        rest = lines.pop() if is_unfinished else ""
        yield from lines


def read_text(path: StrPath) -> str:
    return decode(Path(path).read_bytes(), path)


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yields a scratch file that replaces `path` once the block has succeeded."""
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    if given.exists() and not given.is_file():  # a device or a pipe must not be replaced
        yield given
        return
    if given.exists() and not os.access(given, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if (target := Path(os.path.realpath(given))).is_symlink():
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
    scratch = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        scratch.touch()
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        if scratch.exists():
            scratch.unlink()


def write_bytes(path: StrPath, data: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)


def write_text(path: StrPath, text: str) -> None:
    write_bytes(path, text.encode())
