"""A text as the pieces that clips may hold: sentences, and the parts of long ones."""

import re
from typing import NamedTuple

from dfsmn_tts.text import FrontEnd
from dfsmn_tts.text.utterances import utterances
from dfsmn_tts.text.words import Break, Token

_CLOSING = re.compile(r"[^\w\s(\[“‘「『¿¡]*")
_OPENING = re.compile(r"[^\w\s)\]”’」』.,;:!?。，；：！？—]*$")


class Passage(NamedTuple):
    text: str
    tokens: list[Token]


def passages_of(text: str, front_end: FrontEnd) -> list[Passage]:
    """Where there is a line for each sentence and no punctuation, each line is one."""
    if 2 * len(re.findall(r"[^\w\s]", text)) < len(text.split("\n")):
        text = text.replace("\n", "\n\n")
    pairs = ((word, token) for word in front_end.words(text) for token in word.tokens)
    found = []
    for run in utterances(pairs, lambda _, token: Break.SENTENCE in token.break_after):
        (first, first_token), (last, last_token) = run[0], run[-1]
        if first.tokens[0] is first_token and last.tokens[-1] is last_token:
            opening = _OPENING.findall(text[max(0, first.start - 4) : first.start])[0]
            closing = _CLOSING.findall(text[last.end : last.end + 6])[0]
            typed = " ".join(
                f"{opening}{text[first.start : last.end]}{closing}".replace("|", " ").split()
            )
            found.append(Passage(typed, [token for _, token in run]))
    return found
