"""What Speech Dispatcher's messages and settings sound like."""

import html
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, repeat

import numpy as np

from dfsmn_tts.errors import TextError
from dfsmn_tts.runtime import Audio, Voice
from dfsmn_tts.runtime.marked_text import MarkedText, MarkedWord, Settings
from dfsmn_tts.serve.voices import OfferedVoice, reader_of, speaker_of
from dfsmn_tts.text.verbosity import Verbosity, character_tokens
from dfsmn_tts.text.words import Word

_FIRST_CHUNK, _CHUNK = 40, 200  # in frames; a stop waits for the one that is being made
_CAPITAL_SEMITONES = 4
_CAPITAL = {"en": "capital", "zh": "大写"}
_KEY_NAMES = {"kp": "keypad", "prior": "page up", "next": "page down", "num": "number"}
_WARM_UP = "Zorblat read 😀."  # loads what the first odd word, homograph or emoji would wait for
_TONE_HZ, _TONE_S, _TONE_LEVEL = 1000, 0.04, 0.1


class ScreenReader:
    def __init__(self, voices: Mapping[str, OfferedVoice]) -> None:
        self._voices = voices
        with suppress(TextError):
            list(self.speak("SPEAK", _WARM_UP, {}))

    def speak(self, kind: str, text: str, options: Mapping[str, str]) -> Iterator[Audio]:
        """`kind` is the module's command, and `options` are its settings so far."""
        voice, settings = self._voice(options, text), _settings(options)
        is_capital = len(text) == 1 and text.isupper()
        signal = options.get("cap_let_recogn", "none") if is_capital else None
        if kind == "SOUND_ICON" or signal == "icon":
            yield _tone(voice, settings.volume)
        if kind == "SOUND_ICON":
            return
        if signal == "none":
            settings = settings._replace(pitch=settings.pitch + _CAPITAL_SEMITONES).held_in_range()
        if kind == "SPEAK":
            marked = _read(voice, text, settings, options)
        else:
            names = _key_names(text) if kind == "KEY" else [" " if text == "space" else text]
            if signal == "spell" and voice.language in _CAPITAL:
                names.insert(0, _CAPITAL[voice.language])
            words = [word for name in names for word in _named(name, voice)]
            marked = MarkedText([MarkedWord(word, settings) for word in words], pause_before_s=0)
        yield from voice.speak(marked, chunk_sizes=chain([_FIRST_CHUNK], repeat(_CHUNK)))

    def _voice(self, options: Mapping[str, str], text: str) -> Voice:
        voices = self._voices
        usual = speaker_of(voices, options.get("language", "")) or next(iter(voices.values()))
        return (
            voices.get(options.get("synthesis_voice", "")) or reader_of(voices, text, usual)
        ).loaded


def _settings(options: Mapping[str, str]) -> Settings:
    def share(name: str, usual: int = 0) -> float:
        """Each runs from -100 to 100."""
        value = options.get(name, "")
        return (int(value) if re.fullmatch(r"-?\d{1,3}", value) else usual) / 100

    volume = (share("volume", 100) + 1) / 2
    return Settings(4 ** share("rate"), 6 * share("pitch"), volume).held_in_range()


def _read(voice: Voice, text: str, settings: Settings, options: Mapping[str, str]) -> MarkedText:
    """The daemon sends SSML, and passes on a client's however broken."""
    level, spell = options.get("punctuation_mode", "none"), options.get("spelling_mode") == "on"
    verbosity = Verbosity.of(level, spell)._replace(emoji=True)
    try:
        marked = voice.read(text, settings, ssml=True, verbosity=verbosity)
    except TextError:
        plain = html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", text))
        marked = voice.read(plain, settings, verbosity=verbosity)
    return marked._replace(pause_before_s=marked.pause_before_s or 0)


def _key_names(key: str) -> list[str]:
    """`control_alt_delete`, `shift_kp-enter`, `shift__`. A sign stands for itself."""
    parts = re.findall(r"[^\W_]+(?:-[^\W_]+)*-?|_$|[^_]", key)
    names = [name for part in parts for name in (re.findall(r"[^-]+", part) or [part])]
    return [_KEY_NAMES.get(name, name) for name in names]


def _named(name: str, voice: Voice) -> list[Word]:
    if len(name) > 1 and name[0].isalnum() and name[1].isalnum():
        return [word for word in voice.front_end.read(name, 0) if word.tokens]
    tokens = character_tokens(name, voice.front_end)
    return [Word(name, 0, len(name), tokens)] if tokens else []


def _tone(voice: Voice, volume: float) -> Audio:
    spec = voice.renderer.spec
    frames = round(_TONE_S / spec.period_s)
    time_s = np.arange(frames * spec.hop) / spec.sample_rate
    tone = _TONE_LEVEL * volume * np.hanning(len(time_s)) * np.sin(2 * np.pi * _TONE_HZ * time_s)
    return Audio(tone.astype(np.float32), spec.sample_rate, np.zeros(frames, np.float32))
