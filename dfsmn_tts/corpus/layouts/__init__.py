"""Finds the clips of a corpus. Each layout is one row of a table, with a small adapter."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts import kaldi, published, tables
from dfsmn_tts.corpus.layouts.audio_index import AudioIndex
from dfsmn_tts.corpus.layouts.pairs import one_recording, pairs
from dfsmn_tts.corpus.layouts.source import Choices, Listed, Source
from dfsmn_tts.errors import CorpusError

__all__ = ["Choices", "read_corpus", "read_recordings"]

_NAMES_SHOWN = 5
_LAYOUTS: tuple[tuple[str, Callable[[list[Path], Source], Iterator[Listed]]], ...] = (
    ("metadata.csv", tables.delimited),
    ("metadata.tsv", tables.delimited),
    ("metadata.jsonl", tables.json_lines),
    ("validated.tsv", tables.delimited),  # Common Voice
    ("etc/txt.done.data", published.festvox),
    ("ProsodyLabeling/*.txt", published.csmsc),
    ("transcript/aishell_transcript*.txt", published.aishell_1),
    ("content.txt", published.aishell_3),
    ("*/content.txt", published.aishell_3),
    ("txt/*/[ps]*_[0-9]*.txt", published.vctk),
    ("**/*.normalized.txt", published.libritts),
    ("**/*.trans.txt", published.librispeech),
    ("*/metadata.jsonl", tables.json_lines),  # Hugging Face's splits
    ("*/metadata.csv", tables.delimited),
    ("**/*", pairs),
    ("filelists/*", tables.file_lists),  # Tacotron and VITS
    ("*.*", tables.file_lists),
)
"""The files that mark a layout, and its adapter. The first that lists anything is taken."""


def read_corpus(root: Path, choices: Choices | None = None) -> list[Clip | Skipped]:
    """`root` is a folder, or one recording with its text beside it."""
    choices = choices or Choices()
    if root.is_file():
        return [one_recording(root)]
    if not root.is_dir():
        raise CorpusError(f"{root}: no such folder")
    if (root / "wav.scp").is_file():
        return _of_one_speaker(list(kaldi.read(root)), root, choices.speaker)
    if not (audio := AudioIndex(root)).by_id:
        raise CorpusError(f"{root}: it holds no audio file, such as WAV, FLAC, MP3 or M4A")
    source = Source(root, audio, choices)
    for pattern, adapter in _LAYOUTS:
        if (files := source.files(pattern)) and (listed := list(adapter(files, source))):
            return _of_one_speaker(listed, root, choices.speaker)
    raise CorpusError(
        f"{root}: found no transcripts; expected metadata.csv, a .txt file beside each recording, "
        "or another layout of docs/training.md. `dfsmn-tts cut` can transcribe a recording"
    )


def read_recordings(root: Path) -> list[Clip | Skipped]:
    """Every audio file, with its id for a transcript."""
    return [Clip(name, str(path), name) for name, path in AudioIndex(root).by_id.items()]


def _of_one_speaker(listed: list[Listed], root: Path, wanted: str | None) -> list[Clip | Skipped]:
    """Only speakers whose audio is here count, since people unpack part of a large corpus."""
    listed = [(name and _plain(name), entry) for name, entry in listed]
    wanted = wanted and _plain(wanted)
    present = Counter(name for name, entry in listed if name and isinstance(entry, Clip))
    names = ", ".join(f"{name} ({n} clips)" for name, n in present.most_common(_NAMES_SHOWN))
    if wanted is None and len(present) > 1:
        raise CorpusError(
            f"{root}: it has {len(present)} speakers; choose one with --speaker, such as {names}"
        )
    if wanted is not None and wanted not in present:
        known = f"it has {names}" if present else "it does not name its speakers"
        raise CorpusError(f"{root}: no clip is by {wanted}; {known}")
    chosen = wanted or next(iter(present), None)
    return [entry for name, entry in listed if not chosen or name in (chosen, None, "")]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower().strip(". ")
