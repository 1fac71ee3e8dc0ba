"""The HMM of one transcript: a choice of pronunciations, with optional pauses between words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dfsmn_tts.text.words import PAUSE, Token

START = -1
# A pause must outlast the closure of a stop, or every "t" would begin with one.
_PAUSE_MIN_FRAMES = 15
_PAUSE_COST = 20.0
_UNPUNCTUATED_PAUSE_COST = 80.0
# Speech uses a word's first pronunciation, so another has to fit clearly better.
_VARIANT_COST = 20.0


class Label(NamedTuple):
    """One phone in a graph. A pause has the number of the token before it, and no variant."""

    phone: str
    token: int
    variant: int | None


@dataclass
class Graph:
    """Left-to-right states with self-loops. The lists up to `labels` have an entry for each."""

    tokens: Sequence[Token]
    densities: list[int] = field(default_factory=list)
    sources: list[list[int]] = field(default_factory=list)
    """The states that lead here, or `START`."""
    costs: list[float] = field(default_factory=list)
    """Of entering, in log likelihood."""
    labels: list[int] = field(default_factory=list)
    """An index into `phones`."""
    phones: list[Label] = field(default_factory=list)


def build_graph(tokens: Sequence[Token], phone_numbers: Mapping[str, int], states: int) -> Graph:
    """Its first state starts every path, and its last ends it."""
    graph = Graph(tokens)

    def add(label: Label, sources: list[int], cost: float = 0.0, repeats: int = 1) -> list[int]:
        for position in range(states * repeats):
            graph.densities.append(phone_numbers[label.phone] * states + position // repeats)
            graph.sources.append(sources)
            graph.costs.append(cost)
            graph.labels.append(len(graph.phones))
            sources, cost = [len(graph.densities) - 1], 0.0
        graph.phones.append(label)
        return sources

    ends = add(Label(PAUSE, -1, None), [START])
    for number, token in enumerate(tokens):
        entries, ends = ends, []
        for variant, syllables in enumerate(token.pronunciations):
            last, cost = entries, _VARIANT_COST * bool(variant)
            for syllable in syllables:
                for phone in syllable.phones:
                    last, cost = add(Label(phone, number, variant), last, cost), 0.0
            ends += last
        pause = Label(PAUSE, number, None)
        if number + 1 == len(tokens):
            add(pause, ends)
        else:
            cost = _PAUSE_COST if token.break_after else _UNPUNCTUATED_PAUSE_COST
            ends = ends + add(pause, ends, cost, -(-_PAUSE_MIN_FRAMES // states))
    return graph
