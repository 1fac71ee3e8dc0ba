"""Audio files."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio import mp3
from dfsmn_tts.audio.level import limit
from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.files import StrPath, atomic_path

Samples = NDArray[np.float32]

_COMPRESSED = {".flac": "FLAC", ".ogg": "OGG", ".opus": "OGG"}
_OPUS_RATES = (8000, 12000, 16000, 24000, 48000)
_UNKNOWN_SIZE = 0x7FFFF000  # what sox writes to a pipe; readers take it for "until the end"
_MAX_WAV_BYTES = 2**32 - 38


def read(
    path: StrPath, start_s: float = 0.0, end_s: float | None = None, channel: int | None = None
) -> tuple[Samples, int]:
    """Mono samples and their rate."""
    with _opened(path) as file:
        first = min(round(start_s * file.samplerate), file.frames)
        count = -1 if end_s is None else max(0, round(end_s * file.samplerate) - first)
        if first:
            file.seek(first)
        channels, rate = file.read(count, "float32", always_2d=True).T, file.samplerate
    if channel is not None and channel >= len(channels):
        raise DfsmnError(f"{path} has no channel {channel + 1}")
    return _mono(channels) if channel is None else channels[channel].copy(), rate


def duration_s(path: StrPath) -> float:
    with _opened(path) as file:
        return file.frames / file.samplerate


@contextmanager
def _opened(path: StrPath) -> Iterator[Any]:
    import soundfile

    from dfsmn_tts.audio.decoding import seekable

    try:
        with seekable(Path(path)) as readable, soundfile.SoundFile(readable) as file:
            yield file
    except soundfile.LibsndfileError as error:
        raise DfsmnError(f"{path}: {error.error_string}") from None


def _mono(channels: Samples) -> Samples:
    """The mean, unless the channels cancel in it, as when a cable has inverted one."""
    mixed = channels.mean(axis=0)
    if len(channels) == 1:
        return mixed
    powers = np.square(channels).sum(axis=1)
    is_cancelled = np.square(mixed).sum() < 0.5 * powers.sum() / len(channels) ** 2
    return channels[powers.argmax()].copy() if is_cancelled else mixed


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    import soxr

    return samples if rate == new_rate else soxr.resample(samples, rate, new_rate)


def resample_stream(chunks: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    if rate == new_rate:
        yield from chunks
        return
    import soxr

    resampler = soxr.ResampleStream(rate, new_rate, 1)
    for chunk in chunks:
        yield limit(resampler.resample_chunk(chunk))
    yield limit(resampler.resample_chunk(np.zeros(0, np.float32), last=True))


def pcm16(samples: Samples) -> bytes:
    return np.rint(samples * 32768).clip(-32768, 32767).astype("<i2").tobytes()


def wav_header(sample_rate: int, size: int = _UNKNOWN_SIZE) -> bytes:
    """The header of `size` bytes of 16-bit mono. libsndfile cannot write one to a pipe."""
    form = struct.pack("<IHHIIHH", 16, 1, 1, sample_rate, 2 * sample_rate, 2, 16)
    riff = struct.pack("<4sI8s", b"RIFF", size + 36, b"WAVEfmt ")
    return riff + form + struct.pack("<4sI", b"data", size)


def write_pcm(file: IO[bytes], chunks: Iterable[Samples], header: bytes = b"") -> int:
    """Writes each chunk as it comes; returns the size of the samples in bytes."""
    size = 0
    for chunk in chunks:
        file.write(header + pcm16(chunk))
        file.flush()
        header, size = b"", size + 2 * len(chunk)
    file.write(header)
    return size


def write(path: StrPath, chunks: Iterable[Samples], sample_rate: int) -> None:
    """Writes a file atomically, in the format that its extension names, in constant memory."""
    suffix = Path(path).suffix.lower()
    if suffix not in ("", ".wav", ".mp3", *_COMPRESSED):
        raise DfsmnError(f"{path}: cannot write {suffix}; use .wav, .mp3, {', '.join(_COMPRESSED)}")
    if suffix == ".mp3" and sample_rate not in mp3.RATES:
        raise DfsmnError(f"{path}: MP3 takes these rates: {', '.join(map(str, mp3.RATES))}")
    if suffix == ".opus" and sample_rate not in _OPUS_RATES:
        higher = next((rate for rate in _OPUS_RATES if rate > sample_rate), _OPUS_RATES[-1])
        chunks, sample_rate = resample_stream(chunks, sample_rate, higher), higher
    with atomic_path(path) as scratch:
        if suffix in _COMPRESSED:
            _write_compressed(scratch, chunks, sample_rate, suffix, path)
            return
        with scratch.open("wb") as file:
            if suffix == ".mp3":
                mp3.Mp3Encoder(sample_rate).write(file, map(pcm16, chunks))
                return
            size = write_pcm(file, chunks, wav_header(sample_rate))
            if size > _MAX_WAV_BYTES:
                raise DfsmnError(f"{path}: a WAV file holds at most 4 GB; use .flac")
            if file.seekable():
                file.seek(0)
                file.write(wav_header(sample_rate, size))


def _write_compressed(
    scratch: Path, chunks: Iterable[Samples], sample_rate: int, suffix: str, name: StrPath
) -> None:
    import soundfile

    kind, codec = _COMPRESSED[suffix], "OPUS" if suffix == ".opus" else None
    try:
        with soundfile.SoundFile(scratch, "w", sample_rate, 1, codec, format=kind) as file:
            for chunk in chunks:
                # In pieces, since the Vorbis encoder keeps its input on the stack.
                for start in range(0, len(chunk), 65536):
                    file.write(chunk[start : start + 65536])
    except soundfile.LibsndfileError as error:
        raise DfsmnError(f"{name}: {error.error_string}") from None
