"""Audio chunks as the bytes of a response, each as soon as its format allows."""

import base64
import io
import json
from collections.abc import Iterable, Iterator

import numpy as np
import soundfile

from dfsmn_tts.audio.io import Samples, pcm16, resample_stream, wav_header
from dfsmn_tts.runtime import Audio
from dfsmn_tts.serve.service import Piece, Refusal

MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}
_OPENAI_RATE = 24000  # its raw PCM has no header, so clients assume this
_CODECS: dict[str, dict[str, object]] = {
    # A constant rate, since a stream cannot go back to write its length.
    "mp3": {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": 0.6},
    "opus": {"format": "OGG", "subtype": "OPUS"},
    "flac": {"format": "FLAC"},
}


def encode(
    chunks: Iterable[Audio], rate: int, kind: str, longest_whole_s: float
) -> Iterator[Piece]:
    """FLAC comes at the end, in one piece: many readers need the length in its header."""
    if kind == "flac":
        chunks = _bounded(chunks, longest_whole_s)
    new_rate = _OPENAI_RATE if kind in ("pcm", "opus") else rate
    samples = resample_stream((chunk.samples for chunk in chunks), rate, new_rate)
    return (
        _compressed(samples, new_rate, kind) if kind in _CODECS else _plain(samples, new_rate, kind)
    )


def _plain(chunks: Iterable[Samples], rate: int, kind: str) -> Iterator[Piece]:
    header = wav_header(rate) if kind == "wav" else b""
    for chunk in chunks:
        yield header + pcm16(chunk), len(chunk) / rate
        header = b""


def _compressed(chunks: Iterable[Samples], rate: int, kind: str) -> Iterator[Piece]:
    buffer, sent = io.BytesIO(), 0
    with soundfile.SoundFile(buffer, "w", rate, 1, **_CODECS[kind]) as file:
        for chunk in chunks:
            file.write(chunk)
            fresh = b"" if kind == "flac" else bytes(buffer.getbuffer()[sent:])
            sent += len(fresh)
            yield fresh, len(chunk) / rate
    yield bytes(buffer.getbuffer()[sent:]), 0.0


def as_events(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """OpenAI's server-sent events."""

    def event(kind: str, **fields: object) -> bytes:
        return f"data: {json.dumps({'type': f'speech.audio.{kind}', **fields})}\n\n".encode()

    for data, seconds in pieces:
        yield data and event("delta", audio=base64.b64encode(data).decode()), seconds
    yield event("done", usage={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}), 0.0


def with_timings(chunks: Iterable[Audio], longest_s: float) -> Iterator[Piece]:
    """One JSON object: a WAV, its words and its pitch."""
    parts = []
    for chunk in _bounded(chunks, longest_s):
        parts.append(chunk)
        yield b"", chunk.duration_s
    audio = Audio.join(parts)
    samples = pcm16(audio.samples)
    answer = {
        "wav": base64.b64encode(wav_header(audio.sample_rate, len(samples)) + samples).decode(),
        "duration_s": audio.duration_s,
        "words": [word.as_dict() for word in audio.words],
        "marks": [mark._asdict() for mark in audio.marks],
        "f0_hz": np.rint(audio.f0_hz).astype(int).tolist(),
    }
    yield json.dumps(answer).encode(), 0.0


def _bounded(chunks: Iterable[Audio], longest_s: float) -> Iterator[Audio]:
    total_s = 0.0
    for chunk in chunks:
        if (total_s := total_s + chunk.duration_s) > longest_s:
            raise Refusal(
                413,
                f"over {longest_s / 60:.0f} minutes of audio must be streamed; ask for wav or mp3",
            )
        yield chunk
