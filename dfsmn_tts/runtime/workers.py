"""Renders a long text's utterances in several processes. Threads gain little, under the GIL."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import islice, repeat

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.files import StrPath
from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.speaker import Plan, Speaker
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.features import Phones

_UTTERANCES_A_TASK = 6


def render_in_processes(
    voice: StrPath, plans: Iterator[Plan], chunk_size: int, jobs: int
) -> Iterator[Iterable[Audio]]:
    """Each plan's chunks, in order. Only a few plans are read ahead, so memory stays bounded."""
    bare = (plan._replace(phones=Phones([], [], [])) for plan in plans)  # slow to send, and unused
    waiting: deque[Future[list[list[Audio]]]] = deque()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        while task := list(islice(bare, _UTTERANCES_A_TASK)):
            waiting.append(pool.submit(_render, os.fspath(voice), task, chunk_size))
            if len(waiting) > 2 * jobs:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise DfsmnError("a worker process was killed; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """The parent handles Ctrl-C. If it is killed, its workers must not wait for ever."""

    def leave() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave, daemon=True).start()


@cache
def _speaker(voice: str) -> Speaker:
    return Speaker(VoiceFile.read(voice))


def _render(voice: str, plans: list[Plan], chunk_size: int) -> list[list[Audio]]:
    return [list(_speaker(voice).render(plan, repeat(chunk_size))) for plan in plans]
