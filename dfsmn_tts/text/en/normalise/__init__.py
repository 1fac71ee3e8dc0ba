"""Text as typed to the words that are said. Rules are tried in the order listed here."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dfsmn_tts.text.en.normalise import (
    abbreviations,
    addresses,
    dates,
    durations,
    formulas,
    identifiers,
    letters,
    numbers,
    quantities,
    symbols,
)
from dfsmn_tts.text.en.normalise.gaps import INTERJECTIONS, break_between
from dfsmn_tts.text.rules import Rule, first_reading
from dfsmn_tts.text.words import Break

_AT_DIGIT = (
    *(symbols.footnote_mark, addresses.web_address, dates.year_first, dates.year_last),
    *(addresses.telephone, identifiers.serial, identifiers.clause, numbers.grouped_code),
    *(numbers.dotted, numbers.spaced_thousands, dates.day_first, dates.without_year),
    *(
        dates.month_and_year,
        dates.hour_range,
        durations.with_colons,
        durations.lap_time,
        dates.time,
    ),
    *(dates.verse, durations.with_letters, durations.angle, durations.shillings),
    *(addresses.house_number, addresses.zip_code, quantities.money_after, identifiers.labelled),
    *(numbers.ordinal, numbers.decade, quantities.height, numbers.scientific, quantities.measure),
    *(quantities.dimensions, quantities.suffixed, quantities.inches_or_feet, numbers.rating),
    *(numbers.fraction, numbers.number_range, numbers.ratio, numbers.decimal_comma, numbers.number),
    numbers.long_digits,
)
_AT_LETTER = (
    *(addresses.web_address, addresses.file_path, quantities.money, symbols.slashed, symbols.times),
    *(dates.hyphenated, dates.month_first, dates.month_alone, dates.weekday),
    *(
        abbreviations.dotted_letters,
        abbreviations.and_others,
        addresses.state,
        abbreviations.compass,
    ),
    *(abbreviations.letter_v, abbreviations.dose, abbreviations.inches, abbreviations.abbreviation),
    *(abbreviations.numbered_heading, abbreviations.roman, abbreviations.monsieur),
    *(abbreviations.initial, letters.stammer, letters.hyphenated, letters.split_at_line_end),
    *(letters.marked_inside, letters.prefix, letters.elision, letters.poetic, letters.word),
)
_AT_SIGN = (
    *(symbols.markup, formulas.latex, quantities.money, addresses.telephone, addresses.file_path),
    *(formulas.subtraction, formulas.factorial, symbols.command_option, symbols.minus),
    *(symbols.dash_between, symbols.operator, symbols.comparison, symbols.times, symbols.power),
    *(symbols.slash, symbols.hash_or_tilde, numbers.decade, numbers.short_year, letters.elision),
    *(symbols.tick_in_table, symbols.et_cetera, symbols.sign),
)
_AT_POINT = (quantities.measure, numbers.number)
_AT_OTHER_LETTER = (symbols.greek_letter,)

# Most of any text is plain words and plain punctuation, which need no rule.
_NEXT = re.compile(
    r"(?P<plain>(?!in\. [a-z])(?:[A-Za-z][a-z]{1,39}(?:'(?!d)[a-z]{1,2})?|a(?= [a-z]))"
    r"(?=[,;:.!?\")]{0,3}(?:\s|\Z)))"
    r"|(?P<letter>[A-Za-z])|(?P<digit>\d)|(?P<point>(?<![\w.])\.\d)|(?P<other>[^\W\d_A-Za-z]{1,100})"
    r"|(?P<sign>[^\s,.!?\")]|!=|(?<=\d)!|\.(?=[./A-Za-z]))"
)
_RULES: dict[str | None, Sequence[Rule]] = {
    **{"plain": _AT_LETTER, "letter": _AT_LETTER, "digit": _AT_DIGIT, "point": _AT_POINT},
    **{"other": _AT_OTHER_LETTER, "sign": _AT_SIGN},
}
_NUMERALS = "ii iii iv vii viii ix xii xiii xiv xv".split()
_NOT_PLAIN = abbreviations.ABBREVIATIONS.union(dates.MONTHS, dates.WEEKDAYS, _NUMERALS, ["rs"])
_FIRST_PIECE = re.compile(r"\w+|\S")
_CLITIC = re.compile(r"(?:'(?:s|ll|d|ve|re))?(?!\w)")


class Span(NamedTuple):
    start: int
    end: int
    spoken: str
    """Words in lower case; a capital is a letter's name, and a comma a pause. Empty for text in
    another script."""
    break_after: Break = Break.NONE


def may_abbreviate(word: str) -> bool:
    return (
        len(word) == 1 or word.lower() in _NOT_PLAIN or "." in word or word.lower() in INTERJECTIONS
    )


class Normaliser:
    def __init__(self, own_words: Mapping[str, str]) -> None:
        """`own_words` maps text to what is said, ahead of every rule. Lower case fits any."""
        self._own_words = defaultdict(list)
        for typed in sorted(own_words, key=len, reverse=True):
            if first := _FIRST_PIECE.match(typed):
                self._own_words[first[0].lower()].append((typed, own_words[typed]))

    def spans(self, text: str, start: int) -> Iterator[Span]:
        previous = None
        for span in self._scan(text, start):
            if previous:
                yield _with_break(text, previous, span.start)
            previous = span
        if previous:
            yield _with_break(text, previous, len(text))

    def _scan(self, text: str, position: int) -> Iterator[Span]:
        while found := _NEXT.search(text, position):
            start, position, kind = found.start(), found.end(), found.lastgroup
            if self._own_words and (own := self._own_word(text, start)):
                position = own.end
                yield own
            elif kind == "plain" and _is_plain(word := found[0].lower(), text[start - 1 : start]):
                yield Span(start, position, letters.read_plain(word))
            elif reading := first_reading(_RULES[kind], text, start):
                spoken, position = reading
                if spoken:
                    yield Span(start, position, spoken)
            elif kind == "other" and found[0][0].isalpha():
                yield Span(start, position, "")

    def _own_word(self, text: str, start: int) -> Span | None:
        first = _FIRST_PIECE.match(text, start, start + 200)
        for typed, spoken in self._own_words.get(first[0].lower() if first else "", ()):
            end = start + len(typed)
            if typed in (written := text[start:end].replace("\n", " "), written.lower()):
                if rest := _CLITIC.match(text, end):
                    return Span(start, rest.end(), spoken + rest[0])
                if not typed[-1].isalnum():
                    return Span(start, end, spoken)
        return None


def _is_plain(word: str, before: str) -> bool:
    return word not in _NOT_PLAIN and not (len(word) == 2 and (before == "-" or before.isdigit()))


def _with_break(text: str, span: Span, following: int) -> Span:
    start, end, spoken, _ = span
    return Span(start, end, spoken, break_between(text, start, end, following, spoken))
