"""Decides which clips can be trained on, and says why not for the others."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from dfsmn_tts.audio.level import speech_rms
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.errors import TextError
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.text.words import Word

MAX_CLIP_S = 60.0
_MIN_CLIP_S = 0.1
_SILENT_RMS = 1e-4
_PHONES_PER_S = (2.0, 35.0)  # read speech has about 12


class Recording(NamedTuple):
    """A clip that passed the checks."""

    clip: Clip
    sample_rate: int
    seconds: float
    digest: str
    """Of the samples, so that work on them can be kept for as long as they stay the same."""


@dataclass
class Survey:
    usable: list[Recording] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(recording.seconds for recording in self.usable)

    @property
    def sample_rates(self) -> Counter[int]:
        return Counter(recording.sample_rate for recording in self.usable)


def survey(entries: Iterable[Clip | Skipped], front_end: FrontEnd | None) -> Survey:
    """Without a front end, the transcripts are not looked at."""
    result, seen = Survey(), set()
    clips, phones, reported = [], [], set[str]()
    for entry in entries:
        if isinstance(entry, Skipped):
            result.skipped.append(entry)
        elif entry.id in seen:
            result.skipped.append(Skipped(entry.id, "repeated id"))
        else:
            seen.add(entry.id)
            try:
                phones.append(front_end and _count_phones(front_end.words(entry.text, reported)))
                clips.append(entry)
            except TextError as error:
                result.skipped.append(Skipped(entry.id, str(error)))
    with ThreadPoolExecutor(4) as pool:  # decoding releases the interpreter lock
        for checked in pool.map(_check, clips, phones):
            if isinstance(checked, Skipped):
                result.skipped.append(checked)
            else:
                result.usable.append(checked)
    return result


def _count_phones(words: Iterable[Word]) -> int:
    return sum(len(token.phones) for word in words for token in word.tokens)


def _check(clip: Clip, phones: int | None) -> Recording | Skipped:
    path = Path(clip.audio)
    if not path.is_file():
        return Skipped(clip.id, f"missing audio: {path}")
    if phones == 0:
        return Skipped(clip.id, "empty transcript")
    if not path.stat().st_size:
        return Skipped(clip.id, f"empty audio: {path}")
    try:
        end_s = soundfile.info(path).duration if clip.end_s is None else clip.end_s
        if end_s - clip.start_s > MAX_CLIP_S:
            return Skipped(clip.id, f"too long: over {MAX_CLIP_S:.0f} s; cut it into sentences")
        samples, rate = clip.read()
    except soundfile.LibsndfileError as error:
        return Skipped(clip.id, f"damaged audio: {path}: {error.error_string}")
    if reason := _fault(samples, rate, phones):
        return Skipped(clip.id, reason)
    digest = hashlib.sha256(b"%d " % rate + samples.tobytes()).hexdigest()[:20]
    return Recording(clip, rate, len(samples) / rate, digest)


def _fault(samples: np.ndarray, rate: int, phones: int | None) -> str | None:
    if len(samples) < _MIN_CLIP_S * rate:
        return f"empty audio: {len(samples)} samples"
    if not np.isfinite(samples).all():
        return "NaN or infinite samples"
    level = speech_rms(samples, rate)
    if level < _SILENT_RMS:
        return "silent audio"
    if phones is None:
        return None
    loud = np.flatnonzero(np.abs(samples - samples.mean()) > level / 2)
    spoken_s = (loud[-1] - loud[0] + 1) / rate
    slowest, fastest = _PHONES_PER_S
    if phones > fastest * spoken_s:
        return f"audio too short for its text: {phones} phones in {spoken_s:.1f} s"
    if phones < slowest * (spoken_s - 1):
        return f"audio too long for its text: {phones} phones in {spoken_s:.1f} s"
    return None
