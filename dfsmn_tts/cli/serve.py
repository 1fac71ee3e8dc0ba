"""Serve OpenAI's speech API and a web page, or Home Assistant's Wyoming protocol."""

import argparse
import contextlib
import logging
import os
from typing import TYPE_CHECKING

from dfsmn_tts.cli.inputs import add_voices_arguments, port_number
from dfsmn_tts.cli.startup import loading
from dfsmn_tts.cores import usable_cores
from dfsmn_tts.errors import ConfigError, Terminated

if TYPE_CHECKING:
    from dfsmn_tts.serve.service import Service

log = logging.getLogger(__name__)

_HTTP_PORT, _WYOMING_PORT = 8000, 10200
_USEFUL_JOBS = 3  # they are threads, and a third of the work holds the interpreter's lock
_SEND_BUFFER = 2**17  # the system's own would take a minute of audio that is never read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="serve")
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: this computer only")
    add("--port", type=port_number, metavar="N", help=f"default: {_HTTP_PORT}, or {_WYOMING_PORT}")
    add_voices_arguments(parser)
    add("--wyoming", action="store_true", help="speak Wyoming in place of HTTP")
    add("--no-zeroconf", action="store_true", help="do not announce it to Home Assistant")
    add("--api-key", metavar="KEY", help="require it; or set DFSMN_TTS_API_KEY")
    origin = "a web page that may ask, such as https://app.example; may be repeated"
    add("--allow-origin", action="append", default=[], metavar="ORIGIN", help=origin)
    add("--max-characters", type=int, metavar="N", help="in one request")
    add("--max-requests", type=int, metavar="N", help="open at once")
    add("--send-timeout", type=float, metavar="S", help="for a client to accept more audio")
    add("--receive-timeout", type=float, metavar="S", help="for a request to arrive")
    add("--jobs", type=int, metavar="N", help=f"cores; default: up to {_USEFUL_JOBS}")


def run(arguments: argparse.Namespace) -> None:
    import socket

    with loading():
        api_key, service = _api_key(arguments), _service(arguments)
    usual = _WYOMING_PORT if arguments.wyoming else _HTTP_PORT
    port = usual if arguments.port is None else arguments.port
    family, *_, address = socket.getaddrinfo(arguments.host, port, type=socket.SOCK_STREAM)[0]
    with (
        socket.create_server(address[:2], family=family, backlog=2048) as listener,
        contextlib.suppress(Terminated),
    ):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
        where = f"{host}:{listener.getsockname()[1]}"
        if arguments.wyoming:
            from dfsmn_tts.serve.home_assistant import serve_wyoming

            log.info("listening on tcp://%s", where)
            serve_wyoming(service, listener, not arguments.no_zeroconf)
        else:
            with loading():
                from dfsmn_tts.serve.http import serve_http

            log.info("listening on http://%s", where)
            origins = [origin.rstrip("/") for origin in arguments.allow_origin]
            serve_http(service, listener, api_key, origins)


def _api_key(arguments: argparse.Namespace) -> str | None:
    key = os.environ.get("DFSMN_TTS_API_KEY") if arguments.api_key is None else arguments.api_key
    if key is not None and arguments.wyoming:
        raise ConfigError("Wyoming has no API keys")
    if key == "":
        raise ConfigError("the API key is empty")
    return key


def _service(arguments: argparse.Namespace) -> Service:
    from dfsmn_tts.serve.limits import Limits
    from dfsmn_tts.serve.service import Service
    from dfsmn_tts.serve.voices import offer

    options = {
        "characters": arguments.max_characters,
        "requests": arguments.max_requests,
        "send_s": arguments.send_timeout,
        "receive_s": arguments.receive_timeout,
    }
    limits = {name: value for name, value in options.items() if value is not None}
    jobs = min(usable_cores(), _USEFUL_JOBS) if arguments.jobs is None else arguments.jobs
    if not all(value > 0 for value in (jobs, *limits.values())):
        raise ConfigError("--jobs, the limits and the timeouts must be above zero")
    return Service(offer(arguments.voice, arguments.lexicon), Limits(**limits), jobs)
