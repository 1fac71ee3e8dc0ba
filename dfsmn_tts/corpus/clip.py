"""One recording and its transcript."""

from dataclasses import dataclass
from typing import NamedTuple

from dfsmn_tts.audio import io, level


@dataclass(frozen=True)
class Clip:
    id: str
    audio: str
    text: str
    start_s: float = 0.0
    end_s: float | None = None
    reading: str | None = None
    """How the text was pronounced, where the corpus says."""
    channel: int | None = None
    """From 0. With `None`, the channels are mixed."""
    transcript_file: str | None = None
    """It has the text with its paragraphs, which cutting needs."""

    def read(self) -> tuple[io.Samples, int]:
        """The samples as recorded, in mono, and their rate."""
        return io.read(self.audio, self.start_s, self.end_s, self.channel)

    def prepared(self, sample_rate: int) -> io.Samples:
        """The samples at the voice's rate and level."""
        return level.normalise(io.resample(*self.read(), sample_rate), sample_rate)


class Skipped(NamedTuple):
    id: str
    reason: str
