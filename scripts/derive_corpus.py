"""Writes a copy of a corpus: with less of the room's echo, with a deeper voice, or repeated."""

import argparse
from pathlib import Path

import numpy as np
import pyworld
import torch

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.files import write_text

_TRACT_SCALE = 0.87  # a man's formants over a woman's
_WINDOW_S, _HOPS_A_WINDOW = 0.032, 4
_ECHO_HOPS = range(3, 23)  # what comes sooner is the voice itself
_ROUNDS, _POWER_FLOOR, _RIDGE = 3, 1e-4, 1e-3


def dried(samples: io.Samples, rate: int) -> io.Samples:
    """Weighted prediction error (Nakatani et al., 2010): what a bin's past foretells is echo."""
    size = round(_WINDOW_S * rate)
    hop, window = size // _HOPS_A_WINDOW, torch.hann_window(size)
    heard = torch.from_numpy(samples).stft(size, hop, window=window, return_complex=True)[:, None]
    past = torch.cat([torch.nn.functional.pad(heard, (hops, -hops)) for hops in _ECHO_HOPS], dim=1)
    dry, ridge = heard, _RIDGE * torch.eye(len(_ECHO_HOPS))
    for _ in range(_ROUNDS):
        power = dry.abs().square()
        weighted = past / power.maximum(_POWER_FLOOR * power.mean(dim=2, keepdim=True) + 1e-20)
        dry = heard - torch.linalg.solve(weighted @ past.mH + ridge, weighted @ heard.mH).mH @ past
    return dry[:, 0].istft(size, hop, window=window, length=len(samples)).numpy()


def deepened(samples: io.Samples, rate: int, semitones: float) -> io.Samples:
    signal = samples.astype(np.float64)
    f0, envelope, aperiodicity = pyworld.wav2world(signal, rate)
    bins = np.arange(envelope.shape[1])
    envelope = np.exp([np.interp(bins / _TRACT_SCALE, bins, row) for row in np.log(envelope)])
    deep = pyworld.synthesize(f0 * 2 ** (-semitones / 12), envelope, aperiodicity, rate)
    return (0.7 * deep / np.abs(deep).max()).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("copy", type=Path)
    parser.add_argument("--dry", action="store_true", help="remove the late echo")
    parser.add_argument("--lower", type=float, default=0, help="semitones, with longer formants")
    parser.add_argument("--repeat", type=int, default=1, help="under new ids")
    arguments = parser.parse_args()
    clips = [clip for clip in read_corpus(arguments.corpus.resolve()) if isinstance(clip, Clip)]
    (arguments.copy / "wavs").mkdir(parents=True)
    rows = []
    for clip in clips:
        samples, rate = clip.read()
        if arguments.dry:
            samples = dried(samples, rate)
        if arguments.lower:
            samples = deepened(samples, rate, arguments.lower)
        for copy in range(arguments.repeat):
            name = f"{clip.id}_{copy}" if copy else clip.id
            io.write(arguments.copy / "wavs" / f"{name}.wav", [samples], rate)
            rows.append(f"{name}|{clip.text}\n")
    write_text(arguments.copy / "metadata.csv", "".join(rows))


if __name__ == "__main__":
    main()
