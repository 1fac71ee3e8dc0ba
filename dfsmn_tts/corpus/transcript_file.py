"""A recording's text, as prose or as subtitles."""

import re
from pathlib import Path

from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

_SUBTITLE_SUFFIXES = (".srt", ".vtt")
TRANSCRIPT_SUFFIXES = (".txt", ".lab", *_SUBTITLE_SUFFIXES)
_CAPTION_NOTES = re.compile(r"\[[^\]\n]*\]|♪|^\s*(-|>>)\s*|^[A-Z][A-Z ]+:", re.MULTILINE)


def read_transcript(path: Path) -> str:
    """Subtitles give their words alone: their times are too rough to cut by."""
    text = read_text(path)
    if path.suffix.lower() not in _SUBTITLE_SUFFIXES:
        return text
    import pysubs2

    if not (
        cues := pysubs2.SSAFile.from_string("\n".join(text.splitlines()), path.suffix.lower()[1:])
    ):
        raise CorpusError(f"{path}: it has no subtitles")
    return " ".join(" ".join(_CAPTION_NOTES.sub("", cue.plaintext) for cue in cues).split())
