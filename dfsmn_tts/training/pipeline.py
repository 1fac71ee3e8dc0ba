"""Runs the stages in order. A stage reruns when its inputs or its settings have changed."""

import logging
import pkgutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import filelock
from omegaconf import OmegaConf

from dfsmn_tts.errors import ConfigError, TrainingError
from dfsmn_tts.files import write_text
from dfsmn_tts.training.experiment import Experiment, fingerprint, read_json, write_json
from dfsmn_tts.training.networks import check_model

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
    Stage("align", "align.stage:align_corpus", ("config.align", *_DATA), ("examples_file", "textgrids")),
    Stage("train", "fit:train_model", ("config.model", "config.train", "examples_file"), ("model_file",)),
    Stage("export", "export:export_voice", ("config.export", "examples_file", "model_file"), ("voice_file",)),
    Stage("synthesize", "assess:synthesize_test_set", _VOICE, ("synthesized",)),
    Stage("evaluate", "assess:evaluate", (*_VOICE, "model_file"), ("scores_file", "results_file")),
)
LAST_DATA_STAGE = 3


def run(experiment: Experiment, first: int = 0, last: int = len(STAGES) - 1) -> None:
    if not 0 <= first <= last < len(STAGES):
        raise ConfigError(f"cannot run stages {first} to {last}; they go from 0 to {len(STAGES) - 1}")
    check_model(experiment.config.model)
    with locked(experiment.out):
        experiment.data.mkdir(exist_ok=True)
        for number in range(first):
            if not _is_current(experiment, number):
                raise TrainingError(
                    f"stage {number} ({STAGES[number].name}) has not run in {experiment.out} with "
                    f"these settings; start with --stage {number}"
                )
        write_text(experiment.out / "config.yaml", OmegaConf.to_yaml(experiment.config))
        for number in range(first, last + 1):
            _run_stage(experiment, number)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise TrainingError(f"{folder}: another run is using this folder") from None
    with held:
        yield


def _run_stage(experiment: Experiment, number: int) -> None:
    stage, stamp = STAGES[number], _stamp_file(experiment, number)
    if not stage.always and _is_current(experiment, number):
        log.info("stage %d, %s: up to date", number, stage.name)
        return
    log.info("stage %d, %s", number, stage.name)
    started = time.perf_counter()
    stamp.parent.mkdir(exist_ok=True)
    stamp.unlink(missing_ok=True)
    pkgutil.resolve_name(f"{__package__}.{stage.function}")(experiment)
    seconds = round(time.perf_counter() - started, 1)
    write_json(stamp, {"inputs": _inputs(experiment, stage), "seconds": seconds})
    log.info("stage %d took %.0f s", number, seconds)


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
