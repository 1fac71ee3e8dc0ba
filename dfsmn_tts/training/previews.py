"""Audio and spectrograms of a validation sentence, for TensorBoard."""

from typing import Any

import lightning
import numpy as np
from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from dfsmn_tts.audio import level, source_filter
from dfsmn_tts.audio.cepstrum import magnitude_basis
from dfsmn_tts.audio.parameters import Frames, FrameSpec, f0_hz
from dfsmn_tts.training.batches import Batch

_EVERY_EPOCHS = 10


class Previews(lightning.Callback):
    def __init__(self, writer: SummaryWriter, batch: Batch, spec: FrameSpec) -> None:
        self._writer, self._batch, self._spec = writer, batch, spec

    def on_validation_end(self, trainer: lightning.Trainer, task: Any) -> None:
        epoch = trainer.current_epoch + 1
        if not trainer.is_global_zero or (epoch % _EVERY_EPOCHS and epoch != trainer.max_epochs):
            return
        predicted = task(Batch(*(part.to(task.device) for part in self._batch)))[0]
        length, step = int(self._batch.frame_counts[0]), trainer.global_step
        versions = {
            "analysed": self._batch.frames[0, :length].numpy(),
            "predicted": predicted[0, :length].detach().cpu().numpy(),
        }
        self._writer.add_figure("spectrograms", _spectrograms(versions, self._spec), step, False)
        for name, frames in versions.items():
            samples = level.limit(source_filter.synthesize(frames, self._spec))
            self._writer.add_audio(name, samples, step, self._spec.sample_rate)


def _spectrograms(versions: dict[str, Frames], spec: FrameSpec) -> Figure:
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, (name, frames) in zip(figure.subplots(2), versions.items(), strict=True):
        times = np.arange(len(frames)) * spec.period_s
        spectra = frames[:, spec.spectrum] @ magnitude_basis(spec, 257)
        extent = (0, times[-1], 0, spec.sample_rate / 2)
        axes.imshow(spectra.T, origin="lower", aspect="auto", extent=extent, vmin=-10, vmax=1)
        axes.plot(times, np.where(f0_hz(frames), 10 * f0_hz(frames), np.nan), "w")
        axes.set(title=f"{name}, with F0 × 10", ylabel="Hz")
    return figure
