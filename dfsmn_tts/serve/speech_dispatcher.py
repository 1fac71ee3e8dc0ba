"""An output module of Speech Dispatcher 0.11 or later, on standard input and output."""

import logging
import queue
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import BinaryIO

from dfsmn_tts.audio.io import pcm16
from dfsmn_tts.errors import DfsmnError
from dfsmn_tts.runtime import Audio
from dfsmn_tts.serve.screen_reader import ScreenReader
from dfsmn_tts.serve.voices import OfferedVoice

log = logging.getLogger(__name__)

_MESSAGES = ("SPEAK", "CHAR", "KEY", "SOUND_ICON")
_SETTINGS = {"SET": "SETTINGS RECEIVED", "AUDIO": "AUDIO INITIALIZED", "LOGLEVEL": "LOGLEVEL SET"}
_INTERRUPTIONS = {"STOP": "703 STOP", "PAUSE": "704 PAUSE"}
_OWN_MARK = "__spd_"  # the daemon puts these between sentences, and resumes from one
_BLOCK_S = 0.04  # the daemon plays a block to its end before it stops
_LEAD_S = 1.0  # how far the audio is sent ahead of the clock


class Module:
    """Answers commands on this thread, and speaks on another, so that a stop waits for nothing."""

    def __init__(
        self, voices: Mapping[str, OfferedVoice], source: BinaryIO, sink: BinaryIO
    ) -> None:
        self._voices, self._reader = voices, ScreenReader(voices)
        self._lines = (line.decode(errors="replace").rstrip("\n") for line in source)
        self._sink, self._lock = sink, threading.Lock()
        self._settings: dict[str, str] = {}
        self._messages: queue.SimpleQueue[Iterator[Audio]] = queue.SimpleQueue()
        self._interruption: str | None = None
        self._interrupted, self._is_idle = threading.Event(), threading.Event()
        self._is_idle.set()

    def run(self) -> None:
        threading.Thread(target=self._speak_messages, daemon=True).start()
        for command in self._lines:
            if command in _MESSAGES:
                self._take_message(command)
            elif command in _SETTINGS:
                self._take_settings(command)
            elif command in _INTERRUPTIONS:
                self._interrupt(command)
            elif command == "QUIT":
                self._send("210 OK QUIT")
                break
            else:
                self._send(*self._answer(command))
        self._interrupt("STOP")
        self._is_idle.wait()

    def _answer(self, command: str) -> list[str]:
        if command == "INIT":
            return ["299-dfsmn-tts is ready", "299 OK LOADED SUCCESSFULLY"]
        if command.startswith("LIST VOICES"):
            rows = (f"200-{name}\t{voice.language}\tnone" for name, voice in self._voices.items())
            return [*rows, "200 OK VOICE LIST SENT"]
        return ["200 OK DEBUGGING" if command.startswith("DEBUG") else "300 ERR UNKNOWN COMMAND"]

    def _block(self) -> list[str]:
        """The lines up to a lone dot. Any other that starts with a dot has been given a second."""
        return [line.removeprefix(".") for line in iter(lambda: next(self._lines, "."), ".")]

    def _take_settings(self, command: str) -> None:
        self._send("207 OK RECEIVING SETTINGS")
        given = dict(line.partition("=")[::2] for line in self._block())
        self._settings = self._settings | given
        if command == "AUDIO" and given.get("audio_output_method") != "server":
            self._send("300-this module needs Speech Dispatcher 0.11", "300 MODULE ERROR")
        else:
            self._send(f"203 OK {_SETTINGS[command]}")

    def _take_message(self, kind: str) -> None:
        self._send("202 OK RECEIVING MESSAGE")
        text = "\n".join(self._block())
        self._interrupt("STOP")
        self._is_idle.wait()
        self._is_idle.clear()
        self._interrupted.clear()
        self._interruption = None
        self._send("200 OK SPEAKING")
        self._messages.put(self._reader.speak(kind, text, self._settings))

    def _interrupt(self, command: str) -> None:
        self._interruption = command
        if command == "STOP":  # a pause waits for a place to resume from
            self._interrupted.set()

    def _speak_messages(self) -> None:
        while True:
            chunks, ending = self._messages.get(), "702 END"
            with suppress(OSError):  # the daemon has gone
                self._send("701 BEGIN")
                try:
                    ending = self._send_speech(chunks)
                except Exception as error:  # a screen reader must not fall silent
                    if not isinstance(error, DfsmnError):
                        log.error("a message failed with %s", type(error).__name__)
                self._send(ending)
            self._is_idle.set()

    def _send_speech(self, chunks: Iterable[Audio]) -> str:
        started, sent_s = time.monotonic(), 0.0
        for chunk in chunks:
            rate, first_s, done = chunk.sample_rate, sent_s, 0
            marks = [(round((time_s - first_s) * rate), name) for name, time_s in chunk.marks]
            for place, name in [*marks, (len(chunk.samples), None)]:
                while done < min(place, len(chunk.samples)):
                    if self._interrupted.wait(sent_s - _LEAD_S - (time.monotonic() - started)):
                        return _INTERRUPTIONS["STOP"]
                    block = chunk.samples[done : min(place, done + round(_BLOCK_S * rate))]
                    self._send_audio(pcm16(block), rate)
                    done, sent_s = done + len(block), sent_s + len(block) / rate
                if name is not None:
                    self._send(f"700-{' '.join(name.splitlines())}", "700 INDEX MARK")
                    if self._interruption == "PAUSE" and name.startswith(_OWN_MARK):
                        return _INTERRUPTIONS["PAUSE"]
        return "702 END"

    def _send_audio(self, pcm: bytes, rate: int) -> None:
        fields = {"bits": 16, "num_channels": 1, "sample_rate": rate, "num_samples": len(pcm) // 2}
        head = "".join(f"705-{name}={value}\n" for name, value in fields.items())
        escaped = pcm.replace(b"}", b"}]").replace(b"\n", b"}*")  # as in HDLC
        self._write(f"{head}705-big_endian=0\n705-AUDIO\0".encode() + escaped + b"\n705 AUDIO\n")

    def _send(self, *lines: str) -> None:
        self._write("".join(f"{line}\n" for line in lines).encode())

    def _write(self, data: bytes) -> None:
        with self._lock:
            self._sink.write(data)
            self._sink.flush()
