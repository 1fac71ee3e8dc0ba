"""Linguistic features: one row of numbers for each phone of an utterance, in any language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.words import PAUSE, Break, Token

_Classes = Annotated[list[str], Meta(max_length=16)]
_Window = Annotated[int, Meta(ge=0, le=4)]


class Context(NamedTuple):
    """Where a phone stands. `to_go` counts the later units, `done` the earlier ones."""

    accent: int = 0  # one more than `Syllable.accent`; 0 where there is no syllable
    previous_accent: int = 0
    next_accent: int = 0
    syllable_phones_done: int = 0
    syllable_phones_to_go: int = 0
    word_syllables_done: int = 0
    word_syllables_to_go: int = 0
    phrase_syllables_done: int = 0
    phrase_syllables_to_go: int = 0
    function_word: int = 0
    previous_function_word: int = 0
    next_function_word: int = 0
    break_before: int = 0
    break_after: int = 0
    phrase_words_done: int = 0
    phrase_words_to_go: int = 0
    phrase_ends_sentence: int = 0
    phrase_ends_question: int = 0
    phrase_ends_exclamation: int = 0
    phrases_done: int = 0


class Column(NamedTuple):
    """A field of `Context`, capped at `limit`: one-hot, or else one number from 0 to 1."""

    name: str
    limit: Annotated[int, Meta(ge=1, le=64)]
    one_hot: bool = False


class Phones(NamedTuple):
    """An utterance, phone by phone. `tokens` holds each phone's token number, or -1 in a pause."""

    names: list[str]
    tokens: list[int]
    contexts: list[Context]


@dataclass(frozen=True)
class FeatureLayout:
    """The meaning of each input of a model. A voice stores its own."""

    phone_classes: Annotated[dict[str, _Classes], Meta(min_length=1, max_length=1000)]
    columns: Annotated[list[Column], Meta(min_length=1, max_length=200)]
    phone_window: _Window = 1
    """How many neighbours on each side are given by name."""
    class_window: _Window = 2
    """How many neighbours on each side are given by phonetic class."""

    def __post_init__(self) -> None:
        if unknown := {column.name for column in self.columns} - set(Context._fields):
            raise ValueError(f"no feature is named {min(unknown)[:40]!r}")

    @classmethod
    def standard(cls, phone_classes: Mapping[str, Sequence[str]], accents: int) -> FeatureLayout:
        # Counts are capped so that a long sentence looks like the middle of a short one.
        columns = [Column(name, accents, True) for name in Context._fields if "accent" in name]
        for side in ("done", "to_go"):
            columns += [
                Column(f"syllable_phones_{side}", 3, True),
                Column(f"word_syllables_{side}", 3, True),
                Column(f"phrase_syllables_{side}", 3, True),
                Column(f"phrase_syllables_{side}", 12),
                Column(f"phrase_words_{side}", 2, True),
                Column(f"phrase_words_{side}", 8),
            ]
        named = {column.name for column in columns}
        columns += [Column(name, 1) for name in Context._fields if name not in named]
        classes = {phone: list(names) for phone, names in phone_classes.items()}
        return cls({PAUSE: ["pause"], **classes}, columns)

    @property
    def size(self) -> int:
        return self.encode(Phones([PAUSE], [-1], [Context()])).shape[1]

    def encode(self, phones: Phones) -> NDArray[np.float32]:
        """Returns [phones, size]."""
        numbers, identities, classes = self._phone_tables
        try:
            ids = [numbers[name] for name in phones.names]
        except KeyError as error:
            raise TextError(f"this voice has no phone {error}") from None
        fields, limits, values, scales = self._column_tables
        capped = np.minimum(np.array(phones.contexts, np.float32)[:, fields], limits)
        parts = (
            _neighbours(identities, ids, self.phone_window),
            _neighbours(classes, ids, self.class_window),
            np.where(values >= 0, capped == values, capped * scales),
        )
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @cached_property
    def _phone_tables(self) -> tuple[dict[str, int], NDArray, NDArray]:
        """Each phone's row number, and two tables whose last row stands for no phone."""
        members = [*self.phone_classes.values(), ()]
        names = sorted({name for classes in members for name in classes})
        return (
            {phone: row for row, phone in enumerate(self.phone_classes)},
            np.eye(len(members), len(members) - 1, dtype=np.float32),
            np.array([[name in classes for name in names] for classes in members], np.float32),
        )

    @cached_property
    def _column_tables(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        """For each input: its field, its cap, the value that it marks (or -1), and its scale."""
        inputs = [
            (Context._fields.index(name), limit, value, 1 / limit)
            for name, limit, one_hot in self.columns
            for value in (range(limit + 1) if one_hot else [-1])
        ]
        fields, limits, values, scales = np.array(inputs, np.float32).T
        return fields.astype(np.intp), limits, values, scales


def _neighbours(table: NDArray, ids: list[int], window: int) -> NDArray:
    padded = np.array([-1] * window + ids + [-1] * window)
    rows = padded[np.arange(len(ids))[:, None] + np.arange(2 * window + 1)]
    return table[rows].reshape(len(ids), -1)


def describe(tokens: Sequence[Token], pauses: Sequence[bool]) -> Phones:
    """The phones of an utterance, between two pauses, with their contexts.

    `pauses` says whether the speaker pauses after each token.
    """
    ends = [n + 1 for n, token in enumerate(tokens[:-1]) if pauses[n] or token.break_after]
    phones = Phones([PAUSE], [-1], [Context()])
    for number, (first, end) in enumerate(pairwise([0, *ends, len(tokens)])):
        is_last = end == len(tokens)
        closing = tokens[end - 1].break_after
        ends_sentence = Break.SENTENCE in closing or (is_last and not closing)
        of_phrase: dict[str, int] = {
            "phrase_ends_sentence": ends_sentence,
            "phrase_ends_question": Break.QUESTION in closing,
            "phrase_ends_exclamation": Break.EXCLAMATION in closing,
            "phrases_done": number,
        }
        _add_phrase(phones, tokens, first, end, of_phrase)
        if is_last or pauses[end - 1]:
            phones.names.append(PAUSE)
            phones.tokens.append(-1)
            phones.contexts.append(
                Context(break_before=is_last or bool(closing), phrase_ends_sentence=ends_sentence)
            )
    return phones


def _add_phrase(
    phones: Phones, tokens: Sequence[Token], first: int, end: int, of_phrase: dict[str, int]
) -> None:
    # With a zero at each end, for the neighbours that the outer syllables lack.
    accents = [0, *(s.accent + 1 for t in tokens[first:end] for s in t.pronunciations[0]), 0]
    done, syllables_in_phrase = 0, len(accents) - 2
    for number in range(first, end):
        token, syllables = tokens[number], tokens[number].pronunciations[0]
        of_word: dict[str, int] = {
            "function_word": token.is_function_word,
            "previous_function_word": number > first and tokens[number - 1].is_function_word,
            "next_function_word": number + 1 < end and tokens[number + 1].is_function_word,
            "break_before": number == 0 or bool(tokens[number - 1].break_after),
            "break_after": number + 1 == len(tokens) or bool(token.break_after),
            "phrase_words_done": number - first,
            "phrase_words_to_go": end - 1 - number,
            **of_phrase,
        }
        for place, (names, _) in enumerate(syllables):
            phones.names.extend(names)
            phones.tokens.extend([number] * len(names))
            phones.contexts.extend(
                Context(
                    previous_accent=accents[done],
                    accent=accents[done + 1],
                    next_accent=accents[done + 2],
                    syllable_phones_done=phone,
                    syllable_phones_to_go=len(names) - 1 - phone,
                    word_syllables_done=place,
                    word_syllables_to_go=len(syllables) - 1 - place,
                    phrase_syllables_done=done,
                    phrase_syllables_to_go=syllables_in_phrase - 1 - done,
                    **of_word,
                )
                for phone in range(len(names))
            )
            done += 1
