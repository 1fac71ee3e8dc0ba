"""Record a corpus with a microphone, in a page that shows one prompt at a time."""

import argparse
from pathlib import Path

from dfsmn_tts.cli.hints import command_line
from dfsmn_tts.cli.inputs import add_language_arguments, front_end_for, port_number
from dfsmn_tts.errors import ConfigError
from dfsmn_tts.files import ASSETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="serve")
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the same folder resumes")
    add_language_arguments(parser)
    add(
        "--prompts",
        type=Path,
        metavar="FILE",
        help="a sentence to a line; en and zh have their own",
    )
    add("--port", type=port_number, default=0, metavar="N", help="default: any that is free")
    add("--no-browser", action="store_true", help="only print the page's address")


def run(arguments: argparse.Namespace) -> None:
    import contextlib
    import socket
    import threading
    import webbrowser

    from dfsmn_tts.corpus.studio import Studio, read_prompts
    from dfsmn_tts.serve.recording import serve_recording
    from dfsmn_tts.text import language_tag

    language = language_tag(arguments.lang or "en")
    prompts = arguments.prompts or ASSETS / language / "prompts.txt"
    if not arguments.prompts and not prompts.exists():
        raise ConfigError(f"there are no prompts in {language}; give sentences with --prompts FILE")
    studio = Studio(arguments.out, read_prompts(prompts, front_end_for(arguments)))
    options = {"--lang": arguments.lang, "--lexicon": arguments.lexicon, "--out": "my_voice"}
    given = [part for pair in options.items() if pair[1] for part in pair]
    command = command_line("train", arguments.out, *given)
    with socket.create_server(("127.0.0.1", arguments.port)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        print(f"Record, and then press Ctrl-C here: {address}", flush=True)
        if not arguments.no_browser:  # a browser in the terminal would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            serve_recording(studio, language, command, listener)
    print(f"{studio.clips} clips, {studio.minutes:.1f} minutes. Train on them: {command}")
