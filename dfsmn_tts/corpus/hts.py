"""HTS full-context labels, aligned by phone or by state."""

import re
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

_UNITS_PER_S = 1e7
_LINE = re.compile(r"(\d{1,15})\s+(\d{1,15})\s+([^\s-]*-([^\s+]+)\+\S*?)(?:\[(\d{1,2})\])?")
_FIRST_STATE = 2  # HTK's state 1 emits nothing


class HtsPhone(NamedTuple):
    name: str
    context: str
    edges_s: list[float]
    """The start of each state, and the end of the last."""

    @property
    def is_pause(self) -> bool:
        return self.name in ("pau", "sil", "sp", "h#", "brth")


def read_labels(path: Path, states: int | None = None) -> list[HtsPhone]:
    """Every phone must have `states` states, or else as many as the first."""
    lines = []  # on which each phone starts
    phones: list[HtsPhone] = []
    previous_end = 0
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        if not (match := _LINE.fullmatch(line.strip())):
            raise CorpusError(f"{where}: expected a start, an end and a label with -phone+ in it")
        start, end, context, name = int(match[1]), int(match[2]), match[3], match[4]
        start *= bool(phones)  # whatever precedes the first label belongs to it
        if start != previous_end or end < start:
            raise CorpusError(
                f"{where}: times {start} to {end} do not follow on from {previous_end}"
            )
        state = int(match[5] or _FIRST_STATE) - _FIRST_STATE
        if state == 0:
            lines.append(where)
            phones.append(HtsPhone(name, context, [start / _UNITS_PER_S]))
        elif not phones or (phones[-1].context, len(phones[-1].edges_s)) != (context, state + 1):
            raise CorpusError(f"{where}: state [{match[5]}] is out of order")
        phones[-1].edges_s.append(end / _UNITS_PER_S)
        previous_end = end
    if not phones:
        raise CorpusError(f"{path}: no labels")
    states = states or len(phones[0].edges_s) - 1
    for phone, where in zip(phones, lines, strict=True):
        if len(phone.edges_s) - 1 != states:
            raise CorpusError(
                f"{where}: a phone of {len(phone.edges_s) - 1} states among phones of {states}"
            )
    return phones
