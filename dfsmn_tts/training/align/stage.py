"""Stage 3: aligns every clip, and writes the examples and their TextGrids."""

import json
import logging
from itertools import groupby
from pathlib import Path

import numpy as np
from praatio import textgrid
from tqdm import tqdm

from dfsmn_tts.files import atomic_path
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.features import FeatureLayout, Phones, describe
from dfsmn_tts.text.words import Token
from dfsmn_tts.training.align.aligner import Aligner, Alignment
from dfsmn_tts.training.examples import ExampleWriter
from dfsmn_tts.training.experiment import Experiment, file_name, read_lines
from dfsmn_tts.training.prepare import listed_clips, remove_others, stored_tokens

log = logging.getLogger(__name__)


def align_corpus(experiment: Experiment) -> None:
    config, language = experiment.config.align, experiment.config.corpus.language
    front_end, writer = load_front_end(language), ExampleWriter(experiment)
    layout = FeatureLayout.standard(front_end.phone_classes, front_end.accents)
    packed = {row["id"]: json.dumps(row["tokens"]) for row in read_lines(experiment.text_file)}
    clips = listed_clips(experiment)
    lengths = {clip.id: writer.frame_count(clip.id) for clip, _, _ in clips}

    def tokens(clip_id: str) -> list[Token]:
        return stored_tokens(json.loads(packed[clip_id]))

    shuffled = [row.clip.id for row in sorted(clips, key=lambda r: r.digest) if row.split == "train"]
    minutes = np.cumsum([lengths[name] for name in shuffled]) * writer.spec.period_s / 60
    chosen = shuffled[: np.searchsorted(minutes, config.max_minutes) + 1]
    aligner = Aligner(front_end.phone_classes, config.states)
    aligner.fit(((tokens(n), writer.frames(n)) for n in chosen), config.iterations, config.components)

    experiment.textgrids.mkdir(exist_ok=True)
    clips.sort(key=lambda row: lengths[row.clip.id])
    alignments = aligner.align((tokens(c.id), writer.frames(c.id)) for c, _, _ in clips)
    grids = set()
    for (clip, _, split), found in zip(tqdm(clips, "align", disable=None), alignments, strict=True):
        if found is None:
            writer.drop(clip.id, "audio too short for its text")
            continue
        phones = describe(found.tokens, found.pauses)
        is_pause = np.array(phones.tokens) < 0
        writer.add(clip.id, clip.text, split, layout.encode(phones), found.durations, is_pause)
        grids.add(grid := experiment.textgrids / file_name(clip.id, ".TextGrid"))
        _write_textgrid(grid, found, phones, writer.spec.period_s)
    remove_others(experiment.textgrids, grids)
    for name, reason in writer.finish({"language": language, "layout": layout.as_dict()}):
        log.warning("dropped %s: %s", name, reason)


def _write_textgrid(path: Path, alignment: Alignment, phones: Phones, period_s: float) -> None:
    edges = np.round(np.cumsum([0, *alignment.durations.sum(axis=1)]) * period_s, 6).tolist()
    words, first = [], 0
    for token, run in groupby(phones.tokens):
        end = first + len(list(run))
        if token >= 0:
            words.append((edges[first], edges[end], alignment.tokens[token].spoken))
        first = end
    sounds = list(zip(edges, edges[1:], phones.names, strict=False))
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", words, 0, edges[-1]))
    grid.addTier(textgrid.IntervalTier("phones", sounds, 0, edges[-1]))
    with atomic_path(path) as scratch:
        grid.save(str(scratch), "long_textgrid", includeBlankSpaces=True)
