"""Chooses lines greedily, for the sounds that those chosen so far have least of."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

_AT_ONCE = 10


class Coverage:
    def __init__(self, sounds: Callable[[str], Sequence[Hashable]], silence: int) -> None:
        """The silence around a line costs as much as `silence` of its sounds."""
        self._sounds, self._silence = sounds, silence
        self.counts = Counter[Hashable]()

    def richest(self, lines: Iterable[str], count: int) -> list[str]:
        left = {line: self._sounds(line) for line in lines}

        def gain_for_its_length(line: str) -> float:
            gain = sum((1 + self.counts[sound]) ** -0.5 for sound in dict.fromkeys(left[line]))
            return gain / (len(left[line]) + self._silence)

        chosen: list[str] = []
        while left and len(chosen) < count:
            for line in sorted(left, key=gain_for_its_length)[-_AT_ONCE:]:
                self.counts.update(left.pop(line))
                chosen.append(line)
        return chosen
