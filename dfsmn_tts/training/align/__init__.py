"""A flat-start HMM aligner. It knows phones only by name, so it serves any language."""

from dfsmn_tts.training.align.aligner import Aligner, Alignment

__all__ = ["Aligner", "Alignment"]
