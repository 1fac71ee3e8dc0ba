"""Runs an HTTP server whose every wait ends. uvicorn itself would keep a silent client for ever."""

import asyncio
import socket
import time
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from dfsmn_tts.serve.limits import Limits

_CHECK_EVERY_S, _GRACE_S = 0.5, 2


def serve_app(app: ASGIApp, listener: socket.socket, limits: Limits) -> None:
    watched = type("Watched", (_Watched,), {"limits": limits})
    # No access log: a careless client could put text in the address.
    config = uvicorn.Config(app, http=watched, ws="none", log_level="error", access_log=False)
    uvicorn.Server(config).run([listener])


class _Watched(H11Protocol):
    limits: Limits

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._idle_since = self._sending_since = time.monotonic()
        self._watch: asyncio.TimerHandle = self.loop.call_later(_CHECK_EVERY_S, self._check)
        if len(self.connections) > self.limits.connections:
            others = (each for each in self.connections if isinstance(each, _Watched))
            idle = [each for each in others if each._is_idle and not each.transport.is_closing()]
            min(idle, key=lambda each: each._idle_since).transport.abort()

    def connection_lost(self, error: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(error)

    def resume_writing(self) -> None:
        self._sending_since = time.monotonic()
        super().resume_writing()

    def shutdown(self) -> None:
        super().shutdown()
        self.loop.call_later(_GRACE_S, self.transport.abort)

    @property
    def _is_idle(self) -> bool:
        is_answered = self.cycle is None or self.cycle.response_complete
        return is_answered and not self.transport.get_write_buffer_size()

    def _check(self) -> None:
        now, limits = time.monotonic(), self.limits
        if not self._is_idle:
            self._idle_since = now
        if not self.transport.get_write_buffer_size():
            self._sending_since = now
        if now - self._idle_since > limits.receive_s or now - self._sending_since > limits.send_s:
            self.transport.abort()
        else:
            self._watch = self.loop.call_later(_CHECK_EVERY_S, self._check)
