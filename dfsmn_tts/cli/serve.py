"""Serve OpenAI's speech API and a web page, or Home Assistant's Wyoming protocol."""

import argparse
import logging
import os
from typing import TYPE_CHECKING

from dfsmn_tts.cli.inputs import add_lexicon_argument
from dfsmn_tts.errors import ConfigError

if TYPE_CHECKING:
    from dfsmn_tts.serve.service import Service

log = logging.getLogger(__name__)

_HTTP_PORT, _WYOMING_PORT = 8000, 10200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="serve")
    parser.add_argument("--host", default="127.0.0.1", help="default: this computer only")
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"default: {_HTTP_PORT}, or {_WYOMING_PORT}"
    )
    voices = "in place of the bundled ones; may be repeated, and the first is the default"
    parser.add_argument("--voice", action="append", metavar="[NAME=]VOICE", help=voices)
    add_lexicon_argument(parser)
    parser.add_argument("--wyoming", action="store_true", help="speak Wyoming in place of HTTP")
    parser.add_argument("--api-key", metavar="KEY", help="require it; or set DFSMN_TTS_API_KEY")
    parser.add_argument(
        "--max-characters", type=int, default=4096, metavar="N", help="in one request"
    )
    parser.add_argument("--max-requests", type=int, default=256, metavar="N", help="open at once")


def run(arguments: argparse.Namespace) -> None:
    import socket

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    api_key = (
        os.environ.get("DFSMN_TTS_API_KEY") if arguments.api_key is None else arguments.api_key
    )
    if api_key is not None and (arguments.wyoming or not api_key):
        raise ConfigError(
            "Wyoming has no API keys" if arguments.wyoming else "the API key is empty"
        )
    usual = _WYOMING_PORT if arguments.wyoming else _HTTP_PORT
    if not 0 <= (port := usual if arguments.port is None else arguments.port) < 2**16:
        raise ConfigError("--port goes from 0 to 65535")
    service = _service(arguments)
    family, *_, address = socket.getaddrinfo(arguments.host, port, type=socket.SOCK_STREAM)[0]
    with socket.create_server(address[:2], family=family, backlog=2048) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
        where = f"{host}:{listener.getsockname()[1]}"
        if arguments.wyoming:
            from dfsmn_tts.serve.home_assistant import serve_wyoming

            log.info("listening on tcp://%s", where)
            serve_wyoming(service, listener)
        else:
            from dfsmn_tts.serve.http import serve_http

            log.info("listening on http://%s", where)
            serve_http(service, listener, api_key)


def _service(arguments: argparse.Namespace) -> "Service":
    from dfsmn_tts.serve.service import Limits, Service
    from dfsmn_tts.serve.voices import offer

    voices = offer(arguments.voice or [], arguments.lexicon)
    return Service(voices, Limits(arguments.max_characters, arguments.max_requests))
