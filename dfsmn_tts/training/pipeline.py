"""Runs the stages in order. A stage reruns when its inputs, settings or version have changed."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import msgspec

from dfsmn_tts.corpus.layouts.audio_index import EXPERIMENT_MARK
from dfsmn_tts.errors import ConfigError, TrainingError
from dfsmn_tts.files import write_bytes
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training import distributed
from dfsmn_tts.training.data.storage import fingerprint, read_json, write_json
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages import (
    align,
    corpus,
    evaluate,
    export,
    features,
    synthesize,
    text,
    train,
)
from dfsmn_tts.training.stages.stage import Stage
from dfsmn_tts.training.starting_point import first_starting_voice

log = logging.getLogger(__name__)

STAGES: tuple[Stage, ...] = (
    corpus.STAGE,
    text.STAGE,
    features.STAGE,
    align.STAGE,
    train.STAGE,
    export.STAGE,
    synthesize.STAGE,
    evaluate.STAGE,
)
LAST_DATA_STAGE, TRAIN, EVALUATE = 3, 4, 7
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
    "trials.csv",
    "report.html",
)


def run(experiment: Experiment, first: int = 0, last: int = len(STAGES) - 1) -> None:
    if not 0 <= first <= last < len(STAGES):
        raise ConfigError(
            f"cannot run stages {first} to {last}; they go from 0 to {len(STAGES) - 1}"
        )
    if last >= TRAIN:  # the stages before it need no torch
        from dfsmn_tts.training.networks import check_model

        check_model(experiment.config)
    if start := first_starting_voice(experiment.config):
        VoiceFile.read(start)
    with distributed.process_group():
        if distributed.rank() == 0:
            with locked(experiment.out):
                run_stages(experiment, first, last)
        elif first <= TRAIN <= last and distributed.decided_by_first():
            STAGES[TRAIN].run(experiment)


def run_stages(experiment: Experiment, first: int, last: int) -> None:
    """For a caller that holds the lock."""
    experiment.data.mkdir(exist_ok=True)
    for number in range(first):
        if not _is_current(experiment, number):
            raise TrainingError(
                f"stage {number} ({STAGES[number].name}) has not run in {experiment.out} with this "
                f"corpus, these settings and this release; start with --stage {number}"
            )
    for number in range(first, last + 1):
        _run_stage(experiment, number)
        if number == first:  # only now is it sure that this is the folder's own corpus
            write_bytes(experiment.out / "config.yaml", msgspec.yaml.encode(experiment.config))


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
    if number == TRAIN:
        distributed.decided_by_first(needed)
    log.info("stage %d, %s%s", number, stage.name, "" if needed else ": up to date")
    if not needed:
        return
    started = time.perf_counter()
    stamp.parent.mkdir(exist_ok=True)
    if not stage.always:  # whose one file is replaced atomically
        stamp.unlink(missing_ok=True)
    stage.run(experiment)
    seconds = round(time.perf_counter() - started, 1)
    write_json(stamp, {"inputs": _inputs(experiment, stage), "seconds": seconds})
    log.info("stage %d took %.0f s", number, seconds)


def _is_current(experiment: Experiment, number: int) -> bool:
    stage, stamp = STAGES[number], _stamp_file(experiment, number)
    return (
        stamp.exists()
        and all(path.exists() for path in stage.writes(experiment))
        and read_json(stamp)["inputs"] == _inputs(experiment, stage)
    )


def _inputs(experiment: Experiment, stage: Stage) -> str:
    return fingerprint(stage.version, *stage.reads(experiment))


def _stamp_file(experiment: Experiment, number: int) -> Path:
    folder = experiment.data if number <= LAST_DATA_STAGE else experiment.out
    return folder / "stages" / f"{number}-{STAGES[number].name}.json"
