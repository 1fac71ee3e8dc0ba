"""EPUB, HTML, Markdown and plain text, as blocks of text with offsets into their source."""

import io
from collections.abc import Iterable
from pathlib import Path

from dfsmn_tts.documents import plain
from dfsmn_tts.documents.blocks import Document
from dfsmn_tts.documents.chapters import with_chapters
from dfsmn_tts.documents.gutenberg import without_boilerplate
from dfsmn_tts.errors import TextError
from dfsmn_tts.files import decoded_lines

MAX_BYTES = 2**26  # of markup; the longest novels are a tenth of that
_FORMATS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".epub": "epub",
}


def format_of(path: Path) -> str:
    return _FORMATS.get(path.suffix.lower(), "text")


def read_document(file: io.BufferedReader, name: str, kind: str, encoding: str) -> Document:
    """Plain text is read as it is needed. A parser is imported only for its own `kind`."""
    if kind == "epub":
        from dfsmn_tts.documents.epub import read_epub

        document = read_epub(file if file.seekable() else io.BytesIO(file.read()), name)
        return _arranged(document)
    return parse(decoded_lines(file, name, encoding), name, kind)


def parse(lines: Iterable[str], name: str, kind: str) -> Document:
    if kind == "text":
        return _arranged(Document(plain.blocks(lines)))
    from dfsmn_tts.documents import markup

    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_BYTES:
            raise TextError(f"{name}: {kind} is limited to {MAX_BYTES >> 20} MB")
    return _arranged((markup.read_html if kind == "html" else markup.read_markdown)("".join(parts)))


def _arranged(document: Document) -> Document:
    blocks, credits = without_boilerplate(document.blocks)
    return document._replace(
        blocks=with_chapters(list(blocks) if isinstance(document.blocks, list) else blocks),
        title=credits.get("Title", document.title),
        author=credits.get("Author", document.author),
    )
