"""Audio chunks as the bytes of a response, each as soon as its format allows."""

import base64
import io
import json
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import soundfile

from dfsmn_tts.audio.io import Samples, pcm16, resample_stream, wav_header
from dfsmn_tts.audio.mp3 import Mp3Encoder
from dfsmn_tts.runtime import Audio
from dfsmn_tts.serve.limits import Refusal
from dfsmn_tts.serve.turns import Piece

MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}
_OPENAI_RATE = 24000  # its raw PCM has no header, so clients assume this
_SLICE = 3 * 2**15  # bytes of a held answer at a time; base64 takes them in threes
_LISTS = ("words", "marks", "left_out", "f0_hz")


def encode(chunks: Iterable[Audio], rate: int, kind: str, length: int | None) -> Iterator[Piece]:
    """`length` is in samples, where it is known beforehand."""
    new_rate = _OPENAI_RATE if kind in ("pcm", "opus") else rate
    samples = resample_stream((chunk.samples for chunk in chunks), rate, new_rate)
    if codec := {"mp3": _mp3, "opus": _opus, "flac": _flac}.get(kind):
        return codec(samples, new_rate)
    header = wav_header(rate) if length is None else wav_header(rate, 2 * length)
    return _plain(samples, new_rate, header if kind == "wav" else b"")


def _plain(chunks: Iterable[Samples], rate: int, header: bytes) -> Iterator[Piece]:
    for chunk in chunks:
        yield Piece(header + pcm16(chunk), len(chunk) / rate)
        header = b""


def _mp3(chunks: Iterable[Samples], rate: int) -> Iterator[Piece]:
    encoder = Mp3Encoder(rate)
    for chunk in chunks:
        yield Piece(encoder.encode(pcm16(chunk)), len(chunk) / rate)
    yield Piece(encoder.flush())


class _Outlet(io.BytesIO):
    """Takes a file's bytes in order. What an encoder writes back at its start comes too late."""

    def drain(self) -> bytes:
        fresh = self.getvalue()
        self.seek(0)
        self.truncate()
        return fresh


def _opus(chunks: Iterable[Samples], rate: int) -> Iterator[Piece]:
    outlet = _Outlet()
    with soundfile.SoundFile(outlet, "w", rate, 1, "OPUS", format="OGG") as file:
        for chunk in chunks:
            file.write(chunk)
            yield Piece(outlet.drain(), len(chunk) / rate)
    yield Piece(outlet.drain())


def _flac(chunks: Iterable[Samples], rate: int) -> Iterator[Piece]:
    """Many readers need the length in FLAC's header, which is written last.

    An encoder takes half a megabyte, so it is opened only once all the samples are there.
    """
    sound, buffer, held = deque[bytes](), io.BytesIO(), 0
    for chunk in chunks:
        sound.append(pcm16(chunk))
        held += len(sound[-1])
        yield Piece(b"", len(chunk) / rate, held)
    with soundfile.SoundFile(buffer, "w", rate, 1, format="FLAC") as file:
        while sound:
            file.write(np.frombuffer(sound.popleft(), "<i2"))
            yield Piece(b"", held=held)
    size = buffer.seek(0, io.SEEK_END)
    buffer.seek(0)
    while data := buffer.read(_SLICE):
        yield Piece(data, held=size)


def _event(kind: str, **fields: object) -> bytes:
    return f"data: {json.dumps({'type': f'speech.audio.{kind}', **fields})}\n\n".encode()


def as_events(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """OpenAI's server-sent events."""
    for piece in pieces:
        data = piece.data and _event("delta", audio=base64.b64encode(piece.data).decode())
        yield piece._replace(data=data)
    yield Piece(_event("done", usage={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}))


def _timings(chunk: Audio) -> dict[str, list[Any]]:
    return {
        "words": [word.as_dict() for word in chunk.words],
        "marks": [mark._asdict() for mark in chunk.marks],
        "left_out": [span._asdict() for span in chunk.left_out],
        "f0_hz": np.rint(chunk.f0_hz).astype(int).tolist(),
    }


def timed_events(chunks: Iterable[Audio]) -> Iterator[Piece]:
    """An event for each chunk: its PCM, its words and its pitch."""
    for chunk in chunks:
        audio = base64.b64encode(pcm16(chunk.samples)).decode()
        event = _event("delta", audio=audio, sample_rate=chunk.sample_rate, **_timings(chunk))
        yield Piece(event, chunk.duration_s)
    yield Piece(_event("done"))


def timed_json(chunks: Iterable[Audio], rate: int) -> Iterator[Piece]:
    """One object: a WAV, its words and its pitch. It is held as bytes, and sent in parts."""
    sound, lists = deque[bytes](), {name: bytearray() for name in _LISTS}
    size = held = 0
    for chunk in chunks:
        sound.append(pcm16(chunk.samples))
        size += len(sound[-1])
        for name, values in _timings(chunk).items():
            if values:
                lists[name] += b"," + json.dumps(values)[1:-1].encode()
        held = size + sum(map(len, lists.values()))
        yield Piece(b"", chunk.duration_s, held)
    yield Piece(b'{"duration_s": %r, "wav": "' % (size / 2 / rate), held=held)
    rest = wav_header(rate, size)
    while sound:
        rest += sound.popleft()
        whole = len(rest) - len(rest) % 3 if sound else len(rest)
        yield Piece(base64.b64encode(rest[:whole]), held=held)
        rest = rest[whole:]
    members = (b', "%b": [%b]' % (name.encode(), bytes(items[1:])) for name, items in lists.items())
    yield Piece(b'"' + b"".join(members) + b"}", held=held)


def bounded(chunks: Iterable[Audio], longest_s: float) -> Iterator[Audio]:
    total_s = 0.0
    for chunk in chunks:
        if (total_s := total_s + chunk.duration_s) > longest_s:
            raise Refusal(
                413,
                f"over {longest_s / 60:.0f} minutes of audio must be streamed; ask for wav or mp3",
            )
        yield chunk
