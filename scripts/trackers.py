"""What each pitch tracker costs, and how recordings sound when they are rebuilt from its F0."""

import argparse
import time
from pathlib import Path

import numpy as np

from dfsmn_tts.audio import source_filter, world
from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.evaluation.judges import Judges
from dfsmn_tts.evaluation.tables import markdown

_SPEC = FrameSpec.at(16000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--clips", type=int, default=20, help="the last of each corpus")
    arguments, judges, rows, rate = parser.parse_args(), Judges(), [], _SPEC.sample_rate
    for corpus in arguments.corpora:
        clips = [entry for entry in read_corpus(corpus) if isinstance(entry, Clip)]
        sounds = [clip.prepared(rate) for clip in clips[-arguments.clips :]]
        f0_range = world.find_f0_range(sounds, rate)
        for tracker in world.TRACKERS:
            started = time.process_time()
            tracks = [world.find_f0(sound, _SPEC, f0_range, tracker) for sound in sounds]
            speed = sum(map(len, sounds)) / rate / (time.process_time() - started)
            scores = []
            for sound, f0 in zip(sounds, tracks, strict=True):
                rebuilt = source_filter.synthesize(world.analyse(sound, _SPEC, f0_range, f0), _SPEC)
                scores.append(judges.predict_aesthetics(rebuilt, rate))
            means = (f"{mean:.2f}" for mean in np.mean(scores, axis=0))
            rows.append([corpus.name, tracker, *means, f"{speed:.0f}"])
    print(markdown(["corpus", "tracker", "CE", "PQ", "× real time"], rows))


if __name__ == "__main__":
    main()
