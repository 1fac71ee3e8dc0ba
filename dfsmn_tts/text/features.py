"""Linguistic features: one row of numbers for each phone of an utterance, in any language."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.errors import TextError
from dfsmn_tts.text.words import PAUSE, Break, Token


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
    limit: int
    one_hot: bool = False


class Phones(NamedTuple):
    """An utterance, phone by phone. `tokens` holds each phone's token number, or -1 in a pause."""

    names: list[str]
    tokens: list[int]
    contexts: list[Context]


@dataclass(frozen=True)
class FeatureLayout:
    """The meaning of each input of a model. A voice stores its own."""

    phone_classes: Mapping[str, Sequence[str]]
    columns: Sequence[Column]
    phone_window: int = 1
    """How many neighbours on each side are given by name."""
    class_window: int = 2
    """How many neighbours on each side are given by phonetic class."""

    @classmethod
    def standard(cls, phone_classes: Mapping[str, Sequence[str]], accents: int) -> "FeatureLayout":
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
        return cls({PAUSE: ["pause"], **phone_classes}, columns)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "FeatureLayout":
        return cls(**{**stored, "columns": [Column(*column) for column in stored["columns"]]})

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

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
            capped * scales + (capped == values),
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
        """For each input: its field, its cap, the value that it marks, and its scale."""
        inputs = [
            (Context._fields.index(name), limit, value, 0 if one_hot else 1 / limit)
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
        phrase = (
            Break.SENTENCE in closing or (is_last and not closing),
            Break.QUESTION in closing,
            Break.EXCLAMATION in closing,
            number,
        )
        _add_phrase(phones, tokens, first, end, phrase)
        if is_last or pauses[end - 1]:
            phones.names.append(PAUSE)
            phones.tokens.append(-1)
            phones.contexts.append(
                Context(break_before=is_last or bool(closing), phrase_ends_sentence=phrase[0])
            )
    return phones


def _add_phrase(
    phones: Phones, tokens: Sequence[Token], first: int, end: int, phrase: tuple[int, ...]
) -> None:
    accents = [s.accent + 1 for token in tokens[first:end] for s in token.pronunciations[0]]
    around = [0, *accents, 0]
    done = 0
    for number in range(first, end):
        token = tokens[number]
        word = (
            token.is_function_word,
            number > first and tokens[number - 1].is_function_word,
            number + 1 < end and tokens[number + 1].is_function_word,
            number == 0 or bool(tokens[number - 1].break_after),
            number + 1 == len(tokens) or bool(token.break_after),
            number - first,
            end - 1 - number,
            *phrase,
        )
        syllables = token.pronunciations[0]
        for place, (names, _) in enumerate(syllables):
            stress = (around[done + 1], around[done], around[done + 2])
            syllable = (place, len(syllables) - 1 - place, done, len(accents) - 1 - done, *word)
            phones.names.extend(names)
            phones.tokens.extend([number] * len(names))
            phones.contexts.extend(
                Context._make((*stress, n, len(names) - 1 - n, *syllable))
                for n in range(len(names))
            )
            done += 1
