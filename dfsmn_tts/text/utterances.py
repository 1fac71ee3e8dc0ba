"""Cuts a stream of tokens into the stretches that the model says at once, and places pauses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from dfsmn_tts.text.words import Token

MAX_PHONES = 200  # about 15 seconds
# An unpunctuated pause needs this many syllables since the last pause, and before the next.
_SYLLABLES_BEFORE_BREATH, _SYLLABLES_AFTER_BREATH = 16, 8

Owner = TypeVar("Owner")


def utterances(
    tokens: Iterable[tuple[Owner, Token]], ends_here: Callable[[Owner, Token], bool]
) -> Iterator[list[tuple[Owner, Token]]]:
    """Cuts after each token that `ends_here`, and wherever there are more than `MAX_PHONES`."""
    pending: list[tuple[Owner, Token]] = []
    phones = 0
    for owner, token in tokens:
        pending.append((owner, token))
        phones += len(token.phones)
        while phones > MAX_PHONES and len(pending) > 1:
            cut = _best_cut([kept for _, kept in pending])
            yield pending[:cut]
            pending = pending[cut:]
            phones = sum(len(kept.phones) for _, kept in pending)
        if ends_here(owner, token):
            yield pending
            pending, phones = [], 0
    if pending:
        yield pending


def _best_cut(tokens: Sequence[Token]) -> int:
    """The last punctuation, else the last clause, else the last start of a group of words."""

    def merit(cut: int) -> tuple[int, int]:
        before, after = tokens[cut - 1], tokens[cut]
        opens_group = after.is_function_word and not before.is_function_word
        return 3 if before.break_after else 2 if after.opens_clause else int(opens_group), cut

    return max(range(max(1, len(tokens) // 4), len(tokens)), key=merit)


def place_pauses(tokens: Sequence[Token]) -> list[bool]:
    """Whether a pause follows each token: at punctuation, and between long clauses."""
    ahead = [0] * (len(tokens) + 1)  # syllables from each token to the end of its phrase
    for number, token in reversed(list(enumerate(tokens))):
        ahead[number] = len(token.pronunciations[0]) + (
            0 if token.break_after else ahead[number + 1]
        )
    pauses, behind = [], 0
    for number, token in enumerate(tokens):
        behind += len(token.pronunciations[0])
        breathes = (
            behind >= _SYLLABLES_BEFORE_BREATH
            and ahead[number + 1] >= _SYLLABLES_AFTER_BREATH
            and tokens[number + 1].opens_clause
            and not (token.is_function_word or token.opens_clause)
        )
        pauses.append(breathes or bool(token.break_after))
        behind *= not pauses[-1]
    return pauses
