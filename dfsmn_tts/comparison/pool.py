"""Trains the runs of a comparison: one to a core, several to a GPU, or on a cluster."""

import logging
import multiprocessing
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, as_completed
from contextlib import redirect_stderr
from functools import partial

import submitit
import torch
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.training import pipeline
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.storage import file_name
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.pipeline import TRAIN

log = logging.getLogger(__name__)

Outcome = tuple[Experiment, str | None]
"""A run, and why it failed if it did."""


def run_in(shared: Experiment, config: Config, folder: str, name: str) -> Experiment:
    jobs = config.compare.submitit.get("cpus_per_task", 1) if config.compare.cluster else 1
    out = shared.out.resolve() / folder / file_name(name, "")
    return Experiment(
        replace(config, jobs=jobs), shared.corpus.resolve(), shared.data.resolve(), out
    )


def train_all(shared: Experiment, runs: Sequence[Experiment], last: int) -> Iterator[Outcome]:
    """Each as it ends. After a failure, the others go on regardless."""
    settings = shared.config.compare
    waiting = [run for run in runs if not pipeline.is_finished(run, TRAIN, last)]
    if runs:
        log.info("%d of %d runs are finished already", len(runs) - len(waiting), len(runs))
    yield from ((run, None) for run in runs if run not in waiting)
    if not waiting:
        return
    if settings.cluster:
        executor = submitit.AutoExecutor(shared.out / "submitit", settings.cluster)
        executor.update_parameters(**settings.submitit)
        jobs = executor.map_array(_train_one, waiting, [last] * len(waiting))
        yield from _logged(
            job.result() for job in submitit.helpers.as_completed(jobs, poll_frequency=1)
        )
        return
    gpus = _gpus(shared.config) * settings.runs_per_gpu
    # Forked workers import Lightning once between them, but CUDA does not survive a fork.
    context = multiprocessing.get_context("spawn" if gpus else None)
    context.set_forkserver_preload([__name__, "dfsmn_tts.training.acoustic.fit"])
    unclaimed = context.SimpleQueue()
    for gpu in gpus:
        unclaimed.put(gpu)
    size = min(len(gpus) or shared.jobs, shared.jobs, len(waiting))
    claim = partial(_claim_gpu, unclaimed) if gpus else None
    with ProcessPoolExecutor(size, context, claim) as pool:
        futures = {pool.submit(_train_one, run, last): run for run in waiting}
        try:
            yield from _logged(_outcome(done, futures[done]) for done in as_completed(futures))
        except BaseException:  # or leaving would wait for every run
            pool.kill_workers()  # Lightning catches SIGTERM, and the worker takes the next run
            raise


def _outcome(done: Future[Outcome], run: Experiment) -> Outcome:
    try:
        return done.result()
    except BrokenExecutor:
        return run, "a process was killed, perhaps for lack of memory; run again to resume"


def _gpus(config: Config) -> list[str]:
    """As `CUDA_VISIBLE_DEVICES` names them."""
    count = torch.cuda.device_count() if config.train.accelerator in ("auto", "cuda") else 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else [str(number) for number in range(count)])[:count]


def _claim_gpu(unclaimed: multiprocessing.SimpleQueue[str]) -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = unclaimed.get()


def _logged(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    for run, failure in outcomes:
        log.info("%s: %s", run.out.name, failure or "trained")
        yield run, failure


def _train_one(run: Experiment, last: int) -> Outcome:
    run.out.mkdir(parents=True, exist_ok=True)
    with (
        (run.out / "log.txt").open("a", buffering=1, encoding="utf-8") as file,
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
            return run, str(error)
    return run, None
