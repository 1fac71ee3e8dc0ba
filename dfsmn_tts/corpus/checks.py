"""Decides which clips can be trained on, and says why not for the others."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from dfsmn_tts.audio import io
from dfsmn_tts.audio.level import speech_rms
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.errors import DfsmnError, TextError
from dfsmn_tts.files import write_text
from dfsmn_tts.text import FrontEnd

MAX_CLIP_S = 60.0
_VERSION = 1  # of the checks; a record of other ones does not count
_MIN_CLIP_S = 0.1
_SILENT_RMS = 1e-4
_PHONES_PER_S = (2.0, 35.0)  # read speech has about 12
_CLIPPED_SHARE = 0.003  # of the samples, at the peak
_NOTE = re.compile(
    r"<[A-Za-z_]{3,}>|\[[A-Z_ *-]{3,}\]"
    r"|(?i:[\[(](unk|noise|laugh|cough|music|inaudible|unintelligible|applause|breath)\w*[\])])"
)


class Recording(NamedTuple):
    """A clip that passed the checks."""

    clip: Clip
    sample_rate: int
    seconds: float
    digest: str
    """Of the samples, so that work on them can be kept for as long as they stay the same."""
    is_clipped: bool


@dataclass
class Survey:
    usable: list[Recording] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    mismatched: list[Skipped] = field(default_factory=list)
    """Those of the skipped whose transcripts are wrong."""

    def drop(self, reasons: Mapping[str, str]) -> None:
        self.mismatched = [Skipped(*each) for each in reasons.items()]
        self.skipped += self.mismatched
        self.usable = [each for each in self.usable if each.clip.id not in reasons]

    @property
    def seconds(self) -> float:
        return sum(recording.seconds for recording in self.usable)

    @property
    def sample_rates(self) -> Counter[int]:
        return Counter(recording.sample_rate for recording in self.usable)


def survey(
    entries: Iterable[Clip | Skipped], front_end: FrontEnd | None, record: Path | None = None
) -> Survey:
    """Without a front end, the transcripts are not looked at. A `record` of the clips that have
    passed spares the next survey from decoding them."""
    result, seen = Survey(), set()
    clips, phones = [], []
    for entry in entries:
        if isinstance(entry, Skipped):
            result.skipped.append(entry)
        elif entry.id in seen:
            result.skipped.append(Skipped(entry.id, "repeated id"))
        else:
            seen.add(entry.id)
            try:
                phones.append(_count_phones(entry.text, front_end) if front_end else None)
                clips.append(entry)
            except TextError as error:
                result.skipped.append(Skipped(entry.id, str(error)))
    stamps = list(map(_stamp, clips, phones, strict=False))
    passed = json.loads(record.read_bytes()) if record and record.exists() else {}

    def check(clip: Clip, phones: int | None, stamp: str) -> Recording | Skipped:
        return Recording(clip, *passed[stamp]) if stamp in passed else _check(clip, phones)

    passing = {}
    with ThreadPoolExecutor(4) as pool:  # decoding releases the interpreter lock
        for stamp, checked in zip(stamps, pool.map(check, clips, phones, stamps), strict=True):
            if isinstance(checked, Skipped):
                result.skipped.append(checked)
            else:
                result.usable.append(checked)
                passing[stamp] = checked[1:]
    if record:
        write_text(record, json.dumps(passing))
    return result


def _stamp(clip: Clip, phones: int | None) -> str:
    """It changes with anything that `_check` looks at. A copy may keep a file's other time."""
    if not (path := Path(clip.audio)).is_file():
        return ""
    file = path.stat()
    state = file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
    return repr((_VERSION, clip.audio, state, clip.start_s, clip.end_s, clip.channel, phones))


def _count_phones(text: str, front_end: FrontEnd) -> int:
    """A transcript must hold all that is heard, in words that can be read."""
    if note := _NOTE.search(text):
        raise TextError(f"its transcript marks a sound that is not a word: {note[0]}")
    words = list(front_end.read(front_end.without_notes(text), 0))
    if unsaid := [front_end.name_unsaid(word.text) for word in words if not word.tokens]:
        raise TextError(f"it has {unsaid[0]}, which {front_end.voice_name} cannot say")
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
        if is_long(clip):
            return Skipped(clip.id, f"too long: over {MAX_CLIP_S:.0f} s; `dfsmn-tts cut` parts it")
        samples, rate = clip.read()
    except DfsmnError as error:
        return Skipped(clip.id, f"damaged audio: {error}")
    if clip.end_s is None and _is_truncated(path):
        return Skipped(clip.id, f"truncated audio: {path} ends before its header says")
    if reason := fault_of(samples, rate, phones):
        return Skipped(clip.id, reason)
    digest = hashlib.sha256(b"%d " % rate + samples.tobytes()).hexdigest()[:20]
    at_peak = np.mean(np.abs(samples) >= 0.99 * np.abs(samples).max())
    return Recording(clip, rate, len(samples) / rate, digest, bool(at_peak > _CLIPPED_SHARE))


def is_long(clip: Clip) -> bool:
    return (clip.end_s or io.duration_s(clip.audio)) - clip.start_s > MAX_CLIP_S


def _is_truncated(path: Path) -> bool:
    """libsndfile reads what there is, and only logs the lack. A pipe's WAV claims about 2 GB."""
    log = soundfile.info(path).extra_info if path.suffix.lower() == ".wav" else ""
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", log, re.MULTILINE)
    return bool(sizes and int(sizes[2]) + 1000 < int(sizes[1]) < 2**31 - 2**24)


def fault_of(samples: np.ndarray, rate: int, phones: int | None) -> str | None:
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
