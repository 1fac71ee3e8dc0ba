"""Each recording with its text in a file beside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts.audio_index import AUDIO_SUFFIXES, clip_id
from dfsmn_tts.corpus.layouts.source import Listed, Source
from dfsmn_tts.corpus.transcript_file import TRANSCRIPT_SUFFIXES, read_transcript
from dfsmn_tts.errors import CorpusError

_NOT_A_TRANSCRIPT = re.compile("(?i)readme|licen[cs]e|copying|notes|notice")


def pairs(files: list[Path], source: Source) -> Iterator[Listed]:
    audio = source.audio
    transcripts = {
        clip_id(path.relative_to(source.root).with_suffix("").as_posix()): path
        for suffix in reversed(TRANSCRIPT_SUFFIXES)
        for path in files
        if path.suffix.lower() == suffix
    }
    for name in transcripts.keys() - audio.by_id.keys():
        if _NOT_A_TRANSCRIPT.match(transcripts[name].name):
            del transcripts[name]
    if len(transcripts) == len(audio.by_id) == 1:  # a memo and its text, whatever their names
        transcripts = dict(zip(audio.by_id, transcripts.values(), strict=True))
    if transcripts.keys().isdisjoint(audio.by_id):
        return
    for name in sorted(transcripts.keys() | audio.by_id.keys()):
        if name not in transcripts:
            yield None, Skipped(name, "missing transcript: no .txt or .lab file beside it")
        elif name not in audio.by_id:
            yield (
                None,
                Skipped(name, f"missing audio: only its {transcripts[name].suffix} file is there"),
            )
        else:
            yield None, _with_text(audio.clip(name, ""), transcripts[name])


def one_recording(path: Path) -> Clip | Skipped:
    if path.suffix.lower() not in AUDIO_SUFFIXES:
        raise CorpusError(f"{path}: not a folder, nor a recording")
    for suffix in TRANSCRIPT_SUFFIXES:
        if (transcript := path.with_suffix(suffix)).is_file():
            return _with_text(Clip(clip_id(path.name), str(path), ""), transcript)
    raise CorpusError(
        f"{path}: its text should be beside it, as {path.stem}.txt or .srt. "
        "`dfsmn-tts cut` takes any other, or transcribes"
    )


def _with_text(entry: Clip | Skipped, transcript: Path) -> Clip | Skipped:
    if isinstance(entry, Skipped):
        return entry
    text = " ".join(read_transcript(transcript).split())
    return replace(entry, text=text, transcript_file=str(transcript))
