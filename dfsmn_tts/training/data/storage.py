"""Plain values and arrays as files, and the names that they get."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.files import atomic_path, write_bytes, write_text


def file_name(clip_id: str, suffix: str) -> str:
    """Ids come from users' files, so they may hold slashes and worse."""
    name = quote(clip_id, safe="")
    return (name if len(name) <= 200 else fingerprint(clip_id)) + suffix


def fingerprint(*parts: Any) -> str:
    """A short hash of plain values, records, and the contents of the files among them."""

    def plain(part: Any) -> Any:
        if isinstance(part, Path):
            with part.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        return msgspec.to_builtins(part)

    text = json.dumps(parts, default=plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    write_text(
        path, json.dumps(value, default=msgspec.to_builtins, indent=1, ensure_ascii=False) + "\n"
    )


def write_lines(path: Path, values: Iterable[Any]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def read_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def write_array(path: Path, array: NDArray) -> None:
    buffer = io.BytesIO()
    np.save(buffer, array)
    write_bytes(path, buffer.getvalue())


def remove_others(folder: Path, keep: set[Path]) -> None:
    """Clears a folder of derived files of those that earlier settings left."""
    for path in set(folder.iterdir()) - keep:
        path.unlink()
