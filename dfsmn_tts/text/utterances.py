"""Cuts a stream of words into the stretches that the model says in one breath."""

from collections.abc import Iterable, Iterator

from dfsmn_tts.text.words import Break, Token, Word

MAX_PHONES = 200  # about 15 seconds

Utterance = list[tuple[Word, Token]]


def utterances(words: Iterable[Word]) -> Iterator[Utterance]:
    """One utterance for each sentence, or several where it has more than `MAX_PHONES` phones."""
    pending: Utterance = []
    phones = 0
    for word in words:
        for token in word.tokens:
            pending.append((word, token))
            phones += len(token.phones)
            while phones > MAX_PHONES and len(pending) > 1:
                cut = _best_cut(pending)
                yield pending[:cut]
                pending = pending[cut:]
                phones = sum(len(kept.phones) for _, kept in pending)
            if Break.SENTENCE in token.break_after:
                yield pending
                pending, phones = [], 0
    if pending:
        yield pending


def _best_cut(pending: Utterance) -> int:
    """The last phrase break, else the last place where a function word follows a content word."""

    def merit(cut: int) -> tuple[bool, bool, int]:
        before, after = pending[cut - 1][1], pending[cut][1]
        opens_group = after.is_function_word and not before.is_function_word
        return bool(before.break_after), opens_group and not before.break_after, cut

    return max(range(max(1, len(pending) // 4), len(pending)), key=merit)
