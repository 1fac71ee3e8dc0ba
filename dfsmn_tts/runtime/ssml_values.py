"""The values of SSML's attributes (W3C SSML 1.1, sections 3.2.2 to 3.2.4)."""

import math
import re
from collections.abc import Mapping

from dfsmn_tts.errors import TextError
from dfsmn_tts.runtime.marked_text import Settings

MAX_BREAK_S = 60.0

_NUMBER = r"(\d{1,9}\.?\d{0,9}|\.\d{1,9})"
_STRENGTHS_S = {
    "none": 0.0,
    "x-weak": 0.1,
    "weak": 0.2,
    "medium": 0.35,
    "strong": 0.6,
    "x-strong": 1.0,
}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "fast": 1.25, "x-fast": 1.6, "default": 1.0}
_PITCHES = {"x-low": -4.0, "low": -2.0, "medium": 0.0, "high": 2.0, "x-high": 4.0, "default": 0.0}
_VOLUMES = {
    "silent": 0.0,
    "x-soft": 0.25,
    "soft": 0.5,
    "medium": 1.0,
    "loud": 1.4,
    "x-loud": 2.0,
    "default": 1.0,
}
_EMPHASES = {"reduced": -1.0, "none": 0.0, "moderate": 1.0, "strong": 2.0}


def break_seconds(attributes: Mapping[str, str]) -> float:
    strength = attributes.get("strength", "medium")
    if strength not in _STRENGTHS_S:
        raise _bad("strength", strength, _STRENGTHS_S)
    if "time" not in attributes:
        return _STRENGTHS_S[strength]
    if not (time := re.fullmatch(rf"\+?{_NUMBER} ?(m?)s", attributes["time"])):
        raise _bad("time", attributes["time"], {}, "250ms or 1.5s")
    return float(time[1]) / (1000 if time[2] else 1)


def with_emphasis(current: Settings, attributes: Mapping[str, str]) -> Settings:
    level = attributes.get("level", "moderate")
    if level not in _EMPHASES:
        raise _bad("level", level, _EMPHASES)
    amount = _EMPHASES[level]
    return Settings(
        current.speed * 0.88**amount, current.pitch + 1.5 * amount, current.volume * 1.2**amount
    )


def with_prosody(
    current: Settings, default: Settings, attributes: Mapping[str, str], mean_hz: float
) -> Settings:
    """Labels are relative to the caller's settings, and changes to the enclosing element's."""
    if unknown := [name for name in attributes if name not in ("rate", "pitch", "volume")]:
        raise TextError(f"prosody takes rate, pitch and volume, not {unknown[0]}")
    if not attributes:
        raise TextError("prosody needs a rate, a pitch or a volume")
    speed, pitch, volume = current
    # Azure's tools write these for no change. No one means a standstill, and silence has a name.
    attributes = {k: v for k, v in attributes.items() if not re.fullmatch(r"0+(\.0*)?%", v)}
    if (value := attributes.get("rate")) is not None:
        speed = _rate(value, current.speed, default.speed)
    if (value := attributes.get("pitch")) is not None:
        pitch = _pitch(value, current.pitch, default.pitch, mean_hz)
    if (value := attributes.get("volume")) is not None:
        volume = _volume(value, current.volume, default.volume)
    return Settings(speed, pitch, volume).held_in_range()


def _rate(value: str, current: float, default: float) -> float:
    if value in _RATES:
        return default * _RATES[value]
    if not (found := re.fullmatch(rf"([-+]?){_NUMBER}(%?)", value)) or (found[1] and not found[3]):
        raise _bad("rate", value, _RATES, "80%")
    factor = float(found[1] + found[2]) / (100 if found[3] else 1)
    return current * (1 + factor) if found[1] else default * factor  # the signed form is SSML 1.0's


def _pitch(value: str, current: float, default: float, mean_hz: float) -> float:
    if value in _PITCHES:
        return default + _PITCHES[value]
    if not (found := re.fullmatch(rf"([-+]?){_NUMBER}(st|%|Hz)", value)):
        raise _bad("pitch", value, _PITCHES, "+2st, -10% or 200Hz")
    number, hz = float(found[1] + found[2]), mean_hz * 2 ** (current / 12)
    if found[3] == "st":
        return current + number
    if found[3] == "%":
        hz *= 1 + number / 100
    else:
        hz = hz + number if found[1] else number  # with a sign, it is a change
    return 12 * math.log2(max(hz, 1) / mean_hz)


def _volume(value: str, current: float, default: float) -> float:
    if value in _VOLUMES:
        return default * _VOLUMES[value]
    if not (found := re.fullmatch(rf"([-+]?){_NUMBER}(dB|%|)", value)):
        raise _bad("volume", value, _VOLUMES, "-6dB")
    number = float(found[1] + found[2])
    if found[3] == "dB":
        return current * 10 ** (min(number, 100) / 20)
    return current * (1 + number / 100) if found[1] else default * number / 100  # SSML 1.0


def _bad(name: str, value: str, labels: Mapping[str, float], example: str = "") -> TextError:
    forms = [*labels, f"a value such as {example}"] if example else list(labels)
    return TextError(f"{name}={value[:40]!r} is not understood; use {', '.join(forms)}")
