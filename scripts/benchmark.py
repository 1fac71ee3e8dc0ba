"""Speed, waits and memory of speaking, on one core, beside other engines. For Linux."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import peers
import soundfile

from dfsmn_tts import Audio, Voice
from dfsmn_tts.evaluation.speed import median_wait_ms, processor, times_real_time
from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.text.en import dictionary

_SAY = [sys.executable, "-m", "dfsmn_tts", "say"]
_PEAK = (  # from a small parent, since a child inherits its parent's peak
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)

Speak = Callable[[Voice, str], Iterable[Audio]]
_WAYS: dict[str, Speak] = {
    "synthesize": lambda voice, text: [voice.synthesize(text)],
    "stream": lambda voice, text: voice.stream(text),
    "live text": lambda voice, text: voice.stream(text[n : n + 4] for n in range(0, len(text), 4)),
    "SSML": lambda voice, text: voice.stream(f"<speak>{text}</speak>", ssml=True),
}


def _timed(speak: Speak, texts: Sequence[str]) -> list[str]:
    """One pass on a fresh voice, so that no word is remembered from an earlier one."""

    def fresh() -> Voice:
        voice = Voice.load()
        list(speak(voice, "They record a blick for $5 on May 1st."))
        return voice

    voice = fresh()
    xrt = times_real_time(lambda text: sum(a.duration_s for a in speak(voice, text)), texts, 1)
    voice = fresh()
    return [
        f"{xrt:.0f}",
        f"{median_wait_ms(lambda text: next(iter(speak(voice, text))), texts):.1f}",
    ]


def _process(command: Sequence[str | Path], runs: int = 1) -> tuple[float, float]:
    """The median seconds, and the peak megabytes."""
    seconds = (
        median_wait_ms(lambda _: subprocess.run(command, check=True), range(runs)) / 1000
        if runs > 1
        else 0
    )
    started = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK, *command])) / 1000
    return seconds or time.perf_counter() - started, peak


def _kinds(draw: random.Random) -> dict[str, list[str]]:
    known = [word for word in dictionary.entries() if word.isalpha()]

    def made_up() -> str:
        return "".join(draw.choice("bdfgklmnprstv") + draw.choice("aeiou") for _ in range(3))

    def figures() -> str:
        number, cents, day = draw.randrange(10**6), draw.randrange(10, 60), draw.randrange(1, 29)
        return f"On 2024-05-{day} at 3:{cents} pm, {number:,} paid ${day}.{cents} for {day} kg."

    return {
        "one word": draw.sample(known, 100),
        "numbers": [figures() for _ in range(50)],
        "unknown words": [" ".join(made_up() for _ in range(8)) + "." for _ in range(50)],
        "10,000 words, no punctuation": [" ".join(draw.choices(known, k=10_000))],
    }


def _book(sentences: list[str], words: int, draw: random.Random) -> str:
    """Sentences of shuffled words, so that none repeats."""
    vocabulary = " ".join(sentences).lower().replace(".", "").replace("?", "").split()
    lines = (
        " ".join(draw.choices(vocabulary, k=10)).capitalize() + "." for _ in range(words // 10)
    )
    return "".join(line + draw.choice([" "] * 4 + ["\n\n"]) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peers.add_piper_argument(parser)
    parser.add_argument("--book-words", type=int, default=100_000)
    arguments, draw = parser.parse_args(), random.Random(0)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    sentences = peers.sentences("sentences_en.txt", "sentences_en_more.txt")
    rows = [[f"`{way}`, sentences", *_timed(speak, sentences)] for way, speak in _WAYS.items()]
    rows += [
        [f"`stream`, {kind}", *_timed(_WAYS["stream"], texts)]
        for kind, texts in _kinds(draw).items()
    ]
    with tempfile.TemporaryDirectory() as scratch:
        audio, book = Path(scratch, "out.wav"), Path(scratch, "book.text")
        imports = _process([sys.executable, "-c", "import numpy, onnxruntime"], 15)
        processes = [["`import numpy, onnxruntime`", f"{imports[0]:.3f}", "", f"{imports[1]:.0f}"]]
        for words in (0, arguments.book_words // 10, arguments.book_words):
            book.write_text(_book(sentences, words, draw) or sentences[0], "utf-8")
            seconds, peak = _process([*_SAY, "-f", book, "-o", audio], 1 if words else 15)
            name, xrt = (
                f"{words:,} words" if words else "one sentence",
                soundfile.info(audio).duration / seconds,
            )
            processes.append([f"`say`, {name}", f"{seconds:.3f}", f"{xrt:.0f}", f"{peak:.0f}"])
        if arguments.piper:
            piper = peers.run_piper(arguments.piper, sentences, Path(scratch))
            rows.append(["Piper, sentences", f"{piper['xrt']:.1f}", f"{piper['wait_ms']:.1f}"])
        for name in peers.installed():
            seconds = statistics.median(
                peers.run_command(name, sentences[0], audio) for _ in range(9)
            )
            processes.append([f"{name}, one sentence", f"{seconds:.3f}", "", ""])
            seconds = peers.run_command(name, "\n\n".join(sentences), audio)
            rows.append(
                [
                    f"{name}, all sentences in one process",
                    f"{soundfile.info(audio).duration / seconds:.0f}",
                    "",
                ]
            )
    print(f"One core of {processor()}.\n")
    print(markdown(["path", "× real time", "first audio, ms"], rows))
    print(markdown(["new process", "seconds", "× real time", "peak MB"], processes))


if __name__ == "__main__":
    main()
