"""From the durations of phone states to what the decoder reads at each frame."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

_Constant = Annotated[float, Meta(ge=1, le=1000)]


@dataclass(frozen=True)
class PositionLayout:
    """The meaning of the decoder's inputs at each frame. A voice stores its own."""

    states: Annotated[int, Meta(ge=1, le=32)]
    longest_state: _Constant = 32
    longest_phone: _Constant = 64
    """In frames: the caps on the lengths, whose logs are then divided by the scales."""
    state_scale: _Constant = 3
    phone_scale: _Constant = 4
    near_state: _Constant = 2
    near_phone: _Constant = 4
    """At this many frames from an edge, the nearness to it is a half."""

    @property
    def size(self) -> int:
        return self.states + 7

    def encode(
        self, durations: NDArray[np.integer], frames_per_step: int = 1
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Durations in frames [phones, states] → each frame's phone, and its place [frames, size].

        The place is the state (one-hot), how far through the state and the phone the frame is,
        the logs of their lengths, and how near the state's start and the phone's two ends are.
        The last frame is repeated to fill the decoder's last step.
        """
        state_lengths, phone_lengths = durations.ravel(), durations.sum(axis=1)
        state = np.repeat(np.arange(state_lengths.size, dtype=np.int64), state_lengths)
        phone = state // self.states
        centre = np.arange(0.5, len(state))
        in_state = centre - (np.cumsum(state_lengths) - state_lengths)[state]
        in_phone = centre - (np.cumsum(phone_lengths) - phone_lengths)[phone]
        state_length, phone_length = state_lengths[state], phone_lengths[phone]
        columns = [
            *(state % self.states == np.arange(self.states)[:, None]),
            in_state / state_length,
            in_phone / phone_length,
            np.log(np.minimum(state_length, self.longest_state)) / self.state_scale,
            np.log(np.minimum(phone_length, self.longest_phone)) / self.phone_scale,
            self.near_state / (self.near_state + in_state),
            self.near_phone / (self.near_phone + in_phone),
            self.near_phone / (self.near_phone + phone_length - in_phone),
        ]
        filled = len(state) + -len(state) % frames_per_step
        rows = np.minimum(np.arange(filled), len(state) - 1)
        return phone[rows], np.stack(columns, axis=1, dtype=np.float32)[rows]
