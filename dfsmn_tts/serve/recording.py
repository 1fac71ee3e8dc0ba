"""The page that records a corpus."""

import socket
from typing import Any

import numpy as np
from fastapi import Depends, FastAPI, Request

from dfsmn_tts.corpus.checks import MAX_CLIP_S, fault_of
from dfsmn_tts.corpus.studio import Prompt, Studio
from dfsmn_tts.corpus.takes import warnings_of
from dfsmn_tts.serve import web
from dfsmn_tts.serve.connections import serve_app
from dfsmn_tts.serve.limits import Limits, Refusal

_RATES = range(8000, 192_001)


def serve_recording(studio: Studio, language: str, command: str, listener: socket.socket) -> None:
    serve_app(create_app(studio, language, command), listener, Limits())


def create_app(studio: Studio, language: str, command: str) -> FastAPI:
    app, guarded = web.new_app("record.html"), [Depends(_from_own_page)]

    def prompt_named(name: str) -> Prompt:
        if name not in studio.prompts:
            raise Refusal(404, "there is no such prompt; reload the page")
        return studio.prompts[name]

    @app.get("/progress", dependencies=guarded)
    async def progress() -> dict[str, Any]:
        prompt = studio.next_prompt()
        return {
            "next": prompt and {"id": prompt.id, "text": prompt.text},
            "clips": studio.clips,
            "minutes": studio.minutes,
            "coverage": studio.coverage,
            "language": language,
            "command": command,
            "longest_s": MAX_CLIP_S,
        }

    @app.post("/takes/{name}", dependencies=guarded)
    async def take(name: str, rate: int, request: Request) -> dict[str, Any]:
        """The body is mono samples in float32."""
        prompt = prompt_named(name)
        if rate not in _RATES:
            raise Refusal(400, f"the rate goes from {_RATES[0]} to {_RATES[-1]}")
        body = await web.read_body(request, 4 * round(MAX_CLIP_S * rate), Limits.receive_s)
        samples = np.frombuffer(body, "<f4", len(body) // 4)
        if fault := fault_of(samples, rate, len(prompt.phones)):
            raise Refusal(400, f"Not saved: {fault}. Check the microphone, and try again.")
        studio.keep(prompt, samples, rate)
        return {"warnings": warnings_of(samples, rate), **await progress()}

    @app.post("/passed/{name}", dependencies=guarded)
    async def pass_over(name: str) -> dict[str, Any]:
        studio.pass_over(prompt_named(name))
        return await progress()

    return app


def _from_own_page(request: Request) -> None:
    """It writes files, so even another port of this computer may not ask."""
    own = f"http://{request.headers.get('host')}"
    if not web.is_local(request) or request.headers.get("origin", own) != own:
        raise Refusal(403, "this server answers only to its own page")
