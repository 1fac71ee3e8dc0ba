"""Reading text and writing files atomically."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dfsmn_tts.errors import DfsmnError

ASSETS = Path(__file__).parent / "assets"
StrPath = str | os.PathLike[str]


def decode(data: bytes, source: StrPath, first_line: int = 1) -> str:
    """UTF-8 with or without a byte order mark, or an error that names the line."""
    try:
        text = data.decode("utf-8-sig")
        if "\0" not in text:  # as UTF-16 without its mark would have
            return text
        line = text.count("\n", 0, text.index("\0"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start)
    raise DfsmnError(f"{source}, line {first_line + line}: not UTF-8; save the text as UTF-8")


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
    target = given.resolve()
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
