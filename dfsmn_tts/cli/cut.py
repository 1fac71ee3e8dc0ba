"""Cut a long recording into a corpus of sentences."""

import argparse
from pathlib import Path

from dfsmn_tts.cli.hints import command_line
from dfsmn_tts.cli.inputs import add_language_arguments, front_end_for
from dfsmn_tts.errors import CorpusError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="train")
    parser.add_argument("audio", type=Path, help="audio or video, of any length")
    text = "what it says: prose, a book, or .srt or .vtt subtitles (default: Whisper listens)"
    parser.add_argument("--text", dest="script", type=Path, metavar="FILE", help=text)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_language_arguments(parser)
    whisper = "a name on the hub, or a folder (default: %(default)s)"
    parser.add_argument("--whisper", default="openai/whisper-small", metavar="MODEL", help=whisper)


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.corpus.transcript_file import read_transcript
    from dfsmn_tts.files import write_text
    from dfsmn_tts.training.matching.cutting import LEFT_OUT, cut
    from dfsmn_tts.training.matching.dictation import transcribe

    audio, out, front_end = arguments.audio, arguments.out, front_end_for(arguments)
    if taken := [name for name in ("metadata.csv", LEFT_OUT) if (out / name).exists()]:
        raise CorpusError(f"{out / taken[0]} exists already; choose another --out")
    audio.stat()
    if arguments.script:
        text = read_transcript(arguments.script)
    elif (heard := out / "heard.txt").exists():
        raise CorpusError(f"{heard} exists already; give it with --text, or choose another --out")
    else:
        text = transcribe(audio, arguments.lang or "en", arguments.whisper)
        out.mkdir(parents=True, exist_ok=True)
        write_text(heard, text)
    cut(audio, text, front_end, out)
    language = ["--lang", arguments.lang] if arguments.lang else []
    print(f"What was left out is listed in {out / LEFT_OUT}")
    print("Train on it:", command_line("train", out, *language, "--out", "my_voice"))
