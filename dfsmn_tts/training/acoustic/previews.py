"""Audio and spectrograms of a validation sentence, for TensorBoard."""

from typing import Any

import lightning
import numpy as np
from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from dfsmn_tts.audio import level, source_filter
from dfsmn_tts.audio.cepstrum import magnitude_basis
from dfsmn_tts.audio.parameters import Frames, FrameSpec, f0_hz
from dfsmn_tts.training.data.batches import collate
from dfsmn_tts.training.data.examples import Examples

_EVERY_EPOCHS = 10


class Previews(lightning.Callback):
    def __init__(self, writer: SummaryWriter, examples: Examples) -> None:
        self._writer, self._spec, self._positions = writer, examples.spec, examples.positions
        self._example = examples[examples.numbers("valid")[0]]

    def on_validation_end(self, trainer: lightning.Trainer, task: Any) -> None:
        step = task.epochs_done
        if not trainer.is_global_zero or (step % _EVERY_EPOCHS and step != task.epochs):
            return
        batch = collate([self._example], self._positions, task.model.frames_per_step)
        predicted, length = task(batch.to(task.device))[0], len(self._example.frames)
        versions = {
            "analysed": self._example.frames,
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
