"""Where an experiment keeps its files."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.cores import usable_cores
from dfsmn_tts.files import atomic_path, write_bytes, write_text
from dfsmn_tts.runtime.voice import BUNDLED_VOICE
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text import FrontEnd, load_front_end
from dfsmn_tts.text.lexicon import Lexicon, load_lexicon
from dfsmn_tts.training.config import Config, ModelConfig

LITTLE_DATA_MINUTES, NEW_LANGUAGE_MINUTES = 30, 120


@dataclass(frozen=True)
class Experiment:
    """Stages 0 to 3 write under `data`, which several models can share; the rest under `out`."""

    config: Config
    corpus: Path
    data: Path
    out: Path

    @property
    def jobs(self) -> int:
        return self.config.jobs or usable_cores()

    @property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.config.corpus.lexicon)

    @property
    def front_end(self) -> FrontEnd:
        return load_front_end(self.config.corpus.language, self.lexicon)

    @property
    def starting_voice(self) -> Path | None:
        """What `train.start_from` comes to. With little data, `auto` is the bundled voice."""
        config, setting = self.config, self.config.train.start_from or "none"
        if setting != "auto":
            return {"none": None, "bundled": BUNDLED_VOICE}.get(setting, Path(setting))
        manifest = VoiceFile.read(BUNDLED_VOICE).manifest
        is_new_language = manifest["inputs"]["language"] != config.corpus.language
        enough = NEW_LANGUAGE_MINUTES if is_new_language else LITTLE_DATA_MINUTES
        if config.align.labels or read_json(self.clips_file)["minutes"] >= enough:
            return None
        theirs = manifest["training"]["model"], manifest["training"]["states"], None
        ours = asdict(config.model), config.align.states, config.lookahead_ms
        return BUNDLED_VOICE if theirs == ours else None

    def take_model_of_starting_voice(self) -> None:
        """A voice that is named may be of another size or kind than today's default."""
        if self.config.train.start_from != "auto" and (path := self.starting_voice):
            stored = VoiceFile.read(path).manifest["training"]
            self.config.model = ModelConfig(**stored["model"])
            if self.config.lookahead_ms is None:
                self.config.lookahead_ms = stored["lookahead_ms"]

    @property
    def label_files(self) -> list[Path]:
        labels, questions = self.config.align.labels, self.config.align.questions
        return (
            [Path(questions), *sorted(Path(labels).glob("*.lab"))] if labels and questions else []
        )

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
    buffer = io.BytesIO()
    np.save(buffer, array)
    write_bytes(path, buffer.getvalue())
