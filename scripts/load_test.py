"""A server's speed, waits and memory, under a crowd and under abuse. For Linux."""

import argparse
import asyncio
import json
import re
import statistics
import time
from pathlib import Path

import clients
import peers

from dfsmn_tts.evaluation.tables import markdown

_CLIENTS, _ABUSERS = 100, 256
_TIMEOUT_S, _SETTLE_S, _PROBES = 10, 3, 10
_LONG = {"input": "7 " * 2000, "speed": 0.25}
_PAUSES = {"input": "<speak>" + 'a<break time="60s"/>' * 19 + "</speak>", "ssml": True}
_ABUSES = {
    "WAV, never read": ("speech", {**_LONG, "response_format": "wav"}, None),
    "WAV, read slowly": ("speech", {**_LONG, "response_format": "wav"}, 2000),
    "MP3 at speed 4, read at once": ("speech", {**_LONG, "speed": 4}, 10**7),
    "FLAC at speed 0.25": ("speech", {**_LONG, "response_format": "flac"}, 10**7),
    "timed, 19 minutes of pauses, never read": ("timed", _PAUSES, None),
}
"""Each route, its request, and the bytes that its client reads in a second."""


def _megabytes(pid: int, field: str) -> str:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return f"{int(kilobytes) / 1000:.0f}"


def crowds(requests: int) -> str:
    sentences, rows = peers.sentences("sentences_en.txt", "sentences_en_more.txt"), []
    paragraphs = [" ".join((sentences * 2)[n : n + 8]) for n in range(100)]
    many = [sentences[n % len(sentences)] for n in range(requests)]
    with clients.server() as (pid, port):
        asyncio.run(clients.fetch(port, "Not timed.", "mp3"))
        for texts, kind in ((paragraphs, "wav"), (paragraphs, "mp3"), (many, "wav")):
            xrt, done = asyncio.run(clients.crowd(port, texts, _CLIENTS, kind))
            unit = "paragraphs" if texts is paragraphs else "sentences"
            rows.append(
                [
                    f"{len(texts):,} {unit}, {kind}",
                    f"{xrt:.0f}",
                    f"{1000 * statistics.median(one.first_byte_s for one in done):.0f}",
                    sum(one.starved_s > 0.001 for one in done),
                    _megabytes(pid, "VmHWM"),
                ]
            )
    return markdown(
        ["requests", "× real time", "median first byte, ms", "ran dry", "peak MB"], rows
    )


async def _abuse(port: int, route: str, request: object, bytes_a_second: int | None) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=4096)
    body = json.dumps(request)
    head = f"POST /v1/audio/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    writer.write(f"{head}\r\n\r\n{body}".encode())
    try:
        while not bytes_a_second or await reader.read(bytes_a_second // 5):
            await asyncio.sleep(0.2)
    except ConnectionError:
        pass
    finally:
        writer.transport.abort()


async def _under_abuse(pid: int, port: int, name: str, seconds: float) -> list[str]:
    def sockets() -> int:
        return sum(1 for _ in Path(f"/proc/{pid}/fd").iterdir())

    await clients.fetch(port, "Not timed.", "mp3")
    await asyncio.sleep(0.2)
    before, started, waits = sockets(), time.perf_counter(), list[float]()
    abusers = [asyncio.create_task(_abuse(port, *_ABUSES[name])) for _ in range(_ABUSERS)]
    for text in peers.sentences("sentences_en.txt")[:_PROBES]:
        await asyncio.sleep(_SETTLE_S if not waits else 0.5)
        waits.append((await clients.fetch(port, text, "mp3")).first_byte_s)
    while sockets() > before and time.perf_counter() - started < seconds:
        await asyncio.sleep(0.5)
    left, elapsed = sockets() - before, time.perf_counter() - started
    for abuser in abusers:
        abuser.cancel()
    ending = f"{left} after {elapsed:.0f} s" if left > 0 else f"none after {elapsed:.0f} s"
    return [name, f"{1000 * max(waits):.0f}", _megabytes(pid, "VmHWM"), ending]


def abuses(seconds: float) -> str:
    rows = []
    for name in _ABUSES:
        with clients.server("--send-timeout", str(_TIMEOUT_S)) as (pid, port):
            rows.append(asyncio.run(_under_abuse(pid, port, name, seconds)))
    headings = ["another client's slowest first byte, ms", "peak MB", "sockets open"]
    return markdown([f"{_ABUSERS} clients ask for", *headings], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["crowd", "abuse"])
    parser.add_argument("--requests", type=int, default=2000, help="of single sentences")
    parser.add_argument("--seconds", type=float, default=40, help="of each abuse, at most")
    arguments = parser.parse_args()
    print(crowds(arguments.requests) if arguments.what == "crowd" else abuses(arguments.seconds))


if __name__ == "__main__":
    main()
