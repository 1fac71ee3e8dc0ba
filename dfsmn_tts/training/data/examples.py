"""Aligned sentences on disk: what stage 3 leaves for the later stages."""

import logging
import math
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.parameters import Frames, FrameSpec
from dfsmn_tts.corpus.split import SPLITS
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import atomic_path
from dfsmn_tts.runtime.manifest import TextInputs
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.data.clips import ClipRecord
from dfsmn_tts.training.data.storage import (
    file_name,
    fingerprint,
    read_json,
    remove_others,
    write_json,
)
from dfsmn_tts.training.experiment import Experiment

log = logging.getLogger(__name__)

# The silence kept at the two ends of a recording, in frames.
_LEAD_IN, _LEAD_OUT = 12, 30


class Example(NamedTuple):
    id: str
    text: str
    features: NDArray[np.float32]
    """[phones, features]"""
    durations: NDArray[np.int64]
    """[phones, states], in frames."""
    is_pause: NDArray[np.bool_]
    frames: Frames

    @property
    def is_speech(self) -> NDArray[np.bool_]:
        """For each frame."""
        return np.repeat(~self.is_pause, self.durations.sum(axis=1))


class ExampleRecord(msgspec.Struct, frozen=True):
    id: str
    text: str
    split: str
    frames_file: str
    start: int
    length: int
    """Which of the recording's frames it has."""
    labels_file: str
    labels_digest: str


class _Index(msgspec.Struct, frozen=True):
    spec: FrameSpec
    text: TextInputs | None
    dropped: list[tuple[str, str]]
    examples: list[ExampleRecord]


class Examples:
    """Reads examples as they are needed, so that memory does not grow with the corpus."""

    def __init__(self, experiment: Experiment) -> None:
        self._folder = experiment.data
        index = msgspec.json.decode(experiment.examples_file.read_bytes(), type=_Index)
        self.records, self.text, self.spec = index.examples, index.text, index.spec
        first = self[0]
        self.feature_size = first.features.shape[1]
        self.positions = PositionLayout(states=first.durations.shape[1])

    def numbers(self, split: str) -> list[int]:
        return [number for number, record in enumerate(self.records) if record.split == split]

    def minutes(self, numbers: list[int]) -> float:
        return sum(self.records[number].length for number in numbers) * self.spec.period_s / 60

    def sample(self, split: str, minutes: float) -> list[int]:
        """About that much of a split, evenly spread over it."""
        numbers = self.numbers(split)
        count = min(len(numbers), math.ceil(len(numbers) * minutes / self.minutes(numbers)))
        return [numbers[place * len(numbers) // count] for place in range(count)]

    def __getitem__(self, number: int) -> Example:
        record = self.records[number]
        frames = np.load(self._folder / record.frames_file)[record.start :][: record.length]
        with np.load(self._folder / record.labels_file) as labels:
            return Example(record.id, record.text, frames=frames, **labels)


class ExampleWriter:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._features = read_json(experiment.features_file)
        self._folder = experiment.data / "labels"
        self._folder.mkdir(exist_ok=True)
        self._records: dict[str, ExampleRecord] = {}
        self._dropped: list[tuple[str, str]] = []
        self.spec = FrameSpec(**self._features["spec"])

    def frames(self, clip_id: str) -> Frames:
        return np.load(self._frames_file(clip_id))

    def frame_count(self, clip_id: str) -> int:
        return len(np.load(self._frames_file(clip_id), mmap_mode="r"))

    def add(
        self,
        source: ClipRecord,
        features: NDArray[np.float32],
        durations: NDArray[np.int64],
        is_pause: NDArray[np.bool_],
    ) -> None:
        """`durations` covers the recording from its first frame; long end silences are cut."""
        clip, cropped = source.clip, durations.copy()
        for phone, most in ((0, _LEAD_IN), (-1, _LEAD_OUT)):
            if is_pause[phone]:
                kept = min(most, durations[phone].sum())
                cropped[phone] = np.diff(np.linspace(0, kept, durations.shape[1] + 1, dtype=int))
        path = self._folder / file_name(clip.id, ".npz")
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, features=features, durations=cropped, is_pause=is_pause)
        self._records[clip.id] = ExampleRecord(
            id=clip.id,
            text=clip.text,
            split=source.split,
            frames_file=self._features["files"][clip.id],
            start=int(durations[0].sum() - cropped[0].sum()),
            length=int(cropped.sum()),
            labels_file=f"{self._folder.name}/{path.name}",
            labels_digest=fingerprint(path),
        )

    def drop(self, clip_id: str, reason: str) -> None:
        self._records.pop(clip_id, None)
        self._dropped.append((clip_id, reason))

    def finish(self, text: TextInputs | None) -> None:
        records, dropped = [self._records[n] for n in sorted(self._records)], sorted(self._dropped)
        for name, reason in dropped:
            log.warning("dropped %s: %s", name, reason)
        if lacking := set(SPLITS) - {record.split for record in records}:
            example = f", such as {': '.join(dropped[0])}" if dropped else ""
            raise CorpusError(
                f"no clip is left for {' or '.join(sorted(lacking))}; "
                f"{len(dropped)} were dropped{example}"
            )
        write_json(self._experiment.examples_file, _Index(self.spec, text, dropped, records))
        remove_others(self._folder, {self._experiment.data / r.labels_file for r in records})

    def _frames_file(self, clip_id: str) -> Path:
        return self._experiment.data / self._features["files"][clip_id]
