"""The loop of the second half of stage 4: spectral losses throughout, adversaries at the end."""

import logging
import math
import sys
import time
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from dfsmn_tts.errors import TrainingError
from dfsmn_tts.numerics import keep_freed_memory
from dfsmn_tts.training import checkpoints
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.optimisers import has_fast_bf16, muon_and_adamw, one_cycle
from dfsmn_tts.training.trained import Networks
from dfsmn_tts.training.vocoder.adversary import Adversary
from dfsmn_tts.training.vocoder.objective import Objective
from dfsmn_tts.training.vocoder.recordings import Recordings, WaveBatch

log = logging.getLogger(__name__)

_VALIDATE_EVERY = 250
_VALIDATION_MINUTES = 2
_WARM_UP = 0.03
_AVERAGED_SHARE, _MOST_AVERAGED_STEPS = 0.05, 200
_PHASE_BATCHES = 4


def fit_through_vocoder(
    experiment: Experiment,
    examples: Examples,
    networks: Networks,
    checkpoint: Path,
    device: torch.device,
    board: SummaryWriter,
) -> float:
    """Leaves the networks with their averaged weights, and returns the seconds that it took."""
    config, (model, envelopes) = experiment.config, networks
    assert envelopes
    keep_freed_memory(30)
    steps = config.vocoder.steps_for(examples.minutes(examples.numbers("train")))
    seed = config.train.seed
    step_frames = math.lcm(model.frames_per_step, envelopes.frames_per_step)
    recordings = Recordings(experiment, examples, envelopes.layout, step_frames, device)
    torch.manual_seed(seed)
    bf16 = config.train.precision != "32-true" and has_fast_bf16(device.type)
    room, jitter_db = recordings.room_noise(), config.vocoder.jitter_db
    objective = Objective(model, envelopes, room, jitter_db, bf16).to(device)
    learner = _Learner(objective, config, steps, examples.spec.hop, device)
    progress: dict[str, Any] = {"step": 0, "seconds": 0.0, "duration_loss": math.inf}
    progress = checkpoints.load(checkpoint, learner.parts) or progress
    done, started = progress["step"], time.perf_counter() - progress["seconds"]
    if not done:
        first = islice(recordings.schedule(config.vocoder.batch_s, seed), _PHASE_BATCHES)
        learner.match_phase([recordings.batch(numbers) for numbers in first])
    schedule = islice(recordings.schedule(config.vocoder.batch_s, seed), done, steps)
    shown = tqdm(schedule, "through the vocoder", steps, initial=done, disable=None)
    for step, numbers in enumerate(shown, done + 1):
        # Seeded by step, so that a resumed run draws what an unbroken one would.
        random = np.random.default_rng([seed, 0, step])
        torch.manual_seed(random.integers(2**62))
        losses = learner.learn(recordings.batch(numbers, random), step, random)
        if step % _VALIDATE_EVERY and step < steps:
            continue
        held_out = examples.sample("valid", _VALIDATION_MINUTES)
        valid = learner.validate([recordings.batch([number]) for number in held_out])
        if valid["duration"] < progress["duration_loss"]:  # that network overfits sooner
            best = learner.average.module.model.duration.state_dict()
            progress["duration"] = {name: weight.clone() for name, weight in best.items()}
            progress["duration_loss"] = valid["duration"]
        progress |= {"step": step, "seconds": time.perf_counter() - started}
        checkpoints.save(checkpoint, learner.parts, progress)
        _report(board, step, steps, losses, valid)
    objective.load_state_dict(learner.average.module.state_dict())
    model.duration.load_state_dict(progress["duration"])
    return progress["seconds"]


class _Learner:
    def __init__(
        self, objective: Objective, config: Config, steps: int, hop: int, device: torch.device
    ) -> None:
        self._objective, self._config = objective.train(), config.vocoder
        self._clip_norm, self._steps = config.train.clip_norm, steps
        for layer in objective.model.decoder.modules():  # its noise would blur the envelopes
            if isinstance(layer, nn.Dropout):
                layer.eval()
        memory = min(max(1, _AVERAGED_SHARE * steps), _MOST_AVERAGED_STEPS)
        self.average: Any = AveragedModel(
            objective, None, None, get_ema_multi_avg_fn(1 - 1 / memory)
        )
        rate, decay = config.vocoder.learning_rate, config.train.weight_decay
        self._optimisers = muon_and_adamw(objective, rate, decay)
        self._schedules = [one_cycle(each, steps, _WARM_UP) for each in self._optimisers]
        self._adversary = Adversary(hop, device)
        self.parts: list[checkpoints.Stateful] = [
            objective,
            self.average,
            *self._optimisers,
            *self._schedules,
            self._adversary.discriminators,
            *self._adversary.optimisers,
        ]

    @torch.no_grad()
    def match_phase(self, batches: list[WaveBatch]) -> None:
        """A microphone may invert the waveform, and from half a turn there is no gradient."""
        turn = torch.stack([self._objective(batch).phase for batch in batches]).sum()
        self._objective.network.turn_phase(turn.angle())

    def learn(self, batch: WaveBatch, step: int, random: np.random.Generator) -> dict[str, Tensor]:
        config, objective, adversary = self._config, self._objective, self._adversary
        outcome, optimisers = objective(batch), self._optimisers
        losses = outcome.losses
        if config.adversarial_weight and step > (1 - config.adversarial_share) * self._steps:
            made = objective.as_recorded(outcome, batch, int(random.integers(2**20)))
            fooling, own = adversary.judge(made, batch.samples, batch.labelled.frame_counts, random)
            own.backward(inputs=list(adversary.discriminators.parameters()), retain_graph=True)
            losses["adversarial"] = config.adversarial_weight * fooling
            optimisers = [*optimisers, *adversary.optimisers]
        total = torch.stack(list(losses.values())).sum()
        if not torch.isfinite(total):
            raise TrainingError(
                f"the loss is not finite at step {step} through the vocoder: training diverged; "
                f"lower vocoder.learning_rate from {config.learning_rate:g}"
            )
        total.backward(inputs=list(objective.parameters()))
        nn.utils.clip_grad_norm_(objective.parameters(), self._clip_norm)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        for schedule in self._schedules:
            schedule.step()
        self.average.update_parameters(objective)
        return losses

    @torch.no_grad()
    def validate(self, batches: list[WaveBatch]) -> dict[str, float]:
        rows = [self.average.eval()(batch).losses for batch in batches]
        return {name: float(np.mean([row[name].item() for row in rows])) for name in rows[0]}


def _report(
    board: SummaryWriter, step: int, steps: int, train: dict[str, Tensor], valid: dict[str, float]
) -> None:
    for name, loss in train.items():
        board.add_scalar(f"vocoder/{name}_loss", loss.item(), step)
    for name, value in valid.items():
        board.add_scalar(f"vocoder_valid/{name}_loss", value, step)
    scores = ", ".join(f"{name} {value:.4f}" for name, value in valid.items())
    level = logging.DEBUG if sys.stderr.isatty() else logging.INFO
    log.log(level, "step %d of %d through the vocoder: validation %s", step, steps, scores)
