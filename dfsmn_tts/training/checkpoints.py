"""How every training loop resumes. Checkpoints hold only tensors and plain values."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from dfsmn_tts.files import write_bytes


class Stateful(Protocol):
    def state_dict(self) -> Any: ...

    def load_state_dict(self, state_dict: Any, /) -> Any: ...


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
