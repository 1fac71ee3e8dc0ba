"""Restores the detail that the acoustic model averages away."""

from collections.abc import Sequence

from torch import Tensor, nn

from dfsmn_tts.models.fsmn import DFSMN


class Refiner(nn.Module):
    """Frames → corrections: to the cepstra, and then the cepstra of a gain on the noise alone.

    It reads only vocoder parameters, so it serves any acoustic model. Corrections start at zero.
    """

    frame_mean: Tensor
    frame_std: Tensor
    shapes: Tensor
    frames_per_step = 2

    def __init__(self, mean: Tensor, std: Tensor, shapes: Tensor, hidden: int, blocks: int) -> None:
        """A correction is a mixture of the rows of `shapes`."""
        super().__init__()
        self.register_buffer("frame_mean", mean.clone())
        self.register_buffer("frame_std", std.clone())
        self.register_buffer("shapes", shapes)
        self.network = DFSMN(
            self.frames_per_step * len(mean),
            self.frames_per_step * len(shapes),
            hidden,
            hidden // 3,
            blocks,
            lookback_order=3,
            lookahead_order=1,
            layer_norm=True,
        )
        nn.init.zeros_(self.network.output.weight)
        nn.init.zeros_(self.network.output.bias)

    def forward(self, frames: Tensor) -> Tensor:
        """[batch, frames, parameters], for a whole number of steps."""
        return self._corrections(self.network(self._steps(frames)))

    def stream(
        self, frames: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        outputs, state = self.network.stream(self._steps(frames), state, flush)
        return self._corrections(outputs), state

    def _steps(self, frames: Tensor) -> Tensor:
        scaled = ((frames - self.frame_mean) / self.frame_std).clamp(-5, 5)
        return scaled.reshape(frames.shape[0], -1, self.frames_per_step * len(self.frame_mean))

    def _corrections(self, outputs: Tensor) -> Tensor:
        return (outputs.reshape(outputs.shape[0], -1, len(self.shapes)) @ self.shapes).float()
