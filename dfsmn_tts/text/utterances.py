"""Cuts a stream of tokens into the stretches that the model says at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from dfsmn_tts.text.words import Token

MAX_PHONES = 200  # about 15 seconds


def utterances[Owner](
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
