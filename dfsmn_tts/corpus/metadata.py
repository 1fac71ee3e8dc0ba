"""`metadata.csv`, as LJ Speech and Piper write it, and as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from dfsmn_tts.corpus.audio_index import AudioIndex
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

Rows = list[tuple[int, list[str]]]
"""Line numbers and cells."""

_ID_HEADING = re.compile(
    r"(?i)(clip|utt(erance)?|audio|wav|file)?[ _-]?(id|file|name|path|filename)|audio|wav|clip"
)
_TEXT_HEADING = re.compile(
    r"(?i)((normali[sz]ed|raw)[ _-]?)?(text|transcript(ion)?|sentence|prompt)|normali[sz]ed"
)
_SPEAKER_HEADING = re.compile(r"(?i)speaker([ _-]?(id|name))?")


def read_metadata(path: Path, audio: AudioIndex) -> Iterator[Clip | Skipped]:
    text = read_text(path)

    def found(rows: Rows) -> int:
        return sum(len(cells) > 1 and any(map(audio.matches, cells)) for _, cells in rows)

    # The right way to read the file is the one that names the most recordings.
    rows = max((rows for mark in "|\t;," for rows in _readings(text, mark)), key=found)
    header = next((n for n, (_, cells) in enumerate(rows[:10]) if _is_header(cells, audio)), None)
    headings = [] if header is None else rows[header][1]
    rows = [row for row in rows[0 if header is None else header + 1 :] if row[1] != headings]
    name, texts, speaker = _columns(headings, rows)
    speakers = {cells[speaker] for _, cells in rows if speaker is not None and speaker < len(cells)}
    if len(speakers) > 1:
        raise CorpusError(f"{path}: it has {len(speakers)} speakers; keep the rows of one")
    for number, cells in rows:
        if len(cells) <= name or (len(cells) == 1 and not audio.matches(cells[0])):
            yield Skipped(f"{path}, line {number}", "no separator between an id and its text")
        else:
            filled = [cells[n] for n in texts if n < len(cells) and cells[n]]
            yield audio.clip(cells[name], filled[-1] if filled else "")


def _readings(text: str, mark: str) -> Iterator[Rows]:
    """The file as strict CSV, if it is that; then line by line, where quotes need not balance."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=mark, strict=True)
    try:
        rows = _tidy([(reader.line_num, cells) for cells in reader], strip=False)
    except csv.Error:
        rows = []
    in_text = mark in ",;"
    splits_sentences = in_text and any(cell[:1] == " " for _, cells in rows for cell in cells[2:])
    if len({len(cells) for _, cells in rows}) == 1 and not splits_sentences:
        yield _tidy(rows)
    lines = enumerate(io.StringIO(text, newline=None), 1)
    yield _tidy([(number, _split(line.strip("\n"), mark, in_text)) for number, line in lines])


def _split(line: str, mark: str, in_text: bool) -> list[str]:
    if mark == "|" and re.match(r'"[^"]*\|', line):
        line = ",".join(next(csv.reader([line])))  # a spreadsheet has quoted the whole line
    cells = line.rstrip(mark + " ").split(mark, 1 if in_text else -1)
    quoted = (re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell) for cell in cells)
    return [q[1].replace('""', '"') if q else cell for q, cell in zip(quoted, cells, strict=True)]


def _tidy(rows: Rows, strip: bool = True) -> Rows:
    kept = [(n, cells) for n, cells in rows if any(cell.strip(" ,;") for cell in cells)]
    kept = [(n, cells) for n, cells in kept if not cells[0].startswith(("sep=", "# "))]
    return [(n, [cell.strip() for cell in cells]) for n, cells in kept] if strip else kept


def _is_header(cells: list[str], audio: AudioIndex) -> bool:
    named = any(_TEXT_HEADING.fullmatch(part) for cell in cells for part in re.split("[,;]", cell))
    return len(cells) > 1 and named and not any(map(audio.matches, cells))


def _columns(headings: list[str], rows: Rows) -> tuple[int, list[int], int | None]:
    """Of the id, of the texts (the last that is filled counts), and of the speaker."""

    def named(pattern: re.Pattern[str]) -> list[int]:
        return [n for n, heading in enumerate(headings) if pattern.fullmatch(heading)]

    if texts := sorted(named(_TEXT_HEADING), key=lambda n: "normali" in headings[n].lower()):
        return next(iter(named(_ID_HEADING)), 0), texts, next(iter(named(_SPEAKER_HEADING)), None)
    wide = [cells for _, cells in rows if len(cells) >= 3]
    for column in (1, 2):
        labels = [cells[column] for cells in wide if cells[column]]
        repeats = 2 * len(set(labels)) <= len(labels)
        if (
            labels
            and repeats
            and 2 * len(set(labels)) <= len({cells[3 - column] for cells in wide})
        ):
            return 0, [3 - column], column
    return 0, [1, 2], None
