"""Runs Kokoro-82M (Apache-2.0) in ONNX Runtime, and reads its F0 from inside the graph."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray

from dfsmn_tts.audio.io import Samples
from dfsmn_tts.errors import CorpusError, TextError
from dfsmn_tts.onnx_session import open_session

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
SAMPLE_RATE, F0_FRAMES_PER_S = 24000, 80
_F0_OUTPUT = "/encoder/F0_proj/Conv_output_0"
_STYLE_SIZE = 256


class Reading(NamedTuple):
    samples: Samples
    f0_hz: NDArray[np.float32]
    """As the teacher's vocoder was given it. It falls towards zero where there is no voice."""


def language_of(voice: str) -> str:
    """A voice's name starts with a letter for its language. All but Mandarin's read English."""
    return "zh" if voice.startswith("z") else "en"


class Kokoro:
    """Safe to share between threads."""

    def __init__(self, voice: str, folder: Path | None = None) -> None:
        """`folder` holds a copy of the repository. Without one, the files come from the hub."""
        self.language = language_of(voice)
        styles = np.fromfile(_find(f"voices/{voice}.bin", folder), np.float32)
        self._styles = styles.reshape(-1, 1, _STYLE_SIZE)  # one for each length of text
        tokenizer = json.loads(_find("tokenizer.json", folder).read_bytes())
        self._numbers: dict[str, int] = tokenizer["model"]["vocab"]
        model = onnx.load(_find("onnx/model.onnx", folder))
        model.graph.output.add(name=_F0_OUTPUT)
        self._session = open_session(model.SerializeToString())

    def check(self, notation: str) -> None:
        if len(notation) >= len(self._styles):
            raise TextError("too long for the teacher; put each sentence on a line of its own")

    def read(self, notation: str) -> Reading:
        numbers = [0, *(self._numbers[symbol] for symbol in notation), 0]
        inputs = {
            "input_ids": np.array([numbers], np.int64),
            "style": self._styles[len(notation)],
            "speed": np.ones(1, np.float32),
        }
        samples, f0_hz = self._session.run(None, inputs)
        return Reading(samples.ravel(), f0_hz.ravel())


def _find(name: str, folder: Path | None) -> Path:
    if folder:
        if not (folder / name).is_file():
            raise CorpusError(f"{folder} has no {name}; it should be a copy of {REPOSITORY}")
        return folder / name
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, name))
    except OSError as error:
        reason = str(error).partition("\n")[0]
        raise CorpusError(
            f"cannot fetch {name} of {REPOSITORY} ({reason}); check the voice's name, "
            "or give a copy of the repository with --teacher DIR"
        ) from None
