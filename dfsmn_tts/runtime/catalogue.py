"""The bundled voices, and what a user may call a voice by."""

from pathlib import Path

from dfsmn_tts.errors import VoiceError
from dfsmn_tts.files import ASSETS, StrPath
from dfsmn_tts.text import language_tag

_LANGUAGES = {"heart": "en", "michael": "en", "xiaoxiao": "zh", "slt": "en"}
BUNDLED = {name: ASSETS / tag / f"{name}.dfsmn" for name, tag in _LANGUAGES.items()}
"""Each lies in its language's folder. The first is the default, as is each language's first."""


def find_voice(voice: StrPath | None) -> Path:
    """A bundled voice's name, a file, or the folder of an experiment. A file goes first."""
    if voice is None:
        return next(iter(BUNDLED.values()))
    if (path := Path(voice)).is_file():
        return path
    if (path / "voice.dfsmn").is_file():
        return path / "voice.dfsmn"
    if isinstance(voice, str) and voice in BUNDLED:
        return BUNDLED[voice]
    if not path.suffix and not path.exists():
        raise VoiceError(f"there is no voice {voice}; the bundled voices are {', '.join(BUNDLED)}")
    return path


def name_of(path: Path) -> str:
    return f"the bundled voice {path.stem}" if path in BUNDLED.values() else str(path)


def voices_of(tag: str) -> list[Path]:
    return [path for path in BUNDLED.values() if path.parent.name == tag]


def default_voice_of(language: str) -> Path:
    if found := voices_of(tag := language_tag(language)):
        return found[0]
    raise VoiceError(f"no bundled voice speaks {tag}; train one, and give it with --voice")
