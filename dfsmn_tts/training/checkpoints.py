"""How every training loop resumes. Checkpoints hold only tensors and plain values."""

import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from dfsmn_tts.files import write_bytes

SAVE_EVERY_S = 120.0
CHECK_EVERY = 50
"""Steps between looks at whether the loss is finite. To look is to wait for the GPU."""


class Stateful(Protocol):
    def state_dict(self) -> Any: ...

    def load_state_dict(self, state_dict: Any, /) -> Any: ...


class Timer:
    """Says when so much work has been done that it should be saved."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._started = time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._started >= SAVE_EVERY_S


def write_tensors(path: Path, value: Any) -> None:
    buffer = io.BytesIO()  # torch would report a full disk as an internal error
    torch.save(value, buffer)
    write_bytes(path, buffer.getvalue())


def read_tensors(path: Path) -> Any:
    return torch.load(path, map_location="cpu", weights_only=True)


def save(path: Path, parts: Sequence[Stateful], progress: Any) -> None:
    write_tensors(path, (progress, [part.state_dict() for part in parts]))


def load(path: Path, parts: Sequence[Stateful]) -> Any:
    """Restores the parts and returns the progress, or `None` if there is no checkpoint yet."""
    if not path.exists():
        return None
    progress, states = read_tensors(path)
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    return progress


def read_progress(path: Path) -> Any:
    return read_tensors(path)[0] if path.exists() else None
