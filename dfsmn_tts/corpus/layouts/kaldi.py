"""Kaldi's data folder: `wav.scp`, `text`, and perhaps `segments` and `utt2spk`."""

import re
from collections.abc import Iterator
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts.source import Listed, keyed_lines
from dfsmn_tts.errors import CorpusError

_SECONDS = r"\d+\.?\d*|\.\d+"
_SEGMENT = re.compile(rf"(\S+)\s+({_SECONDS})\s+({_SECONDS}|-1\.?0*)(?:\s+(\d+))?")


def read(root: Path) -> Iterator[Listed]:
    recordings = dict(_recordings(root))
    speakers = {key: name for _, key, name in _optional(root / "utt2spk")}
    if len(set(speakers.values())) == len(speakers):  # Kaldi's way to say that it does not know
        speakers = {}
    segments = {key: (place, value) for place, key, value in _optional(root / "segments")}
    for _, key, text in keyed_lines(root / "text"):
        place, segment = segments.get(key, (root / "segments", "" if segments else f"{key} 0 -1"))
        entry: Clip | Skipped
        if not (match := _SEGMENT.fullmatch(segment)):
            entry = Skipped(key, f"{place}: expected its recording, start and end")
        elif match[1] not in recordings:
            entry = Skipped(key, f"missing audio: {match[1]} is not in {root / 'wav.scp'}")
        else:
            entry = Clip(
                id=key,
                audio=str(recordings[match[1]]),
                text=" ".join(text.split()),
                start_s=float(match[2]),
                end_s=None if match[3].startswith("-") else float(match[3]),
                channel=int(match[4]) if match[4] else None,
            )
        yield speakers.get(key), entry


def _recordings(root: Path) -> Iterator[tuple[str, Path]]:
    for place, key, value in keyed_lines(root / "wav.scp"):
        if value.endswith("|"):
            raise CorpusError(f"{place}: a piped command is never run; list audio files instead")
        # Kaldi's paths start from the recipe's folder, which is usually above this one.
        options = [folder / value.strip('"') for folder in (root, *root.parents, Path.cwd())]
        yield key, next((path for path in options if path.is_file()), options[0])


def _optional(path: Path) -> list[tuple[str, str, str]]:
    return list(keyed_lines(path)) if path.is_file() else []
