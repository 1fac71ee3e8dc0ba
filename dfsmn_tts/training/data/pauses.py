"""Learns where the speaker pauses inside a sentence, from the pauses that the aligner heard."""

from collections.abc import Sequence

import numpy as np

from dfsmn_tts.text.phrasing import PauseCues, cues_of_recording
from dfsmn_tts.text.words import Break, Token

# What holds until a corpus shows otherwise. One without commas says nothing about them.
_PRIOR = {"always": -4.0, "punctuated": 8.0, "after_long_clause": 5.0}
_NEWTON_STEPS = 30


class PauseHabits:
    def __init__(self) -> None:
        self._cues: list[PauseCues] = []
        self._paused: list[bool] = []

    def add(self, tokens: Sequence[Token], pauses: Sequence[bool]) -> None:
        for number, cues in enumerate(cues_of_recording(tokens, pauses)):
            if Break.SENTENCE not in tokens[number].break_after:  # which ends an utterance
                self._cues.append(cues)
                self._paused.append(pauses[number])

    def weights(self) -> dict[str, float]:
        """Logistic regression, with a prior of unit variance."""
        prior = np.array([_PRIOR.get(name, 0.0) for name in PauseCues._fields])
        cues, weights = np.reshape(self._cues, (-1, len(prior))), prior.copy()
        for _ in range(_NEWTON_STEPS):
            chances = (1 + np.tanh(cues @ weights / 2)) / 2
            gradient = cues.T @ (chances - self._paused) + weights - prior
            curvature = cues.T * (chances * (1 - chances)) @ cues + np.eye(len(prior))
            step = np.linalg.solve(curvature, gradient)
            weights -= step / max(1, np.abs(step).max())  # a whole step from afar overshoots
        return dict(zip(PauseCues._fields, weights.round(3).tolist(), strict=True))
