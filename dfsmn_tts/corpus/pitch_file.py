"""`NAME.f0` beside a recording: its known pitch, as lines of a time in seconds and an F0 in Hz."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import StrPath, read_text, write_text


def pitch_file(audio: StrPath) -> Path:
    return Path(audio).with_suffix(".f0")


def write_pitch(path: Path, times_s: NDArray, f0_hz: NDArray) -> None:
    rows = zip(times_s, f0_hz, strict=True)
    write_text(path, "".join(f"{time_s:.5f}\t{hz:.2f}\n" for time_s, hz in rows))


def read_pitch(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The times, and F0, which is zero where there is no voice."""
    rows: list[tuple[float, float]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            time_s, hz = map(float, line.split())
        except ValueError:
            time_s = hz = np.nan
        if not np.isfinite([time_s, hz]).all() or (rows and time_s <= rows[-1][0]):
            raise CorpusError(f"{path}, line {number}: expected a later time in seconds, and Hz")
        rows.append((time_s, hz))
    if not rows:
        raise CorpusError(f"{path} is empty; delete it, and the pitch will be tracked")
    times_s, f0_hz = np.array(rows).T
    return times_s, f0_hz
