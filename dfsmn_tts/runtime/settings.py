"""How a text is to be spoken."""

from dataclasses import dataclass

from dfsmn_tts.errors import ConfigError

RANGES = {"speed": (0.25, 4.0), "pitch": (-12.0, 12.0), "volume": (0.0, 4.0)}


@dataclass(frozen=True)
class Settings:
    speed: float = 1.0
    pitch: float = 0.0
    """In semitones."""
    volume: float = 1.0
    """A factor on the amplitude."""

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise ConfigError(f"{name} is {value:g}; it goes from {low:g} to {high:g}")
