"""Reads a voice's own phones, in the form that `dfsmn-tts phonemes` prints."""

import re
from collections.abc import Iterator

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.words import Break, Word

_WORD = re.compile(r"([^|,.?!\s](?:[^|,.?!\n]*[^|,.?!\s])?)([|,.?!\s]*)")
_BREAKS = {
    ",": Break.PHRASE,
    ".": Break.SENTENCE,
    "\n": Break.SENTENCE,
    "?": Break.QUESTION,
    "!": Break.EXCLAMATION,
}


def transcribed_words(text: str, front_end: FrontEnd) -> Iterator[Word]:
    """Spaces part the phones, and bars or punctuation the words. A line is a sentence."""
    for match in _WORD.finditer(text):
        phones, gap = match.groups()
        try:
            tokens = front_end.from_phones(phones, phones, None)
        except TextError as error:
            line = text.count("\n", 0, match.start()) + 1
            raise TextError(f"line {line}: {error}") from None
        for mark in _BREAKS.keys() & set(gap):
            tokens[-1].break_after |= _BREAKS[mark]
        yield Word(phones, *match.span(1), tokens)
