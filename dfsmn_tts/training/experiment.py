"""Where an experiment keeps its files."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.files import atomic_path, write_text
from dfsmn_tts.training.config import Config


@dataclass(frozen=True)
class Experiment:
    """Stages 0 to 3 write under `data`, which several models can share; the rest under `out`."""

    config: Config
    corpus: Path
    data: Path
    out: Path

    @property
    def jobs(self) -> int:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return self.config.jobs or len(usable) or os.cpu_count() or 1

    @property
    def clips_file(self) -> Path:
        return self.data / "corpus.json"

    @property
    def text_file(self) -> Path:
        return self.data / "text.jsonl"

    @property
    def features_file(self) -> Path:
        return self.data / "features.json"

    @property
    def examples_file(self) -> Path:
        return self.data / "examples.json"

    @property
    def textgrids(self) -> Path:
        return self.data / "textgrids"

    @property
    def model_file(self) -> Path:
        return self.out / "model.pt"

    @property
    def voice_file(self) -> Path:
        return self.out / "voice.dfsmn"

    @property
    def synthesized(self) -> Path:
        return self.out / "synthesized"

    @property
    def scores_file(self) -> Path:
        return self.out / "scores.json"

    @property
    def results_file(self) -> Path:
        return self.out / "RESULTS.md"


def file_name(clip_id: str, suffix: str) -> str:
    """Ids come from users' files, so they may hold slashes and worse."""
    name = quote(clip_id, safe="")
    return (name if len(name) <= 200 else fingerprint(clip_id)) + suffix


def fingerprint(*parts: Any) -> str:
    """A short hash of plain values, dataclasses, and the contents of the files among them."""

    def plain(part: Any) -> Any:
        if isinstance(part, Path):
            with part.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        return vars(part)

    text = json.dumps(parts, default=plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def write_lines(path: Path, values: Iterable[Any]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def read_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def write_array(path: Path, array: NDArray) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.save(file, array)
