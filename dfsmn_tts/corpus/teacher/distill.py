"""Has the teacher read a text, line by line, into a corpus that `train` reads."""

import hashlib
import logging
from collections.abc import Iterator
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.pitch_file import pitch_file, write_pitch
from dfsmn_tts.corpus.teacher.kokoro import F0_FRAMES_PER_S, SAMPLE_RATE, Kokoro
from dfsmn_tts.corpus.teacher.notation import notation
from dfsmn_tts.errors import CorpusError, TextError
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.text import load_front_end

log = logging.getLogger(__name__)

_NOTICE_FILE = "NOTICE.txt"
_NOTICE = "Synthetic speech, by the voice {} of Kokoro-82M (hexgrad, Apache-2.0).\n"


class Line(NamedTuple):
    id: str
    """A hash of what is said, so that an edited text keeps the clips that it still has."""
    text: str
    notation: str


def distill(voice: str, text_file: Path, out: Path, teacher_folder: Path | None, jobs: int) -> None:
    """Resumes where it stopped. `metadata.csv` lists the clips that are finished."""
    notice = _NOTICE.format(voice)
    _refuse_another_corpus(out, notice)
    text = read_text(text_file)
    teacher = Kokoro(voice, teacher_folder)
    lines = list({line.id: line for line in _lines(text, text_file, teacher)}.values())
    if not lines:
        raise TextError(f"{text_file} has no words")
    (out / "wavs").mkdir(parents=True, exist_ok=True)
    write_text(out / _NOTICE_FILE, notice)

    def audio_file(line: Line) -> Path:
        return out / "wavs" / f"{line.id}.flac"

    def speak(line: Line) -> None:
        samples, f0_hz = teacher.read(line.notation)
        times_s = np.arange(len(f0_hz)) / F0_FRAMES_PER_S
        write_pitch(pitch_file(audio_file(line)), times_s, f0_hz.clip(0))
        io.write(audio_file(line), [samples], SAMPLE_RATE)  # last: it marks the clip as done

    missing = [line for line in lines if not audio_file(line).exists()]
    log.info("%d lines, of which %d are still to be spoken", len(lines), len(missing))
    try:
        with ThreadPool(jobs) as pool:  # ONNX Runtime releases the interpreter lock
            for _ in tqdm(pool.imap_unordered(speak, missing), "speak", len(missing), disable=None):
                pass
    finally:
        done = (line for line in lines if audio_file(line).exists())
        write_text(out / "metadata.csv", "".join(f"{line.id}|{line.text}\n" for line in done))


def _refuse_another_corpus(out: Path, notice: str) -> None:
    if (out / _NOTICE_FILE).exists():
        is_ours = read_text(out / _NOTICE_FILE) == notice
    else:
        is_ours = not (out / "metadata.csv").exists() and not (out / "wavs").exists()
    if not is_ours:
        raise CorpusError(f"{out} holds another speaker's corpus; choose another --out")


def _lines(text: str, source: Path, teacher: Kokoro) -> Iterator[Line]:
    front_end = load_front_end(teacher.language)
    for number, typed in enumerate(text.splitlines(), 1):
        line = " ".join(typed.replace("|", " ").split())  # a bar would start another column
        try:
            sounds = notation(front_end.transcript(line, None, set()), teacher.language)
            teacher.check(sounds)
        except TextError as error:
            raise TextError(f"{source}, line {number}: {error}") from None
        if sounds:
            yield Line(hashlib.sha256(sounds.encode()).hexdigest()[:12], line, sounds)
