"""The acoustic model: linguistic features to durations, and then to frames, piece by piece."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.runtime.graphs import Graph, StreamingGraph
from dfsmn_tts.runtime.manifest import Streaming
from dfsmn_tts.text.positions import PositionLayout

MAX_CHUNK = 4096  # frames; more than an utterance has at normal speed


class Acoustics:
    def __init__(
        self,
        graphs: Mapping[str, bytes],
        decoder: Streaming,
        positions: PositionLayout,
        voice_name: str = "the voice",
    ) -> None:
        self._encoder = Graph(graphs, "encoder", voice_name)
        self._decoder = StreamingGraph(Graph(graphs, "decoder", voice_name), decoder)
        self._positions = positions

    def encode(self, features: NDArray[np.float32]) -> tuple[NDArray, NDArray[np.float32]]:
        """[phones, features] → the encoding, and durations in frames [phones, states]."""
        encoding, durations = self._encoder.run({"features": features[None]})
        return encoding, durations[0]

    def decode(
        self, encoding: NDArray, durations: NDArray, chunk_sizes: Iterable[int] | None = None
    ) -> Iterator[Frames]:
        """Yields the frames in pieces of about the sizes asked for, whose values are the same."""
        decoder = self._decoder
        phones, positions = self._positions.encode(durations, decoder.streaming.frames_per_step)
        state, wanted, given = decoder.initial_state, int(durations.sum()), 0
        for rows in decoder.windows(len(phones), chunk_sizes or repeat(MAX_CHUNK)):
            piece = {
                "encoding": encoding,
                "phones": phones[None, rows],
                "positions": positions[None, rows],
            }
            frames, state = decoder.run(piece, state, rows.stop >= len(phones))
            yield frames[: max(0, wanted - given)]
            given += len(frames)
        decoder.require_count(given, len(phones))

    def predict(self, features: NDArray[np.float32], durations: NDArray) -> Frames:
        """All the frames of an utterance whose durations are known."""
        return np.concatenate(list(self.decode(self.encode(features)[0], durations)))
