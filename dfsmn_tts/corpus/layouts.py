"""Finds the clips of a corpus, whichever of the usual layouts it has."""

import re
from collections.abc import Iterator
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

Entries = Iterator[Clip | Skipped]

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
_FESTVOX_LINE = re.compile(r'\(\s*(\S+)\s+"(.*)"\s*\)')


def read_corpus(root: Path) -> list[Clip | Skipped]:
    if not root.is_dir():
        raise CorpusError(f"{root}: no such folder")
    if (prompts := root / "etc" / "txt.done.data").is_file():
        return list(_festvox(prompts, root / "wav"))
    raise CorpusError(f"{root}: not a corpus; expected etc/txt.done.data beside wav/")


def _festvox(prompts: Path, folder: Path) -> Entries:
    audio = {path.stem: path for path in folder.glob("*") if path.suffix in AUDIO_SUFFIXES}
    for number, line in enumerate(read_text(prompts).splitlines(), 1):
        if match := _FESTVOX_LINE.fullmatch(line.strip()):
            name, text = match.groups()
            yield Clip(name, str(audio.get(name, folder / f"{name}.wav")), text.replace('\\"', '"'))
        elif line.strip():
            yield Skipped(f"{prompts}, line {number}", 'not of the form ( id "text" )')
