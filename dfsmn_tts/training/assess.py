"""Stages 6 and 7: the exported voice speaks the test set, and is scored on it."""

import logging
import math
import shutil
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dfsmn_tts.audio import io, level, source_filter, world
from dfsmn_tts.audio.cepstrum import post_filter
from dfsmn_tts.evaluation import tables
from dfsmn_tts.evaluation.distortion import Distortion
from dfsmn_tts.evaluation.speed import processor, times_real_time
from dfsmn_tts.files import write_text
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.training.align.agreement import agreement_with_labels
from dfsmn_tts.training.examples import Example, Examples
from dfsmn_tts.training.experiment import Experiment, file_name, write_json
from dfsmn_tts.training.fit import trained_model

log = logging.getLogger(__name__)


def synthesize_test_set(experiment: Experiment) -> None:
    """With natural durations through each vocoder, and from the text alone."""
    examples, voice = Examples(experiment), Voice.load(experiment.voice_file)
    spec = examples.spec
    shutil.rmtree(experiment.synthesized, ignore_errors=True)
    for number in tqdm(examples.numbers("test"), "synthesize", disable=None):
        example = examples[number]
        frames = voice.speaker.acoustics.predict(example.features, example.durations)
        frames = post_filter(frames, spec, experiment.config.export.post_filter)
        versions = {
            "pyworld": level.limit(world.synthesize(frames, spec)),
            "source_filter": level.limit(source_filter.synthesize(frames, spec)),
            "from_text": voice.synthesize(example.text).samples,
        }
        for name, samples in versions.items():
            folder = experiment.synthesized / name
            folder.mkdir(parents=True, exist_ok=True)
            io.write(folder / file_name(example.id, ".wav"), [samples], spec.sample_rate)


def evaluate(experiment: Experiment) -> None:
    config, examples = experiment.config, Examples(experiment)
    voice = Voice.load(experiment.voice_file)
    acoustics, period_s = voice.speaker.acoustics, examples.spec.period_s
    model, progress = trained_model(experiment, examples)
    test = [examples[number] for number in examples.numbers("test")]
    distortion = Distortion(examples.spec)
    for example in test:
        frames = acoustics.predict(example.features, example.durations)
        distortion.add(example.frames[example.is_speech], frames[example.is_speech])
    with threadpool_limits(1):
        xrt = times_real_time(lambda e: len(acoustics.predict(e.features, e.durations)) * period_s, test)
        text_xrt = times_real_time(lambda e: voice.synthesize(e.text).duration_s, test, passes=1)
    lookahead = math.inf if acoustics.lookahead is None else acoustics.lookahead
    row = {
        "model": config.model.name,
        "seed": config.train.seed,
        "params": model.acoustic_size(),
        **distortion.scores(),
        "lookahead_ms": 1000 * period_s * lookahead,
        "xrt": xrt,
        "train_s": progress["train_s"],
        "duration_rmse_frames": _duration_rmse(acoustics, test),
        "voice_mb": experiment.voice_file.stat().st_size / 1e6,
        "text_xrt": text_xrt,
    }
    write_json(experiment.scores_file, {**row, "curve": progress["curve"]})
    write_text(experiment.out / "results.csv", tables.results_csv([row]))
    write_text(experiment.results_file, _report(experiment, examples, row))
    log.info("MCD %.3f dB on %d test sentences; see %s", row["mcd_db"], len(test), experiment.results_file)


def _duration_rmse(acoustics: Acoustics, test: list[Example]) -> float:
    errors = [(acoustics.encode(e.features)[1] - e.durations).sum(axis=1)[~e.is_pause] for e in test]
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))


def _report(experiment: Experiment, examples: Examples, row: dict[str, Any]) -> str:
    train, valid, test = (len(examples.numbers(split)) for split in ("train", "valid", "test"))
    scores = ["mcd_db", "f0_rmse_hz", "f0_corr", "vuv_pct", "bap_db", "duration_rmse_frames"]
    costs = ["params", "voice_mb", "lookahead_ms", "xrt", "train_s"]
    parts = [
        "# Results\n",
        f"{train} sentences train, {valid} validate and {test} test. The scores are those of the\n"
        "exported voice on the test sentences, with natural state durations, silence left out,\n"
        "frames pooled and no post-filter.\n",
        tables.results_markdown([row], ["model", *scores]),
        "## Size and speed\n",
        f"Weights are the acoustic model's, without the duration network. Speed is on one thread of\n"
        f"{processor()}: the table's is for the graphs alone, and from text to samples it is\n"
        f"{row['text_xrt']:.0f} times real time.\n",
        tables.results_markdown([row], ["model", *costs]),
    ]
    if agreement := agreement_with_labels(experiment):
        headings = [name.replace("_pct", " %").replace("_", " ") for name in agreement]
        parts += [
            "## Alignment\n",
            "Our phone boundaries against the labels in the corpus's `hts/` folder, wherever both\n"
            "have the same phone on each side. A positive offset means that ours are later.\n",
            tables.markdown(headings, [[f"{value:.1f}" for value in agreement.values()]]),
        ]
    return "\n".join(parts)
