"""Renders a long text's utterances in several processes. Threads gain little, under the GIL."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from itertools import islice, repeat

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.runtime.chunks import Rendered
from dfsmn_tts.runtime.plan import UtterancePlan
from dfsmn_tts.runtime.renderer import Renderer
from dfsmn_tts.runtime.timeline import Segment
from dfsmn_tts.runtime.vocoders import Sound
from dfsmn_tts.runtime.voice_file import VoiceFile

_UTTERANCES_A_TASK = 6


def render_in_processes(
    voice: str, segments: Iterator[Segment], chunk_size: int, jobs: int
) -> Iterator[Rendered]:
    """In order. Only a few segments are read ahead, so memory stays bounded."""
    waiting: deque[tuple[list[Segment], Future[list[list[Sound]]]]] = deque()

    def oldest() -> Iterator[Rendered]:
        task, sounds = waiting.popleft()
        return zip(task, sounds.result(), strict=True)

    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        while task := list(islice(segments, _UTTERANCES_A_TASK)):
            plans = [segment.plan for segment in task]
            with _deaf_to_ctrl_c():
                waiting.append((task, pool.submit(_render, voice, plans, chunk_size)))
            if len(waiting) > 2 * jobs:
                yield from oldest()
        while waiting:
            yield from oldest()
    except BrokenProcessPool:
        raise DfsmnError("a worker process was killed; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts meanwhile inherits that, and so prints no traceback as it imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """The parent handles Ctrl-C. If it is killed, its workers must not wait for ever."""

    def leave() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave, daemon=True).start()


@cache
def _renderer(voice: str) -> Renderer:
    return Renderer(VoiceFile.read(voice))


def _render(voice: str, plans: list[UtterancePlan | None], chunk_size: int) -> list[list[Sound]]:
    sizes = repeat(chunk_size)
    return [list(_renderer(voice).render(plan, sizes)) if plan else [] for plan in plans]
