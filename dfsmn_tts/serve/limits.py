"""What a server will take. docs/serving.md lists these."""

import logging
from dataclasses import dataclass

from dfsmn_tts.errors import DfsmnError, UnsayableError

log = logging.getLogger(__name__)


class Refusal(DfsmnError):
    """Its message holds nothing of the user's text, so it may be logged."""

    def __init__(self, status: int, message: str, parameter: str | None = None) -> None:
        super().__init__(message)
        self.status, self.parameter = status, parameter


def log_failure(error: DfsmnError) -> None:
    """Other errors' messages may quote the text."""
    is_safe = isinstance(error, Refusal | UnsayableError)
    log.warning("a request failed: %s", error if is_safe else "its text or SSML has a fault")


@dataclass(frozen=True)
class Limits:
    characters: int = 4096
    requests: int = 384
    """Being served or waiting."""
    receive_s: float = 30.0
    send_s: float = 300.0
    """How long a client may take to accept one piece of audio, or lag behind a slow player."""
    whole_audio_s: float = 1200.0
    held_bytes: int = 64 * 2**20
    """For the answers that are not streamed: each one's length, and all of them together."""

    @property
    def body_bytes(self) -> int:
        return 16_384 + 12 * self.characters  # JSON can spend 12 bytes on a character

    @property
    def connections(self) -> int:
        return 2 * self.requests
