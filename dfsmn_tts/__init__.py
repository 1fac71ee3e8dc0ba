"""Small, fast, streaming speech synthesis on Deep Feedforward Sequential Memory Networks."""

from typing import TYPE_CHECKING, Any

from dfsmn_tts.errors import DfsmnError

if TYPE_CHECKING:
    from dfsmn_tts.runtime import Audio, Voice

__version__ = "0.1.0"
__all__ = ["Audio", "DfsmnError", "Voice"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` does not wait for ONNX Runtime.
    if name in ("Audio", "Voice"):
        from dfsmn_tts import runtime

        return getattr(runtime, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
