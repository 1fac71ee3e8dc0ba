"""Speed, waits and memory of every path, on one core, beside other engines. For Linux."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import asyncio
import compileall
import filecmp
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import clients
import numpy as np
import peers
import soundfile
import workloads

import dfsmn_tts
from dfsmn_tts import Audio, Voice
from dfsmn_tts.evaluation.speed import median_wait_ms, processor, times_real_time
from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.runtime.marked_text import Settings

Rows = Iterator[list[str]]
Speak = Callable[[Voice, str], Iterable[Audio]]

_CORES = sorted(os.sched_getaffinity(0))
_OURS = [sys.executable, "-m", "dfsmn_tts"]
_RIVAL_HEADINGS = ["peer", "× real time", "first audio, ms", "ours beside it", "ratio", "range"]
_STREAM = "import sys, dfsmn_tts\nfor _ in dfsmn_tts.Voice.load().stream(open(sys.argv[1])): pass"
_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""  # from a small parent, since a child inherits its parent's peak
_WAYS: dict[str, Speak] = {
    "`synthesize`": lambda voice, text: [voice.synthesize(text)],
    "`stream`": lambda voice, text: voice.stream(text),
    "live text": lambda voice, text: voice.stream(text[n : n + 4] for n in range(0, len(text), 4)),
    "SSML": lambda voice, text: voice.stream(f"<speak>{text}</speak>", ssml=True),
}


@contextmanager
def _on(cores: Sequence[int]) -> Iterator[None]:
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    yield
    os.sched_setaffinity(0, before)


def _fresh(path: Path | str | None, speak: Speak = _WAYS["`stream`"]) -> Voice:
    """Warm, but remembering no word from an earlier pass."""
    voice = Voice.load(path)
    list(speak(voice, workloads.WARM_UP.get(voice.language, voice.front_end.stand_in)))
    return voice


def _speed(path: Path | str | None, speak: Speak, texts: Sequence[str]) -> float:
    voice = _fresh(path, speak)
    return times_real_time(lambda text: sum(a.duration_s for a in speak(voice, text)), texts, 1)


def _timed(path: Path | str | None, speak: Speak, texts: Sequence[str]) -> list[str]:
    xrt, voice = _speed(path, speak, texts), _fresh(path, speak)
    wait_ms = median_wait_ms(lambda text: next(iter(speak(voice, text))), texts)
    return [f"{xrt:.0f}", f"{wait_ms:.1f}"]


def _library(path: str | None, kinds: dict[str, list[str]], prefix: str = "") -> Rows:
    for kind, texts in kinds.items():
        for way in _WAYS if kind == "sentences" else ["`stream`"]:
            yield [f"{prefix}{way}, {kind}", *_timed(path, _WAYS[way], texts)]


def _servers(sentences: list[str]) -> Rows:
    """The server has one core, and its one client another."""
    for name, kind in (("HTTP, WAV", "wav"), ("HTTP, MP3", "mp3"), ("Wyoming", "wyoming")):
        options = ["--wyoming"] if kind == "wyoming" else []
        with clients.server(*options) as (_, port), _on(_CORES[:1]):
            asyncio.run(clients.fetch(port, workloads.WARM_UP["en"], kind))
            xrt, done = asyncio.run(clients.crowd(port, sentences, 1, kind))
        wait_ms = 1000 * statistics.median(one.first_byte_s for one in done)
        yield [f"{name}, sentences", f"{xrt:.0f}", f"{wait_ms:.1f}"]


def _rivals(sentences: list[str], arguments: argparse.Namespace, folder: Path) -> Rows:
    """Taking turns, since a shared computer's speed drifts by more than the margins."""
    for name, environment in peers.neural_peers(arguments):
        rounds = []
        for _ in range(arguments.rounds):
            before = _speed(None, _WAYS["`synthesize`"], sentences)
            theirs = peers.run_neural(name, environment, sentences, folder)
            ours = (before + _speed(None, _WAYS["`synthesize`"], sentences)) / 2
            rounds.append([theirs["xrt"], theirs["wait_ms"], ours, ours / theirs["xrt"]])
        ratios = [each[-1] for each in rounds]
        *speeds, ratio = np.median(rounds, axis=0)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        yield [name, *(f"{figure:.1f}" for figure in speeds), f"{ratio:.2f}", spread]


def _programs(sentences: list[str], folder: Path) -> Rows:
    for name in peers.installed():
        seconds = peers.run_command(name, "\n\n".join(sentences), folder / "peer.wav")
        xrt = soundfile.info(folder / "peer.wav").duration / seconds
        yield [f"{name}, all sentences in one process", f"{xrt:.0f}", ""]


def _process(name: str, command: Sequence[str | Path], runs: int = 1) -> list[str]:
    """The median seconds, and the peak megabytes of its largest process."""
    measure = [sys.executable, "-c", _MEASURED, *command]
    figures = np.array([subprocess.check_output(measure).split() for _ in range(runs)], float)
    return [name, f"{np.median(figures[:, 0]):.3f}", f"{figures[:, 1].max():.0f}"]


def _cold_starts(sentence: str, folder: Path) -> Rows:
    say, imports = [*_OURS, "say", "-o", str(folder / "cold.wav")], "import numpy, onnxruntime"
    yield _process(f"`{imports}`", [sys.executable, "-c", imports], 15)
    yield _process("`say`, one sentence", [*say, sentence], 15)
    yield _process(
        "`say`, one Mandarin sentence", [*say, peers.sentences("sentences_zh.txt")[0]], 5
    )
    for name in peers.installed():
        runs = [peers.run_command(name, sentence, folder / "peer.wav") for _ in range(9)]
        yield [f"{name}, one sentence", f"{statistics.median(runs):.3f}", ""]


def _books(sentences: list[str], words: int, folder: Path) -> Rows:
    book, one, two = folder / "book.text", folder / "one.wav", folder / "two.wav"
    for count in (words // 10, words):
        book.write_text(workloads.book(sentences, count, random.Random(count)), "utf-8")
        row = _process(f"`say`, {count:,} words", [*_OURS, "say", "-f", book, "-o", one])
        yield [f"{row[0]} ({soundfile.info(one).duration / 60:.0f} minutes)", *row[1:]]
        if count < words:
            yield _process(f"`stream`, {count:,} words", [sys.executable, "-c", _STREAM, book])
    with _on(_CORES[-2:]):
        row = _process("the same on two cores", [*_OURS, "say", "-f", book, "-o", two])
    if not filecmp.cmp(one, two, shallow=False):
        sys.exit("two cores gave other samples than one")
    yield row
    say: list[str | Path] = [*_OURS, "say", "-f", book, "-o"]
    yield _process("as Markdown, on one core", [*say, two, "--input-format", "markdown"])
    for kind in ("mp3", "m4b") if shutil.which("ffmpeg") else ("mp3",):
        yield _process(f"to {kind.upper()}, on one core", [*say, folder / f"book.{kind}"])
        with _on(_CORES[-2:]):
            row = _process(f"to {kind.upper()}, on two cores", [*say, folder / f"book.{kind}"])
        yield row


def _shares(sentences: list[str]) -> Rows:
    """Each step of `synthesize` on its own, and then what the processor could do at best."""
    voice, seconds = _fresh(None), {}
    renderer = voice.renderer

    def step(name: str, work: Callable[[Any], Any], inputs: Iterable[Any]) -> list[Any]:
        started = time.perf_counter()
        results = list(map(work, inputs))
        seconds[name] = time.perf_counter() - started
        return results

    words = step("text to phones", lambda text: list(voice.front_end.words(text)), sentences)
    tokens = [[token for word in own for token in word.tokens] for own in words]
    plans = step(
        "features, encoder, timing",
        lambda own: voice.planner.plan(own, [Settings()] * len(own))[0],
        tokens,
    )
    frames = step(
        "decoder",
        lambda plan: list(renderer.acoustics.decode(plan.encoding, plan.durations)),
        plans,
    )
    heard = step(
        "envelope network and synthesizer",
        lambda both: sum(len(sound.f0_hz) for sound in renderer.vocode(both[0], both[1].controls)),
        zip(frames, plans, strict=True),
    )
    speech_s = sum(heard) * renderer.spec.period_s
    block = np.ones((200, 4 * renderer.spec.hop), np.float32)  # a second of frames
    step(
        "of that, two FFTs a frame",
        lambda _: np.fft.irfft(np.fft.rfft(block, norm="ortho"), norm="ortho").size,
        range(round(speech_s)),
    )
    square = np.ones((1000, 1000), np.float32)
    step(
        "for scale: 100 million float32 multiply-adds",
        lambda _: (square @ square).size,
        range(round(speech_s / 10)),
    )
    yield from ([name, f"{1000 * spent / speech_s:.2f}"] for name, spent in seconds.items())


def _stages(arguments: Sequence[str], out: Path) -> Rows:
    for stage in map(str, range(8)):
        chosen = ["--out", str(out), "--stage", stage, "--stop-stage", stage]
        with _on(_CORES):
            row = _process(stage, [*_OURS, "train", *arguments, *chosen])
        yield row


def main() -> None:
    parts = ("paths", "rivals", "starts", "books", "shares")
    parser = argparse.ArgumentParser(description=__doc__)
    peers.add_neural_arguments(parser)
    others = "also time these, each with a file of sentences"
    parser.add_argument("--voice", nargs=2, action="append", default=[], help=others)
    parser.add_argument("--rounds", type=int, default=5, help="beside each neural peer")
    parser.add_argument("--book-words", type=int, default=100_000)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument(
        "--train", nargs=argparse.REMAINDER, help="CORPUS [key=value …]: each stage, on all cores"
    )
    arguments, draw = parser.parse_args(), random.Random(0)
    compileall.compile_dir(Path(dfsmn_tts.__file__).parent, quiet=1)  # as pip does
    english = workloads.english(draw)
    sentences, mandarin = english["sentences"], workloads.mandarin(draw)

    def paths() -> Rows:
        yield from _library(None, english)
        yield from _servers(sentences)
        own = [(name, Path(file).read_text("utf-8").splitlines()) for name, file in arguments.voice]
        for name, texts in [("michael", sentences), ("slt", sentences), *own]:
            row = _timed(name, _WAYS["`synthesize`"], texts)
            yield [f"{Path(name).name}, `synthesize`, sentences", *row]
        yield from _library("xiaoxiao", mandarin, "xiaoxiao, ")
        yield from _programs(sentences, folder)

    print(f"One core of {processor()}.\n")
    with tempfile.TemporaryDirectory() as scratch, _on(_CORES[-1:]):
        folder, costs = Path(scratch), ["seconds", "peak MB"]
        tables = {
            "paths": (["path", "× real time", "first audio, ms"], paths()),
            "rivals": (_RIVAL_HEADINGS, _rivals(sentences, arguments, folder)),
            "starts": (["new process", *costs], _cold_starts(sentences[0], folder)),
            "books": (["book", *costs], _books(sentences, arguments.book_words, folder)),
            "shares": (["step", "ms for a second of speech"], _shares(sentences)),
            "stages": (["stage", *costs], _stages(arguments.train, folder / "experiment")),
        }
        for name in [*arguments.only, "stages"] if arguments.train else arguments.only:
            print(markdown(tables[name][0], list(tables[name][1])), flush=True)


if __name__ == "__main__":
    main()
