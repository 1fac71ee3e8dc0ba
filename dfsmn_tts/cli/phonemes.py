"""Show how text will be read."""

import argparse
import json
import logging

from dfsmn_tts.cli.inputs import (
    add_language_arguments,
    add_text_arguments,
    front_end_for,
    text_lines,
)
from dfsmn_tts.errors import UnsayableError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    add_language_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one object for each line")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.text.words import word_fields

    front_end, reported = front_end_for(arguments), set[str]()
    for line in text_lines(arguments):
        try:
            words = list(front_end.words(line, reported))
        except UnsayableError as error:
            words = []
            if not reported.issuperset(error.scripts):
                logging.getLogger(__name__).warning("%s", error)
                reported.update(error.scripts)
        if arguments.json:
            print(json.dumps({"words": [word_fields(word) for word in words]}), flush=True)
        else:
            print(" | ".join(word.transcription() for word in words), flush=True)
