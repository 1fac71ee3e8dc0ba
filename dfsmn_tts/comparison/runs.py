"""Trains several models and seeds on shared features, and reports on them together."""

import logging
import multiprocessing
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import NamedTuple

import submitit
import torch
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from dfsmn_tts.comparison.report import write_reports
from dfsmn_tts.errors import ConfigError, DfsmnError, TrainingError
from dfsmn_tts.training import pipeline
from dfsmn_tts.training.checkpoints import read_tensors
from dfsmn_tts.training.config import Config, load_config
from dfsmn_tts.training.data.storage import file_name
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.networks import check_model
from dfsmn_tts.training.pipeline import EVALUATE, SYNTHESIZE, TRAIN

log = logging.getLogger(__name__)

# The same precision for all, since only matrix products are quantised; and the models alone.
FAIR = ("export.int8=false", "vocoder.steps=0", "train.start_from=none")


class _Row(NamedTuple):
    config: Config
    keeps_its_rate: bool


def compare(corpus: Path, out: Path, overrides: Sequence[str], options: Mapping[str, str]) -> None:
    shared = Experiment(load_config([*FAIR, *overrides], options), corpus, out / "data", out)
    rows = list(_rows(shared.config, overrides, options))
    with pipeline.locked(out):
        pipeline.run_stages(shared, 0, pipeline.LAST_DATA_STAGE)
        rates = _choose_learning_rates(shared, [row.config for row in rows])
        runs = []
        for config, keeps_its_rate in rows:
            if not keeps_its_rate and (rate := rates.get(_family(config))):
                config = replace(config, train=replace(config.train, learning_rate=rate))
            runs.append(_run(shared, config, "runs", f"{config.label}-seed{config.train.seed}"))
        failures = _train_all(shared, runs, SYNTHESIZE)
        finished = [run for run in runs if run.out not in failures]
        for run in finished:  # one at a time, since this stage measures speed
            pipeline.run_stages(run, EVALUATE, EVALUATE)
        if finished:
            write_reports(finished, out)
        if failures:
            raise TrainingError("; ".join(f"{path.name}: {why}" for path, why in failures.items()))


def _rows(shared: Config, overrides: Sequence[str], options: Mapping[str, str]) -> Iterator[_Row]:
    settings, labels = shared.compare, set()
    if not settings.models or not settings.seeds:
        raise ConfigError("compare.models and compare.seeds must not be empty")
    for entry in dict.fromkeys(settings.models):
        name, *own = entry.split() or [""]
        repeated = settings.repeated is None or entry in settings.repeated
        for seed in dict.fromkeys(settings.seeds if repeated else settings.seeds[:1]):
            config = load_config(
                [*FAIR, *overrides, f"model={name}", *own, f"train.seed={seed}"], options
            )
            check_model(config)
            if _data_settings(config) != _data_settings(shared):
                raise ConfigError(
                    f"{entry!r}: the models share their corpus, features and alignments"
                )
            if (config.label, seed) in labels:
                raise ConfigError(f"{entry!r}: another row is named {config.label}; set model.name")
            labels.add((config.label, seed))
            yield _Row(config, any(each.startswith("train.learning_rate=") for each in own))


def _data_settings(config: Config) -> tuple[object, ...]:
    return config.corpus, config.features, config.align


def _family(config: Config) -> str:
    kind = config.model.decoder["kind"]
    if "fsmn" in kind:
        kind = "fsmn"
    elif "lstm" in kind or kind == "gru":
        kind = "lstm"
    return f"{kind}_two_rate" if config.model.encoder else kind


def _choose_learning_rates(shared: Experiment, configs: Sequence[Config]) -> dict[str, float]:
    """Each family gets the same short trials, on its first model, judged on validation."""
    settings, trials = shared.config.compare, {}
    for family, config in {_family(config): config for config in reversed(configs)}.items():
        for rate in settings.learning_rates:
            train = replace(config.train, learning_rate=rate, epochs=settings.probe_epochs)
            trials[family, rate] = _run(
                shared, replace(config, train=train), "trials", f"{family}-{rate:g}"
            )
    diverged = _train_all(shared, list(trials.values()), TRAIN)
    losses = {
        key: min(point["valid/acoustic_loss"] for point in read_tensors(trial.model_file)["curve"])
        for key, trial in trials.items()
        if trial.out not in diverged
    }
    worst_first = sorted(losses, key=losses.__getitem__, reverse=True)
    return dict(worst_first)  # of a family's rates, the last stays


def _run(shared: Experiment, config: Config, folder: str, name: str) -> Experiment:
    jobs = config.compare.submitit.get("cpus_per_task", 1) if config.compare.cluster else 1
    out = shared.out.resolve() / folder / file_name(name, "")
    return Experiment(
        replace(config, jobs=jobs), shared.corpus.resolve(), shared.data.resolve(), out
    )


def _train_all(shared: Experiment, runs: Sequence[Experiment], last: int) -> dict[Path, str]:
    """Returns why each run that failed did so. The others go on regardless."""
    settings = shared.config.compare
    waiting = [run for run in runs if not pipeline.is_finished(run, TRAIN, last)]
    if runs:
        log.info("%d of %d runs are finished already", len(runs) - len(waiting), len(runs))
    if not waiting:
        return {}
    if settings.cluster:
        executor = submitit.AutoExecutor(shared.out / "submitit", settings.cluster)
        executor.update_parameters(**settings.submitit)
        jobs = executor.map_array(_train_one, waiting, [last] * len(waiting))
        results = ((run, job.result()) for run, job in zip(waiting, jobs, strict=True))
        return dict(_note(results))
    context, gpus = multiprocessing.get_context("spawn"), _gpus(shared.config)
    unclaimed = context.SimpleQueue()
    for gpu in gpus:
        unclaimed.put(gpu)
    size = min(len(gpus) or shared.jobs, len(waiting))
    with context.Pool(size, _claim_gpu if gpus else None, [unclaimed]) as pool:
        outcomes = pool.imap(partial(_train_one, last=last), waiting)
        failures = dict(_note(zip(waiting, outcomes, strict=True)))
        pool.close()
        pool.join()  # workers that are terminated leave their locks behind
    return failures


def _gpus(config: Config) -> list[str]:
    """As `CUDA_VISIBLE_DEVICES` names them."""
    count = torch.cuda.device_count() if config.train.accelerator in ("auto", "cuda") else 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else [str(number) for number in range(count)])[:count]


def _claim_gpu(unclaimed: "multiprocessing.SimpleQueue[str]") -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = unclaimed.get()


def _note(results: Iterable[tuple[Experiment, str | None]]) -> Iterator[tuple[Path, str]]:
    for run, failure in results:
        log.info("%s: %s", run.out.name, failure or "trained")
        if failure:
            yield run.out, failure


def _train_one(run: Experiment, last: int) -> str | None:
    run.out.mkdir(parents=True, exist_ok=True)
    with (
        (run.out / "log.txt").open("a", buffering=1) as file,
        redirect_stderr(file),
        threadpool_limits(run.jobs),
    ):
        package = logging.getLogger("dfsmn_tts")
        package.handlers = [logging.StreamHandler(file)]
        package.setLevel(logging.INFO)
        try:
            with pipeline.locked(run.out):
                pipeline.run_stages(run, TRAIN, last)
        except DfsmnError as error:
            return str(error)
    return None
