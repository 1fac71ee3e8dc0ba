import asyncio

import pytest
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from dfsmn_tts.audio.io import pcm16
from dfsmn_tts.runtime import Audio

TEXT = "My secret is safe. Is yours?"


@pytest.fixture(scope="module")
def wyoming(serving):
    with serving("--wyoming") as port:

        def converse(*steps):
            """Sends each event, and at each string reads until an event of that type."""

            async def run():
                received = []
                async with AsyncTcpClient("127.0.0.1", port) as client, asyncio.timeout(60):
                    for step in steps:
                        if isinstance(step, bytes):
                            client._writer.write(step)
                            continue
                        if not isinstance(step, str):
                            await client.write_event(
                                step if isinstance(step, Event) else step.event()
                            )
                            continue
                        received.append(await client.read_event())
                        while received[-1].type != step:
                            received.append(await client.read_event())
                return received

            return asyncio.run(run())

        yield converse


def test_wyoming_describes_and_speaks(wyoming, voice):
    info, start, *chunks, _ = wyoming(
        Describe(), "info", Synthesize(TEXT, SynthesizeVoice(language="en_US")), "audio-stop"
    )
    (program,) = Info.from_event(info).tts
    assert {"en", "en_US", "en-GB"} <= set(program.voices[0].languages)
    assert (program.supports_synthesize_streaming, program.voices[0].name, start.data["rate"]) == (
        True,
        "heart",
        24000,
    )
    assert b"".join(chunk.payload for chunk in chunks) == pcm16(
        Audio.join(voice.stream(TEXT)).samples
    )


def test_wyoming_speaks_streamed_text_before_it_ends_and_only_once(wyoming, voice):
    opening = (SynthesizeStart(), SynthesizeChunk(TEXT[:21]), "audio-chunk")
    closing = (SynthesizeChunk(TEXT[21:]), Synthesize(TEXT), SynthesizeStop(), "synthesize-stopped")
    _, *chunks, stop, _ = wyoming(*opening, *closing)
    assert stop.type == "audio-stop"
    assert sum(len(chunk.payload) for chunk in chunks) == 2 * len(voice.synthesize(TEXT).samples)
    assert len(wyoming(*opening)) == 2  # hanging up in the middle harms nothing


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (Synthesize("a" * 5000), "4096"),
        (Synthesize("a" * 70_000), "larger"),
        (Synthesize("Hi", SynthesizeVoice("../x")), "no such voice"),
        (Synthesize("Привет"), "Cyrillic"),
        (Event("synthesize", {"text": 5}), "malformed"),
        (b"[" * 50_000 + b"\n", "malformed"),
        (b"my secret\n", "malformed"),
        (b'{"type": "synthesize", "data": {"text": "\\ud800"}}\n', "malformed"),
        (
            Event("synthesize", {"text": "<speak><secret/></speak>", "text_format": "ssml"}),
            "secret",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wyoming_refuses_clearly(wyoming, event, message):
    assert message in wyoming(event, "error")[-1].data["text"]
