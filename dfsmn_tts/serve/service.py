"""What both protocols share: the loaded voices, the limits, and whose turn it is."""

import asyncio
import heapq
import itertools
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.runtime import Voice
from dfsmn_tts.serve.voices import OfferedVoice

Piece = tuple[bytes, float]
"""Encoded audio, and how many seconds of speech it took to make."""

_STOCK_VOICES = frozenset(
    "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse default".split()
)
# A new request may wait this long for streams that would otherwise run dry.
_NEWCOMER_SLACK_S = 4.5


class Refusal(DfsmnError):
    def __init__(self, status: int, message: str, parameter: str | None = None) -> None:
        super().__init__(message)
        self.status, self.parameter = status, parameter


@dataclass(frozen=True)
class Limits:
    characters: int = 4096
    requests: int = 256
    """Being served or waiting."""
    receive_s: float = 30.0
    send_s: float = 300.0
    """How long a client may take to accept one piece of audio."""
    whole_audio_s: float = 1200.0
    """For the answers that are not streamed."""

    @property
    def body_bytes(self) -> int:
        return 16_384 + 12 * self.characters  # JSON can spend 12 bytes on a character


class Service:
    def __init__(self, voices: Mapping[str, OfferedVoice], limits: Limits) -> None:
        """The first voice is the default."""
        self.voices, self.limits, self.active = voices, limits, 0
        self._worker = ThreadPoolExecutor(1)
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._tickets, self._busy = itertools.count(), False

    def voice(self, name: str | None) -> Voice:
        if name and name in self.voices:
            return self.voices[name].loaded
        if not name or name in _STOCK_VOICES:
            return next(iter(self.voices.values())).loaded
        raise Refusal(400, f"no such voice is loaded; there are: {', '.join(self.voices)}", "voice")

    def check_length(self, characters: int) -> None:
        if characters > self.limits.characters:
            raise Refusal(
                400, f"the text is longer than {self.limits.characters} characters", "input"
            )

    @contextmanager
    def admitted(self) -> Iterator[None]:
        if self.active >= self.limits.requests:
            raise Refusal(
                503, f"{self.limits.requests} requests are open already; try again shortly"
            )
        self.active += 1
        try:
            yield
        finally:
            self.active -= 1

    async def paced(self, pieces: Iterator[Piece]) -> AsyncIterator[bytes]:
        """Makes each piece in turn with other requests: first for whoever will run dry first."""
        due, heard = time.monotonic() + _NEWCOMER_SLACK_S, False
        while piece := await self._in_turn(due, pieces):
            data, seconds = piece
            if data and not heard:  # its player starts now
                due, heard = time.monotonic(), True
            if heard:
                due += seconds
            if data:
                yield data

    async def _in_turn(self, due: float, pieces: Iterator[Piece]) -> Piece | None:
        loop = asyncio.get_running_loop()
        turn: asyncio.Future[None] = loop.create_future()
        heapq.heappush(self._waiting, (due, next(self._tickets), turn))
        self._give_turn()
        try:
            await turn
            return await loop.run_in_executor(self._worker, next, pieces, None)
        finally:
            if not turn.cancelled():
                self._busy = False
                loop.call_soon(self._give_turn)  # once this request has had the chance to ask again

    def _give_turn(self) -> None:
        while self._waiting and not self._busy:
            turn = heapq.heappop(self._waiting)[2]
            if not turn.cancelled():
                self._busy = True
                turn.set_result(None)
