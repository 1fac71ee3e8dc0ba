"""Where a speaker pauses inside a sentence: a logistic model over a few cues at each gap."""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dfsmn_tts.text.words import Token

# A clause is long if it has this many syllables, and the next has that many.
_LONG_CLAUSE, _AFTER_LONG_CLAUSE = 16, 8
_USUAL_SYLLABLES = 8


class PauseCues(NamedTuple):
    """Of the gap after a token. `behind` is the log of the syllables since the last pause, and
    `ahead` of those until the next punctuation, each over the usual number."""

    always: float
    punctuated: float
    behind: float
    ahead: float
    punctuated_behind: float
    punctuated_ahead: float
    after_function_word: float
    before_function_word: float
    before_clause: float
    after_long_clause: float


def place_pauses(tokens: Sequence[Token], weights: Mapping[str, float]) -> list[bool]:
    """Whether a pause follows each token: where the cues' weighted sum is above zero."""
    pauses, behind, factors = [], 0, [weights.get(name, 0) for name in PauseCues._fields]
    for number, ahead in enumerate(_syllables_ahead(tokens)):
        behind += len(tokens[number].pronunciations[0])
        cues = _cues(tokens[number], tokens[number + 1], behind, ahead)
        pauses.append(sum(map(operator.mul, factors, cues, strict=False)) > 0)
        if pauses[-1]:
            behind = 0
    return [*pauses, True]


def cues_of_recording(tokens: Sequence[Token], pauses: Sequence[bool]) -> list[PauseCues]:
    """For each gap between the tokens, given where the speaker did pause."""
    rows, behind = [], 0
    for number, ahead in enumerate(_syllables_ahead(tokens)):
        behind += len(tokens[number].pronunciations[0])
        rows.append(_cues(tokens[number], tokens[number + 1], behind, ahead))
        if pauses[number]:
            behind = 0
    return rows


def _syllables_ahead(tokens: Sequence[Token]) -> list[int]:
    """From each gap to the next punctuation."""
    counts, ahead = [], 0
    for token in reversed(tokens[1:]):
        ahead = len(token.pronunciations[0]) + (0 if token.break_after else ahead)
        counts.append(ahead)
    return counts[::-1]


def _cues(token: Token, following: Token, behind: int, ahead: int) -> PauseCues:
    log_behind, log_ahead = math.log(behind / _USUAL_SYLLABLES), math.log(ahead / _USUAL_SYLLABLES)
    is_punctuated = bool(token.break_after)
    ends_clause = following.opens_clause and not (token.is_function_word or token.opens_clause)
    return PauseCues(
        always=1,
        punctuated=is_punctuated,
        behind=log_behind,
        ahead=log_ahead,
        punctuated_behind=log_behind if is_punctuated else 0,
        punctuated_ahead=log_ahead if is_punctuated else 0,
        after_function_word=token.is_function_word and not is_punctuated,
        before_function_word=following.is_function_word,
        before_clause=following.opens_clause,
        after_long_clause=ends_clause and behind >= _LONG_CLAUSE and ahead >= _AFTER_LONG_CLAUSE,
    )
