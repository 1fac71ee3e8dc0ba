"""Which voice or checkpoint a run starts from, and what follows from that."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from dfsmn_tts.runtime.catalogue import find_voice
from dfsmn_tts.runtime.voice_file import VoiceFile, damaged
from dfsmn_tts.text import language_tag
from dfsmn_tts.training.config import Config, ModelConfig

_EPOCHS, _ADAPTING_EPOCHS = 30, 2


def starting_point(config: Config) -> Path | None:
    """What `train.start_from` comes to. `auto` is the default voice, if the model is its model."""
    setting, default = config.train.start_from or "none", find_voice(None)
    if setting == "none":
        return None
    if setting != "auto":
        return default if setting == "bundled" else find_voice(setting)
    manifest = VoiceFile.read(default).manifest
    theirs = _shape(manifest.training.model), manifest.positions.states, None
    ours = _shape(msgspec.to_builtins(config.model)), config.align.states, config.lookahead_ms
    return default if theirs == ours and config.align.labels is None else None


def is_checkpoint(path: Path) -> bool:
    return path.suffix in (".ckpt", ".pt")


def with_model_of_starting_voice(config: Config) -> Config:
    """A voice that is named may be of another size or kind than today's default."""
    if config.train.start_from == "auto" or not (path := starting_point(config)):
        return config
    if is_checkpoint(path):
        return config
    stored = VoiceFile.read(path).manifest.training
    try:
        model = msgspec.convert(stored.model, ModelConfig)
    except msgspec.ValidationError as error:
        raise damaged(path, error) from None
    lookahead_ms = stored.lookahead_ms if config.lookahead_ms is None else config.lookahead_ms
    return replace(config, model=model, lookahead_ms=lookahead_ms)


def acoustic_epochs(config: Config) -> int:
    """A voice that can read the language needs little before it goes on through the vocoder."""
    if config.train.epochs:
        return config.train.epochs
    start = starting_point(config)
    if not start or is_checkpoint(start) or not config.vocoder.is_used:
        return _EPOCHS
    text = VoiceFile.read(start).manifest.text
    is_same = text and text.language == language_tag(config.corpus.language)
    return _ADAPTING_EPOCHS if is_same else _EPOCHS


def _shape(settings: object) -> object:
    """A model's settings, less those that its weights do not depend on."""
    if not isinstance(settings, dict):
        return settings
    return {key: _shape(value) for key, value in settings.items() if key not in ("name", "dropout")}
