"""Finds the clips of a corpus, whichever of the usual layouts it has."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from dfsmn_tts.corpus.audio_index import AudioIndex, clip_id, files_under
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.metadata import read_metadata
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

Entries = Iterator[Clip | Skipped]

_FESTVOX_LINE = re.compile(r'\(\s*(\S+)\s+["“](.*)["”]\s*\)')
_SECONDS = re.compile(r"-?(\d+\.?\d*|\.\d+)")


def read_corpus(root: Path) -> list[Clip | Skipped]:
    if not root.is_dir():
        raise CorpusError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")
    if (root / "wav.scp").is_file():
        return list(_kaldi(root))
    audio = AudioIndex(root)
    if not audio.by_id:
        raise CorpusError(f"{root}: it holds no WAV, FLAC, MP3 or Ogg file")
    for name, read in (
        ("metadata.csv", read_metadata),
        ("metadata.tsv", read_metadata),
        ("etc/txt.done.data", _festvox),
    ):
        if (root / name).is_file():
            return list(read(root / name, audio))
    if labels := sorted(root.glob("ProsodyLabeling/*.txt")):
        return [entry for path in labels for entry in _csmsc(path, audio)]
    return list(_pairs(root, audio))


def read_recordings(root: Path) -> list[Clip | Skipped]:
    """Every audio file, with its id for a transcript."""
    return [Clip(name, str(path), name) for name, path in AudioIndex(root).by_id.items()]


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place."""
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if line.strip():
            yield f"{path}, line {number}", line.strip()


def _festvox(prompts: Path, audio: AudioIndex) -> Entries:
    for place, line in _lines(prompts):
        if match := _FESTVOX_LINE.fullmatch(line):
            yield audio.clip(match[1], match[2].replace('\\"', '"'))
        else:
            yield Skipped(place, 'not of the form ( id "text" )')


def _csmsc(labels: Path, audio: AudioIndex) -> Entries:
    """A line of id and marked text, then a line of pinyin."""
    for (place, line), (_, following) in pairwise([*_lines(labels), ("", "")]):
        if match := re.fullmatch(r"(\d+)\s+(.*)", line):
            clip = audio.clip(*match.groups())
            if not following[:1].isalpha():
                yield Skipped(match[1], f"{place}: no line of pinyin follows")
            else:
                yield replace(clip, reading=following) if isinstance(clip, Clip) else clip


def _pairs(root: Path, audio: AudioIndex) -> Entries:
    transcripts = {
        clip_id(path.relative_to(root).with_suffix("").as_posix()): path
        for suffix in (".lab", ".txt")
        for path in files_under(root)
        if path.suffix.lower() == suffix
    }
    if transcripts.keys().isdisjoint(audio.by_id):
        raise CorpusError(
            f"{root}: found no transcripts; expected metadata.csv, etc/txt.done.data, wav.scp, "
            "or a .txt or .lab file beside each recording"
        )
    for name in sorted(transcripts.keys() | audio.by_id.keys()):
        if name not in transcripts:
            yield Skipped(name, "missing transcript: no .txt or .lab file beside it")
        elif name in audio.by_id:
            yield audio.clip(name, read_text(transcripts[name]))
        elif not re.match("(?i)readme|licen[cs]e|copying|notes", transcripts[name].name):
            yield Skipped(name, f"missing audio: nothing beside {transcripts[name]}")


def _table(path: Path) -> Iterator[tuple[str, str, str]]:
    """Kaldi's lines of a key and a value."""
    for place, line in _lines(path):
        key, *value = line.split(None, 1)
        yield place, key, "".join(value)


def _kaldi(root: Path) -> Entries:
    recordings = {}
    for place, key, value in _table(root / "wav.scp"):
        if value.endswith("|"):
            raise CorpusError(f"{place}: a piped command is never run; list audio files instead")
        # Kaldi's paths start from the recipe's folder, which is usually above this one.
        options = [folder / value.strip('"') for folder in (root, *root.parents, Path.cwd())]
        recordings[key] = next((path for path in options if path.is_file()), options[0])
    has_segments = (root / "segments").is_file()
    segments = {row[1]: row for row in _table(root / "segments")} if has_segments else {}
    for _, key, text in _table(root / "text"):
        recording, start_s, end_s = key, 0.0, None
        if has_segments:
            place, _, segment = segments.get(key, (str(root / "segments"), key, ""))
            recording, *times = segment.split()[:3] or [""]
            if len(times) < 2 or not all(map(_SECONDS.fullmatch, times)) or float(times[0]) < 0:
                yield Skipped(key, f"{place}: expected its recording, start and end")
                continue
            start_s, end_s = float(times[0]), None if float(times[1]) == -1 else float(times[1])
        if recording in recordings:
            yield Clip(key, str(recordings[recording]), " ".join(text.split()), start_s, end_s)
        else:
            yield Skipped(key, f"missing audio: {recording} is not in {root / 'wav.scp'}")
