"""What both web servers share: pages, errors, and who may ask."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from starlette.requests import ClientDisconnect

from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.serve.limits import Refusal

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PAGES = Path(__file__).with_name("pages")
_POLICY = "default-src 'self'; media-src blob:; img-src data:; frame-ancestors 'none'"
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def new_app(page: str) -> FastAPI:
    """With that page at `/`, and the scripts and styles beside it."""
    app = FastAPI(title="dfsmn-tts", openapi_url=None)  # its docs pages load outside assets
    app.add_exception_handler(DfsmnError, lambda _, error: _error_response(error))
    app.get("/")(_file(_PAGES / page))
    for path in (*_PAGES.glob("*.js"), *_PAGES.glob("*.css")):
        app.get(f"/{path.name}")(_file(path))
    return app


def _file(path: Path) -> Callable[[], Response]:
    kind = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}[path.suffix]
    return lambda: FileResponse(path, headers={"Content-Security-Policy": _POLICY}, media_type=kind)


def _is_loopback(address: str) -> bool:
    try:
        return urlsplit(address).hostname in _LOOPBACK
    except ValueError:
        return False


def is_local(request: Request, origins: Sequence[str] = ()) -> bool:
    """Other sites' pages can reach a loopback port, by a form or by a name that points here."""
    host, origin = request.headers.get("host", "localhost"), request.headers.get("origin")
    is_welcome = origin is None or _is_loopback(origin) or origin in origins or "*" in origins
    return is_welcome and _is_loopback(f"//{host}")


async def read_body(request: Request, limit: int, seconds: float) -> bytes:
    body, too_large = bytearray(), Refusal(413, f"the body is larger than {limit} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        async with asyncio.timeout(seconds):
            async for part in request.stream():
                body += part
                if len(body) > limit:
                    raise too_large
    except TimeoutError, ClientDisconnect:
        raise Refusal(408, "the body did not arrive in time") from None
    return bytes(body)


def _error_response(error: Exception) -> Response:
    status, name = (error.status, error.parameter) if isinstance(error, Refusal) else (400, None)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    fields = {"message": str(error), "type": kind, "param": name, "code": None}
    return JSONResponse({"error": fields}, status, _ERROR_HEADERS.get(status))
