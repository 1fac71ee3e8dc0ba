"""A user's own pronunciations. What a reading may look like is up to the language."""

import csv
import re
from collections.abc import Mapping
from typing import NamedTuple

from dfsmn_tts.errors import TextError
from dfsmn_tts.files import StrPath, read_text

MAX_ENTRY = 200  # characters
_TITLE_ROWS = 3


class Entry(NamedTuple):
    reading: str
    source: str
    """The file and line, for error messages."""


Lexicon = Mapping[str, Entry]
LexiconSource = StrPath | Mapping[str, str] | None

_HEADING = re.compile(
    r"(?i)pronunciation|phones|phonemes|reading|respelling|pinyin|ipa|arpabet|say( as)?|sounds like"
    r"|replacement|alias|读音|拼音"
)
# Up to the first separator, where a reading has none before it. A colon needs its space.
_SEPARATOR = re.compile(r"""(?:"[^"]*"|[^,;=/\d]+?|\S+?)\s*([,;=]|:(?= ))""")


def load_lexicon(source: LexiconSource) -> dict[str, Entry]:
    """From a mapping of words to readings, or from a file with one word and reading a line."""
    if source is None or isinstance(source, Mapping):
        rows = [(word, reading, "lexicon") for word, reading in (source or {}).items()]
    else:
        rows = _read_rows(source)
    lexicon: dict[str, Entry] = {}
    for word, reading, where in rows:
        if not word or not reading.strip():
            raise TextError(f"{where}: {word or reading!r} needs a word and then its reading")
        if word in lexicon and lexicon[word].reading != reading:
            raise TextError(f"{where}: {word!r} has another reading at {lexicon[word].source}")
        lexicon[word] = Entry(reading, where)
    return lexicon


def _read_rows(path: StrPath) -> list[tuple[str, str, str]]:
    rows: list[tuple[str, str, str]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        line, where = line.strip(), f"{path}, line {number}"
        if len(line) > MAX_ENTRY and not line.startswith("#"):
            raise TextError(f"{where}: longer than {MAX_ENTRY} characters")
        if not line.strip(',;"\t') or re.match(r"#(?!\w+\t)|;;;|sep=.$", line):
            continue
        word, *reading = _cells(re.sub(r"\s+#\s.*", "", line))
        if not rows and _HEADING.fullmatch(word) and reading[:1] in (["word"], ["Word"]):
            raise TextError(f"{where}: the word goes in the first column, and its reading after")
        if len(rows) <= _TITLE_ROWS and reading and _HEADING.fullmatch(reading[0]):
            rows.clear()  # what stands above the headings is a title
            continue
        if not re.fullmatch(r".+\(\d+\)", word):  # CMUdict's way to list a further reading
            # Further columns are notes, unless each holds one phone.
            is_phones = all(re.fullmatch(r"[A-Z]{1,2}\d?|[a-z]{1,6}\d", cell) for cell in reading)
            rows.append((word, " ".join(reading if is_phones else reading[:1]), where))
    return rows


def _cells(line: str) -> list[str]:
    found = _SEPARATOR.match(line)
    separator = "\t" if "\t" in line else found[1] if found else "=" if " = " in line else None
    if separator != "\t" and found and "  " in found[0].strip(" ,;=:"):
        separator = None  # columns lined up with spaces
    if separator is None:
        return line.split(None, 1)
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()] or [""]
