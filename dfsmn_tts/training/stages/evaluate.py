"""Stage 7: scores the exported voice on the test set, and times it."""

import logging
import math
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dfsmn_tts.evaluation import tables
from dfsmn_tts.evaluation.distortion import Distortion
from dfsmn_tts.evaluation.speed import median_wait_ms, processor, times_real_time
from dfsmn_tts.files import write_text
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.runtime.renderer import Renderer
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.features import FeatureLayout
from dfsmn_tts.training.data.examples import Example, Examples
from dfsmn_tts.training.data.label_agreement import agreement_with_labels
from dfsmn_tts.training.data.labels import label_source
from dfsmn_tts.training.data.storage import write_json
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage

log = logging.getLogger(__name__)

_TIMED_SENTENCES = 12


def evaluate(experiment: Experiment) -> None:
    from dfsmn_tts.training import trained

    config, examples = experiment.config, Examples(experiment)
    file = VoiceFile.read(experiment.voice_file)
    acoustics, period_s = Renderer(file).acoustics, examples.spec.period_s
    (model, _), progress = trained.load(experiment, examples)
    test = [examples[number] for number in examples.numbers("test")]
    distortion = Distortion(examples.spec)
    for example in test:
        frames = acoustics.predict(example.features, example.durations)
        distortion.add(example.frames[example.is_speech], frames[example.is_speech])
    phones_ahead = max(model.duration.lookahead, model.encoder.lookahead if model.encoder else 0)
    row = {
        "model": config.label + label_source(experiment).suffix,
        "seed": config.train.seed,
        "params": model.acoustic_size(),
        **distortion.scores(),
        "lookahead_ms": 1000 * period_s * model.frames_per_step * model.decoder.lookahead,
        "text_ahead_phones": phones_ahead + FeatureLayout.class_window,
        **speeds_of(file, examples),
        "train_s": progress["train_s"],
        "vocoder_s": progress.get("vocoder_s", 0.0),
        "epochs": len(progress["curve"]),
        "learning_rate": config.train.learning_rate,
        "duration_rmse_frames": _duration_rmse(acoustics, test),
        "voice_mb": experiment.voice_file.stat().st_size / 1e6,
    }
    write_json(experiment.scores_file, {**row, "curve": progress["curve"]})
    write_text(experiment.out / "results.csv", tables.results_csv([row]))
    write_text(experiment.results_file, _report(experiment, examples, row))
    log.info(
        "MCD %.3f dB on %d test sentences; see %s",
        row["mcd_db"],
        len(test),
        experiment.results_file,
    )


@threadpool_limits.wrap(1)
def speeds_of(file: VoiceFile, examples: Examples, passes: int = 3) -> dict[str, float]:
    acoustics = Renderer(file).acoustics
    test = [examples[number] for number in examples.numbers("test")[:_TIMED_SENTENCES]]

    def acoustic(example: Example) -> float:
        frames = acoustics.predict(example.features, example.durations)
        return len(frames) * file.manifest.frames.period_s

    speeds = {
        "xrt": times_real_time(acoustic, test, passes),
        "text_xrt": math.nan,
        "first_audio_ms": math.nan,
    }
    if file.manifest.text:
        voice = Voice(file)
        voice.synthesize(voice.front_end.stand_in)  # set-up is not timed
        speeds["text_xrt"] = times_real_time(
            lambda e: voice.synthesize(e.text).duration_s, test, passes=1
        )
        speeds["first_audio_ms"] = median_wait_ms(lambda e: next(voice.stream(e.text)), test)
    return speeds


def _duration_rmse(acoustics: Acoustics, test: list[Example]) -> float:
    errors = [
        (acoustics.encode(e.features)[1] - e.durations).sum(axis=1)[~e.is_pause] for e in test
    ]
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))


def _report(experiment: Experiment, examples: Examples, row: dict[str, Any]) -> str:
    train, valid, test = (len(examples.numbers(split)) for split in ("train", "valid", "test"))
    scores = ["mcd_db", "f0_rmse_hz", "f0_corr", "vuv_pct", "bap_db", "duration_rmse_frames"]
    costs = [
        "params",
        "voice_mb",
        "lookahead_ms",
        "xrt",
        "text_xrt",
        "first_audio_ms",
        "train_s",
        "vocoder_s",
    ]
    parts = [
        "# Results\n",
        f"{train} sentences train, {valid} validate and {test} test. The scores are those of the\n"
        "exported voice on the test sentences, with natural durations "
        f"({examples.positions.states} states a phone), silence left out,\n"
        "frames pooled, and no post-filter.\n",
        tables.results_markdown([row], ["model", *scores]),
        "## Size and speed\n",
        "Weights are the acoustic model's, without the duration network and the vocoder's.\n"
        f"Speeds are on one thread of {processor()}: of the acoustic model alone, and from text.\n",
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


STAGE = Stage(
    "evaluate",
    version=2,
    run=evaluate,
    reads=lambda e: [e.examples_file, e.voice_file, e.model_file],
    writes=lambda experiment: [experiment.scores_file, experiment.results_file],
)
