"""Word error rate and predicted MOS of voices and other engines. Needs the `judges` extra."""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import peers

from dfsmn_tts import Voice
from dfsmn_tts.audio import io
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.evaluation.judges import Judges
from dfsmn_tts.evaluation.tables import markdown

Sound = tuple[io.Samples, int]


def _variants(voice: Voice, ablate: bool) -> Iterator[str]:
    """Takes one more part from the voice at each step."""
    yield ""
    if ablate:
        voice.speaker.refiner = None
        yield ", no refiner"
        voice.speaker.cepstra_spread, voice.speaker.post_filter = np.ones(1, np.float32), 1.3
        yield ", no refiner, a flat post-filter of 1.3"


def _systems(
    arguments: argparse.Namespace, texts: Sequence[str], folder: Path
) -> Iterator[tuple[str, list[Sound]]]:
    for path in arguments.voices or [None]:
        voice = Voice.load(path)
        for variant in _variants(voice, arguments.ablate):
            spoken = [voice.synthesize(text, speed=arguments.speed) for text in texts]
            yield f"{path or 'dfsmn-tts'}{variant}", [(a.samples, a.sample_rate) for a in spoken]
    files = [folder / f"{number}.wav" for number in range(len(texts))]
    if arguments.piper:
        peers.run_piper(arguments.piper, texts, folder)
        yield "Piper ljspeech-medium", [io.read(file) for file in files]
    for name in peers.installed() if arguments.peers else ():
        for text, file in zip(texts, files, strict=True):
            peers.run_command(name, text, file)
        yield name, [io.read(file) for file in files]


def _sets(arguments: argparse.Namespace) -> dict[str, list[tuple[str, str]]]:
    """Each set's texts, with the words that should be heard."""
    if arguments.stress:
        rows = csv.DictReader(peers.sentences("stress_en.tsv"), delimiter="\t")
        kinds = groupby(rows, lambda row: row["kind"])
        return {kind: [(row["text"], row["spoken"]) for row in own] for kind, own in kinds}
    names = {"the first 30": "sentences_en.txt", "90 more": "sentences_en_more.txt"}
    chosen = list(names.items())[: 1 if arguments.quick else None]
    return {name: [(text, text) for text in peers.sentences(file)] for name, file in chosen}


def _judge_experiments(folders: Sequence[Path], whisper: bool, ablate: bool) -> None:
    """Of one corpus. The voices speak from the text."""
    listed = json.loads((folders[0] / "data" / "corpus.json").read_bytes())["clips"]
    clips = [Clip(**row["clip"]) for row in listed if row["split"] == "test"]
    voices = {str(folder): Voice.load(folder / "voice.dfsmn") for folder in folders}
    judges = Judges(whisper, voices[str(folders[0])].language)
    verdicts = {"the recordings": judges.judge((clip.text, *clip.read()) for clip in clips)}
    for name, voice in voices.items():
        for variant in _variants(voice, ablate):
            verdicts[name + variant] = judges.judge(
                (clip.text, voice.synthesize(clip.text).samples, voice.sample_rate)
                for clip in clips
            )
    rows = [[name, f"{v.wer_pct:.1f}", f"{v.mos:.2f}"] for name, v in verdicts.items()]
    print(markdown([f"{len(clips)} test sentences", "error rate %", "predicted MOS"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", nargs="*", help="default: the bundled voice")
    parser.add_argument("--peers", action="store_true", help="also Festival, Flite and eSpeak NG")
    peers.add_piper_argument(parser)
    parser.add_argument("--quick", action="store_true", help="only the first 30 sentences")
    parser.add_argument(
        "--stress", action="store_true", help="words, letters, digits, long sentences"
    )
    parser.add_argument("--ablate", action="store_true", help="also without the refiner, and more")
    parser.add_argument("--speed", type=float, default=1.0)
    parser.add_argument("--whisper", action="store_true", help="recognise with Whisper instead")
    parser.add_argument(
        "--experiment", type=Path, nargs="+", help="their test sets, beside the recordings"
    )
    arguments = parser.parse_args()
    if arguments.experiment:
        return _judge_experiments(arguments.experiment, arguments.whisper, arguments.ablate)
    judges, sets, rows = Judges(arguments.whisper), _sets(arguments), []
    cases = [(name, *case) for name, own in sets.items() for case in own]
    with tempfile.TemporaryDirectory() as folder:
        for system, sounds in _systems(arguments, [text for _, text, _ in cases], Path(folder)):
            whole = judges.judge(
                (words, *sound) for (_, _, words), sound in zip(cases, sounds, strict=True)
            )
            parts = {name: whole.of([case[0] == name for case in cases]) for name in sets}
            for name, part in (
                parts if arguments.stress or arguments.quick else parts | {"all": whole}
            ).items():
                rows.append([system, name, f"{part.wer_pct:.1f}", f"{part.mos:.2f}"])
            if arguments.stress:
                print(
                    [
                        (said, heard)
                        for said, heard, _ in whole.clips
                        if said != heard and len(said) < 20
                    ]
                )
    print(markdown(["system", "sentences", "WER %", "predicted MOS"], rows))


if __name__ == "__main__":
    main()
