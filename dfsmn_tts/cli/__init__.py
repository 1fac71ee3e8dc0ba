"""The `dfsmn-tts` command. Each command imports what it needs when it runs."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from dfsmn_tts import __version__
from dfsmn_tts.cli import (
    bench,
    check,
    compare,
    cut,
    distill,
    info,
    phonemes,
    record,
    say,
    serve,
    speechd,
    train,
    voices,
)
from dfsmn_tts.errors import DfsmnError, MissingExtraError, Terminated

COMMANDS = (
    say,
    voices,
    phonemes,
    info,
    serve,
    speechd,
    record,
    cut,
    distill,
    check,
    train,
    compare,
    bench,
)


def main(argv: Sequence[str] | None = None) -> int:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # closed, so that the next file opened would take its place
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    arguments = _parse(argv)
    # A waiting thread of torch's spins 300,000 times by default. Beside a busy program, that takes
    # the core from the thread that it waits for. OpenMP reads this when torch is imported.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    handler, log = logging.StreamHandler(), logging.getLogger("dfsmn_tts")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for consoles that are not UTF-8
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except DfsmnError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        if not arguments.extra:
            raise
        return _fail(str(MissingExtraError(error.name, arguments.extra)))
    except KeyboardInterrupt:
        return 130
    except Terminated:
        return 143
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0


def speech_dispatcher_module() -> int:
    """The daemon takes a program, and no arguments for it but a file of settings."""
    return main(["speechd", *sys.argv[1:]])


def _terminate(*_: object) -> None:
    raise Terminated


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dfsmn-tts", description="Small, fast speech synthesis.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(extra=None)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    # argparse cannot take positional arguments on both sides of an option.
    arguments, rest = parser.parse_known_args(argv)
    if (
        len(rest) == 1
        and getattr(arguments, "text", "") is None
        and not arguments.file
        and rest[0][:2] != "--"
    ):
        arguments.text = rest.pop()  # such as "-5°C"
    if rest and (not hasattr(arguments, "overrides") or any(a.startswith("-") for a in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.overrides = [*arguments.overrides, *rest]
    return arguments


def _fail(message: str) -> int:
    print(f"dfsmn-tts: {message}", file=sys.stderr)
    return 1
