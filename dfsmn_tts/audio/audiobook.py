"""M4B and M4A, with chapters, a title, an author and a cover, through `ffmpeg`."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.audio.decoding import find_ffmpeg
from dfsmn_tts.audio.io import Samples, write_pcm
from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.files import atomic_path

# About 60 kbit/s. The noise tools gain nothing at that rate, and a constant rate takes a search.
_AAC = ["-c:a", "aac", "-aac_coder", "fast", "-aac_pns", "0", "-aac_tns", "0", "-q:a", "1"]
_PICTURES = {b"\xff\xd8": "jpeg_pipe", b"\x89P": "png_pipe"}


class Credits(NamedTuple):
    title: str = ""
    author: str = ""
    cover: bytes = b""


def write_audiobook(
    path: Path,
    chunks: Iterable[Samples],
    rate: int,
    credits: Credits,
    chapters: Sequence[tuple[str, float]],
) -> None:
    """`chapters`, their titles and times, need only be whole once the chunks have ended."""
    ffmpeg = [find_ffmpeg(path), "-nostdin", "-v", "error", "-y"]
    with (
        atomic_path(path) as scratch,
        tempfile.TemporaryDirectory(prefix=".", dir=scratch.parent) as folder,
    ):
        raw = ["-f", "s16le", "-ar", str(rate), "-ac", "1", "-i", "pipe:"]
        size = _run([*ffmpeg, *raw, *_AAC, "sound.m4a"], folder, path, chunks)
        Path(folder, "notes").write_bytes(_metadata(credits, chapters, size / 2 / rate).encode())
        command = [*ffmpeg, "-i", "sound.m4a", "-f", "ffmetadata", "-i", "notes"]
        if picture := _PICTURES.get(credits.cover[:2]):
            Path(folder, "cover").write_bytes(credits.cover)
            command += ["-f", picture, "-i", "cover", "-map", "2", "-disposition:v", "attached_pic"]
        command += ["-map", "0", "-map_metadata", "1", "-map_chapters", "1", "-c", "copy"]
        _run([*command, "-movflags", "+faststart", "-f", "ipod", f"file:{scratch}"], folder, path)


def _run(command: list[str], folder: str, path: Path, chunks: Iterable[Samples] = ()) -> int:
    size = 0
    with (
        Path(folder, "log").open("w+", errors="replace") as log,
        subprocess.Popen(
            command, bufsize=0, cwd=folder, stdin=subprocess.PIPE, stderr=log
        ) as process,
    ):
        assert process.stdin
        with suppress(BrokenPipeError):
            size = write_pcm(process.stdin, chunks)
        process.stdin.close()
        if process.wait():
            log.seek(0)
            raise DfsmnError(f"{path}: ffmpeg failed: {log.readline().strip()}")
    return size


def _metadata(credits: Credits, chapters: Sequence[tuple[str, float]], seconds: float) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[=;#\\]", r"\\\g<0>", " ".join(text.split()))

    tags = {"title": credits.title, "album": credits.title, "artist": credits.author}
    lines = [";FFMETADATA1", *(f"{tag}={escaped(text)}" for tag, text in tags.items() if text)]
    starts = [0, *(round(1000 * start_s) for _, start_s in chapters[1:]), round(1000 * seconds)]
    for (title, _), start, end in zip(chapters, starts, starts[1:], strict=False):
        lines += ["[CHAPTER]", "TIMEBASE=1/1000", f"START={start}", f"END={end}"]
        lines.append(f"title={escaped(title)}")
    return "\n".join(lines) + "\n"
