"""Finds the audio file that a transcript's id stands for."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dfsmn_tts.audio.decoding import FFMPEG_SUFFIXES
from dfsmn_tts.corpus.clip import Clip, Skipped

AUDIO_SUFFIXES = (".wav", ".flac", ".aiff", ".mp3", ".ogg", ".opus", *FFMPEG_SUFFIXES)
EXPERIMENT_MARK = ".dfsmn-experiment"
_EXPERIMENT_FOLDERS = {"data", "synthesized", "runs", "trials"}
_USUAL_FOLDERS = ("wavs/", "wav/", "Wave/")


def files_under(root: Path) -> Iterator[Path]:
    """In order, less hidden files and what our own experiments wrote."""
    seen = set()
    for folder, children, names in os.walk(root, followlinks=True):
        if os.path.realpath(folder) in seen:
            children.clear()
            continue
        seen.add(os.path.realpath(folder))
        if EXPERIMENT_MARK in names:
            children[:] = set(children) - _EXPERIMENT_FOLDERS
        children[:] = sorted(child for child in children if not child.startswith((".", "__MACOSX")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def clip_id(name: str) -> str:
    """One id, however a file's name is written: with or without its usual folder or extension."""
    name = unicodedata.normalize("NFC", name.strip()).replace("\\", "/").removeprefix("./")
    name = name.encode(errors="replace").decode()
    stem, dot, suffix = name.rpartition(".")
    name = stem if dot + suffix.lower() in AUDIO_SUFFIXES else name
    return next((name[len(f) :] for f in _USUAL_FOLDERS if name.startswith(f)), name)


class AudioIndex:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.by_id: dict[str, Path] = {}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self.other_files: list[Path] = []
        audio = []
        for path in files_under(root):
            if path.suffix.lower() in AUDIO_SUFFIXES:
                audio.append(path)
            else:
                self.other_files.append(path.relative_to(root))
        # Of two formats of one recording, the lossless one is taken.
        for path in sorted(audio, key=lambda path: AUDIO_SUFFIXES.index(path.suffix.lower())):
            if (name := clip_id(path.relative_to(root).as_posix())) not in self.by_id:
                self.by_id[name] = path
                self._by_stem[name.rpartition("/")[2].casefold()].append(name)

    def exactly(self, written: str) -> str | None:
        return name if (name := clip_id(written)) in self.by_id else None

    def matches(self, written: str) -> list[str]:
        name = clip_id(written)
        return (
            [name]
            if name in self.by_id
            else self._by_stem.get(name.rpartition("/")[2].casefold(), [])
        )

    def clip(self, written: str, text: str) -> Clip | Skipped:
        name, found = clip_id(written), self.matches(written)
        if not found:
            return Skipped(name, f"missing audio: no such file under {self._root}")
        if len(found) > 1:
            return Skipped(name, f"ambiguous audio: it may be {found[0]} or {found[1]}")
        if re.search("[\ud800-\udfff]", str(self.by_id[found[0]])):
            return Skipped(name, "its file's name is not UTF-8; rename it")
        return Clip(name, str(self.by_id[found[0]]), " ".join(text.split()))
