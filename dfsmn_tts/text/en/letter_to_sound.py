"""Guesses the phones of a word from its spelling, with a small network."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.files import ASSETS
from dfsmn_tts.onnx_session import Session, open_session
from dfsmn_tts.text.en.phones import PHONE_CLASSES, VOWELS

PATH = ASSETS / "en" / "letter_to_sound.onnx"
LETTERS = "^$'abcdefghijklmnopqrstuvwxyz"  # the first two mark the ends of the word
_SOUNDS = ["", *PHONE_CLASSES]  # the first is CTC's blank
LABELS = [sound + stress for sound in _SOUNDS for stress in ("012" if sound in VOWELS else [""])]
_FIRST_LABELS = [LABELS.index(sound + "0" if sound in VOWELS else sound) for sound in _SOUNDS]
_IS_VOWEL = np.array([sound in VOWELS for sound in _SOUNDS])


def encode(word: str) -> list[int]:
    return [LETTERS.index(letter) for letter in f"^{word}$"]


def decode(log_probabilities: NDArray) -> list[str]:
    """[steps, labels] → ARPAbet. Sounds are chosen first, then exactly one main stress."""
    chances = np.exp(log_probabilities)
    best = _best_sounds(np.add.reduceat(chances, _FIRST_LABELS, axis=1))
    phones, vowels = [], []
    for step, sound in enumerate(best):
        if not sound or (step and sound == best[step - 1]):
            continue
        phones.append(_SOUNDS[sound])
        if phones[-1] in VOWELS:
            none, main, secondary = chances[step, _FIRST_LABELS[sound] :][:3].tolist()
            vowels.append((main / (none + main + secondary), len(phones) - 1))
            phones[-1] += "0" if none > main + secondary else "2"
    if vowels:
        stressed = max(vowels)[1]
        phones[stressed] = phones[stressed][:-1] + "1"
    return phones


def _best_sounds(chances: NDArray) -> list[int]:
    """Where the vowels split their chance, each may lose to the blank. A word still needs one."""
    best = chances.argmax(axis=1)
    if best.any() and not _IS_VOWEL[best].any():
        vowels = chances * _IS_VOWEL
        step = vowels.sum(axis=1).argmax()
        best[step] = vowels[step].argmax()
    return best.tolist()


@cache
def _session(path: Path) -> Session:
    return open_session(path.read_bytes())


def guess(word: str, model: Path = PATH) -> list[str]:
    """`word` holds lower-case letters and apostrophes."""
    letters = np.array([encode(word)], np.int64)
    return decode(_session(model).run(None, {"letters": letters})[0][0])
