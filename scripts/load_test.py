"""Starts a server on loopback, and measures its first byte, its speed and a crowd. For Linux."""

import argparse
import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import peers

from dfsmn_tts.evaluation.tables import markdown

_BYTES_PER_S = {"wav": 32000, "mp3": 8000}


class Reception(NamedTuple):
    first_byte_s: float
    audio_s: float
    starved_s: float
    """How long a player that started at the first byte would have had to wait."""


async def fetch(port: int, text: str, kind: str) -> Reception:
    body = json.dumps({"input": text, "response_format": kind}).encode()
    started = time.perf_counter()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = (
        f"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    writer.write(head.encode() + body)
    if not (answer := await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 200"):
        raise RuntimeError(answer)
    first, audio_s, starved_s = 0.0, 0.0, 0.0
    while size := int(await reader.readline(), 16):
        await reader.readexactly(size + 2)
        first = first or time.perf_counter()
        starved_s = max(starved_s, time.perf_counter() - first - audio_s)
        audio_s += size / _BYTES_PER_S[kind]
    writer.close()
    return Reception(first - started, audio_s, starved_s)


async def crowd(port: int, texts: list[str], clients: int, kind: str) -> list[str]:
    waiting, started = iter(texts), time.perf_counter()

    async def client() -> list[Reception]:
        return [await fetch(port, text, kind) for text in waiting]

    done = [one for own in await asyncio.gather(*(client() for _ in range(clients))) for one in own]
    return [
        f"{sum(one.audio_s for one in done) / (time.perf_counter() - started):.0f}",
        f"{1000 * statistics.median(one.first_byte_s for one in done):.1f}",
        str(sum(one.starved_s > 0.001 for one in done)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    requests, rows = parser.parse_args().requests, []
    sentences = peers.sentences("sentences_en.txt", "sentences_en_more.txt")
    paragraphs = [" ".join((sentences * 2)[n : n + 8]) for n in range(100)]
    many = [sentences[n % len(sentences)] for n in range(requests)]
    runs = [
        (sentences, 1, "wav"),
        (sentences, 1, "mp3"),
        (paragraphs, 100, "wav"),
        (paragraphs, 100, "mp3"),
    ]
    runs += [(many[: requests // 10], 100, "wav"), (many[requests // 10 :], 100, "wav")]
    command = [sys.executable, "-m", "dfsmn_tts", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(server.stderr.readline().rpartition(":")[2])
            asyncio.run(fetch(port, "Not timed.", "mp3"))
            for texts, clients, kind in runs:
                name = (
                    f"{len(texts):,} {'paragraphs' if texts is paragraphs else 'sentences'}, {kind}"
                )
                figures = asyncio.run(crowd(port, texts, clients, kind))
                memory = re.findall(
                    r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text()
                )
                rows.append([name, str(clients), *figures, f"{int(memory[0]) / 1000:.0f}"])
        finally:
            server.terminate()
    print(
        markdown(
            ["requests", "clients", "× real time", "median first byte, ms", "ran dry", "server MB"],
            rows,
        )
    )


if __name__ == "__main__":
    main()
