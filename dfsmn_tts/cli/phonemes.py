"""Show how text will be read."""

import argparse
import json

from dfsmn_tts.cli.inputs import add_text_arguments, text_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    parser.add_argument("--lang", default="en", help="default: en")
    parser.add_argument("--json", action="store_true", help="print one object for each line")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.text import load_front_end

    front_end = load_front_end(arguments.lang)
    for line in text_lines(arguments):
        words = front_end.words(line)
        if arguments.json:
            print(json.dumps({"words": [word.as_dict() for word in words]}), flush=True)
        else:
            print(" | ".join(word.transcription() for word in words), flush=True)
