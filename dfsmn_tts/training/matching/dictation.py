"""The text of a recording that has none, by Whisper. It needs the `transcribe` extra."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from dfsmn_tts.audio import decoding, io
from dfsmn_tts.errors import CorpusError, MissingExtraError
from dfsmn_tts.training.matching.hearing import RATE

_WINDOW_S, _EARLIEST_CUT_S, _QUIET_S = 28, 12, 0.3  # Whisper hears 30 s at a time


def transcribe(audio: Path, language: str, model: str) -> str:
    """`model` is a name on the hub, or a folder. Each window of the audio is a paragraph."""
    try:
        import transformers
    except ModuleNotFoundError as error:
        raise MissingExtraError(error.name, "transcribe") from None
    transformers.logging.set_verbosity_error()
    try:
        processor = transformers.AutoProcessor.from_pretrained(model)
        whisper = transformers.AutoModelForSpeechSeq2Seq.from_pretrained(model).eval()
    except (OSError, ValueError) as error:
        raise CorpusError(f"cannot load {model}: {str(error).splitlines()[0]}") from None
    paragraphs, start_s = [], 0.0
    with decoding.seekable(audio) as readable:
        bar = tqdm(desc="transcribe", total=round(io.duration_s(readable)), unit="s", disable=None)
        while len(samples := _until_a_pause(readable, start_s)) > _QUIET_S * RATE:
            inputs = processor(samples, sampling_rate=RATE, return_tensors="pt")
            try:
                tokens = whisper.generate(**inputs, language=language.partition("-")[0])
            except ValueError:
                raise CorpusError(f"{model} does not know {language}; give --text") from None
            paragraphs += processor.batch_decode(tokens, skip_special_tokens=True)
            start_s += len(samples) / RATE
            bar.update(round(start_s) - bar.n)
        bar.close()
    return "\n\n".join(paragraphs)


def _until_a_pause(audio: Path, start_s: float) -> io.Samples:
    samples = io.resample(*io.read(audio, start_s, start_s + _WINDOW_S), RATE)
    if len(samples) < (_WINDOW_S - _QUIET_S) * RATE:
        return samples
    earliest, width = _EARLIEST_CUT_S * RATE, round(_QUIET_S * RATE)
    energy = np.cumsum(np.square(samples[earliest:], dtype=float))
    return samples[: earliest + int(np.argmin(energy[width:] - energy[:-width])) + width // 2]
