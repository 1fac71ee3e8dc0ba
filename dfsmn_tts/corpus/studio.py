"""A corpus that is being recorded: which prompt comes next, and the takes so far."""

import hashlib
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.audio import io
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.text import FrontEnd

_ROW = re.compile(r"([0-9a-f]{12})\|(.*)")
_MOST_PHONES = 250
_FIXED_COST = 15  # of a take, in phones


class Prompt(NamedTuple):
    id: str
    text: str
    phones: list[str]

    @property
    def sounds(self) -> set[tuple[str, str]]:
        """Its pairs of phones."""
        return set(pairwise(["", *self.phones, ""]))


def read_prompts(path: Path, front_end: FrontEnd) -> dict[str, Prompt]:
    """One to a line. Those that training could not use are passed over."""
    prompts = {}
    for line in read_text(path).splitlines():
        text = " ".join(line.replace("|", " ").split())
        words = list(front_end.read(text, 0))
        phones = [phone for word in words for phone in word.phones]
        if all(word.tokens for word in words) and 0 < len(phones) <= _MOST_PHONES:
            name = hashlib.sha256(text.encode()).hexdigest()[:12]
            prompts[name] = Prompt(name, text, phones)
    if not prompts:
        raise CorpusError(f"{path}: no line is a sentence that {front_end.voice_name} could say")
    return prompts


class Studio:
    """Everything is on disk as soon as it is done, so a new one goes on where the last stopped."""

    def __init__(self, folder: Path, prompts: dict[str, Prompt]) -> None:
        self._folder, self.prompts = folder, prompts
        self._table, self._passed_file = folder / "metadata.csv", folder / ".passed"
        rows = [_ROW.fullmatch(line) for line in _lines(self._table)]
        if not all(rows):
            raise CorpusError(f"{self._table} is of another corpus; choose another --out")
        self._texts = {row[1]: row[2] for row in rows if row and self.audio_file(row[1]).exists()}
        self._seconds = {name: io.duration_s(self.audio_file(name)) for name in self._texts}
        self._passed = set(_lines(self._passed_file))
        self._sounds = {name: prompt.sounds for name, prompt in prompts.items()}
        (folder / "wavs").mkdir(parents=True, exist_ok=True)

    def audio_file(self, name: str) -> Path:
        return self._folder / "wavs" / f"{name}.wav"

    @property
    def clips(self) -> int:
        return len(self._texts)

    @property
    def minutes(self) -> float:
        return sum(self._seconds.values()) / 60

    @property
    def coverage(self) -> float:
        """The share of the prompts' sounds, as often as they occur, that have been recorded."""
        heard, wanted = self._heard(), Counter(s for each in self._sounds.values() for s in each)
        return sum(wanted[sound] for sound in heard) / wanted.total()

    def next_prompt(self) -> Prompt | None:
        """The one with the most sounds that are new or still rare, for its length."""
        heard = self._heard()

        def worth(name: str) -> float:
            gain = sum(1 / (1 + heard[sound]) ** 2 for sound in sorted(self._sounds[name]))
            return gain / (len(self.prompts[name].phones) + _FIXED_COST)

        left = [
            name for name in self.prompts if name not in self._texts and name not in self._passed
        ]
        return self.prompts[max(left, key=worth)] if left else None

    def keep(self, prompt: Prompt, samples: io.Samples, rate: int) -> None:
        """A new take replaces the old."""
        io.write(self.audio_file(prompt.id), [samples], rate)
        self._texts[prompt.id], self._seconds[prompt.id] = prompt.text, len(samples) / rate
        write_text(self._table, "".join(f"{name}|{text}\n" for name, text in self._texts.items()))

    def pass_over(self, prompt: Prompt) -> None:
        self._passed.add(prompt.id)
        write_text(self._passed_file, "\n".join(sorted(self._passed)))

    def _heard(self) -> Counter[tuple[str, str]]:
        return Counter(sound for name in self._texts for sound in self._sounds.get(name, ()))


def _lines(path: Path) -> list[str]:
    return list(filter(None, read_text(path).splitlines())) if path.exists() else []
