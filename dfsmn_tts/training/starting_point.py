"""Which voice or checkpoint a run starts from, and what follows from that."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from dfsmn_tts.runtime.catalogue import find_voice, voices_of
from dfsmn_tts.runtime.manifest import PulseNoiseSettings, TextInputs
from dfsmn_tts.runtime.voice_file import VoiceFile, damaged
from dfsmn_tts.text import language_tag
from dfsmn_tts.training.config import Config, ModelConfig

_EPOCHS, _ADAPTING_EPOCHS = 30, 2
_MINUTES_TO_LEARN_TO_READ = 600


def possible_starts(config: Config) -> list[Path]:
    """What `train.start_from` comes to, before the speaker's pitch is known.

    `auto` is as `bundled`, if the model is the bundled voices' model.
    """
    setting = config.train.start_from or "none"
    if setting == "none":
        return []
    if setting not in ("auto", "bundled"):
        return [find_voice(setting)]
    own = voices_of(language_tag(config.corpus.language)) or voices_of("en")
    manifests = {path: VoiceFile.read(path).manifest for path in own}
    whole = [path for path in own if isinstance(manifests[path].vocoder, PulseNoiseSettings)]
    first = manifests[whole[0]]
    theirs = _shape(first.training.model), first.positions.states, None
    ours = _shape(msgspec.to_builtins(config.model)), config.align.states, config.lookahead_ms
    fits = theirs == ours and config.align.labels is None
    return whole if fits or setting == "bundled" else []


def starting_point(config: Config, log_f0: float) -> Path | None:
    """Of the possible starts, the nearest in pitch."""

    def distance(path: Path) -> float:
        return abs(VoiceFile.read(path).manifest.speaker.log_f0 - log_f0)

    paths = possible_starts(config)
    return min(paths, key=distance) if len(paths) > 1 else next(iter(paths), None)


def is_checkpoint(path: Path) -> bool:
    return path.suffix in (".ckpt", ".pt")


def first_starting_voice(config: Config) -> Path | None:
    """It stands for all the possible starts, which differ only in their speaker."""
    return next((path for path in possible_starts(config) if not is_checkpoint(path)), None)


def with_model_of_starting_voice(config: Config) -> Config:
    """A voice that is named may be of another size or kind than today's default."""
    if config.train.start_from == "auto" or not (path := first_starting_voice(config)):
        return config
    stored = VoiceFile.read(path).manifest.training
    try:
        model = msgspec.convert(stored.model, ModelConfig)
    except msgspec.ValidationError as error:
        raise damaged(path, error) from None
    lookahead_ms = stored.lookahead_ms if config.lookahead_ms is None else config.lookahead_ms
    return replace(config, model=model, lookahead_ms=lookahead_ms)


def acoustic_epochs(config: Config, text: TextInputs | None, minutes: float) -> int:
    """A voice that can read those inputs needs little before it goes on through the vocoder."""
    if config.train.epochs:
        return config.train.epochs
    if not (start := first_starting_voice(config)) or not config.vocoder.is_used:
        return _EPOCHS
    theirs = VoiceFile.read(start).manifest.text
    if theirs and text and theirs.layout == text.layout:
        return _ADAPTING_EPOCHS
    return min(_EPOCHS, max(_ADAPTING_EPOCHS, round(_MINUTES_TO_LEARN_TO_READ / minutes)))


def _shape(settings: object) -> object:
    """A model's settings, less those that its weights do not depend on."""
    if not isinstance(settings, dict):
        return settings
    return {key: _shape(value) for key, value in settings.items() if key not in ("name", "dropout")}
