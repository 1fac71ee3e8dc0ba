"""Writes a deeper or longer copy of a corpus, to try training on a low voice or on many hours."""

import argparse
from pathlib import Path

import numpy as np
import pyworld

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.files import write_text

_TRACT_SCALE = 0.87  # a man's formants over a woman's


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
    parser.add_argument("--lower", type=float, default=0, help="semitones, with longer formants")
    parser.add_argument("--repeat", type=int, default=1, help="under new ids")
    arguments = parser.parse_args()
    clips = [clip for clip in read_corpus(arguments.corpus.resolve()) if isinstance(clip, Clip)]
    (arguments.copy / "wavs").mkdir(parents=True)
    rows = []
    for clip in clips:
        samples, rate = clip.read()
        if arguments.lower:
            samples = deepened(samples, rate, arguments.lower)
        for copy in range(arguments.repeat):
            name = f"{clip.id}_{copy}" if copy else clip.id
            io.write(arguments.copy / "wavs" / f"{name}.wav", [samples], rate)
            rows.append(f"{name}|{clip.text}\n")
    write_text(arguments.copy / "metadata.csv", "".join(rows))


if __name__ == "__main__":
    main()
