"""Shares the processor, and the memory for audio, among the requests that are open."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import AsyncGenerator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from dfsmn_tts.serve.limits import Refusal

_URGENT_S = 0.3  # of audio left with the listener
_MOST_URGENT_IN_A_ROW = 4
# As seconds of work. Of those that have had none, the shorter goes first, unless it is much newer.
_S_A_CHARACTER, _S_A_SECOND = 1e-7, 1e-4
_SLOWEST_PLAYER = 0.5  # times real time
_CROWDS = (8, 128)
# In frames, up to each crowd and beyond. In the first, a chunk must last until the next turn.
# In the second, memory comes first: a request keeps the working arrays of its last chunk.
_FIRST_CHUNKS, _LATER_CHUNKS = (60, 110, 80), (1024, 220, 80)


class Piece(NamedTuple):
    data: bytes
    seconds: float = 0.0
    """Of speech that it took to make."""
    held: int = 0
    """The bytes that its maker keeps for an answer that cannot be streamed."""


@dataclass(eq=False)
class _Job:
    pieces: Iterator[Piece]
    work_s: float
    runs_dry: float = float("inf")
    """When a player that started at the first byte will."""
    held: int = 0
    is_working: bool = False
    is_evicted: bool = False
    task: asyncio.Task[object] | None = field(default_factory=asyncio.current_task)


class Turns:
    """Whoever has had the least work goes next. Most turns may go to those about to run dry."""

    def __init__(self, workers: int, most_held: int, grace_s: float) -> None:
        """A client may take `grace_s` longer over its audio than the slowest player would."""
        self._grace_s = grace_s
        self._workers, self._idle, self._most_held = ThreadPoolExecutor(workers), workers, most_held
        self._jobs: set[_Job] = set()
        self._waiting: dict[_Job, asyncio.Future[Piece | None]] = {}
        self._urgent_in_a_row = 0

    @property
    def is_crowded(self) -> bool:
        return self._crowding > 0

    @property
    def _crowding(self) -> int:
        return bisect_left(_CROWDS, len(self._jobs))

    def chunk_sizes(self) -> Iterator[int]:
        yield _FIRST_CHUNKS[self._crowding]
        while True:
            yield _LATER_CHUNKS[self._crowding]

    async def share(self, pieces: Iterator[Piece], characters: int) -> AsyncGenerator[bytes]:
        """Makes each piece in its turn. Close it when it is left early."""
        job = _Job(pieces, characters * _S_A_CHARACTER + time.monotonic() * _S_A_SECOND)
        self._jobs.add(job)
        patience_s = self._grace_s
        try:
            while piece := await self._in_turn(job):
                job.held = piece.held
                if piece.held:
                    self._evict_if_full()
                elif piece.data or job.runs_dry < float("inf"):
                    now = time.monotonic()
                    playing_until = job.runs_dry if now < job.runs_dry < float("inf") else now
                    job.runs_dry = playing_until + piece.seconds
                patience_s += piece.seconds / _SLOWEST_PLAYER
                if piece.data:
                    offered = time.monotonic()
                    yield piece.data
                    if (patience_s := patience_s - (time.monotonic() - offered)) < 0:
                        raise Refusal(408, "the client takes its audio too slowly")
        finally:
            self._jobs.remove(job)
            self._waiting.pop(job, None)
            self._release(job)

    async def _in_turn(self, job: _Job) -> Piece | None:
        loop = asyncio.get_running_loop()
        made = self._waiting[job] = loop.create_future()
        loop.call_soon(self._give_turns)
        try:
            return await made
        except asyncio.CancelledError:
            if not job.is_evicted:
                raise
            raise Refusal(503, "too much audio is being held; ask for a streamed format") from None

    def _give_turns(self) -> None:
        while self._waiting and self._idle:
            job = min(self._waiting, key=lambda job: job.runs_dry)
            is_urgent = job.runs_dry < time.monotonic() + _URGENT_S
            if is_urgent and self._urgent_in_a_row < _MOST_URGENT_IN_A_ROW:
                self._urgent_in_a_row += 1
            else:
                self._urgent_in_a_row = 0
                job = min(self._waiting, key=lambda job: job.work_s)
            self._idle -= 1
            self._start(job, self._waiting.pop(job))

    def _start(self, job: _Job, made: asyncio.Future[Piece | None]) -> None:
        def work() -> Piece | None:
            started = time.thread_time()
            piece = next(job.pieces, None)
            job.work_s += time.thread_time() - started
            return piece

        def finish(done: asyncio.Future[Piece | None]) -> None:
            self._idle += 1
            job.is_working = False
            self._release(job)
            error = done.exception()
            if not made.done():
                made.set_exception(error) if error else made.set_result(done.result())
            self._give_turns()

        job.is_working = True
        asyncio.get_running_loop().run_in_executor(self._workers, work).add_done_callback(finish)

    def _release(self, job: _Job) -> None:
        """At once: an error's traceback would keep its audio until the garbage is collected."""
        if job not in self._jobs and not job.is_working and isinstance(job.pieces, Generator):
            job.pieces.close()

    def _evict_if_full(self) -> None:
        """The largest goes, so that no crowd can keep a short answer out."""
        holders = [job for job in self._jobs if job.held and not job.is_evicted]
        if len(holders) > 1 and sum(job.held for job in holders) > self._most_held:
            largest = max(holders, key=lambda job: job.held)
            largest.is_evicted = True
            if largest.task:
                largest.task.cancel()
