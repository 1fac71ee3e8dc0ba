"""Stage 4: trains the model, resuming from the last finished epoch."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger

from dfsmn_tts.files import atomic_path
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.training.batches import Batches
from dfsmn_tts.training.examples import Examples
from dfsmn_tts.training.experiment import Experiment, fingerprint
from dfsmn_tts.training.networks import build_model
from dfsmn_tts.training.optimisers import has_fast_bf16
from dfsmn_tts.training.previews import Previews
from dfsmn_tts.training.task import AcousticTask

log = logging.getLogger(__name__)

_MIN_STD = 1e-3


def train_model(experiment: Experiment) -> None:
    config, examples = experiment.config, Examples(experiment)
    # Named by its settings, so that a changed run neither resumes nor replaces another.
    run = f"{config.model.name}-{fingerprint(config.model, config.train, experiment.examples_file)}"
    checkpoint = experiment.out / "checkpoints" / f"{run}.ckpt"
    checkpoint.parent.mkdir(exist_ok=True)
    torch.set_num_threads(min(experiment.jobs, 8))  # the matrices are too small for more
    torch.manual_seed(config.train.seed)
    model = new_model(experiment, examples)
    model.set_normalisation(*_statistics(examples))
    shape = (config.train.batch_size, config.model.frames_per_step)
    training = Batches(examples, "train", *shape, config.train.seed)
    validation = Batches(examples, "valid", *shape, None)
    task = AcousticTask(model, examples.spec, config.train, training)

    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logger = TensorBoardLogger(experiment.out / "tensorboard", "", run, default_hp_metric=False)
    preview = validation.collate(examples.numbers("valid")[:1])
    callbacks = [Previews(logger.experiment, preview, examples.spec), _EpochEnd(checkpoint)]
    if on_terminal := sys.stderr.isatty():
        callbacks.append(TQDMProgressBar(refresh_rate=10))
    trainer = lightning.Trainer(
        accelerator=config.train.accelerator,
        devices=1,
        precision=precision(config.train.precision, config.train.accelerator),
        max_epochs=config.train.epochs,
        logger=logger,
        log_every_n_steps=1,
        callbacks=callbacks,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=on_terminal,
        num_sanity_val_steps=0,
        reload_dataloaders_every_n_epochs=1,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        resume = checkpoint if checkpoint.exists() else None
        trainer.fit(task, val_dataloaders=validation, ckpt_path=resume, weights_only=True)
    with atomic_path(experiment.model_file) as scratch, scratch.open("wb") as file:
        torch.save(task.progress, file)


def new_model(experiment: Experiment, examples: Examples) -> AcousticModel:
    sizes = (examples.feature_size, examples.states, examples.spec.size)
    return build_model(experiment.config.model, *sizes)


def trained_model(experiment: Experiment, examples: Examples) -> tuple[AcousticModel, dict]:
    """The model that stage 4 left, and the record of its training."""
    progress = torch.load(experiment.model_file, weights_only=True)
    model = new_model(experiment, examples)
    model.load_state_dict(progress.pop("weights"))
    return model.eval(), progress


def precision(setting: str, accelerator: str) -> Any:
    if setting != "auto":
        return setting
    if accelerator == "auto":
        accelerator = "cuda" if torch.cuda.is_available() else "cpu"
    return "bf16-mixed" if has_fast_bf16(accelerator) else "32-true"


class _EpochEnd(lightning.Callback):
    def __init__(self, checkpoint: Path) -> None:
        self._checkpoint = checkpoint

    def on_train_epoch_end(self, trainer: lightning.Trainer, task: Any) -> None:
        with atomic_path(self._checkpoint) as scratch:
            trainer.save_checkpoint(scratch, weights_only=False)
        if trainer.progress_bar_callback is None:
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
