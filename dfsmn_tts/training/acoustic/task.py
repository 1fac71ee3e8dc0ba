"""The Lightning module that trains durations and acoustics together."""

import logging
import math
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import lightning
import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR, LRScheduler

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.evaluation.distortion import Distortion
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.training import checkpoints
from dfsmn_tts.training.acoustic import convergence, losses
from dfsmn_tts.training.config import TrainConfig
from dfsmn_tts.training.data.batches import Batch, Batches
from dfsmn_tts.training.optimisers import Joined, adamw, muon_and_adamw, one_cycle

log = logging.getLogger(__name__)


def _start_of_epoch() -> dict[str, Any]:
    """Its steps so far, and the sums of their two losses."""
    return {"steps": 0, "losses": torch.zeros(2)}


class AcousticTask(lightning.LightningModule):
    """`progress` holds the learning curve, and the weights of the best epoch on validation."""

    def __init__(
        self,
        model: AcousticModel,
        spec: FrameSpec,
        config: TrainConfig,
        epochs: int,
        batches: Batches,
        workers: int,
        checkpoint: Path,
    ) -> None:
        super().__init__()
        self.model, self.spec, self.config, self.batches = model, spec, config, batches
        self.epochs, self._workers, self._checkpoint = epochs, workers, checkpoint
        fresh = {"curve": [], "weights": {}, "train_s": 0.0, **_start_of_epoch()}
        self.progress: dict[str, Any] = checkpoints.read_progress(checkpoint) or fresh
        self._timer = checkpoints.Timer()

    @property
    def epochs_done(self) -> int:
        return len(self.progress["curve"])

    @property
    def is_finished(self) -> bool:
        patience = self.config.patience
        has_stalled = not patience or convergence.has_converged(self._curve, patience)
        return self.epochs_done >= self.epochs and has_stalled

    @property
    def _curve(self) -> list[float]:
        return [point["valid/acoustic_loss"] for point in self.progress["curve"]]

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The predicted frames, their loss, and the loss of the durations."""
        encoding, durations = self.model.encode(batch.features, batch.phone_counts)
        frames = self.model.decode(encoding, batch.phones, batch.positions, batch.frame_counts)
        std, counts = self.model.frame_std, batch.frame_counts
        if self.config.loss == "squared":
            acoustic = losses.squared_frame_loss(frames, batch.frames, std, counts)
        else:
            weights = losses.frame_weights(self.spec, std)
            acoustic = losses.frame_loss(frames, batch.frames, weights, counts)
        return (
            frames,
            acoustic,
            losses.duration_loss(durations, batch.durations, batch.phone_counts),
        )

    def on_train_epoch_start(self) -> None:
        self._started = self._clock()
        self.progress["losses"] = self.progress["losses"].to(self.device)

    def training_step(self, batch: Batch) -> Tensor:
        progress = self.progress
        # Seeded by step, so that a resumed run draws what an unbroken one would.
        place = self.epochs_done, progress["steps"], self.global_rank
        torch.manual_seed(hash((self.config.seed, *place)))
        _, acoustic, duration = self(batch)
        progress["losses"] += torch.stack([acoustic, duration]).detach()
        progress["steps"] += 1
        return acoustic + duration

    def on_train_batch_end(self, *_: Any) -> None:
        is_last = self.progress["steps"] == len(self.batches.schedule)
        is_due = self._timer.is_due and not is_last
        if is_due or is_last or not self.progress["steps"] % checkpoints.CHECK_EVERY:
            acoustic, duration = self.progress["losses"].tolist()
            if not math.isfinite(acoustic + duration):
                raise self._diverged("duration" if math.isfinite(acoustic) else "acoustic")
        if is_due:
            self._save()

    def on_validation_epoch_start(self) -> None:
        self._distortion, self._valid_losses = Distortion(self.spec), list[Tensor]()

    def validation_step(self, batch: Batch) -> None:
        frames, acoustic, duration = self(batch)
        speech = batch.is_speech
        self._distortion.add(batch.frames[speech].cpu().numpy(), frames[speech].cpu().numpy())
        self._valid_losses.append(torch.stack([acoustic, duration]))

    def on_validation_epoch_end(self) -> None:
        point = {f"valid/{name}": value for name, value in self._distortion.scores().items()}
        train = self.progress["losses"] / self.progress["steps"]
        for split, means in (("train", train), ("valid", torch.stack(self._valid_losses).mean(0))):
            point[f"{split}/acoustic_loss"], point[f"{split}/duration_loss"] = means.tolist()
        if not math.isfinite(point["valid/acoustic_loss"] + point["valid/duration_loss"]):
            raise self._diverged("validation")
        self.log_dict({**point, "step": float(self.epochs_done + 1)})
        self.log("mcd", point["valid/mcd_db"], prog_bar=True, logger=False)
        # The duration network overfits sooner, so each part keeps its own best epoch.
        for name, weight in self.model.state_dict().items():
            key = "valid/duration_loss" if name.startswith("duration.") else "valid/acoustic_loss"
            if not any(earlier[key] <= point[key] for earlier in self.progress["curve"]):
                self.progress["weights"][name] = weight.to("cpu", copy=True)
        self.progress["curve"].append(point)
        self.progress |= _start_of_epoch()

    def _save(self) -> None:
        self.progress["train_s"] += self._clock() - self._started
        if self.trainer.is_global_zero:
            checkpoints.save(self._checkpoint, self._parts, self.progress)
        self._started = self._clock()
        self._timer.restart()

    def _clock(self) -> float:
        """On one core, processor time: the runs of a comparison compete with each other."""
        one_core = self.device.type == "cpu" and torch.get_num_threads() == 1
        return time.process_time() if one_core else time.perf_counter()

    def _diverged(self, loss: str) -> TrainingError:
        return TrainingError(
            f"the {loss} loss is not finite in epoch {self.epochs_done + 1}: training "
            f"diverged; lower train.learning_rate from {self.config.learning_rate:g}"
        )

    def on_train_epoch_end(self) -> None:
        self._save()
        self.trainer.should_stop = self.is_finished
        if self.trainer.is_global_zero and self.trainer.progress_bar_callback is None:
            mcd = self.progress["curve"][-1]["valid/mcd_db"]
            of = f"at least {self.epochs}" if self.config.patience else self.epochs
            log.info("epoch %d of %s: validation MCD %.3f dB", self.epochs_done, of, mcd)

    def train_dataloader(self) -> Iterable[Batch]:
        return self.batches.of_epoch(self.epochs_done, self.progress["steps"], self._workers)

    def configure_optimizers(self) -> Any:
        rate, decay = self.config.learning_rate, self.config.weight_decay
        optimizer = (
            Joined(muon_and_adamw(self, rate, decay))
            if self.config.optimiser == "muon"
            else adamw(self.parameters(), rate, decay)
        )
        steps, patience = len(self.batches.schedule), self.config.patience
        if patience:  # after an epoch of warming up
            schedule: LRScheduler = LambdaLR(
                optimizer,
                lambda step: (
                    min(1, (step + 1) / steps) * convergence.rate_factor(self._curve, patience)
                ),
            )
        else:
            schedule = one_cycle(optimizer, self.epochs * steps)
        self._parts: list[checkpoints.Stateful] = [self.model, optimizer, schedule]
        checkpoints.load(self._checkpoint, self._parts)
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning neither unscales nor clips for fused optimizers.
        scaler = getattr(self.trainer.precision_plugin, "scaler", None)
        if scaler and optimizer.defaults.get("fused"):
            scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(self.parameters(), self.config.clip_norm)
