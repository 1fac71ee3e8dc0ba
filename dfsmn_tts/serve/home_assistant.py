"""Wyoming, the protocol of Home Assistant's voice pipelines."""

import asyncio
import contextlib
import ipaddress
import logging
import queue
import signal
import socket
from collections.abc import AsyncGenerator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.info import Attribution, Describe, Info, TtsProgram, TtsVoice
from wyoming.ping import Ping, Pong
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeStopped,
)

from dfsmn_tts import __version__
from dfsmn_tts.audio.io import pcm16
from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.marked_text import Settings
from dfsmn_tts.serve.limits import Refusal, log_failure
from dfsmn_tts.serve.locales import locales_of
from dfsmn_tts.serve.service import Service, planned
from dfsmn_tts.serve.turns import Piece
from dfsmn_tts.serve.voices import speaker_of

log = logging.getLogger(__name__)

_CHUNK_BYTES = 8192
_IDLE_S = 300.0


def serve_wyoming(service: Service, listener: socket.socket, announces: bool) -> None:
    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            await _Connection(service, _Bounded(reader, service.limits.body_bytes), writer).run()
        writer.transport.abort()  # closing would wait for ever on a client that does not read

    async def until_stopped() -> None:
        stopped, loop = asyncio.Event(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stopped.set))
        limit = service.limits.body_bytes
        await asyncio.start_server(connected, sock=listener, limit=limit, backlog=2048)
        if announces:
            await _announce(*listener.getsockname()[:2])
        await stopped.wait()

    asyncio.run(until_stopped())


async def _announce(host: str, port: int) -> None:
    """By zeroconf, so that Home Assistant offers to add the server."""
    if (address := ipaddress.ip_address(host)).is_loopback:
        return
    import zeroconf
    from wyoming.zeroconf import HomeAssistantZeroconf

    name = f"dfsmn-tts-{socket.gethostname().partition('.')[0][:40]}-{port}"
    try:
        herald = HomeAssistantZeroconf(port, name, None if address.is_unspecified else host)
        await herald.register_server()
    except (OSError, zeroconf.Error) as error:
        log.warning("not announced to Home Assistant (%r); add it by its address", error)


class _Bounded:
    """The library would read as many bytes as an event announces."""

    def __init__(self, reader: asyncio.StreamReader, limit: int) -> None:
        self._reader, self._limit = reader, limit
        self.has_ended = False

    async def readline(self) -> bytes:
        line = await self._reader.readline()
        self.has_ended = not line
        return line

    async def readexactly(self, count: int) -> bytes:
        if count > self._limit:
            raise OverflowError  # the library would swallow a ValueError
        return await self._reader.readexactly(count)


class _Connection:
    def __init__(self, service: Service, reader: Any, writer: asyncio.StreamWriter) -> None:
        self._service, self._reader, self._writer = service, reader, writer
        self._text: queue.SimpleQueue[str | None] | None = None  # while a text is being streamed
        self._characters = 0
        self._speaking: asyncio.Task[None] | None = None

    async def run(self) -> None:
        try:
            with self._service.admitted():
                while event := await asyncio.wait_for(async_read_event(self._reader), _IDLE_S):
                    await self._handle(event)
            if not self._reader.has_ended:
                raise TypeError
        except OverflowError:
            limit = self._service.limits.body_bytes
            await self._refuse(Refusal(413, f"an event is larger than {limit} bytes"))
        except KeyError, TypeError, AttributeError, RecursionError, UnicodeError:
            await self._refuse(Refusal(400, "an event is malformed"))
        except DfsmnError as error:
            await self._refuse(error)
        finally:  # a client that hangs up stops its work
            self._end_text()
            if self._speaking:
                self._speaking.cancel()

    async def _handle(self, event: Event) -> None:
        if Describe.is_type(event.type):
            await self._write(self._info())
        elif Ping.is_type(event.type):
            await self._write(Pong(Ping.from_event(event).text))
        elif SynthesizeStart.is_type(event.type):
            self._end_text()
            self._text, self._characters = queue.SimpleQueue(), 0
            await self._start(event, iter(self._text.get, None))
        elif SynthesizeChunk.is_type(event.type) and self._text:
            text = _text_of(event)
            self._characters += len(text)
            self._service.check_length(self._characters)
            if text:
                self._text.put(text)
        elif SynthesizeStop.is_type(event.type):
            self._end_text()
        # While it streams, Home Assistant also sends the whole text, for servers that cannot.
        elif Synthesize.is_type(event.type) and not self._text:
            self._service.check_length(len(_text_of(event)))
            await self._start(event, _text_of(event))

    def _end_text(self) -> None:
        if self._text:
            self._text.put(None)
        self._text = None

    async def _start(self, event: Event, text: str | Iterable[str]) -> None:
        voice = self._voice(event.data.get("voice") or {}, text if isinstance(text, str) else "")
        if self._speaking:
            await self._speaking
        ssml = event.data.get("text_format") == "ssml"
        self._speaking = asyncio.create_task(self._speak(voice, text, ssml))

    def _voice(self, wanted: dict[str, str], text: str) -> Voice:
        if not wanted.get("name") and (language := wanted.get("language")):
            if found := speaker_of(self._service.voices, language):
                return found.loaded
            raise Refusal(400, "no loaded voice speaks that language")
        return self._service.voice(wanted.get("name"), text)

    async def _speak(self, voice: Voice, text: str | Iterable[str], ssml: bool) -> None:
        chunks = self._service.render(voice, planned(voice, text, Settings(), ssml))
        pieces = (Piece(pcm16(chunk.samples), chunk.duration_s) for chunk in chunks)
        turns, form = self._service.turns, (voice.sample_rate, 2, 1)
        source = turns.share(pieces, len(text)) if isinstance(text, str) else _on_own_thread(pieces)
        with contextlib.suppress(OSError):
            try:
                await self._write(AudioStart(*form))
                async with contextlib.aclosing(source):
                    async for data in source:
                        for first in range(0, len(data), _CHUNK_BYTES):
                            await self._write(AudioChunk(*form, data[first : first + _CHUNK_BYTES]))
            except DfsmnError as error:
                await self._refuse(error)
            await self._write(AudioStop())
            if not isinstance(text, str):
                await self._write(SynthesizeStopped())

    async def _refuse(self, error: DfsmnError) -> None:
        log_failure(error)  # Home Assistant ignores the event
        await self._write(Error(str(error).encode(errors="replace").decode(), "refused"))

    async def _write(self, message: Eventable) -> None:
        try:
            async with asyncio.timeout(self._service.limits.send_s):
                await async_write_event(message.event(), self._writer)
        except TimeoutError:
            self._writer.transport.abort()
            raise

    def _info(self) -> Info:
        credit = Attribution("dfsmn-tts", "")
        voices = [
            TtsVoice(name, credit, True, name, None, locales_of(voice.language))
            for name, voice in self._service.voices.items()
        ]
        return Info(
            tts=[
                TtsProgram(
                    "dfsmn-tts", credit, True, "DFSMN speech synthesis", __version__, voices, True
                )
            ]
        )


async def _on_own_thread(pieces: Iterator[Piece]) -> AsyncGenerator[bytes]:
    """Live text blocks until more arrives, so it must not hold the shared worker."""
    worker = ThreadPoolExecutor(1)
    try:
        while piece := await asyncio.get_running_loop().run_in_executor(worker, next, pieces, None):
            yield piece.data
    finally:
        worker.shutdown(wait=False)


def _text_of(event: Event) -> str:
    if not isinstance(text := event.data["text"], str):
        raise TypeError
    text.encode()  # JSON can hold half of a surrogate pair
    return text
