"""Speak text or a book, to the speakers or to a file."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from dfsmn_tts.cli.inputs import (
    VOICE_HELP,
    add_lexicon_argument,
    add_text_arguments,
    input_files,
    reads_stdin,
    text_pieces,
)
from dfsmn_tts.cli.startup import loading
from dfsmn_tts.cores import usable_cores
from dfsmn_tts.errors import ConfigError, DfsmnError, NothingToSayError
from dfsmn_tts.files import atomic_path

if TYPE_CHECKING:
    from dfsmn_tts import Audio, Voice
    from dfsmn_tts.audio.io import Samples
    from dfsmn_tts.cli.voice_choice import VoiceChoice
    from dfsmn_tts.documents.blocks import Block, Document
    from dfsmn_tts.runtime.marked_text import MarkedText

_RATES = range(8000, 192_001)
_BOOK_BYTES = 20_000  # a longer file gets a count of its progress, and several cores
_USEFUL_JOBS, _MAX_JOBS = 4, 64  # one process reads the text for all, so more gain less and less


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    add, notation = parser.add_argument, parser.add_mutually_exclusive_group()
    formats = ("text", "markdown", "html", "epub")
    notation.add_argument("--input-format", choices=formats, help="default: by the extension")
    notation.add_argument("--ssml", action="store_true", help="the text is SSML")
    phonemes = "the text is the voice's own phones, as `phonemes` prints them"
    notation.add_argument("--phonemes", action="store_true", help=phonemes)
    add("--chapters", metavar="3-5", help="only those of a book")
    output = (
        "a .wav, .flac, .mp3, .ogg, .opus or .m4b file; DIR/ for an MP3 of each chapter; "
        "or - for a WAV on standard output (default: play it)"
    )
    add("-o", "--output", metavar="OUT", help=output)
    add("--raw", action="store_true", help="write 16-bit little-endian PCM, no header")
    add("--voice", metavar="VOICE", help=VOICE_HELP)
    add("--lang", metavar="TAG", help="take that language's default voice")
    add("--speed", type=float, default=1.0, help="0.25 to 4")
    add("--pitch", type=float, default=0.0, help="semitones, -12 to 12")
    add("--volume", type=float, default=1.0, help="0 to 4")
    add("--sample-rate", type=int, metavar="HZ", help="default: the voice's")
    levels = ("none", "some", "most", "all")
    add("--punctuation", choices=levels, default="none", help="which signs are said by name")
    add("--spell", action="store_true", help="say each character by name")
    add("--timings", metavar="FILE", help="write a .json, .srt, .vtt or .TextGrid file")
    jobs = f"cores for a text file; default: up to {_USEFUL_JOBS} for a book saved to a file"
    add("--jobs", type=int, metavar="N", help=jobs)
    add_lexicon_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)
    with loading():
        from dfsmn_tts.cli.voice_choice import VoiceChoice
    with ExitStack() as stack:
        job = _Job(VoiceChoice(arguments), arguments, stack)
        is_document = arguments.input_format or arguments.chapters or _is_folder(arguments)
        if arguments.ssml or arguments.phonemes or not (is_document or _has_files(arguments)):
            job.say_text()
        else:
            job.say_book()


def _has_files(arguments: argparse.Namespace) -> bool:
    return bool(arguments.file) and not reads_stdin(arguments)


def _is_folder(arguments: argparse.Namespace) -> bool:
    return (arguments.output or "").endswith(("/", os.sep))


def _check(arguments: argparse.Namespace) -> None:
    if arguments.sample_rate is not None and arguments.sample_rate not in _RATES:
        raise ConfigError(f"--sample-rate goes from {_RATES[0]} to {_RATES[-1]}")
    if arguments.jobs is not None and not 1 <= arguments.jobs <= _MAX_JOBS:
        raise ConfigError(f"--jobs goes from 1 to {_MAX_JOBS}")
    if arguments.output == "-" and sys.stdout.isatty():
        raise DfsmnError("-o - writes audio to standard output, which is a terminal; pipe it")
    if (arguments.ssml or arguments.phonemes) and (arguments.chapters or _is_folder(arguments)):
        raise ConfigError("SSML and phones have no chapters")
    if _is_folder(arguments) and (arguments.timings or arguments.raw):
        raise ConfigError("--timings and --raw need one file for -o, not a folder")
    _refuse_overwriting(arguments)


def _refuse_overwriting(arguments: argparse.Namespace) -> None:
    outputs = [path for path in (arguments.output, arguments.timings) if path and path != "-"]
    if len({os.path.realpath(path) for path in outputs}) < len(outputs):
        raise ConfigError("-o and --timings name the same file")
    inputs = [*input_files(arguments), arguments.voice, arguments.lexicon]
    inputs += [arguments.voice and Path(arguments.voice, "voice.dfsmn")]
    files = [Path(path).stat() for path in inputs if path and Path(path).is_file()]
    if reads_stdin(arguments):
        files.append(os.fstat(0))
    for output in map(Path, outputs):
        if output.is_file() and any(os.path.samestat(output.stat(), file) for file in files):
            raise DfsmnError(f"{output} is also an input, and would be overwritten")


class _Job:
    def __init__(
        self, choice: VoiceChoice, arguments: argparse.Namespace, stack: ExitStack
    ) -> None:
        from dfsmn_tts.runtime.marked_text import Settings
        from dfsmn_tts.text.verbosity import Verbosity

        self._choice, self._arguments, self._stack = choice, arguments, stack
        self._settings = Settings(arguments.speed, arguments.pitch, arguments.volume).checked()
        self._verbosity = Verbosity.of(arguments.punctuation, arguments.spell)
        size = sum(path.stat().st_size for path in input_files(arguments) if path.is_file())
        self._is_long = size > _BOOK_BYTES
        is_saved = self._is_long and arguments.output not in (None, "-")
        self._jobs = arguments.jobs or (min(usable_cores(), _USEFUL_JOBS) if is_saved else 1)

    def say_text(self) -> None:
        arguments, pieces = self._arguments, text_pieces(self._arguments)
        if reads_stdin(arguments) and not (arguments.ssml or arguments.phonemes):
            self._say_as_it_arrives(pieces)
            return
        voice, pieces = self._choice.for_parts(pieces)
        if arguments.phonemes:
            marked = voice.read_phones("".join(pieces), self._settings)
        else:
            marked = voice.read(pieces, self._settings, arguments.ssml, verbosity=self._verbosity)
        self._say(voice, marked, arguments.output)

    def _say_as_it_arrives(self, pieces: Iterable[str]) -> None:
        from dfsmn_tts.cli.bursts import bursts

        def chunks() -> Iterator[Audio]:
            texts = bursts(pieces)
            voice, first = self._choice.for_parts(next(texts, ()))
            marked = voice.read_texts(chain([first], texts), self._settings, self._verbosity)
            yield from voice.speak(marked)

        # The output opens before any text comes. Every language's default voice has one rate.
        self._deliver(chunks(), self._choice.before_any_text().sample_rate, self._arguments.output)

    def say_book(self) -> None:
        from dfsmn_tts.cli import books
        from dfsmn_tts.runtime.narration import narrate

        def narrated(blocks: Iterable[Block]) -> MarkedText:
            return narrate(blocks, self._verbosity.apply(voice.front_end), self._settings)

        arguments, book = self._arguments, books.open_book(self._arguments, self._stack)
        voice, blocks = self._choice.for_parts(book.blocks, lambda block: block.text)
        chapters = books.chosen_chapters(blocks, arguments.chapters)
        if not _is_folder(arguments):
            whole = (block for _, chapter in chapters for block in chapter)
            self._say(voice, narrated(whole), arguments.output, book)
            return
        for path, chapter in books.chapter_files(chapters, Path(arguments.output), arguments):
            with suppress(NothingToSayError):
                self._say(voice, narrated(chapter), str(path))

    def _say(
        self, voice: Voice, text: MarkedText, output: str | None, book: Document | None = None
    ) -> None:
        self._deliver(voice.speak(text, self._jobs), voice.sample_rate, output, book)

    def _deliver(
        self,
        chunks: Iterator[Audio],
        own_rate: int,
        output: str | None,
        book: Document | None = None,
    ) -> None:
        from dfsmn_tts.audio.io import resample_stream

        arguments = self._arguments
        marks: list[tuple[str, float]] = []
        if arguments.timings:
            from dfsmn_tts.runtime.timings import recording

            chunks = self._stack.enter_context(recording(chunks, arguments.timings))

        def samples() -> Iterator[Samples]:
            for chunk in _with_progress(chunks) if self._is_long else chunks:
                marks.extend(chunk.marks if book else ())
                yield chunk.samples

        rate = arguments.sample_rate or own_rate
        sound = resample_stream(samples(), own_rate, rate)
        if output and not arguments.raw and Path(output).suffix.lower() in (".m4b", ".m4a"):
            from dfsmn_tts.audio.audiobook import Credits, write_audiobook

            credits = Credits(book.title, book.author, book.cover) if book else Credits()
            write_audiobook(Path(output), sound, rate, credits, marks)
        else:
            _send(sound, rate, output, arguments.raw)


def _with_progress(chunks: Iterable[Audio]) -> Iterator[Audio]:
    from tqdm import tqdm

    with tqdm(bar_format="{n:.0f} minutes spoken in {elapsed}", disable=None) as count:
        for chunk in chunks:
            yield chunk
            count.update(chunk.duration_s / 60)


def _send(chunks: Iterable[Samples], rate: int, output: str | None, raw: bool) -> None:
    from dfsmn_tts.audio import io

    if output == "-" or (output is None and raw and not sys.stdout.isatty()):
        io.write_pcm(sys.stdout.buffer, chunks, b"" if raw else io.wav_header(rate))
    elif output is None:
        from dfsmn_tts.audio.playback import play

        play(chunks, rate)
    elif raw:
        with atomic_path(output) as scratch, scratch.open("wb") as file:
            io.write_pcm(file, chunks)
    else:
        io.write(output, chunks, rate)
