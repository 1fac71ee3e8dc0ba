"""Runs the first half of stage 4 under Lightning, on one device or several."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.plugins.environments import LightningEnvironment

from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.recurrent import BLSTM, Recurrent
from dfsmn_tts.training import distributed
from dfsmn_tts.training.acoustic.previews import Previews
from dfsmn_tts.training.acoustic.task import AcousticTask
from dfsmn_tts.training.config import Config, TrainConfig
from dfsmn_tts.training.data.batches import Batches
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.data.loading import worker_count
from dfsmn_tts.training.optimisers import has_fast_bf16
from dfsmn_tts.training.starting_point import acoustic_epochs


def fit_acoustics(
    config: Config,
    examples: Examples,
    model: AcousticModel,
    checkpoint: Path,
    logger: TensorBoardLogger,
    cores: int,
) -> tuple[dict[str, Any], torch.device]:
    """Leaves the model with its best weights. Returns the record of training, and its device."""
    settings = config.train
    shape = (settings.batch_size, model.frames_per_step)
    share = (distributed.rank(), distributed.size())
    batches = Batches(examples, "train", *shape, settings.seed, share)
    epochs = acoustic_epochs(config, examples.text, examples.minutes(examples.numbers("train")))
    workers = worker_count(config.workers, _accelerator(settings), cores)
    task = AcousticTask(model, examples.spec, settings, epochs, batches, workers, checkpoint)
    for library in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        previews = Previews(logger.experiment, examples)
        epochs_to_go = -1 if settings.patience else task.epochs - task.epochs_done
        trainer = _trainer(settings, _precision(settings, model), epochs_to_go, logger, previews)
        if not task.is_finished:
            trainer.fit(task, val_dataloaders=Batches(examples, "valid", *shape).of_epoch(0))
    model.load_state_dict(task.progress["weights"])
    return {key: task.progress[key] for key in ("curve", "train_s")}, trainer.strategy.root_device


def _accelerator(settings: TrainConfig) -> str:
    if settings.accelerator == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    return settings.accelerator


def _precision(settings: TrainConfig, model: AcousticModel) -> str:
    if settings.precision != "auto":
        return settings.precision
    accelerator = _accelerator(settings)
    # cuDNN runs these in float16 whichever is asked for, and only 16-mixed scales the gradients.
    if accelerator == "cuda" and any(isinstance(m, Recurrent | BLSTM) for m in model.modules()):
        return "16-mixed"
    return "bf16-mixed" if has_fast_bf16(accelerator) else "32-true"


def _trainer(
    settings: TrainConfig,
    precision: Any,
    epochs: int,
    logger: TensorBoardLogger,
    previews: Previews,
) -> lightning.Trainer:
    is_alone, on_terminal = distributed.size() == 1, sys.stderr.isatty()
    return lightning.Trainer(
        accelerator=_accelerator(settings),
        strategy="auto" if is_alone else "ddp",
        devices=distributed.size_on_this_node(),
        num_nodes=distributed.size() // distributed.size_on_this_node(),
        precision=precision,
        # One process is no cluster job, even where Slurm has started it.
        plugins=[LightningEnvironment()] if is_alone else None,
        max_epochs=epochs,
        logger=logger,
        log_every_n_steps=1,
        callbacks=[previews, TQDMProgressBar(refresh_rate=10)] if on_terminal else [previews],
        enable_checkpointing=False,  # the task keeps its own, as our other loops do
        enable_model_summary=False,
        enable_progress_bar=on_terminal,
        num_sanity_val_steps=0,
        reload_dataloaders_every_n_epochs=1,
        use_distributed_sampler=False,
    )
