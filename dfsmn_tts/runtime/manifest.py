"""`voice.json`: what a voice says of itself, with a limit on every size. See docs/voice-format.md.

Nothing here is optional for an older format's sake: `upgrades.py` converts those as they are read.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.audio.pulse_noise import EnvelopeLayout
from dfsmn_tts.text import language_tag
from dfsmn_tts.text.features import FeatureLayout
from dfsmn_tts.text.phrasing import PauseCues
from dfsmn_tts.text.positions import PositionLayout

FORMAT_VERSION = 2

_Name = Annotated[str, Meta(max_length=200)]
_Count = Annotated[int, Meta(ge=0, le=10**10)]
_Factor = Annotated[float, Meta(gt=0, le=10)]
_Weight = Annotated[float, Meta(ge=-100, le=100)]
_Width = Annotated[int, Meta(ge=1, le=16384)]
_StateShape = tuple[Annotated[int, Meta(ge=1, le=1)], Annotated[int, Meta(ge=0, le=4096)], _Width]
_MAX_STATE_VALUES = 2**24


class Streaming(Struct, frozen=True):
    """How a graph is fed piece by piece."""

    frames_per_step: Annotated[int, Meta(ge=1, le=64)]
    lookahead_frames: Annotated[int, Meta(ge=0, le=100_000)] | None
    """`None` for a graph that waits for the whole utterance."""
    chunk_frames: Annotated[int, Meta(ge=1, le=100_000)] | None
    """If set, the graph reads overlapping windows this far apart."""
    state: Annotated[dict[_Name, _StateShape], Meta(max_length=1000)]

    def __post_init__(self) -> None:
        if sum(steps * width for _, steps, width in self.state.values()) > _MAX_STATE_VALUES:
            raise ValueError(f"the state has more than {_MAX_STATE_VALUES:,} values")


class TextInputs(Struct, frozen=True):
    """How text becomes what the encoder reads."""

    language: _Name
    layout: FeatureLayout
    lexicon: dict[str, str]
    pause_weights: dict[_Name, _Weight]

    def __post_init__(self) -> None:
        language_tag(self.language)  # which raises a `ValueError`
        if unknown := self.pause_weights.keys() - set(PauseCues._fields):
            raise ValueError(f"no cue for a pause is named {min(unknown)!r}")


class SpeakerStats(Struct, frozen=True):
    """A speaker's habits, as training measured them."""

    log_f0: Annotated[float, Meta(ge=2, le=8)]
    """The mean over voiced frames."""
    f0_scale: _Factor
    duration_scale: _Factor
    """Predictions vary less than speech. These factors on their deviations make up for that."""
    fade_frames: Annotated[float, Meta(ge=0, le=1000)]
    """How long before a sentence's end the voicing usually stops."""


class WorldVocoderSettings(Struct, frozen=True, tag="world", tag_field="kind"):
    """The decoder's frames go to the source-filter synthesizer, sharpened."""

    mean_cepstra: Annotated[list[_Weight], Meta(min_length=2, max_length=128)]
    cepstra_scales: Annotated[list[_Factor], Meta(min_length=1, max_length=127)]
    """On the deviations of `c1` and up, since the finer the detail, the more of it is lost."""
    post_filter: _Factor
    log_gain: Annotated[float, Meta(ge=-50, le=50)]
    refiner: Streaming | None
    """A network that corrects the cepstra and the noise, between the scales and the post-filter."""


class PulseNoiseSettings(Struct, frozen=True, tag="pulse_noise", tag_field="kind"):
    """The decoder's frames go through one more network, to envelopes for pulses and noise."""

    layout: EnvelopeLayout
    network: Streaming


class TrainingRecord(Struct, frozen=True):
    """How the voice was made. Only `info` and adaptation read it."""

    release: _Name
    model: dict[str, Any]
    lookahead_ms: _Count | None
    weights: _Count
    int8: bool
    minutes: Annotated[float, Meta(ge=0, le=10**8)]
    adapted: bool


class Manifest(Struct, frozen=True):
    text: TextInputs | None
    """`None` for a voice that was trained on HTS labels."""
    positions: PositionLayout
    frames: FrameSpec
    decoder: Streaming
    speaker: SpeakerStats
    vocoder: WorldVocoderSettings | PulseNoiseSettings
    training: TrainingRecord

    @property
    def graph_names(self) -> list[str]:
        if isinstance(self.vocoder, PulseNoiseSettings):
            return ["encoder", "decoder", "envelopes"]
        return ["encoder", "decoder", "refiner"] if self.vocoder.refiner else ["encoder", "decoder"]
