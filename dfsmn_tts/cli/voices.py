"""List the bundled voices."""

import argparse
import json

from dfsmn_tts.cli.info import describe

_COLUMNS = ("name", "language", "sample_rate", "mean_pitch_hz", "megabytes")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="with all that `info` tells")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.runtime.catalogue import BUNDLED

    voices = [{"name": name, **describe(path)} for name, path in BUNDLED.items()]
    if arguments.json:
        print(json.dumps(voices))
        return
    headings = [column.replace("_", " ") for column in _COLUMNS]
    for row in (headings, *([voice[column] for column in _COLUMNS] for voice in voices)):
        print("".join(f"{cell:<15}" for cell in row).rstrip())
