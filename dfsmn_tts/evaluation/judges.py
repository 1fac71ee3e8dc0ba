"""Pretrained judges of speech: a recogniser, and two predictors of listeners' scores.

They need the `judges` extra, and download their weights. Never put one in a loss.
"""

import contextlib
import re
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import distillmos
import jiwer
import numpy as np
import torch
import transformers
from audiobox_aesthetics.model.aes import AesMultiOutput

from dfsmn_tts.audio.io import Samples, resample
from dfsmn_tts.text import load_front_end

_RATE, _PEAK = 16000, 0.7
_SILENCE_BEFORE_S, _SILENCE_AFTER_S, _AUDIBLE = 0.06, 0.15, 0.01
_AESTHETICS_WINDOW_S = 10  # the longest that it was trained on
_DIGITS = "zero one two three four five six seven eight nine".split()


class JudgedClip(NamedTuple):
    meant: str
    heard: str
    enjoyment: float
    """Content enjoyment (CE), from 1 to 10."""
    production: float
    """Production quality (PQ), from 1 to 10."""
    mos: float


class Verdict(NamedTuple):
    clips: list[JudgedClip]

    def cells(self) -> list[str]:
        """Under `HEADINGS`."""
        meant, heard, *scores = map(list, zip(*self.clips, strict=True))
        return [f"{100 * jiwer.wer(meant, heard):.1f}", *(f"{np.mean(s):.2f}" for s in scores)]


HEADINGS = ("WER %", "CE", "PQ", "predicted MOS")


class Judges:
    def __init__(self, whisper: bool = False, language: str = "en") -> None:
        """Only Whisper hears other languages than English. Their errors count in characters."""
        whisper, self._language = whisper or language != "en", language
        transformers.logging.set_verbosity_error()
        name = "openai/whisper-small" if whisper else "facebook/wav2vec2-base-960h"
        kind: Any = (
            transformers.AutoModelForSpeechSeq2Seq if whisper else transformers.AutoModelForCTC
        )
        self._whisper, self._processor = whisper, transformers.AutoProcessor.from_pretrained(name)
        is_halved = whisper and torch.cpu._is_avx512_bf16_supported()
        self._type = torch.bfloat16 if is_halved else torch.float32
        self._recogniser = kind.from_pretrained(name).to(self._type).eval()
        with contextlib.redirect_stdout(sys.stderr):
            self._listener = distillmos.ConvTransformerSQAModel().eval()
        self._aesthetics = AesMultiOutput.from_pretrained("facebook/audiobox-aesthetics").eval()
        self._aesthetics.enable_autocast = False

    def judge(self, spoken: Iterable[tuple[str, Samples, int]]) -> Verdict:
        """Scores (text, samples, sample rate) triples."""
        return Verdict(
            [
                JudgedClip(
                    self._units(text),
                    self._units(self.transcribe(sound, rate)),
                    *self.predict_aesthetics(sound, rate),
                    self.predict_mos(sound, rate),
                )
                for text, sound, rate in spoken
            ]
        )

    def _units(self, text: str) -> str:
        if self._language == "en":
            return _letters(text)
        # Whisper writes digits and traditional characters as it pleases.
        words = load_front_end(self._language).read(text, 0)
        spoken = "".join(word.spoken or word.text for word in words)
        return " ".join(filter(str.isalnum, spoken.lower()))

    @torch.inference_mode()
    def transcribe(self, samples: Samples, rate: int) -> str:
        """With greedy decoding."""
        inputs = self._processor(_levelled(samples, rate), sampling_rate=_RATE, return_tensors="pt")
        if not self._whisper:
            return self._processor.batch_decode(self._recogniser(**inputs).logits.argmax(dim=-1))[0]
        tokens = self._recogniser.generate(
            **inputs.to(self._type), language=self._language.partition("-")[0], max_new_tokens=160
        )
        return self._processor.batch_decode(tokens, skip_special_tokens=True)[0]

    @torch.inference_mode()
    def predict_mos(self, samples: Samples, rate: int) -> float:
        return float(self._listener(torch.from_numpy(_levelled(samples, rate))[None]))

    @torch.inference_mode()
    def predict_aesthetics(self, samples: Samples, rate: int) -> tuple[float, float]:
        """CE and PQ. The silence at the ends is cut first, since it alone moves a score by 0.15."""
        speech = torch.from_numpy(_trimmed(_levelled(samples, rate)))
        windows = speech.tensor_split(-(-len(speech) // (_AESTHETICS_WINDOW_S * _RATE)))
        outputs = [self._aesthetics({"wav": window[None, None]}) for window in windows]

        def score(axis: str) -> float:
            scale = self._aesthetics.target_transform[axis]
            return scale["mean"] + scale["std"] * np.mean([out[axis].item() for out in outputs])

        return score("CE"), score("PQ")


def _levelled(samples: Samples, rate: int) -> Samples:
    samples = resample(samples, rate, _RATE)
    return samples * np.float32(_PEAK / np.abs(samples).max())


def _trimmed(samples: Samples) -> Samples:
    audible = np.flatnonzero(np.abs(samples) > _AUDIBLE * _PEAK)
    first = max(0, audible[0] - round(_SILENCE_BEFORE_S * _RATE))
    return samples[first : audible[-1] + round(_SILENCE_AFTER_S * _RATE)]


def _letters(text: str) -> str:
    spelled = re.sub(r"\d", lambda digit: f" {_DIGITS[int(digit[0])]} ", text.lower())
    return " ".join(re.findall(r"[a-z']+", spelled.replace("’", "'")))
