"""Tables of recordings and texts: as published, and as spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts.audio_index import AudioIndex
from dfsmn_tts.corpus.layouts.columns import ID_HEADING, TEXT_HEADING, choose_columns, is_label
from dfsmn_tts.corpus.layouts.source import Listed, Source, lines
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

Rows = list[tuple[int, list[str]]]
"""Line numbers and cells."""

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".list")


def delimited(files: list[Path], source: Source) -> Iterator[Listed]:
    for path in files:
        yield from _entries(path, *_parse(read_text(path), source.audio), source)


def file_lists(files: list[Path], source: Source) -> Iterator[Listed]:
    """Tables of any name that list these recordings. Subsets repeat rows, which count once."""
    listed: dict[Listed, None] = {}
    for path in (path for path in files if path.suffix.lower() in _LIST_SUFFIXES):
        _, rows = _parse(path.read_text("utf-8-sig", "replace"), source.audio)
        if _recordings_named(rows, source.audio):
            listed |= dict.fromkeys(delimited([path], source))
    return iter(listed)


def json_lines(files: list[Path], source: Source) -> Iterator[Listed]:
    for path in files:
        records = []
        for place, line in lines(path):
            try:
                records.append((int(place.rpartition(" ")[2]), {**json.loads(line)}))
            except ValueError, TypeError, RecursionError:
                raise CorpusError(f"{place}: not a JSON object") from None
        keys = list(dict.fromkeys(key for _, record in records for key in record))
        rows = [(n, [_cell(record.get(key)) for key in keys]) for n, record in records]
        yield from _entries(path, keys, rows, source)


def _cell(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _entries(path: Path, headings: list[str], rows: Rows, source: Source) -> Iterator[Listed]:
    name, texts, speaker = choose_columns(path, headings, [cells for _, cells in rows], source)
    folder = path.parent.relative_to(source.root).as_posix()
    for number, cells in rows:
        entry: Clip | Skipped
        if len(cells) <= name or (len(cells) == 1 and not source.audio.matches(cells[0])):
            entry = Skipped(f"{path}, line {number}", "no separator between an id and its text")
        elif headings and len(cells) > len(headings):
            entry = Skipped(cells[name], f"{path}, line {number}: too many cells; quote the text")
        else:
            filled = [cells[n] for n in texts if n < len(cells) and cells[n]]
            own = source.audio.exactly(f"{folder}/{cells[name]}") or cells[name]
            entry = source.audio.clip(own, filled[-1] if filled else "")
        yield None if speaker is None else "".join(cells[speaker : speaker + 1]), entry


def _parse(text: str, audio: AudioIndex) -> tuple[list[str], Rows]:
    """The headings, if any, and the rows. The right way to read it names the most recordings."""
    readings = (rows for mark in "|\t;," for rows in _readings(text, mark))
    rows = max(readings, key=lambda rows: _recordings_named(rows, audio))
    header = next((n for n, (_, cells) in enumerate(rows[:10]) if _is_header(cells, audio)), None)
    if header is None:
        return [], rows
    headings = rows[header][1]
    return headings, [row for row in rows[header + 1 :] if row[1] != headings]


def _recordings_named(rows: Rows, audio: AudioIndex) -> int:
    return sum(len(cells) > 1 and any(map(audio.matches, cells)) for _, cells in rows)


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
    numbered = enumerate(io.StringIO(text, newline=None), 1)
    rows = _tidy([(number, _split(line.strip("\n"), mark)) for number, line in numbered], False)
    yield _tidy(_rejoined(rows, mark) if in_text else rows, unquote=True)


def _split(line: str, mark: str) -> list[str]:
    if mark == "|" and re.match(r'"[^"]*\|', line):
        line = ",".join(next(csv.reader([line])))  # a spreadsheet has quoted the whole line
    return line.rstrip(mark + " ").split(mark)


def _rejoined(rows: Rows, mark: str) -> Rows:
    """Puts a text together again, where it was split at its own commas."""
    # A space follows a comma in a sentence. Where that alone gives even rows, it decides.
    unspaced = [(number, re.split(f"{mark}(?! )", mark.join(cells))) for number, cells in rows]
    if len(widths := {len(cells) for _, cells in unspaced}) == 1 and widths != {1}:
        return unspaced
    headings = next((cells for _, cells in rows[:10] if _text_heading(cells) is not None), [])
    body = [cells for _, cells in rows if cells != headings]
    has_last_column = _is_own_column(body, -1)
    if headings:
        before = _text_heading(headings) or 0
        after = len(headings) - before - 1
        if after and not has_last_column:
            return unspaced
    else:
        before = 2 if widths == {1} and _is_own_column(body, 1) else 1
        after = int(has_last_column and min(map(len, body)) > before + 1)
    joined = []
    for number, cells in rows:
        if (end := len(cells) - after) > before:
            cells = [*cells[:before], mark.join(cells[before:end]), *cells[end:]]
        joined.append((number, cells))
    return joined


def _is_own_column(body: list[list[str]], place: int) -> bool:
    """Whether that cell of every row is a name or a number, and so no part of a sentence."""
    if not body or min(map(len, body)) < 3:
        return False
    column = [cells[place].strip() for cells in body]
    return is_label(column) or all(re.fullmatch(r"[\d.]+", cell) for cell in column)


def _tidy(rows: Rows, strip: bool = True, unquote: bool = False) -> Rows:
    kept = [(n, cells) for n, cells in rows if any(cell.strip(" ,;") for cell in cells)]
    kept = [(n, cells) for n, cells in kept if not cells[0].startswith(("sep=", "# "))]
    if unquote:
        kept = [(n, list(map(_unquoted, cells))) for n, cells in kept]
    return [(n, [cell.strip() for cell in cells]) for n, cells in kept] if strip else kept


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _text_heading(cells: list[str]) -> int | None:
    names = [cell.strip(' "') for cell in cells]
    is_header = any(map(ID_HEADING.fullmatch, names))
    return next(
        (n for n, name in enumerate(names) if is_header and TEXT_HEADING.fullmatch(name)), None
    )


def _is_header(cells: list[str], audio: AudioIndex) -> bool:
    parts = [part for cell in cells for part in re.split("[,;]", cell)]
    named = any(TEXT_HEADING.fullmatch(part) or ID_HEADING.fullmatch(part) for part in parts)
    return len(cells) > 1 and named and not any(map(audio.matches, cells))
