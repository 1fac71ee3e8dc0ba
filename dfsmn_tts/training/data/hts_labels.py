"""For Merlin's users: examples from HTS labels and a question file, with no transcripts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from dfsmn_tts.corpus.checks import Survey, survey
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.hts import read_labels
from dfsmn_tts.corpus.layouts import read_recordings
from dfsmn_tts.corpus.questions import Questions
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.training.data.clips import read_clip_list
from dfsmn_tts.training.data.examples import ExampleWriter
from dfsmn_tts.training.data.storage import remove_others
from dfsmn_tts.training.experiment import Experiment

_OVERRUN_FRAMES = 20  # labels may end this much after the audio


class HtsLabels:
    suffix = "_hts"

    def __init__(self, experiment: Experiment, folder: Path, question_file: Path) -> None:
        self._experiment, self._folder, self._question_file = experiment, folder, question_file

    def files(self) -> list[Path]:
        return [self._question_file, *sorted(self._folder.glob("*.lab"))]

    def survey(self) -> Survey:
        return survey(self.listing(), None, self._experiment.data / "passed.json")

    def listing(self) -> list[Clip | Skipped]:
        return read_recordings(self._experiment.corpus.resolve())

    def transcripts(self) -> Iterable[dict[str, Any]]:
        return ()

    def write_examples(self) -> None:
        remove_others(self._experiment.textgrids, set())
        questions, writer = Questions(self._question_file), ExampleWriter(self._experiment)
        states = None
        for record in tqdm(read_clip_list(self._experiment).clips, "read labels", disable=None):
            name = record.clip.id
            path = self._folder / f"{name.rpartition('/')[2]}.lab"
            if not path.is_file():
                writer.drop(name, f"no labels: {path}")
                continue
            phones = read_labels(path, states)
            states = len(phones[0].edges_s) - 1
            edges = np.rint(np.array([phone.edges_s for phone in phones]) / writer.spec.period_s)
            if edges.max() > (frames := writer.frame_count(name)) + _OVERRUN_FRAMES:
                writer.drop(name, f"{path} runs past the end of the audio")
                continue
            durations = np.diff(np.minimum(edges, frames).astype(np.int64), axis=1)
            features = questions.answer([phone.context for phone in phones])
            writer.add(record, features, durations, np.array([phone.is_pause for phone in phones]))
        if states is None:
            raise CorpusError(f"{self._folder}: no .lab file is named after a recording")
        writer.finish(text=None)
