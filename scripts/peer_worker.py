"""Runs in a peer's own environment: speaks the JSON list on standard input, on one thread."""

import json
import os
import statistics
import sys
import time
import wave
from collections.abc import Callable, Iterator
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray

Speak = Callable[[str], Iterator[NDArray]]

_PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def piper() -> tuple[Speak, int]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper_tts import PiperConfig, PiperVoice

    model, config = (
        hf_hub_download("rhasspy/piper-voices", _PIPER_VOICE + end) for end in ("", ".json")
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))

    def speak(text: str) -> Iterator[NDArray]:
        return (chunk.audio_float_array for chunk in voice.synthesize(text))

    return speak, voice.config.sample_rate


def hibari() -> tuple[Speak, int]:
    from hibari import Hibari

    return Hibari(threads=1).stream, 24000


def main(name: str, folder: str) -> None:
    speak, rate = {"piper": piper, "hibari": hibari}[name]()
    list(speak("This one is not timed."))
    waits, busy_s, spoken_s = [], 0.0, 0.0
    for number, text in enumerate(json.load(sys.stdin)):
        started, chunks = time.perf_counter(), iter(speak(text))
        first = next(chunks)
        waits.append(time.perf_counter() - started)
        samples = np.concatenate([first, *chunks])
        busy_s += time.perf_counter() - started
        spoken_s += len(samples) / rate
        with wave.open(f"{folder}/{number}.wav", "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes(np.rint(32767 * samples.clip(-1, 1)).astype("<i2").tobytes())
    print(json.dumps({"xrt": spoken_s / busy_s, "wait_ms": 1000 * statistics.median(waits)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
