"""The second half of stage 4: trains the refiner, resuming from its last checkpoint."""

import logging
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from dfsmn_tts.audio.cepstrum import level_below
from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import LOG_F0, Frames, FrameSpec
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.refiner import Refiner
from dfsmn_tts.training.checkpoints import load, save
from dfsmn_tts.training.config import RefinerConfig
from dfsmn_tts.training.examples import Examples
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.prediction import measure_speech, refiner_input
from dfsmn_tts.training.prepare import listed_clips
from dfsmn_tts.training.refine.adversarial import Adversarial
from dfsmn_tts.training.refine.crops import CropSampler

log = logging.getLogger(__name__)

_SAVE_EVERY = 200
_LARGEST_SHAPE = 0.3  # nepers


def new_refiner(config: RefinerConfig, mean: Tensor, std: Tensor, spec: FrameSpec) -> Refiner:
    # Recordings say nothing of the filter below the speaker's pitch. Left free there, the refiner
    # cuts the fundamental of a lowered voice, and learns the room's rumble.
    level = torch.from_numpy(level_below(spec, _low_pitch_hz(mean, std))).float()
    shapes = std[spec.spectrum, None].clamp(max=_LARGEST_SHAPE) * level
    noise = shapes[: config.noise_cepstra, : config.noise_cepstra]
    return Refiner(mean, std, torch.block_diag(shapes, noise), config.hidden, config.blocks)


def _low_pitch_hz(mean: Tensor, std: Tensor) -> float:
    return float((mean[LOG_F0] - 0.5 * std[LOG_F0]).exp())


def train_refiner(
    experiment: Experiment,
    examples: Examples,
    model: AcousticModel,
    checkpoint: Path,
    device: torch.device,
    board: SummaryWriter,
) -> tuple[Refiner, float]:
    """Also returns the seconds that it has taken."""
    config, seed = experiment.config.refiner, experiment.config.train.seed
    torch.manual_seed(seed)
    refiner = new_refiner(config, model.frame_mean, model.frame_std, examples.spec)
    game = Adversarial(refiner, examples.spec, config, device)
    done, earlier_s = load(checkpoint, game.parts) or (0, 0.0)
    started = time.perf_counter() - earlier_s
    if done < config.steps:
        sampler = CropSampler(_pairs(experiment, examples, model), examples.spec)
    for step in tqdm(
        range(done + 1, config.steps + 1), "refine", config.steps, initial=done, disable=None
    ):
        losses = game.step(
            sampler.draw(config.batch_size, np.random.default_rng([seed, step]), device)
        )
        if not np.isfinite(list(losses.values())).all():
            raise TrainingError(
                f"the refiner's loss is not finite at step {step}: training diverged; "
                f"lower refiner.learning_rate from {config.learning_rate:g}"
            )
        if step % _SAVE_EVERY == 0 or step == config.steps:
            save(checkpoint, game.parts, (step, time.perf_counter() - started))
            for name, loss in losses.items():
                board.add_scalar(f"refiner/{name}_loss", loss, step)
            log.log(
                logging.DEBUG if sys.stderr.isatty() else logging.INFO,
                "refiner step %d of %d",
                step,
                config.steps,
            )
    return game.average.cpu(), time.perf_counter() - started


def _pairs(
    experiment: Experiment, examples: Examples, model: AcousticModel
) -> Iterator[tuple[Frames, Samples]]:
    """Predicted frames with the recording's pitch and voicing, so that the two can be compared."""
    clips, spec = {row.clip.id: row.clip for row in listed_clips(experiment)}, examples.spec
    speech = measure_speech(model, examples)
    for number in examples.sample("train", experiment.config.refiner.max_minutes):
        example = examples[number]
        frames = refiner_input(model, example, speech)
        frames[:, LOG_F0:] = example.frames[:, LOG_F0:]
        yield (
            frames,
            clips[example.id].prepared(spec.sample_rate)[
                examples.rows[number]["start"] * spec.hop :
            ],
        )
