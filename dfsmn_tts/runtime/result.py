"""Speech, as callers receive it."""

from dataclasses import dataclass

from dfsmn_tts.audio import io
from dfsmn_tts.files import StrPath
from dfsmn_tts.text.words import Word


@dataclass(frozen=True, eq=False)
class Audio:
    """A whole text, or one chunk of a stream."""

    samples: io.Samples
    """Mono float32, within ±1."""
    sample_rate: int
    words: list[Word]
    """The words that start here. Their times count from the start of the whole text."""

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    def save(self, path: StrPath) -> None:
        """Writes WAV, FLAC, MP3 or Ogg, as the extension says."""
        io.write(path, [self.samples], self.sample_rate)
