"""The settings of an experiment: composed by Hydra from `conf/`, checked by these types."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
from hydra import compose, initialize_config_module
from hydra.errors import HydraException
from msgspec import Meta, Struct
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dfsmn_tts.audio.parameters import ALL_PASS
from dfsmn_tts.audio.world import Tracker
from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text import language_tag

Count = Annotated[int, Meta(ge=1)]
Whole = Annotated[int, Meta(ge=0, lt=2**31)]
Positive = Annotated[float, Meta(gt=0)]
Weight = Annotated[float, Meta(ge=0)]
Hz = Annotated[float, Meta(ge=20, le=2000)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


def _require_one_of(name: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        raise ValueError(f"{name}={value}; it takes {', '.join(map(str, choices))}")


class CorpusConfig(Section, frozen=True):
    language: str  # a tag; any but en and zh is read from its letters
    url: str | None  # a tar archive, fetched if the corpus folder does not exist
    sha256: str | None
    valid: Count | None  # sentences held out; null is 3%, at most 100
    test: Count | None
    min_minutes: Weight
    lexicon: str | None  # a file of pronunciations, which the voice then carries
    speaker: str | None  # the one to take, from a corpus of several
    text_column: Count | None  # of its table; null goes by the headings or the evidence

    def __post_init__(self) -> None:
        language_tag(self.language)


class FeaturesConfig(Section, frozen=True):
    sample_rate: int | None  # null follows the recordings
    cepstra: Annotated[int, Meta(ge=20, le=80)]
    f0_tracker: Tracker  # for the recordings that have no .f0 file
    f0_range: tuple[Hz, Hz] | None  # null finds it from the speaker

    def __post_init__(self) -> None:
        _require_one_of("sample_rate", self.sample_rate, (None, *ALL_PASS))
        if self.f0_range and self.f0_range[0] >= self.f0_range[1]:
            raise ValueError("f0_range takes [low,high] in Hz")


class AlignConfig(Section, frozen=True):
    states: Annotated[int, Meta(ge=1, le=5)]  # for each phone
    iterations: Count
    components: Literal[1, 2, 4, 8, 16]  # Gaussians for each state
    max_minutes: Positive  # of audio that the HMMs are trained on
    other_pronunciations: bool  # the speaker may have used any that a word has
    drop_mismatches: bool  # clips whose transcript does not fit their audio
    labels: str | None  # a folder of HTS labels, used in place of our text and aligner
    questions: str | None  # the question file for those labels

    def __post_init__(self) -> None:
        if (self.labels is None) != (self.questions is None):
            raise ValueError("HTS labels and their question file go together")


class ModelConfig(Section, frozen=True):
    """Each network is a `kind` from `training.networks.KINDS`, and that class's arguments."""

    name: str
    width: Positive  # scales the layer sizes of the encoder and decoder
    frames_per_step: Annotated[int, Meta(ge=1, le=64)]
    duration: dict[str, Any]
    encoder: dict[str, Any] | None
    decoder: dict[str, Any]


class TrainConfig(Section, frozen=True):
    """The first half of stage 4, and what both halves share."""

    epochs: Count | None  # null is 30, or fewer to adapt a voice through the vocoder
    # Null is one cycle of those epochs. Otherwise the rate falls whenever validation has not
    # improved for so many, and training goes on past `epochs` until that no longer helps.
    patience: Count | None
    loss: Literal["absolute", "squared"]  # the error in WORLD's parameters
    optimiser: Literal["adamw", "muon"]  # Muon takes the matrices, and leaves AdamW the rest
    batch_size: Count  # a batch has as much audio as so many sentences of the usual length
    learning_rate: Positive  # at the peak of the one cycle
    weight_decay: Weight
    clip_norm: Positive
    seed: Whole
    accelerator: Literal["auto", "cpu", "cuda", "mps"]
    # auto is bf16 where the hardware has it, and 16-mixed for a recurrent model on a GPU
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"]
    start_from: str | None  # a voice, a checkpoint, bundled, none, or auto


class VocoderConfig(Section, frozen=True):
    """The second half of stage 4."""

    steps: Whole | None  # null grows with the corpus; with 0, the voice speaks WORLD's parameters
    batch_s: Annotated[float, Meta(gt=0, le=3600)]  # of whole sentences
    learning_rate: Positive
    adversarial_weight: Weight
    adversarial_share: Annotated[float, Meta(ge=0, le=1)]  # of the steps, at the end
    burst_share: Annotated[float, Meta(ge=0, le=1)]  # of voiced noise; the rest is steady
    jitter_db: Annotated[float, Meta(ge=0, le=30)]  # noise between low harmonics is this much less
    hidden: Annotated[int, Meta(ge=3, le=4096)]  # of the network that predicts the envelopes
    blocks: Annotated[int, Meta(ge=1, le=32)]

    @property
    def is_used(self) -> bool:
        return self.steps != 0

    def steps_for(self, minutes: float) -> int:
        """Little audio is soon learned by heart: 800 steps for five minutes, 2,700 for an hour."""
        return round(350 * minutes**0.5) if self.steps is None else self.steps


class ExportConfig(Section, frozen=True):
    int8: bool
    post_filter: Annotated[float, Meta(gt=0, le=10)]  # only with vocoder.steps=0; 1 turns it off
    widen_durations: bool  # makes them vary as much as the speaker's, as is always done for pitch
    start_share: Annotated[float, Meta(ge=0, le=1)]  # of the weights that the run started from


class CompareConfig(Section, frozen=True):
    models: list[str]  # each a model's name, with any overrides after spaces
    seeds: list[Whole]
    repeated: list[str] | None  # the models that get more than one seed; null is all
    learning_rates: list[Positive]  # each family tries these, and keeps its best
    rate_extensions: Whole  # so many further rates may be tried, while the best is at an edge
    dropouts: list[Annotated[float, Meta(ge=0, lt=1)]]  # tried next, at full length
    finished: str | None  # an earlier results.csv, whose rows of the same settings are taken
    probe_epochs: Count  # the length of the trials of rates
    runs_per_gpu: Count  # at once, since one does not fill it; never more in all than `jobs`
    cluster: Literal["slurm", "local"] | None  # through submitit; null is a pool of processes
    submitit: dict[str, Any]  # for its `update_parameters`


class Config(Section, frozen=True):
    corpus: CorpusConfig
    features: FeaturesConfig
    align: AlignConfig
    model: ModelConfig
    train: TrainConfig
    vocoder: VocoderConfig
    export: ExportConfig
    compare: CompareConfig
    lookahead_ms: Whole | None  # of the decoder; null is as the model defines it
    jobs: Count | None  # processor cores to use; null is all
    workers: Whole | None  # processes that load batches; null is up to 8 for a GPU, and else none

    @property
    def label(self) -> str:
        """The model's name in tables."""
        name = self.model.name
        return name if self.lookahead_ms is None else f"{name}@{self.lookahead_ms}ms"


def load_config(overrides: Sequence[str] = (), options: Mapping[str, str] | None = None) -> Config:
    """The defaults with `key=value` overrides and literal `options`, checked before any work."""
    try:
        with initialize_config_module("dfsmn_tts.conf", version_base="1.3"):
            fields: Any = OmegaConf.to_container(compose("config", list(overrides)), resolve=True)
    except (HydraException, OmegaConfBaseException) as error:
        raise ConfigError(f"bad setting: {_one_line(error)}") from None
    for key, text in (options or {}).items():
        section, name = key.split(".")
        fields[section][name] = text
    try:
        return msgspec.convert(fields, Config, strict=False)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        raise ConfigError(f"bad setting: {place.rstrip('`') or 'config'}: {reason}") from None


def _one_line(error: Exception) -> str:
    """Hydra's message and its cause, less the search path and the advice to add a new key."""
    text = f"{error}\n{error.__cause__ or ''}".partition("Config search path")[0]
    noise = ("To append", "full_key", "object_type", "reference_type", "See http")
    lines = (line.strip() for line in text.splitlines())
    return " ".join(line for line in lines if line and not line.startswith(noise))
