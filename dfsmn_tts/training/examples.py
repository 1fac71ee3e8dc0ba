"""Aligned sentences on disk: what stage 3 leaves for the later stages."""

import logging
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.parameters import Frames, FrameSpec
from dfsmn_tts.corpus.split import SPLITS
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import atomic_path
from dfsmn_tts.training.experiment import Experiment, file_name, fingerprint, read_json, write_json
from dfsmn_tts.training.prepare import remove_others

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


class Examples:
    """Reads examples as they are needed, so that memory does not grow with the corpus."""

    def __init__(self, experiment: Experiment) -> None:
        self._folder = experiment.data
        index = read_json(experiment.examples_file)
        self.rows: list[dict[str, Any]] = index["examples"]
        self.inputs: dict[str, Any] = index["inputs"]
        """What the features mean, as the voice will store it."""
        self.spec = FrameSpec(**index["spec"])
        self.dropped: list[list[str]] = index["dropped"]
        first = self[0]
        self.feature_size, self.states = first.features.shape[1], first.durations.shape[1]

    def numbers(self, split: str) -> list[int]:
        return [number for number, row in enumerate(self.rows) if row["split"] == split]

    def minutes(self, numbers: list[int]) -> float:
        return sum(self.rows[number]["length"] for number in numbers) * self.spec.period_s / 60

    def sample(self, split: str, minutes: float) -> list[int]:
        """About that much of a split, evenly spread over it."""
        numbers = self.numbers(split)
        count = min(len(numbers), math.ceil(len(numbers) * minutes / self.minutes(numbers)))
        return [numbers[place * len(numbers) // count] for place in range(count)]

    def __getitem__(self, number: int) -> Example:
        row = self.rows[number]
        frames = np.load(self._folder / row["frames"])[row["start"] : row["start"] + row["length"]]
        with np.load(self._folder / row["labels"]) as labels:
            features, durations, is_pause = (labels[name] for name in Example._fields[2:5])
        return Example(row["id"], row["text"], features, durations, is_pause, frames)


class ExampleWriter:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._features = read_json(experiment.features_file)
        self._folder = experiment.data / "labels"
        self._folder.mkdir(exist_ok=True)
        self._rows: dict[str, dict[str, Any]] = {}
        self._dropped: list[tuple[str, str]] = []
        self.spec = FrameSpec(**self._features["spec"])

    def frames(self, clip_id: str) -> Frames:
        return np.load(self._frames_file(clip_id))

    def frame_count(self, clip_id: str) -> int:
        return len(np.load(self._frames_file(clip_id), mmap_mode="r"))

    def add(
        self,
        clip_id: str,
        text: str,
        split: str,
        features: NDArray[np.float32],
        durations: NDArray[np.int64],
        is_pause: NDArray[np.bool_],
    ) -> None:
        """`durations` covers the recording from its first frame; long end silences are cut."""
        cropped = durations.copy()
        for phone, most in ((0, _LEAD_IN), (-1, _LEAD_OUT)):
            if is_pause[phone]:
                kept = min(most, durations[phone].sum())
                cropped[phone] = np.diff(np.linspace(0, kept, durations.shape[1] + 1, dtype=int))
        path = self._folder / file_name(clip_id, ".npz")
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, features=features, durations=cropped, is_pause=is_pause)
        self._rows[clip_id] = {
            "id": clip_id,
            "text": text,
            "split": split,
            "frames": self._features["files"][clip_id],
            "start": int(durations[0].sum() - cropped[0].sum()),
            "length": int(cropped.sum()),
            "labels": f"{self._folder.name}/{path.name}",
            "digest": fingerprint(path),
        }

    def drop(self, clip_id: str, reason: str) -> None:
        self._rows.pop(clip_id, None)
        self._dropped.append((clip_id, reason))

    def finish(self, inputs: dict[str, Any]) -> None:
        rows, dropped = [self._rows[name] for name in sorted(self._rows)], sorted(self._dropped)
        for name, reason in dropped:
            log.warning("dropped %s: %s", name, reason)
        if lacking := set(SPLITS) - {row["split"] for row in rows}:
            example = f", such as {': '.join(dropped[0])}" if dropped else ""
            raise CorpusError(
                f"no clip is left for {' or '.join(sorted(lacking))}; "
                f"{len(dropped)} were dropped{example}"
            )
        index = {"spec": asdict(self.spec), "inputs": inputs, "dropped": dropped, "examples": rows}
        write_json(self._experiment.examples_file, index)
        remove_others(self._folder, {self._experiment.data / row["labels"] for row in rows})

    def _frames_file(self, clip_id: str) -> Path:
        return self._experiment.data / self._features["files"][clip_id]
