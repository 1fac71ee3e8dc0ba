"""Stage 3 for Merlin's users: examples from HTS labels and a question file."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from dfsmn_tts.corpus.hts import read_labels
from dfsmn_tts.corpus.questions import Questions
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.training.examples import ExampleWriter
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.prepare import listed_clips

_OVERRUN_FRAMES = 20  # labels may end this much after the audio


def import_labels(experiment: Experiment, folder: Path, question_file: Path) -> None:
    questions, writer, states = Questions(question_file), ExampleWriter(experiment), None
    for clip, _, split in tqdm(listed_clips(experiment), "read labels", disable=None):
        path = folder / f"{clip.id.rpartition('/')[2]}.lab"
        if not path.is_file():
            writer.drop(clip.id, f"no labels: {path}")
            continue
        phones = read_labels(path, states)
        states = len(phones[0].edges_s) - 1
        edges = np.rint(np.array([phone.edges_s for phone in phones]) / writer.spec.period_s)
        if edges.max() > (frames := writer.frame_count(clip.id)) + _OVERRUN_FRAMES:
            writer.drop(clip.id, f"{path} runs past the end of the audio")
            continue
        durations = np.diff(np.minimum(edges, frames).astype(np.int64), axis=1)
        features = questions.answer([phone.context for phone in phones])
        writer.add(
            clip.id, clip.text, split, features, durations, np.array([p.is_pause for p in phones])
        )
    if states is None:
        raise CorpusError(f"{folder}: no .lab file is named after a recording")
    writer.finish({"language": None, "layout": None, "lexicon": {}})
