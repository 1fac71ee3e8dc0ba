"""Stage 3: aligns every clip, and writes the examples and their TextGrids."""

import json
from itertools import groupby
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dfsmn_tts.files import write_text
from dfsmn_tts.runtime.timings import textgrid_lines
from dfsmn_tts.text.features import FeatureLayout, Phones, describe
from dfsmn_tts.text.words import Token
from dfsmn_tts.training.align.aligner import Aligner, Alignment
from dfsmn_tts.training.align.labels import import_labels
from dfsmn_tts.training.examples import ExampleWriter
from dfsmn_tts.training.experiment import Experiment, file_name, read_json, read_lines, write_json
from dfsmn_tts.training.prepare import listed_clips, remove_others, stored_tokens

_MISFIT_DEVIATIONS, _MISFIT_RATIO = 5.0, 2.2


def align_corpus(experiment: Experiment) -> None:
    config, language = experiment.config.align, experiment.config.corpus.language
    experiment.textgrids.mkdir(exist_ok=True)
    if config.labels and config.questions:
        remove_others(experiment.textgrids, set())
        return import_labels(experiment, Path(config.labels), Path(config.questions))
    front_end, writer = experiment.front_end, ExampleWriter(experiment)
    layout = FeatureLayout.standard(front_end.phone_classes, front_end.accents)
    packed = {row["id"]: json.dumps(row["tokens"]) for row in read_lines(experiment.text_file)}
    clips = listed_clips(experiment)
    lengths = {clip.id: writer.frame_count(clip.id) for clip, _, _ in clips}

    def tokens(clip_id: str) -> list[Token]:
        return stored_tokens(json.loads(packed[clip_id]))

    shuffled = [
        row.clip.id for row in sorted(clips, key=lambda r: r.digest) if row.split == "train"
    ]
    minutes = np.cumsum([lengths[name] for name in shuffled]) * writer.spec.period_s / 60
    chosen = shuffled[: np.searchsorted(minutes, config.max_minutes) + 1]
    aligner = Aligner(front_end.phone_classes, config.states)
    aligner.fit(
        ((tokens(n), writer.frames(n)) for n in chosen), config.iterations, config.components
    )

    clips.sort(key=lambda row: lengths[row.clip.id])
    alignments = aligner.align((tokens(c.id), writer.frames(c.id)) for c, _, _ in clips)
    grids, misfits = {}, {}
    for (clip, _, split), found in zip(tqdm(clips, "align", disable=None), alignments, strict=True):
        if found is None:
            writer.drop(clip.id, "audio too short for its text")
            continue
        phones = describe(found.tokens, found.pauses)
        is_pause = np.array(phones.tokens) < 0
        writer.add(clip.id, clip.text, split, layout.encode(phones), found.durations, is_pause)
        grids[clip.id] = experiment.textgrids / file_name(clip.id, ".TextGrid")
        misfits[clip.id] = found.misfit
        _write_textgrid(grids[clip.id], found, phones, writer.spec.period_s)
    remove_others(experiment.textgrids, set(grids.values()))
    write_json(experiment.data / "misfits.json", misfits)
    for name in _mismatches(misfits, set(chosen)) if config.drop_mismatches else ():
        writer.drop(name, f"its transcript does not match its audio (misfit {misfits[name]:.1f})")
    lexicon = read_json(experiment.clips_file)["lexicon"]
    writer.finish({"language": language, "layout": layout.as_dict(), "lexicon": lexicon})


def _mismatches(misfits: dict[str, float], learned_from: set[str]) -> list[str]:
    """HMMs from little data fit their own clips far better, so the others have their own limit."""
    limit = _misfit_limit(list(misfits.values()))
    others = [misfit for name, misfit in misfits.items() if name not in learned_from]
    limits = {True: limit, False: max(limit, _misfit_limit(others))}
    return [name for name, misfit in misfits.items() if misfit > limits[name in learned_from]]


def _misfit_limit(misfits: list[float]) -> float:
    """Far above the corpus's own usual misfit, by measures that the bad clips do not move."""
    low, median = np.percentile(misfits or [0.0], [16, 50])
    return float(max(median + _MISFIT_DEVIATIONS * (median - low), _MISFIT_RATIO * median))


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
