"""OpenAI's speech endpoint, and the web page."""

import asyncio
import ipaddress
import secrets
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.runtime import Audio
from dfsmn_tts.serve import encoding
from dfsmn_tts.serve.service import Piece, Refusal, Service

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PAGE_FILES = {"/": "page.html", "/page.js": "page.js"}
_PAGE_POLICY = "default-src 'self'; media-src blob:; style-src 'unsafe-inline'; img-src data:"


class VoiceId(BaseModel):
    id: str


class SpeechRequest(BaseModel):
    """OpenAI's fields, less `model` and `instructions`, which have no effect; and three of ours."""

    input: str
    voice: str | VoiceId | None = None
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm"] = "mp3"
    stream_format: Literal["audio", "sse"] = "audio"
    speed: float = 1.0
    pitch: float = 0.0
    volume: float = 1.0
    ssml: bool = False


def serve_http(service: Service, listener: socket.socket, api_key: str | None) -> None:
    app = create_app(service, api_key, ipaddress.ip_address(listener.getsockname()[0]).is_loopback)
    # No access log: a careless client could put text in the address.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])


def create_app(service: Service, api_key: str | None = None, local_only: bool = True) -> FastAPI:
    app = FastAPI(title="dfsmn-tts", openapi_url=None)  # its docs pages load outside assets
    app.add_exception_handler(DfsmnError, lambda _, error: _error_response(error))
    longest_s = service.limits.whole_audio_s

    async def authorised(request: Request) -> None:
        if api_key:
            offered = request.headers.get("authorization", "").partition(" ")[2]
            if not secrets.compare_digest(offered.encode("latin-1"), api_key.encode()):
                raise Refusal(401, "a valid API key is needed, as: Authorization: Bearer KEY")
        elif local_only and not _is_local(request):
            raise Refusal(
                403, "without an API key, this server answers only to this computer's own names"
            )

    def speech_of(asked: SpeechRequest) -> tuple[Iterator[Audio], int]:
        service.check_length(len(asked.input))
        voice = service.voice(asked.voice.id if isinstance(asked.voice, VoiceId) else asked.voice)
        settings = asked.model_dump(include={"speed", "pitch", "volume", "ssml"})
        return voice.stream(asked.input, **settings), voice.sample_rate

    @app.post("/v1/audio/speech", dependencies=[Depends(authorised)])
    async def speech(request: Request) -> Response:
        asked = await _read_request(request, service)
        if (kind := asked.response_format) not in encoding.MEDIA_TYPES:
            raise Refusal(
                400,
                f"{kind} is not supported; use {', '.join(encoding.MEDIA_TYPES)}",
                "response_format",
            )
        pieces = encoding.encode(*speech_of(asked), kind, longest_s)
        if asked.stream_format == "sse":
            return _SpeechResponse(service, encoding.as_events(pieces), "text/event-stream")
        return _SpeechResponse(service, pieces, encoding.MEDIA_TYPES[kind])

    @app.post("/v1/audio/timed", dependencies=[Depends(authorised)])
    async def timed(request: Request) -> Response:
        chunks, _ = speech_of(await _read_request(request, service))
        return _SpeechResponse(
            service, encoding.with_timings(chunks, longest_s), "application/json"
        )

    @app.get("/v1/audio/voices", dependencies=[Depends(authorised)])
    async def voices() -> dict[str, Any]:
        listed = [
            {"id": name, "name": name, "language": voice.language, "sample_rate": voice.sample_rate}
            for name, voice in service.voices.items()
        ]
        return {"voices": listed, "max_characters": service.limits.characters}

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "open_requests": service.active}

    for route, name in _PAGE_FILES.items():
        app.get(route)(_page_file(name))
    return app


def _page_file(name: str) -> Callable[[], Response]:
    return lambda: FileResponse(
        Path(__file__).with_name(name), headers={"Content-Security-Policy": _PAGE_POLICY}
    )


def _is_local(request: Request) -> bool:
    """Other sites' pages can reach a loopback port, by a form or by a name that points here."""
    addresses = (
        f"//{request.headers.get('host', 'localhost')}",
        request.headers.get("origin", "//localhost"),
    )
    try:
        return all(urlsplit(address).hostname in _LOOPBACK for address in addresses)
    except ValueError:
        return False


async def _read_request(request: Request, service: Service) -> SpeechRequest:
    body, limit = b"", service.limits.body_bytes
    too_large = Refusal(413, f"the body is larger than {limit} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        with service.admitted():
            async with asyncio.timeout(service.limits.receive_s):
                async for part in request.stream():
                    if len(body := body + part) > limit:
                        raise too_large
        return SpeechRequest.model_validate_json(body)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, "the body did not arrive in time") from None
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else None
        raise Refusal(400, f"{name or 'body'}: {first['msg']}", name) from None


def _error_response(error: Exception) -> Response:
    status, name = (error.status, error.parameter) if isinstance(error, Refusal) else (400, None)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    fields = {"message": str(error), "type": kind, "param": name, "code": None}
    return JSONResponse({"error": fields}, status, headers)


class _SpeechResponse(Response):
    """Starts with the first audio, so that a bad text still gets a status; ends with the client."""

    def __init__(self, service: Service, pieces: Iterator[Piece], media_type: str) -> None:
        super().__init__(media_type=media_type)
        del self.headers["content-length"]
        self._service, self._pieces = service, pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._service.admitted():
            sending, hang_up = (
                asyncio.ensure_future(self._send(send)),
                asyncio.ensure_future(receive()),
            )
            try:
                await asyncio.wait([sending, hang_up], return_when=asyncio.FIRST_COMPLETED)
                if sending.done():
                    sending.result()
            finally:
                sending.cancel()
                hang_up.cancel()

    async def _send(self, send: Send) -> None:
        started = False
        async for data in self._service.paced(self._pieces):
            if not started:
                await send(
                    {"type": "http.response.start", "status": 200, "headers": self.raw_headers}
                )
                started = True
            try:
                async with asyncio.timeout(self._service.limits.send_s):
                    await send({"type": "http.response.body", "body": data, "more_body": True})
            except TimeoutError:
                return
        await send({"type": "http.response.body", "body": b""})
