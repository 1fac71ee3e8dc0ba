"""Writes the times of words and phones as JSON, subtitles or a Praat TextGrid."""

import html
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.files import StrPath, atomic_path
from dfsmn_tts.runtime.result import Audio, Mark, TimedWord
from dfsmn_tts.text.words import Break

_CAPTION_CHARACTERS = 60

Interval = tuple[float, float, str]


class Timings(NamedTuple):
    words: Sequence[TimedWord]
    marks: Sequence[Mark]
    duration_s: float


def _json(file: TextIO, timings: Timings) -> None:
    marks = json.dumps([mark._asdict() for mark in timings.marks])
    file.write(f'{{"duration_s": {timings.duration_s}, "marks": {marks}, "words": [')
    for number, word in enumerate(timings.words):
        file.write((",\n" if number else "\n") + json.dumps(word.as_dict()))
    file.write("\n]}\n")


def _captions(words: Iterable[TimedWord]) -> Iterator[Interval]:
    """A sentence, or as much of one as fits on a line."""
    text, start_s, last = "", math.nan, None
    for word in words:
        typed = re.sub(r"\s+", " ", word.caption.replace("*", ""))
        if last and text and len(text) + len(typed) > _CAPTION_CHARACTERS:
            yield start_s, last.end_s, text.strip()
            text = ""
        if not text:
            start_s = word.start_s
        text, last = text + typed, word
        if Break.SENTENCE in word.break_after:
            yield start_s, word.end_s, text.strip()
            text = ""
    if last and text:
        yield start_s, last.end_s, text.strip()


def _clock(seconds: float, point: str) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    clock = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
    return clock.replace(".", point)


def _srt(file: TextIO, timings: Timings) -> None:
    # SRT has no escapes, and players take these for the start of markup.
    inert = str.maketrans("<>{}", "‹›()")
    for number, (start_s, end_s, text) in enumerate(_captions(timings.words), 1):
        file.write(
            f"{number}\n{_clock(start_s, ',')} --> {_clock(end_s, ',')}\n"
            f"{text.translate(inert)}\n\n"
        )


def _webvtt(file: TextIO, timings: Timings) -> None:
    file.write("WEBVTT\n\n")
    for start_s, end_s, text in _captions(timings.words):
        file.write(
            f"{_clock(start_s, '.')} --> {_clock(end_s, '.')}\n{html.escape(text, False)}\n\n"
        )


def _textgrid(file: TextIO, timings: Timings) -> None:
    words = [(word.start_s, word.end_s, " ".join(word.text.split())) for word in timings.words]
    phones = [
        (start, end, name) for word in timings.words for name, start, end in word.timed_phones
    ]
    file.writelines(textgrid_lines({"words": words, "phones": phones}, timings.duration_s))


def textgrid_lines(tiers: dict[str, Sequence[Interval]], end_s: float) -> Iterator[str]:
    """Praat's long text format. Gaps between the intervals are filled with empty ones."""
    yield f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {end_s}\n'
    yield f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    for tier, (name, intervals) in enumerate(tiers.items(), 1):
        filled, reached = [], 0.0
        for start, end, label in [*intervals, (end_s, end_s, "")]:
            if start > reached:
                filled.append((reached, start, ""))
            if end > start:
                filled.append((start, end, label))
            reached = end
        yield f'    item [{tier}]:\n        class = "IntervalTier"\n        name = "{name}"\n'
        yield f"        xmin = 0\n        xmax = {end_s}\n        intervals: size = {len(filled)}\n"
        for number, (start, end, label) in enumerate(filled, 1):
            quoted = label.replace('"', '""')
            yield f"        intervals [{number}]:\n"
            yield f"            xmin = {start}\n            xmax = {end}\n"
            yield f'            text = "{quoted}"\n'


_WRITERS = {".json": _json, ".srt": _srt, ".vtt": _webvtt, ".textgrid": _textgrid}


@contextmanager
def recording(chunks: Iterable[Audio], path: StrPath) -> Iterator[Iterator[Audio]]:
    """Passes the chunks on, and writes their timings to `path` once the block has succeeded."""
    if (suffix := Path(path).suffix.lower()) not in _WRITERS:
        raise DfsmnError(f"{path}: timings are written as .json, .srt, .vtt or .TextGrid")
    words, marks, samples, rate = [], [], 0, 1

    def noted() -> Iterator[Audio]:
        nonlocal samples, rate
        for chunk in chunks:
            words.extend(chunk.words)
            marks.extend(chunk.marks)
            samples, rate = samples + len(chunk.samples), chunk.sample_rate
            yield chunk

    with atomic_path(path) as scratch:
        yield noted()
        with scratch.open("w", encoding="utf-8", newline="\n") as file:
            _WRITERS[suffix](file, Timings(words, marks, samples / rate))
