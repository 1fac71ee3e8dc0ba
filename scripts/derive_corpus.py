"""Writes a changed copy of a corpus, for the robustness figures in docs/."""

import argparse
import random
from dataclasses import replace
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
    parser.add_argument("--swap", type=float, default=0, help="the share of transcripts to swap")
    parser.add_argument("--lower", type=float, default=0, help="semitones, with longer formants")
    parser.add_argument("--repeat", type=int, default=1, help="under new ids")
    arguments = parser.parse_args()
    clips = [clip for clip in read_corpus(arguments.corpus.resolve()) if isinstance(clip, Clip)]
    chosen = random.Random(0).sample(range(len(clips)), round(arguments.swap * len(clips)))
    texts = [clips[number].text for number in chosen]
    for place, number in enumerate(chosen):
        clips[number] = replace(clips[number], text=texts[place - 1])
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
    write_text(arguments.copy / "swapped.txt", "".join(f"{clips[n].id}\n" for n in sorted(chosen)))


if __name__ == "__main__":
    main()
