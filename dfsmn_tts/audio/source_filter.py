"""A streaming source-filter synthesizer for WORLD's parameters.

Each frame's stretch of a pulse train and of white noise is filtered in the FFT domain, and the
responses are overlap-added. `frame_responses` and `overlap_add` take the array namespace as `xp`,
so gradients can flow through them in torch.
"""

import math
import random
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.cepstrum import magnitude_basis, phase_basis
from dfsmn_tts.audio.parameters import BAND_WIDTH_HZ, Frames, FrameSpec, f0_hz

Array = Any
Samples = NDArray[np.float32]

LEAD = 16  # samples of room before the excitation, for the ringing of the zero-phase band gains
_BLOCK = 256  # frames at a time: their spectra then stay in the processor's cache
NOISE_FRAMES = 1024  # the noise repeats after five seconds, which no ear can tell
_UNSHARED_PRODUCT = 2**18  # multiply-adds
_NEPERS_PER_DB = np.log(10) / 20


class Bases(NamedTuple):
    """Matrices from a frame's parameters to its spectra: [parameters, bins]."""

    magnitude: Array
    phase: Array
    bands: Array
    """Its first row is for 0 Hz."""


def fft_size(spec: FrameSpec) -> int:
    """About 32 ms, which holds a frame and the vocal tract's response to it."""
    return 256 * round(spec.sample_rate / 8000)


@cache
def _keep_freed_memory() -> None:
    """glibc holds on to freed memory up to twice the largest block freed so far (see mallopt(3)).

    Below that, each block's arrays go back to the system, and a third of the time is page faults.
    """
    np.empty(2**23, np.uint8)


@cache
def bases(spec: FrameSpec) -> Bases:
    bins = fft_size(spec) // 2 + 1
    hz = np.linspace(0, spec.sample_rate / 2, bins)
    # As in WORLD, aperiodicity is linear in dB between -60 at 0 Hz, the bands, and 0 at Nyquist.
    knots = [*(BAND_WIDTH_HZ * np.arange(spec.bands + 1)), hz[-1]]
    hats = np.array([np.interp(hz, knots, row) for row in np.eye(len(knots))])
    hats = (hats * _NEPERS_PER_DB).astype(np.float32)
    return Bases(magnitude_basis(spec, bins), phase_basis(spec, bins), hats[:-1])


def pulse_train(f0: NDArray, spec: FrameSpec, phase: float = 0.0) -> tuple[Samples, float]:
    """F0 in Hz [frames] → band-limited pulses of unit power [frames, hop], and the next phase.

    Phase is in cycles. It restarts after each unvoiced frame, so that errors cannot build up.
    """
    voiced = f0 > 0
    step = f0 / spec.sample_rate
    ends = phase + np.cumsum(step * spec.hop)
    ends -= np.maximum.accumulate(np.where(voiced, 0, ends))
    starts = (ends - step * spec.hop) % 1
    steps = step.astype(np.float32)[:, None]
    cycles = starts.astype(np.float32)[:, None] + steps * np.arange(spec.hop, dtype=np.float32)
    angle = np.float32(np.pi) * (cycles - np.rint(cycles))
    angle = np.maximum(np.abs(angle), np.float32(1e-6))
    # The sum of all harmonics below Nyquist, in closed form.
    terms = (2 * np.floor(0.499 / np.where(voiced, step, 1)) + 1).astype(np.float32)[:, None]
    return (np.sin(terms * angle) / np.sin(angle) - 1) * np.sqrt(steps), float(ends[-1] % 1)


class Excitation(NamedTuple):
    """The spectra of each frame's stretch of the two sources: [..., frames, bins]."""

    pulses: Array
    noise: Array
    voiced: Array
    """0 or 1: [..., frames, 1]."""


def excite(
    frames: Frames, spec: FrameSpec, first_frame: int = 0, phase: float = 0.0
) -> tuple[Excitation, float]:
    """Also returns the phase that the next frames start from."""
    f0 = f0_hz(frames)
    pulses, phase = pulse_train(f0, spec, phase)
    noise = _noise(spec)[np.arange(first_frame, first_frame + len(frames)) % NOISE_FRAMES]
    return Excitation(_spectra(pulses, spec), noise, (f0 > 0).astype(np.float32)[:, None]), phase


@cache
def _noise(spec: FrameSpec) -> NDArray[np.complex64]:
    """White, of unit power, and the same everywhere."""
    draws = np.frombuffer(random.Random(0).randbytes(2 * NOISE_FRAMES * spec.hop), "<i2")
    return _spectra(draws.reshape(NOISE_FRAMES, -1) * np.float32(12**0.5 / 2**16), spec)


def _spectra(stretches: Samples, spec: FrameSpec) -> NDArray:
    padded = np.zeros((len(stretches), fft_size(spec)), np.float32)
    padded[:, LEAD : LEAD + spec.hop] = stretches
    return np.fft.rfft(padded, norm="ortho")  # it stays in single precision only when scaled


def frame_responses(
    xp: Any,
    spec: FrameSpec,
    basis: Bases,
    source: Excitation,
    frames: Array,
    breath: Array | None = None,
) -> Array:
    """Filters each frame's excitation. `breath` holds the cepstra of a gain on the noise alone."""
    cepstra, bands = frames[..., spec.spectrum], xp.clip(frames[..., spec.aperiodicity], -60, -0.01)
    bands = xp.concat([xp.full_like(source.voiced, -60), bands], axis=-1) * source.voiced
    noise_gain = xp.exp(bands @ basis.bands)
    pulse_gain = xp.sqrt(1.000001 - noise_gain * noise_gain)
    if breath is not None:
        noise_gain = noise_gain * xp.exp(_product(xp, breath, basis.magnitude[: breath.shape[-1]]))
    magnitude = xp.exp(_product(xp, cepstra, basis.magnitude))
    phase = _product(xp, cepstra, basis.phase)
    tract = magnitude * xp.cos(phase) + 1j * (magnitude * xp.sin(phase))
    mixed = source.pulses * pulse_gain + source.noise * noise_gain
    return xp.fft.irfft(mixed * tract, norm="ortho")


def _product(xp: Any, rows: Array, matrix: Array) -> Array:
    """`rows @ matrix`, in NumPy as a stack of products too small for OpenBLAS to share out.

    On a busy computer, its threads wait for each other far longer than they work.
    """
    if xp is not np:
        return rows @ matrix
    height = 2 ** int(math.log2(_UNSHARED_PRODUCT / matrix.size))  # other heights are slower
    stack = np.zeros((-(-len(rows) // height), height, rows.shape[1]), rows.dtype)
    stack.reshape(-1, rows.shape[1])[: len(rows)] = rows
    return (stack @ matrix).reshape(-1, matrix.shape[1])[: len(rows)]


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


class Synthesizer:
    """Turns one utterance's frames into samples, in pieces of any size. Its noise is seeded."""

    def __init__(self, spec: FrameSpec) -> None:
        _keep_freed_memory()
        self._spec = spec
        self._frame, self._phase = 0, 0.0
        self.tail: Samples = np.zeros(0, np.float32)
        """What still rings after the frames so far."""

    def __call__(self, frames: Frames, breath: NDArray | None = None) -> Samples:
        """Returns `hop` samples for each frame."""
        blocks = [self.tail[:0]]
        for first in range(0, len(frames), _BLOCK):
            rows = slice(first, first + _BLOCK)
            blocks.append(self._block(frames[rows], None if breath is None else breath[rows]))
        return np.concatenate(blocks)

    def _block(self, frames: Frames, breath: NDArray | None) -> Samples:
        spec = self._spec
        source, self._phase = excite(frames, spec, self._frame, self._phase)
        self._frame += len(frames)
        responses = frame_responses(np, spec, bases(spec), source, frames, breath)
        samples = overlap_add(np, responses, spec.hop)
        samples[: len(self.tail)] += self.tail
        done = len(frames) * spec.hop
        self.tail = samples[done:]
        return samples[:done]


def synthesize(frames: Frames, spec: FrameSpec) -> Samples:
    return Synthesizer(spec)(frames)
