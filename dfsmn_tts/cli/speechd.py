"""Run as Speech Dispatcher's output module, for screen readers."""

import argparse
import logging
import shlex
import sys
from pathlib import Path

from dfsmn_tts.cli.inputs import add_voices_arguments
from dfsmn_tts.cli.startup import loading
from dfsmn_tts.files import read_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_voices_arguments(parser)
    parser.add_argument("config", nargs="?", help="a file of these options, which the daemon names")


def run(arguments: argparse.Namespace) -> None:
    with loading():
        from dfsmn_tts.serve.speech_dispatcher import Module
        from dfsmn_tts.serve.voices import offer

    if arguments.config and Path(arguments.config).is_file():
        parser = argparse.ArgumentParser(arguments.config)
        add_voices_arguments(parser)
        arguments = parser.parse_args(shlex.split(read_text(arguments.config), comments=True))
    logging.getLogger("dfsmn_tts").setLevel(logging.ERROR)  # a warning could name a typed letter
    Module(offer(arguments.voice, arguments.lexicon), sys.stdin.buffer, sys.stdout.buffer).run()
