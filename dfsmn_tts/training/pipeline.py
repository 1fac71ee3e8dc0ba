"""Runs the stages in order. A stage reruns when its inputs or its settings have changed."""

import logging
import pkgutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import filelock
import yaml

from dfsmn_tts.corpus.audio_index import EXPERIMENT_MARK
from dfsmn_tts.errors import ConfigError, TrainingError
from dfsmn_tts.files import write_text
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training import distributed
from dfsmn_tts.training.experiment import Experiment, fingerprint, read_json, write_json

log = logging.getLogger(__name__)


class Stage(NamedTuple):
    """`reads` and `writes` name attributes of `Experiment`."""

    name: str
    function: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    always: bool = False
    """For a stage that is quick, and that looks for changes outside the experiment."""


_DATA = ("clips_file", "text_file", "features_file")
_VOICE = ("examples_file", "voice_file")
STAGES = (
    Stage("corpus", "prepare:prepare_corpus", ("config.corpus",), ("clips_file",), always=True),
    Stage("text", "prepare:prepare_text", ("clips_file",), ("text_file",), always=True),
    Stage(
        "features",
        "prepare:extract_features",
        ("config.features", "clips_file"),
        ("features_file",),
        always=True,
    ),
    Stage(
        "align",
        "align.stage:align_corpus",
        ("config.align", "label_files", *_DATA),
        ("examples_file", "textgrids"),
    ),
    Stage(
        "train",
        "fit:train_model",
        (
            "config.model",
            "config.lookahead_ms",
            "config.train",
            "config.refiner",
            "examples_file",
            "starting_voice",
        ),
        ("model_file",),
    ),
    Stage(
        "export",
        "export:export_voice",
        ("config.export", "examples_file", "model_file"),
        ("voice_file",),
    ),
    Stage("synthesize", "assess:synthesize_test_set", _VOICE, ("synthesized",)),
    Stage("evaluate", "assess:evaluate", (*_VOICE, "model_file"), ("scores_file", "results_file")),
)
LAST_DATA_STAGE, _TRAINING = 3, 4
_OWN_NAMES = (
    "data",
    "config.yaml",
    "model.pt",
    "voice.dfsmn",
    "synthesized",
    "runs",
    "trials",
    "scores.json",
    "RESULTS.md",
    "results.csv",
    "report.html",
)


def run(experiment: Experiment, first: int = 0, last: int = len(STAGES) - 1) -> None:
    if not 0 <= first <= last < len(STAGES):
        raise ConfigError(
            f"cannot run stages {first} to {last}; they go from 0 to {len(STAGES) - 1}"
        )
    if last >= _TRAINING:  # the stages before it need no torch
        from dfsmn_tts.training.networks import check_model

        check_model(experiment.config)
    if experiment.config.train.start_from != "auto" and experiment.starting_voice:
        VoiceFile.read(experiment.starting_voice)
    with distributed.process_group():
        if distributed.rank() == 0:
            with locked(experiment.out):
                run_stages(experiment, first, last)
        elif first <= _TRAINING <= last and distributed.decided_by_first():
            _function(STAGES[_TRAINING])(experiment)


def run_stages(experiment: Experiment, first: int, last: int) -> None:
    """For a caller that holds the lock."""
    experiment.data.mkdir(exist_ok=True)
    for number in range(first):
        if not _is_current(experiment, number):
            raise TrainingError(
                f"stage {number} ({STAGES[number].name}) has not run in {experiment.out} with "
                f"these settings; start with --stage {number}"
            )
    for number in range(first, last + 1):
        _run_stage(experiment, number)
        if number == first:  # only now is it sure that this is the folder's own corpus
            write_text(experiment.out / "config.yaml", yaml.safe_dump(asdict(experiment.config)))


def is_finished(experiment: Experiment, first: int, last: int) -> bool:
    return all(_is_current(experiment, number) for number in range(first, last + 1))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Claims a folder for one run, unless files of the names that we write are someone else's."""
    mark = folder / EXPERIMENT_MARK
    if not mark.exists() and (taken := [name for name in _OWN_NAMES if (folder / name).exists()]):
        raise TrainingError(
            f"{folder / taken[0]} is not from an experiment here; choose another --out"
        )
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()
    try:
        held = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise TrainingError(f"{folder}: another run is using this folder") from None
    with held:
        yield


def _run_stage(experiment: Experiment, number: int) -> None:
    stage, stamp = STAGES[number], _stamp_file(experiment, number)
    needed = stage.always or not _is_current(experiment, number)
    if number == _TRAINING:
        distributed.decided_by_first(needed)
    log.info("stage %d, %s%s", number, stage.name, "" if needed else ": up to date")
    if not needed:
        return
    started = time.perf_counter()
    stamp.parent.mkdir(exist_ok=True)
    if not stage.always:  # whose one file is replaced atomically
        stamp.unlink(missing_ok=True)
    _function(stage)(experiment)
    seconds = round(time.perf_counter() - started, 1)
    write_json(stamp, {"inputs": _inputs(experiment, stage), "seconds": seconds})
    log.info("stage %d took %.0f s", number, seconds)


def _function(stage: Stage) -> Callable[[Experiment], None]:
    """Imported only now, since Lightning takes seconds."""
    return pkgutil.resolve_name(f"{__package__}.{stage.function}")


def _is_current(experiment: Experiment, number: int) -> bool:
    stage, stamp = STAGES[number], _stamp_file(experiment, number)
    return (
        stamp.exists()
        and all(getattr(experiment, name).exists() for name in stage.writes)
        and read_json(stamp)["inputs"] == _inputs(experiment, stage)
    )


def _inputs(experiment: Experiment, stage: Stage) -> str:
    return fingerprint(*(attrgetter(name)(experiment) for name in stage.reads))


def _stamp_file(experiment: Experiment, number: int) -> Path:
    folder = experiment.data if number <= LAST_DATA_STAGE else experiment.out
    return folder / "stages" / f"{number}-{STAGES[number].name}.json"
