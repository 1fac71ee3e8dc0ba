"""What every layout's adapter is given, and gives."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts.audio_index import AudioIndex
from dfsmn_tts.files import read_text

Listed = tuple[str | None, Clip | Skipped]
"""A speaker, where the corpus names them, and an entry."""


class Choices(NamedTuple):
    """What the user has said of a corpus."""

    language: str = "en"
    speaker: str | None = None
    text_column: int | None = None
    """From 1."""


class Source(NamedTuple):
    root: Path
    audio: AudioIndex
    choices: Choices

    def files(self, pattern: str) -> list[Path]:
        """Those that are not audio. Only `**/` reaches below the folders that it names."""
        depth, name = pattern.count("/"), pattern.removeprefix("**/")
        return [
            self.root / path
            for path in self.audio.other_files
            if (name != pattern or len(path.parents) == depth + 1) and path.match(name)
        ]


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place."""
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if line.strip():
            yield f"{path}, line {number}", line.strip()


def keyed_lines(path: Path) -> Iterator[tuple[str, str, str]]:
    """The place, the first word and the rest of each line."""
    for place, line in lines(path):
        key, *value = line.split(None, 1)
        yield place, key, "".join(value)
