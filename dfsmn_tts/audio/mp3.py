"""MP3 at a constant bit rate, by LAME's quick setting. libsndfile lacks it, and is 7× slower."""

import struct
from collections.abc import Iterable
from typing import IO

import lameenc

RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)

_QUICK = 7
_DELAY = 576  # samples that LAME puts first
_LOWEST_MPEG_1_RATE = 32000


class Mp3Encoder:
    """Takes 16-bit mono."""

    def __init__(self, rate: int) -> None:
        is_mpeg_1 = rate >= _LOWEST_MPEG_1_RATE
        kilobits, self._frame_samples = (128, 1152) if is_mpeg_1 else (64, 576)
        self._side_bytes = 17 if is_mpeg_1 else 9
        self._frame_bytes = 125 * kilobits * self._frame_samples / rate
        self._lame = lameenc.Encoder()
        self._lame.set_channels(1)
        self._lame.set_in_sample_rate(rate)
        self._lame.set_out_sample_rate(rate)
        self._lame.set_bit_rate(kilobits)
        self._lame.set_quality(_QUICK)
        self.encode(b"")  # or it cannot flush

    def encode(self, pcm: bytes) -> bytes:
        return bytes(self._lame.encode(pcm))

    def flush(self) -> bytes:
        return bytes(self._lame.flush())

    def write(self, file: IO[bytes], pieces: Iterable[bytes]) -> None:
        """A whole file. Its first frame tells players which samples are only padding."""
        file.write(bytes(int(self._frame_bytes)))
        header, samples = b"", 0
        for pcm in pieces:
            file.write(encoded := self.encode(pcm))
            header, samples = (header + encoded)[:4], samples + len(pcm) // 2
        file.write(encoded := self.flush())
        if file.seekable():
            info = self._info(file.tell(), samples)
            file.seek(0)
            file.write((header + encoded)[:4] + info)

    def _info(self, size: int, samples: int) -> bytes:
        """Xing's counts of frames and bytes, and LAME's delay and padding, of 12 bits each."""
        frames = round(size / self._frame_bytes) - 1
        padding = frames * self._frame_samples - _DELAY - samples
        counts = struct.pack(">4sIII21s", b"Info", 0b11, frames, size, b"LAME3.100")
        return bytes(self._side_bytes) + counts + (_DELAY << 12 | padding).to_bytes(3)
