"""Speaking: NumPy and ONNX Runtime, and no torch."""

from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.voice import Voice

__all__ = ["Audio", "Voice"]
