"""Speak text, to the speakers or to a file."""

import argparse
import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from dfsmn_tts.cli.inputs import (
    VOICE_HELP,
    add_lexicon_argument,
    add_text_arguments,
    reads_stdin,
    text_pieces,
)
from dfsmn_tts.cores import usable_cores
from dfsmn_tts.errors import ConfigError, DfsmnError
from dfsmn_tts.files import atomic_path

if TYPE_CHECKING:
    from dfsmn_tts import Audio, Voice
    from dfsmn_tts.audio.io import Samples

_RATES = range(8000, 192_001)
_BOOK_BYTES = 20_000  # a longer file gets a progress bar, and several cores
_USEFUL_JOBS, _MAX_JOBS = 4, 64  # one process reads the text for all, so more gain less and less


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    output = (
        "a .wav, .flac, .mp3 or .ogg file, or - for a WAV on standard output (default: play it)"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help=output)
    parser.add_argument(
        "--raw", action="store_true", help="write 16-bit little-endian PCM, no header"
    )
    parser.add_argument("--voice", metavar="VOICE", help=VOICE_HELP)
    parser.add_argument("--lang", metavar="TAG", help="take that language's default voice")
    parser.add_argument("--speed", type=float, default=1.0, help="0.25 to 4")
    parser.add_argument("--pitch", type=float, default=0.0, help="semitones, -12 to 12")
    parser.add_argument("--volume", type=float, default=1.0, help="0 to 4")
    parser.add_argument("--sample-rate", type=int, metavar="HZ", help="default: the voice's")
    notation = parser.add_mutually_exclusive_group()
    notation.add_argument("--ssml", action="store_true", help="the text is SSML")
    phonemes = "the text is the voice's own phones, as `phonemes` prints them"
    notation.add_argument("--phonemes", action="store_true", help=phonemes)
    levels, signs = ("none", "some", "most", "all"), "which signs are said by name"
    parser.add_argument("--punctuation", choices=levels, default="none", help=signs)
    parser.add_argument("--spell", action="store_true", help="say each character by name")
    parser.add_argument(
        "--timings", metavar="FILE", help="write a .json, .srt, .vtt or .TextGrid file"
    )
    jobs = f"cores for a text file; default: up to {_USEFUL_JOBS} for a book saved to a file"
    parser.add_argument("--jobs", type=int, metavar="N", help=jobs)
    add_lexicon_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)
    voice = _load(arguments)
    from dfsmn_tts.audio.io import resample_stream

    rate = arguments.sample_rate or voice.sample_rate
    with ExitStack() as stack:
        chunks = _speak(voice, arguments)
        if arguments.timings:
            from dfsmn_tts.runtime.timings import recording

            chunks = stack.enter_context(recording(chunks, arguments.timings))
        _send(
            resample_stream((chunk.samples for chunk in chunks), voice.sample_rate, rate),
            rate,
            arguments,
        )


def _load(arguments: argparse.Namespace) -> "Voice":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # they only spin on our small products
    gc.disable()  # searching the modules for garbage, now and at exit, is a tenth of a short run
    try:
        from dfsmn_tts import Voice
        from dfsmn_tts.runtime.catalogue import default_voice_of
        from dfsmn_tts.text import language_tag

        language = arguments.lang and language_tag(arguments.lang)
        chosen = arguments.voice or (language and default_voice_of(language))
        voice = Voice.load(chosen, arguments.lexicon)
    finally:
        gc.freeze()
        gc.enable()
    if language and language.split("-")[0] != voice.language.split("-")[0]:
        raise ConfigError(f"{arguments.voice} speaks {voice.language}, not {language}")
    return voice


def _check(arguments: argparse.Namespace) -> None:
    if arguments.sample_rate is not None and arguments.sample_rate not in _RATES:
        raise ConfigError(f"--sample-rate goes from {_RATES[0]} to {_RATES[-1]}")
    if arguments.jobs is not None and not 1 <= arguments.jobs <= _MAX_JOBS:
        raise ConfigError(f"--jobs goes from 1 to {_MAX_JOBS}")
    if arguments.output == "-" and sys.stdout.isatty():
        raise DfsmnError("-o - writes audio to standard output, which is a terminal; pipe it")
    inputs = [Path(p).resolve() for p in (arguments.file, arguments.voice, arguments.lexicon) if p]
    if arguments.voice:
        inputs.append(Path(arguments.voice, "voice.dfsmn").resolve())
    for output in (arguments.output, arguments.timings):
        if output and output != "-" and Path(output).resolve() in inputs:
            raise DfsmnError(f"{output} is also an input, and would be overwritten")


def _speak(voice: "Voice", arguments: argparse.Namespace) -> Iterator["Audio"]:
    from dfsmn_tts.runtime.marked_text import Settings
    from dfsmn_tts.text.verbosity import Verbosity

    settings = Settings(arguments.speed, arguments.pitch, arguments.volume).checked()
    pieces, verbosity = text_pieces(arguments), Verbosity.of(arguments.punctuation, arguments.spell)
    if arguments.phonemes:
        return voice.speak(voice.read_phones("".join(pieces), settings))
    if reads_stdin(arguments) and not arguments.ssml:
        from dfsmn_tts.cli.bursts import bursts

        return voice.speak(voice.read_texts(bursts(pieces), settings, verbosity))
    size = arguments.file.stat().st_size if arguments.file and arguments.file.is_file() else 0
    jobs = 1
    if size > _BOOK_BYTES:
        pieces = _with_progress(pieces, size)
        if arguments.output not in (None, "-"):
            jobs = min(usable_cores(), _USEFUL_JOBS)
    marked = voice.read(pieces, settings, arguments.ssml, verbosity=verbosity)
    return voice.speak(marked, arguments.jobs or jobs)


def _with_progress(pieces: Iterable[str], size: int) -> Iterator[str]:
    from tqdm import tqdm

    with tqdm(total=size, unit="B", unit_scale=True, disable=None) as bar:
        for piece in pieces:
            yield piece
            bar.update(len(piece.encode()))


def _send(chunks: Iterable["Samples"], rate: int, arguments: argparse.Namespace) -> None:
    from dfsmn_tts.audio import io

    output = arguments.output
    if output == "-" or (output is None and arguments.raw and not sys.stdout.isatty()):
        io.write_pcm(sys.stdout.buffer, chunks, b"" if arguments.raw else io.wav_header(rate))
    elif output is None:
        from dfsmn_tts.audio.playback import play

        play(chunks, rate)
    elif arguments.raw:
        with atomic_path(output) as scratch, scratch.open("wb") as file:
            io.write_pcm(file, chunks)
    else:
        io.write(output, chunks, rate)
