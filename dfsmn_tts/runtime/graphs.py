"""A voice's ONNX graphs, whole or piece by piece. Whatever is wrong with one is one line."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.onnx_session import open_session
from dfsmn_tts.runtime.manifest import Streaming
from dfsmn_tts.runtime.voice_file import damaged

Arrays = dict[str, NDArray]


class Graph:
    def __init__(self, graphs: Mapping[str, bytes], name: str, voice_name: str) -> None:
        self._name, self._voice_name = f"{name}.onnx", voice_name
        try:
            self._session = open_session(graphs[name])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise self.fault(str(error)) from None
        self._inputs = [graph_input.name for graph_input in self._session.get_inputs()]

    def run(self, offered: Arrays) -> list[NDArray]:
        """A graph omits the inputs that it does not use."""
        if lacking := [name for name in self._inputs if name not in offered]:
            raise self.fault(f"it has an unknown input, {lacking[0]!r}")
        try:
            return self._session.run(None, {name: offered[name] for name in self._inputs})
        except Exception as error:
            raise self.fault(" ".join(str(error).split())) from None

    def fault(self, reason: str) -> Exception:
        return damaged(self._voice_name, ValueError(f"{self._name}: {reason}"))


class StreamingGraph:
    """A graph that takes its state and returns the next."""

    def __init__(self, graph: Graph, streaming: Streaming) -> None:
        self._graph, self.streaming = graph, streaming
        self.initial_state: Arrays = {
            name: np.zeros(shape, np.float32) for name, shape in streaming.state.items()
        }

    def run(self, inputs: Arrays, state: Arrays, is_last: bool) -> tuple[NDArray, Arrays]:
        flush = np.zeros(1 if is_last else 0, np.float32)
        outputs, *new_state = self._graph.run({**inputs, **state, "flush": flush})
        if len(new_state) != len(state):
            raise self._graph.fault(f"it returns {len(new_state)} states for {len(state)}")
        return outputs[0], dict(zip(state, new_state, strict=True))

    def require_count(self, given: int, wanted: int) -> None:
        """Of the frames of a whole utterance. A state of the wrong length shows only in this."""
        if given != wanted:
            raise self._graph.fault(f"it gives {given} frames for {wanted}")

    def windows(self, total: int, sizes: Iterable[int]) -> Iterator[slice]:
        """Which frames to send in each call, to get about `sizes` frames back."""
        step, lookahead = self.streaming.frames_per_step, self.streaming.lookahead_frames
        start, end = 0, total if lookahead is None else lookahead
        if chunk := self.streaming.chunk_frames:
            yield from (slice(first, first + end + step) for first in range(0, total, chunk))
            return
        for size in sizes:
            end += size + -(end + size) % step
            yield slice(start, end)
            if (start := end) >= total:
                return

    def follow(self, pieces: Iterable[NDArray], total: int) -> Iterator[tuple[NDArray, NDArray]]:
        """Pairs an utterance's `total` frames with the graph's outputs, as those become known."""
        state, step = self.initial_state, self.streaming.frames_per_step
        waiting, sent = None, 0  # the frames without outputs, and how many of them it has read
        for frames in filter(len, pieces):
            waiting = frames if waiting is None else np.concatenate([waiting, frames])
            total -= len(frames)
            is_last, count = not total, len(waiting) - sent
            count += -count % step if is_last else -(count % step)
            if count <= (self.streaming.lookahead_frames or 0) and not is_last:
                continue
            unsent = waiting.take(np.arange(sent, sent + count), axis=0, mode="clip")
            outputs, state = self.run({"frames": unsent[None]}, state, is_last)
            if is_last:
                self.require_count(len(outputs), sent + count)
            yield waiting[: len(outputs)], outputs[: len(waiting)]
            waiting, sent = waiting[len(outputs) :], sent + count - len(outputs)
