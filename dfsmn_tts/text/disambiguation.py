"""Chooses the reading of an ambiguous word or character from its context, in any language."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.onnx_session import Session, open_session

REACH = 8  # items of context on each side
FEATURES = 4  # at most, for each item
Item = Sequence[str]
"""The features of one word or character, such as itself, its ending and its shape."""


class Question(NamedTuple):
    before: Sequence[Item]
    target: Item
    after: Sequence[Item]


def encode(question: Question, numbers: Mapping[str, int]) -> NDArray[np.int64]:
    """[2 × REACH + 1, FEATURES] with the target in the middle. Zero is for absent or unknown."""
    before = question.before[-REACH:]
    items = [*before, question.target, *question.after[:REACH]]
    encoded = np.zeros((2 * REACH + 1, FEATURES), np.int64)
    for row, item in zip(encoded[REACH - len(before) :], items, strict=False):
        row[: len(item)] = [numbers.get(feature, 0) for feature in item]
    return encoded


class Disambiguator:
    """A folder with `model.onnx` and `readings.json`. The model is loaded when first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.readings: dict[str, dict[str, int]] = json.loads(
            (folder / "readings.json").read_bytes()
        )
        """Each ambiguous target's readings, with their numbers among the model's outputs."""

    @cached_property
    def _model(self) -> tuple[Session, dict[str, int]]:
        session = open_session((self._folder / "model.onnx").read_bytes())
        features = session.get_modelmeta().custom_metadata_map["features"].split("\n")
        return session, {feature: number for number, feature in enumerate(features, 1)}

    def scores(self, target: str, question: Question) -> dict[str, float]:
        """The log chances of the readings of `target`, less a constant."""
        session, numbers = self._model
        readings = self.readings[target]
        inputs = {
            "context": encode(question, numbers)[None],
            "candidates": np.array([list(readings.values())], np.int64),
        }
        return dict(zip(readings, session.run(None, inputs)[0][0].tolist(), strict=True))

    def rank(self, target: str, question: Question) -> list[str]:
        """The readings of `target`, the likeliest first."""
        scores = self.scores(target, question)
        return sorted(scores, key=scores.__getitem__, reverse=True)
