"""One HTML file that holds a comparison whole: its table, figures, audio and a listening test."""

import base64
import hashlib
import io
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

import soundfile

_TEMPLATE = Path(__file__).with_name("report.html")


def page(
    method: str,
    tables: Mapping[str, tuple[Sequence[str], Sequence[Sequence[str]]]],
    figures: Mapping[str, bytes],
    sentences: Sequence[tuple[str, Mapping[str, Path]]],
) -> str:
    """Each of `sentences` is a text, and each model's recording of it."""
    images = "".join(
        f"<h2>{name.replace('_', ' ').capitalize()}</h2>"
        f'<img alt="A plot: {name.replace("_", " ")}" src="{_data("image/png", image)}">\n'
        for name, image in figures.items()
    )
    listening = "".join(
        f'<section class="sentence"><h3>{escape(text)}</h3>'
        f"{''.join(map(_player, files.items()))}</section>\n"
        for text, files in sentences
    )
    template = Template(_TEMPLATE.read_text(encoding="utf-8"))
    return template.substitute(
        method=escape(method),
        tables="".join(_table(title, *cells) for title, cells in tables.items()),
        images=images,
        listening=listening,
        key=hashlib.sha256(listening.encode()).hexdigest()[:16],
    )


def _table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    worded = (["unlimited" if cell == "inf" else cell for cell in row] for row in rows)
    lines = _row("th", headings) + "".join(_row("td", row) for row in worded)
    return f'<h2>{escape(title)}</h2><div class="wide"><table>{lines}</table></div>\n'


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"


def _player(named: tuple[str, Path]) -> str:
    name, path = named
    buffer = io.BytesIO()
    soundfile.write(buffer, *soundfile.read(path, dtype="int16"), format="FLAC")
    source = _data("audio/flac", buffer.getvalue())
    audio = f'<audio controls preload="none" data-model="{escape(name)}" src="{source}"></audio>'
    return f"<label>{escape(name)}{audio}</label>"


def _data(kind: str, contents: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(contents).decode()}"
