"""Speak text."""

import argparse
import os
import sys

from dfsmn_tts.cli.inputs import add_text_arguments, text_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="a file, or - for a pipe")
    parser.add_argument("--voice", metavar="FILE", help="default: the bundled English voice")
    parser.add_argument("--speed", type=float, default=1.0, help="0.25 to 4")
    parser.add_argument("--pitch", type=float, default=0.0, help="semitones, -12 to 12")
    parser.add_argument("--volume", type=float, default=1.0, help="0 to 4")


def run(arguments: argparse.Namespace) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads only spin on our small products
    from dfsmn_tts import Voice
    from dfsmn_tts.audio import io

    voice = Voice.load(arguments.voice)
    text = "".join(text_lines(arguments))
    stream = voice.stream(text, speed=arguments.speed, pitch=arguments.pitch, volume=arguments.volume)
    chunks = (chunk.samples for chunk in stream)
    if arguments.output == "-":
        io.write_wav(sys.stdout.buffer, chunks, voice.sample_rate)
    else:
        io.write(arguments.output, chunks, voice.sample_rate)
