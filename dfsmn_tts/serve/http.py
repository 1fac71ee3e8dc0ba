"""OpenAI's speech endpoint, and the web page."""

import asyncio
import ipaddress
import secrets
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import aclosing
from typing import Any, Literal

from fastapi import Depends, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from pydantic import BaseModel, ValidationError, model_validator
from starlette.types import Receive, Scope, Send

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.marked_text import Settings
from dfsmn_tts.runtime.timeline import Segment
from dfsmn_tts.serve import encoding, web
from dfsmn_tts.serve.connections import serve_app
from dfsmn_tts.serve.limits import Refusal, log_failure
from dfsmn_tts.serve.service import Service, planned
from dfsmn_tts.serve.turns import Piece
from dfsmn_tts.text.characters import has_only_plain_letters

_MODEL, _LEFT_OUT_HEADER, _MOST_SPANS = "dfsmn-tts", "X-Left-Out", 100
_PLANNED_FIRST = (1000, 0)  # characters, alone and in a crowd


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

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, fields: Any) -> Any:
        is_object = isinstance(fields, dict)
        return {k: v for k, v in fields.items() if v is not None} if is_object else fields

    @property
    def settings(self) -> Settings:
        return Settings(self.speed, self.pitch, self.volume).checked()


def serve_http(
    service: Service, listener: socket.socket, api_key: str | None, origins: Sequence[str]
) -> None:
    local_only = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    serve_app(create_app(service, api_key, local_only, origins), listener, service.limits)


def create_app(
    service: Service, api_key: str | None, local_only: bool, origins: Sequence[str]
) -> FastAPI:
    app = web.new_app("speak.html")
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=[_LEFT_OUT_HEADER],
        )

    async def authorised(request: Request) -> None:
        if api_key:
            offered = request.headers.get("authorization", "").partition(" ")[2]
            if not secrets.compare_digest(offered.encode("latin-1"), api_key.encode()):
                raise Refusal(401, "a valid API key is needed, as: Authorization: Bearer KEY")
        elif local_only and not web.is_local(request, origins):
            raise Refusal(
                403, "without an API key, this server answers only to this computer's own names"
            )

    guarded = [Depends(authorised)]

    @app.post("/v1/audio/speech", dependencies=guarded)
    async def speech(request: Request) -> Response:
        asked, voice = await _read_request(request, service)
        if (kind := asked.response_format) not in encoding.MEDIA_TYPES:
            formats = ", ".join(encoding.MEDIA_TYPES)
            raise Refusal(400, f"{kind} is not supported; use {formats}", "response_format")
        is_events, headers = asked.stream_format == "sse", dict[str, str]()
        pieces = _speech(service, asked, voice, headers)
        if is_events:
            return _Speech(service, asked, encoding.as_events(pieces), "text/event-stream", headers)
        return _Speech(service, asked, pieces, encoding.MEDIA_TYPES[kind], headers)

    @app.post("/v1/audio/timed", dependencies=guarded)
    async def timed(request: Request) -> Response:
        asked, voice = await _read_request(request, service)
        chunks = service.render(voice, planned(voice, asked.input, asked.settings, asked.ssml))
        if asked.stream_format == "sse":
            return _Speech(service, asked, encoding.timed_events(chunks), "text/event-stream", {})
        chunks = encoding.bounded(chunks, service.limits.whole_audio_s)
        pieces = encoding.timed_json(chunks, voice.sample_rate)
        return _Speech(service, asked, pieces, "application/json", {})

    @app.get("/v1/audio/voices", dependencies=guarded)
    async def voices() -> dict[str, Any]:
        listed = [
            {"id": name, "name": name, "language": voice.language, "sample_rate": voice.sample_rate}
            for name, voice in service.voices.items()
        ]
        return {"voices": listed, "max_characters": service.limits.characters}

    @app.get("/v1/models", dependencies=guarded)
    @app.get("/v1/audio/models", dependencies=guarded)
    async def models() -> dict[str, Any]:
        """OpenAI's clients read `data`, and Open WebUI `models`."""
        model = {"id": _MODEL, "name": _MODEL, "object": "model", "created": 0, "owned_by": _MODEL}
        return {"object": "list", "data": [model], "models": [model]}

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "open_requests": service.active}

    return app


async def _read_request(request: Request, service: Service) -> tuple[SpeechRequest, Voice]:
    with service.admitted():
        body = await web.read_body(request, service.limits.body_bytes, service.limits.receive_s)
    try:
        asked = SpeechRequest.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else None
        raise Refusal(400, f"{name or 'body'}: {first['msg']}", name) from None
    service.check_length(len(asked.input))
    if not asked.input:
        raise Refusal(400, "there is nothing to say: the text is empty", "input")
    name = asked.voice.id if isinstance(asked.voice, VoiceId) else asked.voice
    return asked, service.voice(name, asked.input)


def _speech(
    service: Service, asked: SpeechRequest, voice: Voice, headers: dict[str, str]
) -> Iterator[Piece]:
    """Fills in `headers` before its first piece."""
    text, kind, length = asked.input, asked.response_format, None
    if spans := _left_out(asked, voice):
        headers[_LEFT_OUT_HEADER] = spans
    segments: Iterable[Segment] = planned(voice, text, asked.settings, asked.ssml)
    if kind == "wav" and len(text) <= _PLANNED_FIRST[service.turns.is_crowded]:
        segments = list(segments)
        length = voice.renderer.spec.hop * sum(segment.frames for segment in segments)
    chunks = service.render(voice, segments)
    if kind == "flac":
        chunks = encoding.bounded(chunks, service.limits.whole_audio_s)
    yield from encoding.encode(chunks, voice.sample_rate, kind, length)


def _left_out(asked: SpeechRequest, voice: Voice) -> str:
    """As offsets into the text: `0-6, 8-15`."""
    if voice.language == "en" and has_only_plain_letters(asked.input):
        return ""  # without reading it all, which the first byte would wait for
    marked = voice.read(asked.input, asked.settings, asked.ssml)
    for _ in marked.words:
        pass
    return ", ".join(f"{span.start}-{span.end}" for span in marked.left_out[:_MOST_SPANS])


class _Speech(Response):
    """Starts with the first audio, so that a bad text still gets a status; ends with the client."""

    def __init__(
        self,
        service: Service,
        asked: SpeechRequest,
        pieces: Iterator[Piece],
        media_type: str,
        late_headers: dict[str, str],
    ) -> None:
        super().__init__(media_type=media_type)
        del self.headers["content-length"]
        self._service, self._late_headers = service, late_headers
        self._data = service.turns.share(pieces, len(asked.input))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._service.admitted():
            sending, hang_up = (
                asyncio.create_task(self._send(send)),
                asyncio.ensure_future(receive()),
            )
            try:
                await asyncio.wait([sending, hang_up], return_when=asyncio.FIRST_COMPLETED)
                if sending.done() and not sending.cancelled():
                    sending.result()
            finally:
                sending.cancel()
                hang_up.cancel()

    async def _send(self, send: Send) -> None:
        async with aclosing(self._data):
            data = await anext(self._data)
            self.headers.update(self._late_headers)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            try:
                while data:
                    await send({"type": "http.response.body", "body": data, "more_body": True})
                    data = await anext(self._data, b"")
            except DfsmnError as error:  # too late for a status, so the answer is left unfinished
                log_failure(error)
                return
        await send({"type": "http.response.body", "body": b""})
