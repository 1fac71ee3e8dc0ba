"""Audio that libsndfile cannot read, such as a phone's memo or a video, through `ffmpeg`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dfsmn_tts.errors import DfsmnError

FFMPEG_SUFFIXES = (".m4a", ".m4b", ".aac", ".webm", ".mka", ".wma", ".mp4", ".mov", ".mkv", ".avi")
# Not playlists, which name other files.
_FORMATS = "mov,matroska,aac,asf,avi,ogg,mp3,wav,flac"


def find_ffmpeg(path: Path) -> str:
    if program := shutil.which("ffmpeg"):
        return program
    raise DfsmnError(f"{path}: {path.suffix} files need the program ffmpeg; install it")


@contextmanager
def seekable(path: Path) -> Iterator[Path]:
    """The file itself if libsndfile reads it, and otherwise a decoded copy."""
    if path.suffix.lower() not in FFMPEG_SUFFIXES:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "decoded.flac")
        source = ["-protocol_whitelist", "file", "-format_whitelist", _FORMATS]
        source += ["-i", f"file:{path.resolve(strict=True)}"]
        target = ["-map", "0:a:0", "-sample_fmt", "s16", "-compression_level", "0", str(copy)]
        command = [find_ffmpeg(path), "-nostdin", "-v", "error", *source, *target]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = done.stderr.strip().partition("\n")[0].rpartition("] ")[2]
            raise DfsmnError(f"{path}: ffmpeg finds no audio in it ({reason})")
        yield copy
