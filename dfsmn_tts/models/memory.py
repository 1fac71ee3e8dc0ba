"""The memory block of the FSMN family: a learned FIR filter on each channel."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class MemoryBlock(nn.Module):
    """`y[t] = Σ_{i=0..N1} a_i ⊙ x[t - s1·i] + Σ_{j=1..N2} c_j ⊙ x[t + s2·j]`, zero outside `x`.

    `weight[channel, 0, :, 0]` holds the taps in time order: `a_N1 … a_0, c_1 … c_N2`. With
    `scalar`, all channels share one filter.
    """

    def __init__(
        self,
        channels: int,
        lookback_order: int,
        lookahead_order: int,
        lookback_stride: int = 1,
        lookahead_stride: int = 1,
        scalar: bool = False,
    ) -> None:
        super().__init__()
        self.channels = channels
        self.lookback = lookback_order * lookback_stride
        self.lookahead = lookahead_order * lookahead_stride
        self.offsets = [
            *range(-self.lookback, 1, lookback_stride),
            *range(lookahead_stride, self.lookahead + 1, lookahead_stride),
        ]
        self.dilation = math.gcd(*self.offsets) or 1
        self.weight = nn.Parameter(torch.empty(1 if scalar else channels, 1, len(self.offsets), 1))
        bound = len(self.offsets) ** -0.5
        nn.init.uniform_(self.weight, -bound, bound)

    def forward(self, inputs: Tensor) -> Tensor:
        """[batch, steps, channels], with any padding already zeroed → the same shape."""
        if self.dilation == 1 or not self.training:
            return self._filter(functional.pad(inputs, (0, 0, self.lookback, self.lookahead)))
        # A CPU is a hundred times slower at the gradient of a dilated filter. In an image that is
        # `dilation` steps wide, the same taps are neighbours.
        steps = inputs.shape[1]
        window = functional.pad(
            inputs, (0, 0, self.lookback, self.lookahead + -steps % self.dilation)
        )
        return self._convolve(window.unflatten(1, (-1, self.dilation)), 1).flatten(1, 2)[:, :steps]

    def initial_state(self) -> Tensor:
        return self.weight.new_zeros(1, self.lookback, self.channels)

    def stream(self, inputs: Tensor, history: Tensor, flush: int) -> tuple[Tensor, Tensor]:
        """Returns the outputs whose lookahead has arrived, and the inputs to remember."""
        after_end = inputs.new_zeros(1, flush * self.lookahead, self.channels)
        window = torch.cat([history, inputs, after_end], dim=1)
        outputs = self._filter(window)
        return outputs, window[:, outputs.shape[1] :]

    def _filter(self, window: Tensor) -> Tensor:
        return self._convolve(window.unsqueeze(2), self.dilation).squeeze(2)

    def _convolve(self, image: Tensor, dilation: int) -> Tensor:
        """Down an image [batch, height, width, channels], which is six times as fast as conv1d."""
        filtered = functional.conv2d(
            image.permute(0, 3, 1, 2), self._kernel(), dilation=(dilation, 1), groups=self.channels
        )
        return filtered.permute(0, 2, 3, 1)

    def _kernel(self) -> Tensor:
        kernel: Tensor = self.weight
        span = (self.lookback + self.lookahead) // self.dilation + 1
        if span > len(self.offsets):  # unequal strides leave gaps between the taps
            places = [(offset + self.lookback) // self.dilation for offset in self.offsets]
            spread = kernel.new_zeros(len(kernel), 1, span, 1)
            kernel = spread.index_copy(2, torch.tensor(places, device=kernel.device), kernel)
        return kernel if len(kernel) == self.channels else kernel.repeat(self.channels, 1, 1, 1)
