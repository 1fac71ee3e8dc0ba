"""Which column of a table is the recording, the text and the speaker: by heading, or evidence."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.layouts.source import Source
from dfsmn_tts.errors import CorpusError, DfsmnError

Table = Sequence[Sequence[str]]

ID_HEADING = re.compile(
    r"(?i)(clip|utt(erance)?|audio|wav|file)?[ _-]?(id|file|name|path|file_?(name|path))"
    r"|audio|wav|clip|recording"
)
TEXT_HEADING = re.compile(
    r"(?i)((normali[sz]ed|raw)[ _-]?)?(text|transcript(ion)?|sentence|prompt|words|script)"
    r"([ _-]?normali[sz]ed)?|normali[sz]ed"
)
_SPEAKER_HEADING = re.compile(r"(?i)(speaker|spk|client|reader|voice)([ _-]?(id|name))?")
_LANGUAGE_CODE = re.compile(r"(?i)(en|zh|ja|jp|ko|de|fr|es|it|pt|ru|yue)([_-][a-z]{2})?")
_PHONETIC = re.compile(
    r"[ˈˌː]|\b([A-Z]{2}[012]|[a-z]{1,6}[1-5])\b.*\b([A-Z]{2}[012]|[a-z]{1,6}[1-5])\b"
)
_SCRIPTS = {"en": re.compile("[A-Za-z]"), "zh": re.compile("[㐀-鿿]")}
_LETTER = re.compile(r"[^\W\d_]")
_SAMPLE, _FEWEST_TIMED = 200, 8


class Columns(NamedTuple):
    audio: int
    texts: list[int]
    """The last that is filled counts, as LJ Speech's normalised text does."""
    speaker: int | None


def choose_columns(path: Path, headings: Sequence[str], rows: Table, source: Source) -> Columns:
    def named(pattern: re.Pattern[str]) -> list[int]:
        return [n for n, heading in enumerate(headings) if pattern.fullmatch(heading)]

    width = max(map(len, rows), default=0)
    cells = [[row[n] if n < len(row) else "" for row in rows] for n in range(width)]
    found = [sum(bool(source.audio.matches(cell)) for cell in column) for column in cells]
    audio = max(range(width), key=lambda n: (found[n], n in named(ID_HEADING)), default=0)
    others = [n for n in range(width) if n != audio and any(cells[n])]
    labels = [n for n in others if is_label(cells[n])]
    if (given := source.choices.text_column) is not None:
        if given - 1 not in others:
            raise CorpusError(f"{path}: column {given} is empty, or is that of the recordings")
        texts = [given - 1]
    elif not (texts := sorted(named(TEXT_HEADING), key=lambda n: "normali" in headings[n].lower())):
        others = [n for n in others if n not in named(_SPEAKER_HEADING)]
        prose = {n: cells[n] for n in others if _is_prose(cells[n], source.choices.language)}
        varied = {n: column for n, column in prose.items() if n not in labels}
        texts = (
            others
            if len(others) < 2 and not headings
            else _by_evidence(varied or prose, cells[audio], source)
        )
        if others and not texts:
            shown = "; ".join(f"{n + 1} is {next(filter(None, cells[n]))[:30]!r}" for n in others)
            raise CorpusError(
                f"{path}: cannot tell which column is the text ({shown}); "
                "give its number with --text-column, or the language with --lang"
            )
    unnamed = [n for n in labels if n not in texts and not all(map(_is_no_name, cells[n]))]
    return Columns(audio, texts, next(iter(named(_SPEAKER_HEADING) if headings else unnamed), None))


def is_label(column: Sequence[str]) -> bool:
    """Whether it repeats a few short values, as names of speakers do."""
    values = list(filter(None, column))
    is_short = all(len(value.split()) <= 3 and value[-1] not in ".?!。？！" for value in values)
    return is_short and 2 * len(set(values)) <= len(values)


def _is_no_name(cell: str) -> bool:
    return not cell or bool(_LANGUAGE_CODE.fullmatch(cell) or re.fullmatch(r"\d+[.,]\d+", cell))


def _is_prose(column: Sequence[str], language: str) -> bool:
    script, values = _SCRIPTS.get(language, _LETTER), list(filter(None, column))[:_SAMPLE]
    plain = [
        value
        for value in values
        if 2 * len(script.findall(value)) > len(_LETTER.findall(value))
        and not _PHONETIC.search(value[:300])
    ]
    return 2 * len(plain) > len(values)


def _by_evidence(texts: dict[int, list[str]], names: Sequence[str], source: Source) -> list[int]:
    """Versions of one text go together. Of different ones, one alone must grow with the audio."""
    if all(_are_versions(one, other) for one, other in combinations(texts.values(), 2)):
        return list(texts)
    seconds = {}
    for row, name in enumerate(names[:_SAMPLE]):
        for clip in source.audio.matches(name)[:1]:
            with suppress(DfsmnError, OSError):  # the checks name such clips
                seconds[row] = io.duration_s(source.audio.by_id[clip])
    if len(seconds) < _FEWEST_TIMED:
        return []
    growth = {}
    for number, column in texts.items():
        with np.errstate(all="ignore"):
            lengths = [len(column[row]) for row in seconds]
            growth[number] = np.nan_to_num(np.corrcoef(lengths, list(seconds.values()))[0, 1])
    best = max(growth, key=growth.__getitem__)
    versions = [n for n in texts if _are_versions(texts[n], texts[best])]
    rival = max((growth[n] for n in texts if n not in versions), default=0)
    return versions if growth[best] > max(0.5, rival + 0.3) else []


def _are_versions(one: Sequence[str], other: Sequence[str]) -> bool:
    pairs = [(a.lower(), b.lower()) for a, b in zip(one, other, strict=True) if a and b][:30]
    alike = [SequenceMatcher(None, a[:150], b[:150]).ratio() > 0.8 for a, b in pairs]
    return 2 * sum(alike) >= len(pairs) > 0
