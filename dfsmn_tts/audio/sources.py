"""What both synthesizers are made of: a pulse train, noise, and overlap-add."""

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = Any
"""Of NumPy or of torch. A function that takes either also takes that namespace, as `xp`."""

NOISE_FRAMES = 1024  # the noise repeats after five seconds, which no ear can tell


def pulse_train(starts: NDArray, steps: NDArray, hop: int) -> NDArray[np.float32]:
    """Band-limited pulses of unit power: [frames, hop].

    Each frame starts at its own phase, and moves on by its step at each sample. Both are in
    cycles, and a pulse falls on each whole one. A step of zero gives silence.
    """
    harmonics = np.floor(0.499 / np.where(steps > 0, steps, 1))
    terms = (2 * harmonics + 1).astype(np.float32)[:, None]
    steps = steps.astype(np.float32)[:, None]
    angle = steps * np.arange(hop, dtype=np.float32)
    angle += (starts % 1).astype(np.float32)[:, None]
    angle -= np.rint(angle)
    angle *= np.float32(np.pi)
    np.maximum(np.abs(angle, out=angle), np.float32(1e-6), out=angle)
    # The sum of all harmonics below Nyquist, in closed form.
    pulses = np.sin(terms * angle)
    pulses /= np.sin(angle, out=angle)
    pulses -= 1
    pulses *= np.sqrt(steps)
    return pulses


def white_noise(hop: int) -> NDArray[np.float32]:
    """[NOISE_FRAMES, hop]: of unit power, and the same everywhere."""
    draws = np.frombuffer(random.Random(0).randbytes(2 * NOISE_FRAMES * hop), "<i2")
    return draws.reshape(NOISE_FRAMES, hop) * np.float32(12**0.5 / 2**16)


def polar(xp: Any, gains: Array, phases: Array) -> Array:
    """`gains * exp(1j * phases)`, several times as fast."""
    if xp is not np:
        return xp.complex(gains * xp.cos(phases), gains * xp.sin(phases))
    joined = np.empty(gains.shape, np.complex64)
    np.multiply(gains, np.cos(phases), out=joined.real)
    np.multiply(gains, np.sin(phases), out=joined.imag)
    return joined


def overlap_add(xp: Any, responses: Array, hop: int) -> Array:
    """[..., frames, length] → [..., samples], each response starting one hop after the last."""
    *batch, frames, length = responses.shape
    pieces = -(-length // hop)
    total = xp.zeros(
        (*batch, frames + pieces - 1, hop), dtype=responses.dtype, device=responses.device
    )
    for piece in range(pieces):
        part = responses[..., piece * hop : (piece + 1) * hop]
        total[..., piece : piece + frames, : part.shape[-1]] += part
    return xp.reshape(total, (*batch, -1))


class OverlapStream:
    """`overlap_add` for an utterance that comes in pieces. Each frame gives `hop` samples."""

    def __init__(self, hop: int) -> None:
        self._hop, self.frames_done = hop, 0
        self._ringing: NDArray[np.float32] = np.zeros(0, np.float32)

    def add(self, responses: NDArray[np.float32]) -> NDArray[np.float32]:
        samples = overlap_add(np, responses, self._hop)
        samples[: len(self._ringing)] += self._ringing
        self.frames_done += len(responses)
        finished = len(responses) * self._hop
        self._ringing = samples[finished:]
        return samples[:finished]

    def noise_rows(self, count: int) -> NDArray[np.intp]:
        """Where the next frames fall in `white_noise`."""
        return np.arange(self.frames_done, self.frames_done + count) % NOISE_FRAMES


def blocks(frames: int) -> list[slice]:
    """Few enough frames at a time for their spectra to stay in the processor's cache."""
    return [slice(first, first + 256) for first in range(0, frames, 256)]
