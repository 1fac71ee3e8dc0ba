"""HTML, and Markdown by way of it."""

import html
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from itertools import accumulate

from dfsmn_tts.documents.blocks import Block, Document, Kind, Run
from dfsmn_tts.text.hidden import CODE_BLOCK, masked

_UNREAD_TAGS = set("script style nav svg template noscript rt del s strike select".split())
_UNREAD_ROLES = set(
    """noteref footnote footnotes endnote endnotes rearnote rearnotes backlink pagebreak page-list
    toc landmarks loi lot index cover titlepage halftitlepage imprint colophon copyright-page
    navigation pagenum pageno fnanchor pg-boilerplate""".split()
)
_KINDS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Kind.HEADING),
    **dict.fromkeys(("li", "tr", "dt", "dd"), Kind.ITEM),
    **dict.fromkeys(
        """p div pre blockquote section article header footer main aside figure figcaption
        caption table ul ol dl body address hgroup center details summary""".split(),
        Kind.PARAGRAPH,
    ),
}
_EMPHASES = {"em", "i", "strong", "b"}
_VOID = set("area base br col embed hr img input link meta source track wbr".split())
_FOOTNOTE_MARK = re.compile(r"\[?(\d{1,3}|[*†‡])\]?")
_MOSTLY_LINKS = 0.8


def read_html(source: str, offset: int = 0) -> Document:
    parser = _Parser(source, offset)
    parser.feed(source)
    parser.close()
    parser.end_block()
    return Document(parser.blocks, " ".join(parser.title.split()), parser.author)


def read_markdown(source: str) -> Document:
    from markdown_it import MarkdownIt

    # Without escapes, LaTeX keeps its backslashes. Code is read as its mask, and so is not parsed.
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("escape")
    shown = "".join(masked([re.sub(r"\r(?!\n)", "\n", source)]))
    shown = re.sub(r"(?m)^\[\^[^\]\n]+\]:.*|\[\^[^\]\n]+\]", lambda note: " " * len(note[0]), shown)
    return Document(list(_placed_in(shown, read_html(markdown.render(shown)).blocks)))


def _placed_in(source: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """markdown-it keeps no offsets inside a line, so each run is looked for after the last."""
    place = 0
    for block in blocks:
        runs = []
        for run in block.runs:
            typed = run.text.replace("\n", " ")
            window = source[place : place + len(typed) + 2000].replace("\n", " ")
            found = window.find(typed) if typed.strip(" \t|") else -1
            start, place = (
                (place, place) if found < 0 else (place + found, place + found + len(typed))
            )
            runs.append(run._replace(start=start, end=place))
        yield block._replace(runs=runs)


class _Parser(HTMLParser):
    def __init__(self, source: str, offset: int) -> None:
        super().__init__(convert_charrefs=False)  # so that each run has its own offset
        self.blocks: list[Block] = []
        self.title = self.author = ""
        self._line_starts = list(
            accumulate((len(n) + 1 for n in source.split("\n")), initial=offset)
        )
        self._runs: list[Run] = []
        self._kind, self._level, self._linked = Kind.PARAGRAPH, 0, 0
        self._open = dict.fromkeys(("a", "pre", "sup", "title", "li", "tr", *_EMPHASES), 0)
        self._unread, self._unread_depth = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if self._unread_depth:
            self._unread_depth += tag == self._unread
        elif tag not in _VOID and _is_unread(tag, given):
            self._unread, self._unread_depth = tag, 1
        elif tag == "code" and self._open["pre"]:
            self._add(CODE_BLOCK, 0)
            self._unread, self._unread_depth = tag, 1
        else:
            self._start(tag, given)

    def _start(self, tag: str, given: dict[str, str]) -> None:
        if tag in _KINDS and not (_KINDS[tag] is Kind.PARAGRAPH and self._open["tr"]):
            self.end_block()
            self._kind = Kind.ITEM if tag == "p" and self._open["li"] else _KINDS[tag]
            self._level = int(tag[1]) if self._kind is Kind.HEADING else 0
        elif tag == "hr":
            self.end_block()
            self.blocks.append(Block(Kind.SCENE_BREAK))
        elif tag in ("br", "td", "th") or tag in _KINDS:
            self._add({"br": "\n", "td": " | ", "th": " | "}.get(tag, " "), 0)
        elif tag == "meta" and given.get("name", "").lower() in ("author", "dc.creator"):
            self.author = given.get("content", "")
        if tag in ("a", "li", "tr"):  # these are often left open
            self._open[tag] = int(
                tag != "a" or bool(re.match(r"[^:]*(#|\.x?html?$)", given.get("href", "")))
            )
        elif tag in self._open:
            self._open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if self._unread_depth:
            self._unread_depth -= tag == self._unread
            return
        closed = {"table": "tr", "ul": "li", "ol": "li"}.get(tag, tag)
        if self._open.get(closed):
            self._open[closed] -= 1
        if tag in _KINDS and not self._open["tr"]:
            self.end_block()

    def handle_data(self, data: str) -> None:
        self._take(data, len(data))

    def handle_entityref(self, name: str) -> None:
        self._take(html.unescape(f"&{name};").removesuffix(";") or ";", len(name) + 2)

    def handle_charref(self, name: str) -> None:
        self._take(html.unescape(f"&#{name[:10]};"), len(name) + 3)

    def _take(self, text: str, length: int) -> None:
        if self._unread_depth:
            return
        if self._open["title"]:
            self.title += text
        elif self._open["pre"]:
            self._add_preformatted(text)
        elif not self._is_footnote_mark(text):
            self._linked += len(text.strip()) if self._open["a"] else 0
            is_power = self._open["sup"] and text.isdigit()
            self._add(f"^{text}" if is_power else re.sub(r"\s", " ", text), length)

    def _is_footnote_mark(self, text: str) -> bool:
        """A raised number is a power only after a digit, a bracket or a short symbol."""
        if not _FOOTNOTE_MARK.fullmatch(text.strip()) or not self._runs:
            return False
        before = self._runs[-1].text[-4:]
        if self._open["a"]:
            return bool(self._open["sup"] or text.startswith("[") or before[-1:].strip())
        return bool(self._open["sup"]) and not re.search(r"(\d|\)|\b[A-Za-z]{1,2})$", before)

    def _add_preformatted(self, text: str) -> None:
        done = 0
        for number, part in enumerate(re.split(r"(\n\s*\n)", text)):
            self.end_block() if number % 2 else self._add(part, len(part), done)
            done += len(part)

    def _add(self, text: str, length: int, shift: int = 0) -> None:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column + shift
        self._runs.append(Run(text, start, start + length, any(map(self._open.get, _EMPHASES))))

    def end_block(self) -> None:
        block = Block(self._kind, self._runs, self._level)
        if size := sum(len(run.text.strip()) for run in self._runs):
            is_contents = self._kind is not Kind.HEADING and self._linked > _MOSTLY_LINKS * size
            self.blocks.append(block._replace(kind=Kind.CONTENTS) if is_contents else block)
        self._runs, self._kind, self._level, self._linked = [], Kind.PARAGRAPH, 0, 0


def _is_unread(tag: str, given: dict[str, str]) -> bool:
    roles = " ".join(given.get(name, "") for name in ("epub:type", "role", "class")).lower().split()
    is_hidden = "hidden" in given or "display:none" in given.get("style", "").replace(" ", "")
    return (
        is_hidden
        or tag in _UNREAD_TAGS
        or any(r.removeprefix("doc-") in _UNREAD_ROLES for r in roles)
    )
