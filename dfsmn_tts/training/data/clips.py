"""The usable clips as stage 0 lists them, and their words as stage 1 does."""

from collections.abc import Sequence
from typing import Any

import msgspec

from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.text.words import Break, Syllable, Token
from dfsmn_tts.training.experiment import Experiment


class ClipRecord(msgspec.Struct, frozen=True):
    clip: Clip
    digest: str
    """Of its samples."""
    split: str


class ClipList(msgspec.Struct, frozen=True):
    sample_rate: int
    """The commonest."""
    minutes: float
    lexicon: dict[str, str]
    skipped: list[tuple[str, str]]
    clips: list[ClipRecord]


def read_clip_list(experiment: Experiment) -> ClipList:
    return msgspec.json.decode(experiment.clips_file.read_bytes(), type=ClipList)


def pack_tokens(tokens: Sequence[Token]) -> list[Any]:
    return [
        (t.spoken, t.pronunciations, t.is_function_word, t.break_after, t.opens_clause)
        for t in tokens
    ]


def unpack_tokens(stored: list[Any]) -> list[Token]:
    return [
        Token(
            spoken,
            tuple(tuple(Syllable(tuple(p), accent) for p, accent in way) for way in pronunciations),
            is_function_word,
            Break(break_after),
            opens_clause,
        )
        for spoken, pronunciations, is_function_word, break_after, opens_clause in stored
    ]
