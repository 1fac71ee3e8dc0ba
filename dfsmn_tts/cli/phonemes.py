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
    parser.add_argument("--voice", metavar="VOICE", help="read as this voice does")
    parser.add_argument("--json", action="store_true", help="print one object for each line")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.text.words import word_fields

    if arguments.voice:
        from dfsmn_tts import Voice

        front_end = Voice.load(arguments.voice, arguments.lexicon).front_end
    else:
        front_end = front_end_for(arguments)
    reported = set[str]()
    for line in text_lines(arguments):
        try:
            words = list(front_end.words(line, reported))
        except UnsayableError as error:
            words = []
            if not reported.issuperset(error.kinds):
                logging.getLogger(__name__).warning("%s", error)
                reported.update(error.kinds)
        if arguments.json:
            print(json.dumps({"words": [word_fields(word) for word in words]}), flush=True)
        else:
            print(" | ".join(word.transcription() for word in words), flush=True)
