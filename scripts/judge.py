"""How voices, other engines and recordings sound to the judges. Needs the `judges` extra."""

import argparse
import csv
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import peers
from copy_synthesis import copies

from dfsmn_tts import Voice
from dfsmn_tts.audio import io
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.layouts import Choices, read_corpus
from dfsmn_tts.evaluation.judges import HEADINGS, Judges, Verdict
from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.text import load_front_end

Sound = tuple[io.Samples, int]


def _systems(
    arguments: argparse.Namespace, texts: Sequence[str], folder: Path
) -> Iterator[tuple[str, list[Sound]]]:
    for name in arguments.voices:
        voice = Voice.load(name)
        spoken = [voice.synthesize(text, speed=arguments.speed) for text in texts]
        yield name, [(audio.samples, audio.sample_rate) for audio in spoken]
    files = [folder / f"{number}.wav" for number in range(len(texts))]
    for name, environment in peers.neural_peers(arguments):
        peers.run_neural(name, environment, texts, folder)
        yield name, [io.read(file) for file in files]
    for name in peers.installed() if arguments.peers else ():
        for text, file in zip(texts, files, strict=True):
            peers.run_command(name, text, file)
        yield name, [io.read(file) for file in files]


def _cases(arguments: argparse.Namespace) -> list[tuple[str, str, str]]:
    """The set of each, its text, and the words that should be heard."""
    if arguments.stress:
        rows = csv.DictReader(peers.sentences("stress_en.tsv"), delimiter="\t")
        return [(row["kind"], row["text"], row["spoken"]) for row in rows]
    if arguments.held_out:
        clips = _last_clips(arguments.recordings[0], arguments.held_out, arguments.lang)
        texts = [clip.text for clip in clips]
    elif arguments.text:
        texts = arguments.text.read_text("utf-8").splitlines()
    else:
        texts = peers.sentences(
            *(f"sentences_{arguments.lang}{part}.txt" for part in ("", "_more"))
        )
    chosen = texts[: arguments.first]
    return [(f"{len(chosen)} sentences", text, text) for text in chosen]


def _allowing_homophones(verdict: Verdict) -> Verdict:
    """Nothing tells "C" from "see" when it is said alone."""
    front_end = load_front_end("en")

    def sounds(text: str) -> list[str]:
        words = front_end.read(f"{text.capitalize()}.", 0)
        return [phone for word in words for token in word.tokens for phone in token.phones]

    return Verdict(
        [
            clip._replace(heard=clip.meant) if sounds(clip.heard) == sounds(clip.meant) else clip
            for clip in verdict.clips
        ]
    )


def _last_clips(corpus: Path, count: int, language: str) -> list[Clip]:
    clips = (entry for entry in read_corpus(corpus, Choices(language)) if isinstance(entry, Clip))
    return sorted(clips, key=lambda clip: clip.id)[-count:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", nargs="*", help="names, files or training folders")
    parser.add_argument("--peers", action="store_true", help="also Festival, Flite and eSpeak NG")
    peers.add_neural_arguments(parser)
    recordings = "also the last clips of these corpora, as many as there are sentences"
    parser.add_argument("--recordings", type=Path, nargs="+", default=[], help=recordings)
    copied = "also those recordings, analysed by WORLD and synthesized again, at 16 kHz"
    parser.add_argument("--copies", action="store_true", help=copied)
    parser.add_argument("--text", type=Path, help="a sentence to a line (default: those in eval/)")
    held_out = "say the texts of the last N recordings, which training keeps for testing"
    parser.add_argument("--held-out", type=int, metavar="N", help=held_out)
    parser.add_argument("--first", type=int, metavar="N", help="only so many sentences")
    parser.add_argument("--stress", action="store_true", help="words, letters, long sentences")
    parser.add_argument("--speed", type=float, default=1.0)
    parser.add_argument("--whisper", action="store_true", help="recognise with Whisper instead")
    parser.add_argument("--lang", default="en")
    arguments = parser.parse_args()
    judges, cases, rows = Judges(arguments.whisper, arguments.lang), _cases(arguments), []
    with tempfile.TemporaryDirectory() as folder:
        for system, sounds in _systems(arguments, [text for _, text, _ in cases], Path(folder)):
            for name, own in groupby(zip(cases, sounds, strict=True), lambda pair: pair[0][0]):
                verdict = judges.judge((words, *sound) for (_, _, words), sound in own)
                if arguments.stress:
                    verdict = _allowing_homophones(verdict)
                    for clip in verdict.clips:
                        if clip.heard != clip.meant:
                            print(f"{system}: {clip.meant} → {clip.heard}")
                rows.append([system, name, *verdict.cells()])
    for corpus in arguments.recordings:
        clips = _last_clips(corpus, len(cases), arguments.lang)
        verdict = judges.judge((clip.text, *clip.read()) for clip in clips)
        rows.append([corpus.name, f"{len(clips)} recordings", *verdict.cells()])
        if arguments.copies:
            verdict = judges.judge(copies(clips))
            rows.append([corpus.name, f"{len(clips)} copies", *verdict.cells()])
    print(markdown(["system", "judged on", *HEADINGS], rows))


if __name__ == "__main__":
    main()
