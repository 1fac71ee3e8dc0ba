"""Runs a voice's graphs piece by piece: phones to durations, frames, and their corrections."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.onnx_session import open_session
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.positions import frame_positions

MAX_CHUNK = 4096  # frames; more than an utterance has at normal speed

State = dict[str, NDArray]


class StreamingGraph:
    """A graph that takes its state and returns the next."""

    def __init__(self, graph: bytes, description: Mapping[str, Any]) -> None:
        self._session = open_session(graph)
        self._inputs = [graph_input.name for graph_input in self._session.get_inputs()]
        self.frames_per_step: int = description["frames_per_step"]
        self.lookahead: int | None = description["lookahead_frames"]
        """`None` for a graph that waits for the whole utterance."""
        self.chunk: int | None = description["chunk_frames"]
        """If set, the graph reads overlapping windows this far apart."""
        self.initial_state: State = {
            name: np.zeros(shape, np.float32) for name, shape in description["state"].items()
        }

    def pieces(self, total: int, sizes: Iterable[int]) -> Iterator[slice]:
        """Which frames to send in each call, to get about `sizes` frames back."""
        start, end = 0, total if self.lookahead is None else self.lookahead
        if self.chunk:
            window = end + self.frames_per_step
            yield from (slice(first, first + window) for first in range(0, total, self.chunk))
            return
        for size in sizes:
            end += size + -(end + size) % self.frames_per_step
            yield slice(start, end)
            if (start := end) >= total:
                return

    def run(self, inputs: State, state: State, is_last: bool) -> tuple[NDArray, State]:
        offered = {**inputs, **state, "flush": np.zeros(int(is_last), np.float32)}
        outputs, *new_state = self._session.run(
            None, {name: offered[name] for name in self._inputs}
        )
        return outputs[0], dict(zip(state, new_state, strict=True))


class Acoustics:
    def __init__(self, file: VoiceFile) -> None:
        self._encoder = open_session(file.graphs["encoder"])
        self.decoder = StreamingGraph(file.graphs["decoder"], file.manifest["decoder"])

    def encode(self, features: NDArray[np.float32]) -> tuple[NDArray, NDArray[np.float32]]:
        """[phones, features] → the encoding, and durations in frames [phones, states]."""
        encoding, durations = self._encoder.run(None, {"features": features[None]})
        return encoding, durations[0]

    def decode(
        self, encoding: NDArray, durations: NDArray, chunk_sizes: Iterable[int] | None = None
    ) -> Iterator[Frames]:
        """Yields the frames in pieces of about the sizes asked for, whose values are the same."""
        decoder = self.decoder
        phones, positions = frame_positions(durations, decoder.frames_per_step)
        state, wanted = decoder.initial_state, int(durations.sum())
        for rows in decoder.pieces(
            len(phones), repeat(MAX_CHUNK) if chunk_sizes is None else chunk_sizes
        ):
            piece = {
                "encoding": encoding,
                "phones": phones[None, rows],
                "positions": positions[None, rows],
            }
            frames, state = decoder.run(piece, state, rows.stop >= len(phones))
            yield frames[:wanted]
            wanted -= len(frames)

    def predict(self, features: NDArray[np.float32], durations: NDArray) -> Frames:
        """All the frames of an utterance whose durations are known."""
        return np.concatenate(list(self.decode(self.encode(features)[0], durations)))


def refine(
    refiner: StreamingGraph, pieces: Iterable[Frames], total: int
) -> Iterator[tuple[Frames, NDArray]]:
    """Pairs an utterance's `total` frames with their corrections, as those become known."""
    state, step = refiner.initial_state, refiner.frames_per_step
    waiting, sent = None, 0  # the frames without corrections, and how many the graph has read
    for frames in pieces:
        waiting = frames if waiting is None else np.concatenate([waiting, frames])
        total -= len(frames)
        count = len(waiting) - sent
        count += -count % step if not total else -(count % step)
        if not len(frames) or (total and count <= (refiner.lookahead or 0)):
            continue
        unsent = waiting.take(np.arange(sent, sent + count), axis=0, mode="clip")
        corrections, state = refiner.run({"frames": unsent[None]}, state, not total)
        yield waiting[: len(corrections)], corrections[: len(waiting)]
        waiting, sent = waiting[len(corrections) :], sent + count - len(corrections)
