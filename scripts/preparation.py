"""Measures `cut`, and the check of transcripts, on a corpus whose clips are known to be right."""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.layouts import Choices, read_corpus
from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.text import FrontEnd, load_front_end
from dfsmn_tts.training.matching.transcripts import TranscriptJudge

_RATE, _CHANGED = 16000, 0.03
_TOLERANCE_S, _BLOCK, _LASTING = 0.05, 160, 8


def wrong_transcripts(clips: list[Clip], front_end: FrontEnd) -> str:
    rows = []
    for count in (60, 1000):
        for share in (0.05, 0.5, 1.0):
            changed = clips[:count]
            chosen = random.Random(0).sample(range(len(changed)), round(share * len(changed)))
            for number, other in zip(chosen, [*chosen[1:], chosen[0]], strict=True):
                changed[number] = replace(clips[number], text=clips[other].text, reading=None)
            wrong = {
                new.id for new, old in zip(changed, clips, strict=False) if new.text != old.text
            }
            dropped = TranscriptJudge(changed, front_end).wrong_clips().keys()
            rows.append([len(changed), len(wrong), len(wrong & dropped), len(dropped - wrong)])
    headings = ["clips", "wrong", "of those, dropped", "right ones dropped"]
    return markdown(headings, [list(map(str, row)) for row in rows])


def cutting(clips: list[Clip], language: str, repeat: int, folder: Path) -> str:
    """The clips are joined as they are. Some sentences leave the text, and as many others enter."""
    draw, spare = random.Random(0), round(_CHANGED * len(clips))
    unread, clips = clips[-spare:], clips[:-spare] * repeat
    spans: list[tuple[float, float]] = []
    time_s = 0.0

    def joined() -> Iterator[io.Samples]:
        nonlocal time_s
        for clip in clips:
            samples = io.resample(*clip.read(), _RATE)
            first_s, last_s = _speech_s(samples)
            spans.append((time_s + first_s, time_s + last_s))
            time_s += len(samples) / _RATE
            yield samples

    io.write(folder / "joined.flac", joined(), _RATE)
    missing = set(draw.sample(range(len(clips)), spare * repeat))
    lines = [clip.text for number, clip in enumerate(clips) if number not in missing]
    for clip in unread * repeat:
        lines.insert(draw.randrange(len(lines)), clip.text)
    (folder / "text.txt").write_text("\n\n".join(lines), "utf-8")
    command = [sys.executable, "-m", "dfsmn_tts", "cut", folder / "joined.flac", "--lang", language]
    started = time.perf_counter()
    subprocess.run(
        [*map(str, [*command, "--text", folder / "text.txt", "--out", folder / "cut"])], check=True
    )
    seconds = time.perf_counter() - started
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    made = _clips(folder / "cut", language)
    faulty, kept = _score(made, clips, spans)
    figures = {
        "minutes": f"{time_s / 60:.0f}",
        "clips": str(len(made)),
        "speech kept %": f"{100 * kept:.1f}",
        "with a wrong or cut word %": f"{100 * faulty / len(made):.1f}",
        "seconds": f"{seconds:.0f}",
        "peak MB": f"{megabytes:.0f}",
    }
    return markdown(list(figures), [list(figures.values())])


def _score(
    made: list[Clip], clips: list[Clip], spans: list[tuple[float, float]]
) -> tuple[int, float]:
    """How many of `made` have a wrong or cut word, and the share of the speech that they hold."""
    starts, ends = np.array(spans).T
    faulty, kept_s = 0, 0.0
    for clip in made:
        start_s = int(clip.id) / 1000
        end_s = start_s + io.duration_s(clip.audio)
        overlaps = np.minimum(ends, end_s) - np.maximum(starts, start_s)
        heard = np.flatnonzero(overlaps > _TOLERANCE_S)
        meant, given = _letters("".join(clips[n].text for n in heard)), _letters(clip.text)
        place = meant.find(given)
        # A source clip may hold several sentences, and then only its outer ends are known.
        is_cut = len(heard) and (
            (place == 0 and start_s > starts[heard[0]] + _TOLERANCE_S)
            or (meant.endswith(given) and end_s < ends[heard[-1]] - _TOLERANCE_S)
        )
        has_more = len(heard) > 1 and len(meant) - len(given) >= min(
            len(_letters(clips[n].text)) for n in (heard[0], heard[-1])
        )
        faulty += bool(place < 0 or is_cut or has_more)
        kept_s += overlaps[heard].sum()
    return faulty, kept_s / (ends - starts).sum()


def _speech_s(samples: io.Samples) -> tuple[float, float]:
    """From the first to the last 80 ms that stay within 15 dB of the speech's level, above 200 Hz.

    Anything shorter or lower is a click or a thump.
    """
    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK) * np.hanning(_BLOCK)
    powers = (np.abs(np.fft.rfft(blocks)[:, 3:]) ** 2).sum(axis=1)
    is_loud = powers > powers[powers > powers.mean() / 10].mean() * 10**-1.5
    lasting = np.flatnonzero(np.convolve(is_loud, np.ones(_LASTING), "valid") == _LASTING)
    return lasting[0] * _BLOCK / _RATE, (lasting[-1] + _LASTING) * _BLOCK / _RATE


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _clips(corpus: Path, language: str) -> list[Clip]:
    return [entry for entry in read_corpus(corpus, Choices(language)) if isinstance(entry, Clip)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cut", "transcripts"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--repeat", type=int, default=1, help="join the corpus so many times")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the cut corpus in DIR/cut")
    arguments = parser.parse_args()
    clips = _clips(arguments.corpus, arguments.lang)
    if arguments.what == "transcripts":
        print(wrong_transcripts(clips, load_front_end(arguments.lang)))
        return
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        print(cutting(clips, arguments.lang, arguments.repeat, folder))


if __name__ == "__main__":
    main()
