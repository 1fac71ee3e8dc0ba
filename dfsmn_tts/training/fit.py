"""Stage 4: trains the acoustic model and then the refiner. Both resume where they stopped."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import lightning
import numpy as np
import torch
from lightning.pytorch.callbacks import Checkpoint, TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.plugins.io import TorchCheckpointIO

from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.refiner import Refiner
from dfsmn_tts.training import adaptation, distributed
from dfsmn_tts.training.batches import Batches
from dfsmn_tts.training.checkpoints import read_tensors, write_tensors
from dfsmn_tts.training.examples import Examples
from dfsmn_tts.training.experiment import Experiment, fingerprint
from dfsmn_tts.training.networks import build_model
from dfsmn_tts.training.optimisers import has_fast_bf16
from dfsmn_tts.training.previews import Previews
from dfsmn_tts.training.refine.fit import new_refiner, train_refiner
from dfsmn_tts.training.task import AcousticTask

log = logging.getLogger(__name__)

_MIN_STD = 1e-3
_MAX_THREADS = 8  # the matrices are too small for more


class Trained(NamedTuple):
    model: AcousticModel
    refiner: Refiner | None
    progress: dict[str, Any]


def train_model(experiment: Experiment) -> None:
    config, examples, start = experiment.config, Examples(experiment), experiment.starting_voice
    # Named by its settings, so that a changed run neither resumes nor replaces another.
    settings = (
        config.model,
        config.lookahead_ms,
        config.train,
        experiment.examples_file,
        start,
        distributed.size(),
    )
    run = f"{config.model.name}-{fingerprint(*settings)}"
    folder = experiment.out / "checkpoints"
    folder.mkdir(exist_ok=True)
    torch.set_num_threads(
        min(max(1, experiment.jobs // distributed.size_on_this_node()), _MAX_THREADS)
    )
    torch.manual_seed(config.train.seed)
    model = _new_model(experiment, examples)
    model.set_normalisation(*_statistics(examples))
    if start:
        log.info("adapting %s", start)
        adaptation.start_from(model, start, examples)
    logger = TensorBoardLogger(experiment.out / "tensorboard", "", run, default_hp_metric=False)
    progress, device = _fit(experiment, examples, model, folder / f"{run}.ckpt", logger)
    if distributed.rank():
        return
    if config.refiner.steps:
        torch.set_num_threads(min(experiment.jobs, _MAX_THREADS))
        model.cpu().eval().load_state_dict(progress["weights"])
        checkpoint = folder / f"{run}-refiner-{fingerprint(config.refiner)}.ckpt"
        with logger.experiment as board:
            refiner, seconds = train_refiner(experiment, examples, model, checkpoint, device, board)
        progress |= {"refiner": refiner.state_dict(), "refiner_s": seconds}
    write_tensors(experiment.model_file, progress)


def load_trained(experiment: Experiment, examples: Examples) -> Trained:
    progress, refiner = read_tensors(experiment.model_file), None
    model = _new_model(experiment, examples).eval()
    model.load_state_dict(progress.pop("weights"))
    if "refiner" in progress:
        refiner = new_refiner(
            experiment.config.refiner, model.frame_mean, model.frame_std, examples.spec
        ).eval()
        refiner.load_state_dict(progress.pop("refiner"))
    return Trained(model, refiner, progress)


def _new_model(experiment: Experiment, examples: Examples) -> AcousticModel:
    sizes = (examples.feature_size, examples.states, examples.spec.size)
    return build_model(experiment.config, *sizes)


def _fit(
    experiment: Experiment,
    examples: Examples,
    model: AcousticModel,
    checkpoint: Path,
    logger: TensorBoardLogger,
) -> tuple[dict[str, Any], torch.device]:
    config = experiment.config.train
    shape = (config.batch_size, model.frames_per_step)
    share = (distributed.rank(), distributed.size())
    validation = Batches(examples, "valid", *shape)
    task = AcousticTask(
        model, examples.spec, config, Batches(examples, "train", *shape, config.seed, share)
    )
    preview = validation.collate(examples.numbers("valid")[:1])
    callbacks = [Previews(logger.experiment, preview, examples.spec), _EpochEnd(checkpoint)]
    if on_terminal := sys.stderr.isatty():
        callbacks.append(TQDMProgressBar(refresh_rate=10))
    accelerator = config.accelerator
    if accelerator == "auto":
        accelerator = "cuda" if torch.cuda.is_available() else "cpu"
    precision: Any = config.precision
    if precision == "auto":
        precision = "bf16-mixed" if has_fast_bf16(accelerator) else "32-true"
    alone = distributed.size() == 1
    for library in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        trainer = lightning.Trainer(
            accelerator=accelerator,
            strategy="auto" if alone else "ddp",
            devices=distributed.size_on_this_node(),
            num_nodes=distributed.size() // distributed.size_on_this_node(),
            precision=precision,
            # One process is no cluster job, even where Slurm has started it.
            plugins=[_AtomicCheckpoints(), *[LightningEnvironment()] * alone],
            max_epochs=config.epochs,
            logger=logger,
            log_every_n_steps=1,
            callbacks=callbacks,
            enable_model_summary=False,
            enable_progress_bar=on_terminal,
            num_sanity_val_steps=0,
            reload_dataloaders_every_n_epochs=1,
            use_distributed_sampler=False,
        )
        resume = checkpoint if checkpoint.exists() else None
        trainer.fit(task, val_dataloaders=validation, ckpt_path=resume, weights_only=True)
    return task.progress, trainer.strategy.root_device


class _AtomicCheckpoints(TorchCheckpointIO):
    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        write_tensors(Path(path), checkpoint)


class _EpochEnd(Checkpoint):
    def __init__(self, checkpoint: Path) -> None:
        self._checkpoint = checkpoint

    def on_train_epoch_end(self, trainer: lightning.Trainer, task: Any) -> None:
        trainer.save_checkpoint(self._checkpoint, weights_only=False)
        if trainer.progress_bar_callback is None and trainer.is_global_zero:
            epoch, mcd = trainer.current_epoch + 1, task.progress["curve"][-1]["valid/mcd_db"]
            log.info("epoch %d of %d: validation MCD %.3f dB", epoch, trainer.max_epochs, mcd)


def _statistics(examples: Examples) -> list[torch.Tensor]:
    """The features' lowest and highest values, and the frames' mean and deviation."""
    low, high = np.full(examples.feature_size, np.inf), np.full(examples.feature_size, -np.inf)
    sums, count = np.zeros((2, examples.spec.size)), 0
    for number in examples.numbers("train"):
        example = examples[number]
        low = np.minimum(low, example.features.min(axis=0))
        high = np.maximum(high, example.features.max(axis=0))
        frames = example.frames.astype(np.float64)
        sums += frames.sum(axis=0), (frames**2).sum(axis=0)
        count += len(frames)
    mean, square = sums / count
    std = np.sqrt(np.maximum(square - mean**2, _MIN_STD**2))
    return [torch.from_numpy(values) for values in (low, high, mean, std)]
