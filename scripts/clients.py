"""Starts a server on loopback, and times requests to it."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from wyoming.audio import AudioStop
from wyoming.event import async_read_event, async_write_event
from wyoming.tts import Synthesize

_BYTES_PER_S = {"wav": 48000, "mp3": 8000, "wyoming": 48000}  # of the bundled voice


class Reception(NamedTuple):
    first_byte_s: float
    audio_s: float
    starved_s: float
    """How long a player that started at the first byte would have had to wait."""


@contextmanager
def server(*arguments: str) -> Iterator[tuple[int, int]]:
    """Its process id and its port."""
    command = [sys.executable, "-m", "dfsmn_tts", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield process.pid, int(process.stderr.readline().rpartition(":")[2])
        finally:
            process.terminate()


async def fetch(port: int, text: str, kind: str) -> Reception:
    """On a new connection. `kind` is `wyoming`, or a format to ask for over HTTP."""
    started, first, audio_s, starved_s = time.perf_counter(), 0.0, 0.0, 0.0
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    sizes = (
        _wyoming(reader, writer, text) if kind == "wyoming" else _http(reader, writer, text, kind)
    )
    async for size in sizes:
        first = first or time.perf_counter()
        starved_s = max(starved_s, time.perf_counter() - first - audio_s)
        audio_s += size / _BYTES_PER_S[kind]
    writer.close()
    return Reception(first - started, audio_s, starved_s)


async def crowd(
    port: int, texts: list[str], count: int, kind: str
) -> tuple[float, list[Reception]]:
    """`count` clients share the texts. Also returns their speed together, in times real time."""
    waiting, started = iter(texts), time.perf_counter()

    async def client() -> list[Reception]:
        return [await fetch(port, text, kind) for text in waiting]

    done = [one for own in await asyncio.gather(*(client() for _ in range(count))) for one in own]
    return sum(one.audio_s for one in done) / (time.perf_counter() - started), done


async def _http(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, text: str, kind: str
) -> AsyncIterator[int]:
    body = json.dumps({"input": text, "response_format": kind}).encode()
    head = "POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
    writer.write(f"{head}{len(body)}\r\n\r\n".encode() + body)
    if not (answer := await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 200"):
        raise RuntimeError(answer)
    while size := int(await reader.readline(), 16):
        await reader.readexactly(size + 2)
        yield size


async def _wyoming(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, text: str
) -> AsyncIterator[int]:
    await async_write_event(Synthesize(text).event(), writer)
    while (event := await async_read_event(reader)) and not AudioStop.is_type(event.type):
        if event.payload:
            yield len(event.payload)
