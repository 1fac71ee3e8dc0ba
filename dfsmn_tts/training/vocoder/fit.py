"""The loop of the second half of stage 4: spectral losses throughout, adversaries at the end."""

import copy
import logging
import math
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from dfsmn_tts.errors import TrainingError
from dfsmn_tts.numerics import keep_freed_memory
from dfsmn_tts.training import checkpoints, distributed
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.data.loading import loader, worker_count
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.optimisers import has_fast_bf16, muon_and_adamw, one_cycle
from dfsmn_tts.training.trained import Networks
from dfsmn_tts.training.vocoder.adversary import Adversary
from dfsmn_tts.training.vocoder.objective import Objective
from dfsmn_tts.training.vocoder.recordings import BatchPlan, Recordings, WaveBatch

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
    cores: int,
) -> float:
    """Leaves the networks with their averaged weights, and returns the seconds that it took."""
    config, (model, envelopes) = experiment.config, networks
    assert envelopes
    keep_freed_memory(30)
    steps = config.vocoder.steps_for(examples.minutes(examples.numbers("train")))
    seed = config.train.seed
    step_frames = math.lcm(model.frames_per_step, envelopes.frames_per_step)
    recordings = Recordings(experiment, examples, envelopes.layout, step_frames)
    torch.manual_seed(seed)
    bf16 = config.train.precision != "32-true" and has_fast_bf16(device.type)
    room, jitter_db = recordings.room_noise(), config.vocoder.jitter_db
    objective = Objective(model, envelopes, room, jitter_db, bf16).to(device)
    learner = _Learner(objective, config, steps, examples.spec.hop, device)
    progress: dict[str, Any] = {"step": 0, "seconds": 0.0, "duration_loss": math.inf}
    progress = checkpoints.load(checkpoint, learner.parts) or progress
    done, started = progress["step"], time.perf_counter() - progress["seconds"]

    def batches(sentences: Iterable[list[int]]) -> list[WaveBatch]:
        return [recordings.batch(BatchPlan(numbers)).to(device) for numbers in sentences]

    if not done:
        first = recordings.schedule(config.vocoder.batch_s, seed).without_end()
        learner.match_phase(batches(islice(first, _PHASE_BATCHES)))
    rank, timer = distributed.rank(), checkpoints.Timer()
    workers = worker_count(config.workers, device.type, cores)
    loaded = loader(
        recordings.batch, islice(_plans(config, recordings, steps), done, None), workers
    )
    shown = tqdm(iter(loaded), "through the vocoder", steps, initial=done, disable=rank > 0 or None)
    for step, batch in enumerate(shown, done + 1):
        # Seeded by step, so that a resumed run draws what an unbroken one would.
        random = np.random.default_rng([seed, rank, step, 0])
        torch.manual_seed(random.integers(2**62))
        losses = learner.learn(batch.to(device), random)
        validates = not step % _VALIDATE_EVERY or step == steps
        saves = not rank and (validates or timer.is_due)
        if saves or validates or not step % checkpoints.CHECK_EVERY:
            learner.require_finite(step)
        if validates and not rank:
            held_out = examples.sample("valid", _VALIDATION_MINUTES)
            valid = learner.validate(batches([number] for number in held_out))
            if valid["duration"] < progress["duration_loss"]:  # that network overfits sooner
                best = learner.average.model.duration.state_dict()
                progress["duration"] = {name: weight.clone() for name, weight in best.items()}
                progress["duration_loss"] = valid["duration"]
            _report(board, step, steps, losses, valid)
        if saves:
            progress |= {"step": step, "seconds": time.perf_counter() - started}
            checkpoints.save(checkpoint, learner.parts, progress)
            timer.restart()
    if not rank:
        objective.load_state_dict(learner.average.state_dict())
        model.duration.load_state_dict(progress["duration"])
    return progress["seconds"]


def _plans(config: Config, recordings: Recordings, steps: int) -> Iterator[BatchPlan]:
    """This process's, for every step. Only the adversaries need to hear the noise."""
    settings, seed, rank = config.vocoder, config.train.seed, distributed.rank()
    schedule = recordings.schedule(settings.batch_s, seed, (rank, distributed.size()))
    share = settings.adversarial_share if settings.adversarial_weight else 0
    for step, numbers in enumerate(islice(schedule.without_end(), steps), 1):
        yield BatchPlan(numbers, (seed, rank, step, 1), has_noise=step > (1 - share) * steps)


class _Learner:
    def __init__(
        self, objective: Objective, config: Config, steps: int, hop: int, device: torch.device
    ) -> None:
        self._objective, self._config = objective.train(), config.vocoder
        self._clip_norm, self._norms = config.train.clip_norm, torch.zeros((), device=device)
        for layer in objective.model.decoder.modules():  # its noise would blur the envelopes
            if isinstance(layer, nn.Dropout):
                layer.eval()
        memory = min(max(1, _AVERAGED_SHARE * steps), _MOST_AVERAGED_STEPS)
        self.average = copy.deepcopy(objective).requires_grad_(False).eval()
        self._update_average = get_ema_multi_avg_fn(1 - 1 / memory)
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
        for each in (self._objective, self.average):
            each.network.turn_phase(turn.angle())

    def learn(self, batch: WaveBatch, random: np.random.Generator) -> dict[str, Tensor]:
        config, objective, adversary = self._config, self._objective, self._adversary
        outcome, optimisers = objective(batch), self._optimisers
        losses = outcome.losses
        if batch.noise is not None:
            made = objective.as_recorded(outcome, batch, batch.noise)
            fooling, own = adversary.judge(made, batch.samples, batch.lengths, random)
            own.backward(inputs=list(adversary.discriminators.parameters()), retain_graph=True)
            losses["adversarial"] = config.adversarial_weight * fooling
            optimisers = [*optimisers, *adversary.optimisers]
        torch.stack(list(losses.values())).sum().backward(inputs=list(objective.parameters()))
        distributed.average_gradients(
            chain(objective.parameters(), adversary.discriminators.parameters())
        )
        self._norms += nn.utils.clip_grad_norm_(objective.parameters(), self._clip_norm)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        for schedule in self._schedules:
            schedule.step()
        self._update_average(list(self.average.parameters()), list(objective.parameters()), None)
        return losses

    def require_finite(self, step: int) -> None:
        """Not at every step, since it waits for the GPU."""
        if not self._norms.isfinite():
            raise TrainingError(
                f"the loss is not finite by step {step} through the vocoder: training diverged; "
                f"lower vocoder.learning_rate from {self._config.learning_rate:g}"
            )

    @torch.no_grad()
    def validate(self, batches: list[WaveBatch]) -> dict[str, float]:
        rows = [self.average(batch).losses for batch in batches]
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
