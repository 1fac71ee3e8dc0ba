"""The voices that a server offers. Each is loaded when it is first asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from dfsmn_tts.errors import ConfigError, TextError
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.catalogue import BUNDLED, find_voice
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.characters import is_chinese
from dfsmn_tts.text.lexicon import load_lexicon


class OfferedVoice:
    def __init__(self, path: Path, lexicon: str | None) -> None:
        self._file = VoiceFile.read(path)
        self.lexicon = load_lexicon(lexicon)
        manifest = self._file.manifest
        self.language = manifest.text.language if manifest.text else ""
        self.phones = manifest.text.layout.phone_classes if manifest.text else {}
        self.sample_rate = manifest.frames.sample_rate

    @cached_property
    def loaded(self) -> Voice:
        voice = Voice(self._file, {word: entry.reading for word, entry in self.lexicon.items()})
        voice.synthesize(voice.front_end.stand_in)  # so that no request waits for set-up
        return voice


def offer(chosen: Sequence[str], lexicon: str | None) -> dict[str, OfferedVoice]:
    """By name; each is `[NAME=]VOICE`. With none chosen, all that are bundled."""
    voices: dict[str, OfferedVoice] = {}
    for given in chosen or map(str, BUNDLED.values()):
        name, _, file = ("", "", given) if Path(given).exists() else given.rpartition("=")
        path = find_voice(file)
        name = name or (path.resolve().parent.name if path.stem == "voice" else path.stem)
        if name in voices:
            raise ConfigError(f"two voices are named {name}; name one with --voice NAME=FILE")
        voices[name] = OfferedVoice(path, lexicon)
    _share_lexicon(list(voices.values()))
    for voice in list(voices.values())[: None if chosen else 1]:
        _ = voice.loaded  # a fault in these should stop the server from starting
    return voices


def _share_lexicon(voices: list[OfferedVoice]) -> None:
    """Each entry goes to the voices that can say it. One that none can is an error."""
    for word, entry in list(voices[0].lexicon.items()):
        faults = []
        for voice in voices:
            try:
                load_front_end(voice.language, {word: entry}, voice.phones)
            except TextError as error:
                faults.append(error)
                del voice.lexicon[word]
        if len(faults) == len(voices):
            raise faults[0]


def speaker_of(voices: Mapping[str, OfferedVoice], locale: str) -> OfferedVoice | None:
    """The first of that very locale, or else of its language."""
    tag = locale.replace("_", "-").lower()
    for wanted, parts in ((tag, None), (tag.partition("-")[0], 1)):
        for voice in voices.values():
            if "-".join(voice.language.lower().split("-")[:parts]) == wanted:
                return voice
    return None


def reader_of(voices: Mapping[str, OfferedVoice], text: str, usual: OfferedVoice) -> OfferedVoice:
    """For a caller who has named no voice: the usual one, unless the text needs another."""
    needs_mandarin = usual.language != "zh" and is_chinese(text)
    return (speaker_of(voices, "zh") if needs_mandarin else None) or usual
