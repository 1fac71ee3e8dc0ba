"""Runs a voice's two graphs: phones to durations, and durations to frames, piece by piece."""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.onnx_session import open_session
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.positions import frame_positions

MAX_CHUNK = 4096  # frames; more than an utterance has at normal speed


class Acoustics:
    def __init__(self, file: VoiceFile) -> None:
        self._encoder = open_session(file.graphs["encoder"])
        self._decoder = open_session(file.graphs["decoder"])
        model = file.manifest["model"]
        self.frames_per_step: int = model["frames_per_step"]
        self.lookahead: int | None = model["lookahead_frames"]
        """`None` for a decoder that waits for the whole utterance."""
        self._initial_state = {
            name: np.zeros(shape, np.float32) for name, shape in model["state"].items()
        }
        self._decoder_inputs = {graph_input.name for graph_input in self._decoder.get_inputs()}

    def encode(self, features: NDArray[np.float32]) -> tuple[NDArray, NDArray[np.float32]]:
        """[phones, features] → the encoding, and durations in frames [phones, states]."""
        encoding, durations = self._encoder.run(None, {"features": features[None]})
        return encoding, durations[0]

    def decode(
        self, encoding: NDArray, durations: NDArray, chunk_sizes: Iterable[int] | None = None
    ) -> Iterator[Frames]:
        """Yields the frames in pieces of about the sizes asked for, whose values are the same."""
        phones, positions = frame_positions(durations, self.frames_per_step)
        sizes = iter(repeat(MAX_CHUNK) if chunk_sizes is None else chunk_sizes)
        state, wanted = self._initial_state, int(durations.sum())
        start, end = 0, len(phones) if self.lookahead is None else self.lookahead
        while start < len(phones):
            end += next(sizes)
            end += -end % self.frames_per_step
            inputs = {
                "encoding": encoding,
                "phones": phones[None, start:end],
                "positions": positions[None, start:end],
                "flush": np.zeros(int(end >= len(phones)), np.float32),
                **state,
            }
            used = {name: inputs[name] for name in self._decoder_inputs}
            frames, *new_state = self._decoder.run(None, used)
            state = dict(zip(state, new_state, strict=True))
            yield frames[0, :wanted]
            start, wanted = end, wanted - frames.shape[1]

    def predict(self, features: NDArray[np.float32], durations: NDArray) -> Frames:
        """All the frames of an utterance whose durations are known."""
        return np.concatenate(list(self.decode(self.encode(features)[0], durations)))
