"""SSML to marked text. The markup becomes plain text and notes on it, so rules see past tags."""

import re
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.parsers import expat

from dfsmn_tts.errors import TextError
from dfsmn_tts.runtime import ssml_values
from dfsmn_tts.runtime.marked_text import LeftOut, MarkedText, MarkedWord, PlacedMark, Settings
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.text.words import Break, Token, Word

MAX_DEPTH, MAX_CHARACTERS = 100, 10_000_000

_STRUCTURE = {"p": Break.PARAGRAPH, "s": Break.SENTENCE}
_REPLACED = {"sub": "alias", "phoneme": "ph", "say-as": "interpret-as"}
_MARKS = {"mark": "name", "bookmark": "mark"}
_UNSPOKEN = ("desc", "meta", "metadata", "lexicon")
_TRANSPARENT = ("speak", "audio", "lookup", "par", "seq", "media")
_SEPARATE = ("token", "w", "voice", "lang", "media")  # no word runs on across their edges
_SPACE = re.compile(r"\s")


class _Open(NamedTuple):
    name: str
    attributes: Mapping[str, str]
    settings: Settings
    first: int
    """Where its content starts in the plain text."""


class _Event(NamedTuple):
    """Between two words: a break in seconds, the end of a structure, or a mark's name."""

    position: int
    value: float | Break | str


def read_ssml(source: str, front_end: FrontEnd, settings: Settings, mean_hz: float) -> MarkedText:
    if len(source) > MAX_CHARACTERS:
        raise TextError(f"SSML is limited to {MAX_CHARACTERS:,} characters")
    document = _Document(source, front_end, settings, mean_hz)
    events = deque(document.events)
    left_out: list[LeftOut] = []

    def leave_out(word: Word) -> None:
        start, end = document.starts[word.start], document.ends[word.end - 1]
        left_out.append(LeftOut(source[start:end], start, end))

    words = front_end.words("".join(document.plain), left_out=leave_out)
    first = next(words, None)
    lead_s, _, marks = _between(events, first.start if first else len(document.plain) + 1)
    final_marks: list[PlacedMark] = [] if first else marks

    def marked_words(marks: list[PlacedMark]) -> Iterator[MarkedWord]:
        following = first
        while word := following:
            following = next(words, None)
            start, punctuation = word.start, word.tokens[-1].break_after
            if start in document.replacements:
                word.tokens, word.caption = document.replacements[start], ""
            word.start, word.end = document.starts[start], document.ends[word.end - 1]
            word.text = source[word.start : word.end]
            end = following.start if following else len(document.plain) + 1
            pause_s, structure, later = _between(events, end)
            if pause_s == 0 and Break.SENTENCE not in punctuation | structure:
                pause_s, punctuation = None, Break.NONE
            word.tokens[-1].break_after = punctuation | structure
            yield MarkedWord(word, document.settings_at(start), pause_s, marks)
            marks = later
        if first:
            final_marks.extend(marks)

    return MarkedText(marked_words(marks), lead_s, final_marks, left_out=left_out)


def _between(events: deque[_Event], end: int) -> tuple[float | None, Break, list[PlacedMark]]:
    """Takes the events up to `end`: their pause, the structure that ends, and the marks."""
    pause_s, structure, marks = None, Break.NONE, []
    while events and events[0].position <= end:
        value = events.popleft().value
        if isinstance(value, str):
            marks.append(PlacedMark(value, pause_s))
        elif isinstance(value, Break):
            structure |= value
        else:
            marks = [PlacedMark(name, after_s or 0.0) for name, after_s in marks]
            pause_s = (pause_s or 0.0) + value
    return pause_s, structure, marks


class _Document:
    def __init__(
        self, source: str, front_end: FrontEnd, settings: Settings, mean_hz: float
    ) -> None:
        self.plain: list[str] = []
        self.starts, self.ends = array("q"), array("q")  # in the source, of each plain character
        self.events: list[_Event] = []
        self.replacements: dict[int, list[Token]] = {}
        self._changes, self._settings = [0], [settings]
        self._source, self._front_end, self._mean_hz = source, front_end, mean_hz
        self._open = [_Open("", {}, settings, 0)]
        self._silence_s = 0.0  # since the last word
        self._skipped = len(source) - len(source.lstrip("\ufeff \t\r\n"))
        self._bytes = source[self._skipped :].encode(errors="replace")
        self._byte, self._character = 0, self._skipped
        self._parse()

    def settings_at(self, position: int) -> Settings:
        return self._settings[bisect_right(self._changes, position) - 1]

    def _parse(self) -> None:
        parser = self._parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.SkippedEntityHandler = _refuse_entity
        try:
            parser.Parse(self._bytes, True)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            if not self._bytes.startswith(b"<"):
                reason += "; SSML goes inside <speak>"
            raise self._located(reason, max(0, parser.ErrorByteIndex)) from None
        except TextError as error:
            raise self._located(str(error), self._byte) from None

    def _located(self, reason: str, byte: int) -> TextError:
        before = self._source[: self._skipped] + self._bytes[:byte].decode(errors="ignore")
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        return TextError(f"SSML line {line}, column {column}: {reason}")

    def _offset(self) -> int:
        """Where the parser is, in characters of the source."""
        byte = self._parser.CurrentByteIndex
        self._character += len(self._bytes[self._byte : byte].decode())
        self._byte = byte
        return self._character

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        offset, outer = self._offset(), self._open[-1]
        attributes = {k: v.strip() for k, v in attributes.items() if ":" not in k and k != "xmlns"}
        if (name == "speak") != (len(self._open) == 1):
            raise TextError("<speak> must be the outermost element, and only that")
        if len(self._open) > MAX_DEPTH:
            raise TextError(f"elements nest more than {MAX_DEPTH} deep")
        if outer.name in (*_REPLACED, "break", *_MARKS):
            raise TextError(f"<{outer.name}> cannot hold <{name}>")
        settings = outer.settings
        if outer.name in _UNSPOKEN:
            name = outer.name
        elif name == "prosody":
            settings = ssml_values.with_prosody(
                settings, self._settings[0], attributes, self._mean_hz
            )
        elif name == "emphasis":
            settings = ssml_values.with_emphasis(settings, attributes).held_in_range()
        elif name == "break":
            self._break(ssml_values.break_seconds(attributes), offset)
        elif name in _MARKS:
            self._event(_required(name, attributes, _MARKS[name]), " ", offset)
        elif name in _STRUCTURE:
            self._event(_STRUCTURE[name], "\t", offset)
        elif name in _REPLACED:
            _required(name, attributes, _REPLACED[name])
        elif name not in (*_UNSPOKEN, *_TRANSPARENT, *_SEPARATE) and ":" not in name:
            raise TextError(f"<{name}> is not an SSML element")
        if name in _SEPARATE:
            self._append(" ", offset, offset)
        self._open.append(_Open(name, attributes, settings, len(self.plain)))
        self._note_settings()

    def _end(self, _: str) -> None:
        offset, element = self._offset(), self._open.pop()
        if element.name in _REPLACED:
            self._replace(element, offset)
        elif element.name in _STRUCTURE:
            self._event(_STRUCTURE[element.name], "\t", offset)
        elif element.name in _SEPARATE:
            self._append(" ", offset, offset)
        self._note_settings()

    def _text(self, text: str) -> None:
        offset = self._offset()
        if self._open[-1].name in _UNSPOKEN:
            return
        if any(map(str.isalnum, text)):
            self._silence_s = 0.0
        if self._source.startswith("&", offset) and len(text) == 1:  # a character reference
            self._append(
                _SPACE.sub(" ", text), offset, self._source.find(";", offset) + 1 or offset + 1
            )
        else:
            self.plain.extend(_SPACE.sub(" ", text))
            self.starts.extend(range(offset, offset + len(text)))
            self.ends.extend(range(offset + 1, offset + len(text) + 1))

    def _append(self, text: str, start: int, end: int) -> None:
        self.plain.extend(text)
        self.starts.extend([start] * len(text))
        self.ends.extend([end] * len(text))

    def _break(self, seconds: float, offset: int) -> None:
        self._silence_s += seconds
        if self._silence_s > ssml_values.MAX_BREAK_S:
            raise TextError(f"a pause lasts at most {ssml_values.MAX_BREAK_S:.0f} s")
        self._event(seconds, "\t", offset)

    def _event(self, value: float | Break | str, separator: str, offset: int) -> None:
        self._append(separator, offset, offset)
        self.events.append(_Event(len(self.plain), value))

    def _note_settings(self) -> None:
        if self._open[-1].settings != self._settings[-1]:
            self._changes.append(len(self.plain))
            self._settings.append(self._open[-1].settings)

    def _replace(self, element: _Open, offset: int) -> None:
        first, attributes, front_end = element.first, element.attributes, self._front_end
        content = "".join(self.plain[first:]).strip()
        start, end = (self.starts[first], self.ends[-1]) if content else (offset, offset)
        del self.plain[first:], self.starts[first:], self.ends[first:]
        if element.name == "phoneme":
            alphabet = attributes.get("alphabet", "ipa").lower()
            tokens = front_end.from_phones(content, attributes["ph"], alphabet)
        elif element.name == "sub":
            tokens = [
                token for word in front_end.words(attributes["alias"]) for token in word.tokens
            ]
        else:
            tokens = front_end.say_as(
                content, attributes["interpret-as"], attributes.get("format", "")
            )
        if tokens:
            self._append(" ", start, start)
            self.replacements[len(self.plain)] = tokens
            self._append(front_end.stand_in, start, end)
            self._append(" ", end, end)


def _required(element: str, attributes: Mapping[str, str], name: str) -> str:
    if name not in attributes:
        raise TextError(f"<{element}> needs the attribute {name}")
    return attributes[name]


def _refuse_entity(name: str, *_: object) -> None:
    raise TextError(f"entities such as {name!r} are not allowed")
