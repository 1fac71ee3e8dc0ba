"""Examples from transcripts, by our front end and our aligner, with a TextGrid for each."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from dfsmn_tts.audio.cepstrum import with_noise_floor
from dfsmn_tts.audio.parameters import Frames, FrameSpec
from dfsmn_tts.corpus.checks import Survey
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.files import write_text
from dfsmn_tts.runtime.manifest import TextInputs
from dfsmn_tts.runtime.timings import textgrid_lines
from dfsmn_tts.text import language_tag
from dfsmn_tts.text.features import FeatureLayout, Phones, describe
from dfsmn_tts.training.align.aligner import Aligner, Alignment, Pair
from dfsmn_tts.training.data.clips import ClipRecord, pack_tokens, read_clip_list, unpack_tokens
from dfsmn_tts.training.data.examples import ExampleWriter
from dfsmn_tts.training.data.pauses import PauseHabits
from dfsmn_tts.training.data.storage import file_name, read_lines, remove_others
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.matching.review import require_mostly_right, review

_QUIET_ROOM = 3e-7  # in power


def for_aligning(frames: Frames, spec: FrameSpec) -> Frames:
    """Digital silence at a clip's ends would teach the aligner that a pause is nothing at all, and
    it would then find none between words."""
    return with_noise_floor(frames, spec, _QUIET_ROOM)


class AlignedLabels:
    suffix = ""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment

    def files(self) -> list[Path]:
        return []

    def survey(self) -> Survey:
        experiment, listens = self._experiment, self._experiment.config.align.drop_mismatches
        root, scratch = experiment.corpus.resolve(), experiment.data.resolve() / "review"
        found = review(root, experiment.choices, experiment.front_end, scratch, listens)
        require_mostly_right(found, experiment.corpus)
        return found

    def listing(self) -> list[Clip | Skipped]:
        return read_corpus(self._experiment.corpus.resolve(), self._experiment.choices)

    def transcripts(self) -> Iterator[dict[str, Any]]:
        front_end, reported = self._experiment.front_end, set[str]()
        for clip in (record.clip for record in read_clip_list(self._experiment).clips):
            tokens = front_end.transcript(clip.text, clip.reading, reported)
            yield {"id": clip.id, "tokens": pack_tokens(tokens)}

    def write_examples(self) -> None:
        experiment = self._experiment
        front_end, listed = experiment.front_end, read_clip_list(experiment)
        writer, habits = ExampleWriter(experiment), PauseHabits()
        corpus = _Transcribed(experiment, listed.clips, writer)
        classes = front_end.phone_classes(corpus.phones())
        layout = FeatureLayout.standard(classes, front_end.accents)
        aligner, learned_from = corpus.train_aligner(classes)
        records = sorted(listed.clips, key=corpus.length)
        alignments = aligner.align(map(corpus.pair, records))
        grids = set()
        for record, found in zip(tqdm(records, "align", disable=None), alignments, strict=True):
            name = record.clip.id
            if found is None:
                writer.drop(name, "audio too short for its text")
                continue
            phones = describe(found.tokens, found.pauses)
            writer.add(record, layout.encode(phones), found.durations, np.array(phones.tokens) < 0)
            grids.add(grid := experiment.textgrids / file_name(name, ".TextGrid"))
            _write_textgrid(grid, found, phones, writer.spec.period_s)
            if name in learned_from:
                habits.add(found.tokens, found.pauses)
        remove_others(experiment.textgrids, grids)
        language = language_tag(experiment.config.corpus.language)
        writer.finish(TextInputs(language, layout, listed.lexicon, habits.weights()))


class _Transcribed:
    """The clips as the aligner takes them, each read when it is needed."""

    def __init__(
        self, experiment: Experiment, records: Sequence[ClipRecord], writer: ExampleWriter
    ) -> None:
        self._experiment, self._records, self._writer = experiment, records, writer
        rows = read_lines(experiment.text_file)
        self._tokens = {row["id"]: json.dumps(row["tokens"]) for row in rows}  # a tenth the memory
        self._lengths = {record.clip.id: writer.frame_count(record.clip.id) for record in records}

    def length(self, record: ClipRecord) -> int:
        return self._lengths[record.clip.id]

    def pair(self, record: ClipRecord) -> Pair:
        tokens = unpack_tokens(json.loads(self._tokens[record.clip.id]))
        if not self._experiment.config.align.other_pronunciations:
            tokens = [replace(token, pronunciations=token.pronunciations[:1]) for token in tokens]
        frames = self._writer.frames(record.clip.id)
        return tokens, for_aligning(frames, self._writer.spec)

    def phones(self) -> Iterator[str]:
        for stored in self._tokens.values():
            for token in unpack_tokens(json.loads(stored)):
                yield from token.phones

    def train_aligner(self, phones: Iterable[str]) -> tuple[Aligner, set[str]]:
        """Also returns the clips that it has learned from."""
        config, period_s = self._experiment.config.align, self._writer.spec.period_s
        training = [record for record in self._records if record.split == "train"]
        shuffled = sorted(training, key=lambda record: record.digest)
        minutes = np.cumsum([self.length(record) for record in shuffled]) * period_s / 60
        chosen = shuffled[: np.searchsorted(minutes, config.max_minutes) + 1]
        aligner = Aligner(phones, config.states)
        aligner.fit(map(self.pair, chosen), config.iterations, config.components)
        return aligner, {record.clip.id for record in chosen}


def _write_textgrid(path: Path, alignment: Alignment, phones: Phones, period_s: float) -> None:
    edges = np.round(np.cumsum([0, *alignment.durations.sum(axis=1)]) * period_s, 6).tolist()
    words, first = [], 0
    for token, run in groupby(phones.tokens):
        end = first + len(list(run))
        if token >= 0:
            words.append((edges[first], edges[end], alignment.tokens[token].spoken))
        first = end
    sounds = list(zip(edges, edges[1:], phones.names, strict=False))
    write_text(path, "".join(textgrid_lines({"words": words, "phones": sounds}, edges[-1])))
