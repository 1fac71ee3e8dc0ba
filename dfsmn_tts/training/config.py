"""The settings of an experiment: composed by Hydra from `conf/`, typed by these classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, cast

from hydra import compose, initialize_config_module
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import MISSING, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dfsmn_tts.audio.parameters import ALL_PASS
from dfsmn_tts.audio.world import TRACKERS
from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text import LANGUAGES


@dataclass
class CorpusConfig:
    language: str = MISSING
    url: str | None = MISSING  # a tar archive, fetched if the corpus folder does not exist
    sha256: str | None = MISSING
    valid: int | None = MISSING  # sentences held out; null is 3%, at most 100
    test: int | None = MISSING
    min_minutes: float = MISSING
    lexicon: str | None = MISSING  # a file of pronunciations, which the voice then carries


@dataclass
class FeaturesConfig:
    sample_rate: int | None = MISSING  # null follows the recordings
    cepstra: int = MISSING
    f0_tracker: str = MISSING
    f0_range: list[float] | None = MISSING  # [low, high] in Hz; null finds it from the speaker


@dataclass
class AlignConfig:
    states: int = MISSING  # for each phone
    iterations: int = MISSING
    components: int = MISSING  # Gaussians for each state
    max_minutes: float = MISSING  # of audio that the HMMs are trained on
    drop_mismatches: bool = MISSING  # clips whose transcript does not fit their audio
    labels: str | None = MISSING  # a folder of HTS labels, used in place of our text and aligner
    questions: str | None = MISSING  # the question file for those labels


@dataclass
class ModelConfig:
    """Each network is a `kind` from `training.networks.KINDS`, and that class's arguments."""

    name: str = MISSING
    width: float = MISSING  # scales the layer sizes of the encoder and decoder
    frames_per_step: int = MISSING
    duration: dict[str, Any] = MISSING
    encoder: dict[str, Any] | None = MISSING
    decoder: dict[str, Any] = MISSING


@dataclass
class TrainConfig:
    epochs: int = MISSING
    batch_size: int = MISSING  # sentences
    learning_rate: float = MISSING  # at the peak of the one cycle
    weight_decay: float = MISSING
    clip_norm: float = MISSING
    seed: int = MISSING
    accelerator: str = MISSING
    precision: str = MISSING  # auto is bf16-mixed where the hardware has it
    start_from: str | None = MISSING  # a voice file, bundled, none, or auto


@dataclass
class RefinerConfig:
    steps: int = MISSING  # 0 trains none
    batch_size: int = MISSING  # half-second crops
    learning_rate: float = MISSING
    anchor: float = MISSING  # the weight of the distance from the recording's mel spectrogram
    envelope_penalty: float = MISSING  # the weight of the squared correction to the cepstra
    noise_penalty: float = MISSING  # the same for the gain on the noise
    hidden: int = MISSING
    blocks: int = MISSING
    noise_cepstra: int = MISSING
    max_minutes: float = MISSING  # of audio that it is trained on


@dataclass
class ExportConfig:
    int8: bool = MISSING
    post_filter: float = MISSING  # sharpens beyond the speaker's own spread; 1 turns it off
    widen_durations: bool = MISSING  # restores their spread, as is always done for the pitch


@dataclass
class CompareConfig:
    models: list[str] = MISSING  # each a model's name, with any overrides after spaces
    seeds: list[int] = MISSING
    repeated: list[str] | None = MISSING  # the models that get more than one seed; null is all
    learning_rates: list[float] = MISSING  # each family tries these, and keeps its best
    probe_epochs: int = MISSING  # the length of those trials
    cluster: str | None = MISSING  # slurm or local, through submitit; null is a pool of processes
    submitit: dict[str, Any] = MISSING  # for its `update_parameters`


@dataclass
class Config:
    corpus: CorpusConfig = field(default_factory=CorpusConfig)
    features: FeaturesConfig = field(default_factory=FeaturesConfig)
    align: AlignConfig = field(default_factory=AlignConfig)
    model: ModelConfig = field(default_factory=ModelConfig)
    train: TrainConfig = field(default_factory=TrainConfig)
    refiner: RefinerConfig = field(default_factory=RefinerConfig)
    export: ExportConfig = field(default_factory=ExportConfig)
    compare: CompareConfig = field(default_factory=CompareConfig)
    lookahead_ms: int | None = None  # of the decoder; null is as the model defines it
    jobs: int | None = None  # processor cores to use; null is all

    @property
    def label(self) -> str:
        """The model's name in tables."""
        name = self.model.name + "_hts" * bool(self.align.labels)
        return name if self.lookahead_ms is None else f"{name}@{self.lookahead_ms}ms"


ConfigStore.instance().store("schema", Config)

_CHOICES: dict[str, Sequence[Any]] = {
    "corpus.language": LANGUAGES,
    "features.sample_rate": (None, *ALL_PASS),
    "features.cepstra": range(20, 81),
    "features.f0_tracker": TRACKERS,
    "align.states": range(1, 6),
    "align.components": (1, 2, 4, 8, 16),
    "train.accelerator": ("auto", "cpu", "cuda", "mps"),
    "train.precision": ("auto", "32-true", "bf16-mixed"),
    "compare.cluster": (None, "slurm", "local"),
    "train.seed": range(2**31),
    "refiner.steps": range(10**7 + 1),
    "refiner.hidden": range(3, 4097),
    "refiner.noise_cepstra": range(1, 81),
}
_POSITIVE = (
    *("corpus.valid", "corpus.test", "align.iterations", "align.max_minutes", "model.width"),
    *("model.frames_per_step", "train.epochs", "train.batch_size", "train.learning_rate"),
    *("train.clip_norm", "export.post_filter", "jobs", "refiner.batch_size"),
    *("refiner.learning_rate", "refiner.blocks", "refiner.max_minutes", "compare.probe_epochs"),
)
_NOT_NEGATIVE = (
    *("train.weight_decay", "lookahead_ms"),
    *("refiner.anchor", "refiner.envelope_penalty", "refiner.noise_penalty"),
)


def load_config(overrides: Sequence[str] = (), options: Mapping[str, str] | None = None) -> Config:
    """The defaults with `key=value` overrides and literal `options`, checked before any work."""
    try:
        with initialize_config_module("dfsmn_tts.conf", version_base="1.3"):
            config = cast(Config, OmegaConf.to_object(compose("config", list(overrides))))
    except (HydraException, OmegaConfBaseException) as error:
        raise ConfigError(f"bad setting: {_one_line(error)}") from None
    for key, text in (options or {}).items():
        group, name = key.split(".")
        setattr(getattr(config, group), name, text)
    for key, choices in _CHOICES.items():
        if (value := attrgetter(key)(config)) not in choices:
            spans = isinstance(choices, range)
            allowed = f"{choices[0]} to {choices[-1]}" if spans else ", ".join(map(str, choices))
            raise ConfigError(f"bad setting: {key}={value}; it takes {allowed}")
    for key in _POSITIVE:
        if (value := attrgetter(key)(config)) is not None and not value > 0:
            raise ConfigError(f"bad setting: {key}={value}; it must be above zero")
    for key in _NOT_NEGATIVE:
        if not (attrgetter(key)(config) or 0) >= 0:
            raise ConfigError(f"bad setting: {key} must not be negative")
    if (config.align.labels is None) != (config.align.questions is None):
        raise ConfigError("HTS labels and their question file go together")
    f0 = config.features.f0_range
    if f0 is not None and not (len(f0) == 2 and 20 <= f0[0] < f0[1] <= 2000):
        raise ConfigError(f"bad setting: features.f0_range={f0}; it takes [low,high] in Hz")
    return config


def _one_line(error: Exception) -> str:
    """Hydra's message and its cause, less the search path and the advice to add a new key."""
    text = f"{error}\n{error.__cause__ or ''}".partition("Config search path")[0]
    noise = ("To append", "full_key", "object_type", "reference_type", "See http")
    lines = (line.strip() for line in text.splitlines())
    return " ".join(line for line in lines if line and not line.startswith(noise))
