"""A server's speed, waits and memory under a crowd. For Linux."""

import argparse
import asyncio
import re
import statistics
from pathlib import Path

import clients
import peers

from dfsmn_tts.evaluation.tables import markdown

_CLIENTS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    requests, rows = parser.parse_args().requests, []
    sentences = peers.sentences("sentences_en.txt", "sentences_en_more.txt")
    paragraphs = [" ".join((sentences * 2)[n : n + 8]) for n in range(100)]
    many = [sentences[n % len(sentences)] for n in range(requests)]
    runs = [(paragraphs, "wav"), (paragraphs, "mp3")]
    runs += [(many[: requests // 10], "wav"), (many[requests // 10 :], "wav")]
    with clients.server() as (pid, port):
        asyncio.run(clients.fetch(port, "Not timed.", "mp3"))
        for texts, kind in runs:
            xrt, done = asyncio.run(clients.crowd(port, texts, _CLIENTS, kind))
            memory = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            unit = "paragraphs" if texts is paragraphs else "sentences"
            rows.append(
                [
                    f"{len(texts):,} {unit}, {kind}",
                    f"{xrt:.0f}",
                    f"{1000 * statistics.median(one.first_byte_s for one in done):.1f}",
                    sum(one.starved_s > 0.001 for one in done),
                    f"{int(memory[0]) / 1000:.0f}",
                ]
            )
    print(
        markdown(["requests", "× real time", "median first byte, ms", "ran dry", "server MB"], rows)
    )


if __name__ == "__main__":
    main()
