"""Two pretrained judges of speech: a recogniser, and a predictor of listening scores.

They need the `judges` extra, and download their weights. Never put one in a loss.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import distillmos
import jiwer
import numpy as np
import torch
import transformers

from dfsmn_tts.audio.io import Samples, resample

_RATE, _PEAK = 16000, 0.7
_RECOGNISER = "facebook/wav2vec2-base-960h"


class Verdict(NamedTuple):
    wer_pct: float
    mos: float
    heard: list[str]


class Judges:
    def __init__(self) -> None:
        transformers.logging.set_verbosity_error()
        self._processor = transformers.Wav2Vec2Processor.from_pretrained(_RECOGNISER)
        self._recogniser = transformers.Wav2Vec2ForCTC.from_pretrained(_RECOGNISER).eval()
        self._listener = distillmos.ConvTransformerSQAModel().eval()

    def judge(self, spoken: Iterable[tuple[str, Samples, int]]) -> Verdict:
        """Scores (text, samples, sample rate) triples."""
        texts, heard, scores = [], [], []
        for text, samples, rate in spoken:
            texts.append(_letters(text))
            heard.append(_letters(self.transcribe(samples, rate)))
            scores.append(self.predict_mos(samples, rate))
        return Verdict(100 * jiwer.wer(texts, heard), float(np.mean(scores)), heard)

    @torch.inference_mode()
    def transcribe(self, samples: Samples, rate: int) -> str:
        inputs = self._processor(_levelled(samples, rate), sampling_rate=_RATE, return_tensors="pt")
        return self._processor.batch_decode(self._recogniser(**inputs).logits.argmax(dim=-1))[0]

    @torch.inference_mode()
    def predict_mos(self, samples: Samples, rate: int) -> float:
        return float(self._listener(torch.from_numpy(_levelled(samples, rate))[None]))


def _levelled(samples: Samples, rate: int) -> Samples:
    samples = resample(samples, rate, _RATE)
    return samples * np.float32(_PEAK / np.abs(samples).max())


def _letters(text: str) -> str:
    return " ".join(re.findall(r"[a-z']+", text.lower()))
