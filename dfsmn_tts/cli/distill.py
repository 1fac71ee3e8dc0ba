"""Have a large model, Kokoro, speak a text as a corpus to train on."""

import argparse
from pathlib import Path

from dfsmn_tts.cli.hints import command_line
from dfsmn_tts.cores import usable_cores
from dfsmn_tts.errors import ConfigError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="train")
    add = parser.add_argument
    add("--teacher-voice", required=True, metavar="NAME", help="such as af_heart or zf_xiaoxiao")
    add("--text", type=Path, required=True, metavar="FILE", help="a sentence to a line")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--teacher", type=Path, metavar="DIR", help="a copy of the model (default: from the hub)")
    add("--jobs", type=int, default=usable_cores(), metavar="N", help="default: all cores")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.corpus.teacher.distill import distill
    from dfsmn_tts.corpus.teacher.kokoro import language_of

    if arguments.jobs < 1:
        raise ConfigError("--jobs must be at least 1")
    out = arguments.out
    distill(arguments.teacher_voice, arguments.text, out, arguments.teacher, arguments.jobs)
    language = language_of(arguments.teacher_voice)
    print("Train on it:", command_line("train", out, "--lang", language, "--out", "my_voice"))
