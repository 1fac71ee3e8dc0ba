"""Runs in Piper's environment: speaks the JSON list on standard input, on one thread."""

import json
import os
import resource
import statistics
import sys
import time
import wave
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice


def main(name: str, folder: str) -> None:
    model, config = (hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))
    list(voice.synthesize("This one is not timed."))
    waits, busy_s, spoken_s = [], 0.0, 0.0
    for number, text in enumerate(json.load(sys.stdin)):
        started, chunks = time.perf_counter(), iter(voice.synthesize(text))
        first = next(chunks)
        waits.append(time.perf_counter() - started)
        data = b"".join(chunk.audio_int16_bytes for chunk in (first, *chunks))
        busy_s += time.perf_counter() - started
        spoken_s += len(data) / 2 / first.sample_rate
        with wave.open(f"{folder}/{number}.wav", "wb") as file:
            file.setparams((1, 2, first.sample_rate, 0, "NONE", ""))
            file.writeframes(data)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    wait_ms = 1000 * statistics.median(waits)
    print(json.dumps({"xrt": spoken_s / busy_s, "wait_ms": wait_ms, "peak_mb": peak_mb}))


if __name__ == "__main__":
    main(*sys.argv[1:])
