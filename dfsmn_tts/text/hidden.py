"""Blanks out what no one would read aloud: a model's thoughts, code, styles and front matter.

These can be of any length, so the rules, which see a small window, could not find their ends.
"""

import re
from collections.abc import Iterable, Iterator

CODE_BLOCK = "␂"
"""Stands where code was. Each language has its words for it."""

_TAGS = "|".join(
    """a abbr b blockquote body br button center code del details div em font footer form h[1-6]
    head header hr html i img input ins kbd li link main mark meta nav ol p pre s section small
    span strong sub summary sup table tbody td th thead title tr u ul""".split()
)
TAG = (
    rf"(?i:<[!?][a-z][^<>]{{0,200}}>|</?(?:{_TAGS})\s?/?>|</[\w:-]{{1,30}}>"
    r"|<[a-z][\w:-]{0,30}(?:\s+(?:[a-z]{1,12}\s)?[\w:-]{1,30}=[^<>]{1,300}|\s?/)>)"
)
"""The pattern of an HTML tag, which `x<y and y>z` does not fit."""

_OPENING = re.compile(
    r"(?:(?<![^\n>])[ \t]{0,8}(?:<(?P<tag>think|thinking|style|script)\b[^<>\n]{0,100}>(?! [a-z])"
    r"|(?P<comment><!--)|(?P<fence>```|~~~)(?=[`~]{0,5}[\w+#. -]{0,30}\r?\n)))"
    r"|(?P<front>(?<=\A\n)---(?=[ \t\r]{0,8}\n[\w-]{1,30}: ))"
)
_UNDECIDED = re.compile(
    r"(?<![^\n>])[ \t]{0,8}(?:<[^<>\n]{0,110}(?:> ?)?|[`~][^\n]{0,40}|)\Z"
    r"|(?<=\A\n)-[-\s\w:]{0,44}\Z"
)
_CLOSINGS = {"comment": "-->", "front": "\n---"}


def masked(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, with the same offsets. Only what may begin such a part is held back."""
    text, closing = "\n", ""  # its first character has been passed on, and is there to look back at
    for piece in _with_end(pieces):
        text, shown = text + (piece or ""), []
        while len(text) > 1:
            if closing:
                found = text.find(closing, 1)
                end = found + len(closing) if found >= 0 else len(text) - bool(piece) * len(closing)
                shown.append(" " * max(0, end - 1))
                text = ">" + text[max(1, end) :]
                if found < 0:
                    break
                closing = ""
                continue
            held = _UNDECIDED.search(text, max(1, len(text) - 130)) if piece else None
            end = held.start() if held else len(text)
            if not (opening := _OPENING.search(text, 1)) or opening.start() >= end:
                shown.append(text[1:end])
                text = text if end == 1 else text[end - 1].replace("\n", ">") + text[end:]
                break
            mark = CODE_BLOCK if opening["fence"] else ""
            shown += [text[1 : opening.start()], mark.ljust(len(opening[0]))]
            closing = (
                _CLOSINGS.get(opening.lastgroup or "") or opening["fence"] or f"</{opening['tag']}>"
            )
            text = ">" + text[opening.end() :]
        yield "".join(shown)


def _with_end(pieces: Iterable[str]) -> Iterator[str | None]:
    yield from filter(None, pieces)
    yield None
