"""From the durations of phone states to what the decoder reads at each frame."""

import numpy as np
from numpy.typing import NDArray


def position_size(states: int) -> int:
    return states + 7


def frame_positions(
    durations: NDArray[np.integer], frames_per_step: int = 1
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Durations in frames [phones, states] → each frame's phone [frames], its place [frames, P].

    The place is the state (one-hot), how far through the state and the phone the frame is, the
    logs of their lengths, and how near the state's start and the phone's two ends are. The last
    frame is repeated to fill the decoder's last step.
    """
    states = durations.shape[1]
    state_lengths, phone_lengths = durations.ravel(), durations.sum(axis=1)
    state = np.repeat(np.arange(state_lengths.size, dtype=np.int64), state_lengths)
    phone = state // states
    centre = np.arange(0.5, len(state))
    in_state = centre - (np.cumsum(state_lengths) - state_lengths)[state]
    in_phone = centre - (np.cumsum(phone_lengths) - phone_lengths)[phone]
    state_length, phone_length = state_lengths[state], phone_lengths[phone]
    columns = [
        *(state % states == np.arange(states)[:, None]),
        in_state / state_length,
        in_phone / phone_length,
        np.log(np.minimum(state_length, 32)) / 3,
        np.log(np.minimum(phone_length, 64)) / 4,
        2 / (2 + in_state),
        4 / (4 + in_phone),
        4 / (4 + phone_length - in_phone),
    ]
    rows = np.minimum(np.arange(len(state) + -len(state) % frames_per_step), len(state) - 1)
    return phone[rows], np.stack(columns, axis=1, dtype=np.float32)[rows]
