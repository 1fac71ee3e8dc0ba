import base64
import contextlib
import http.client
import io
import json
import socket
import time
import wave
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import soundfile

from dfsmn_tts.audio.io import pcm16
from dfsmn_tts.runtime import Audio
from dfsmn_tts.runtime.catalogue import BUNDLED

TEXT = "My secret is safe. Is yours?"
ENDLESS = {"input": "7 " * 2000, "speed": 0.25, "response_format": "pcm"}


@pytest.fixture(scope="module")
def port(serving):
    with serving("--max-requests", "8", "--allow-origin", "https://app.example/") as port:
        yield port


@pytest.fixture(scope="module")
def speech(port):
    with openai.OpenAI(
        base_url=f"http://127.0.0.1:{port}/v1", api_key="unused", max_retries=0
    ) as client:
        yield client.audio.speech


def ask(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    data = json.dumps(body) if isinstance(body, dict) else body
    connection.request(
        "GET" if body is None else "POST", path, data, {"Connection": "close", **headers}
    )
    return connection.getresponse()


def wait_until_idle(port):
    for _ in range(200):
        if not json.load(ask(port, "/health"))["open_requests"]:
            return
        time.sleep(0.05)
    pytest.fail("requests are still open")


@pytest.mark.parametrize(
    ("kind", "rate"),
    [(kind, 24000) for kind in ("wav", "flac", "mp3", "opus", "pcm")],
)
def test_openais_client_gets_every_format(speech, voice, kind, rate):
    data = speech.create(
        model="tts-1", voice="alloy", input=TEXT, response_format=kind, speed=0.8
    ).content
    raw = (
        {"format": "RAW", "subtype": "PCM_16", "channels": 1, "samplerate": rate}
        if kind == "pcm"
        else {}
    )
    samples, found = soundfile.read(io.BytesIO(data), **raw)
    expected = voice.synthesize(TEXT, speed=0.8)
    assert (found, len(samples) / rate) == (rate, pytest.approx(expected.duration_s, abs=0.2))
    assert samples.std() == pytest.approx(expected.samples.std(), rel=0.1)


def test_the_example_in_the_docs(port, root, tmp_path, monkeypatch):
    example = (
        (root / "docs" / "serving.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
    )
    monkeypatch.chdir(tmp_path)
    exec(example.replace(":8000", f":{port}"), {})
    assert soundfile.info("hello.mp3").duration > 0.5


def test_server_sent_events_carry_the_same_audio(speech):
    request = {"model": "tts-1", "voice": {"id": "heart"}, "input": TEXT, "response_format": "wav"}
    with speech.with_streaming_response.create(**request, stream_format="sse") as response:
        *deltas, done = (json.loads(line[6:]) for line in response.iter_lines() if line)
    assert (done["type"], len(deltas) > 1) == ("speech.audio.done", True)
    assert (
        b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
        == speech.create(**request).content
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"response_format": "aac"}, "aac is not supported"),
        ({"voice": str(BUNDLED["slt"])}, "there are: heart"),
        ({"input": ""}, "nothing to say"),
        ({"input": "a" * 4097}, "4096"),
        ({"input": 5}, "input"),
        ({"speed": 5}, "0.25 to 4"),
        ({"extra_body": {"ssml": True}}, "SSML line 1"),
    ],
)
def test_a_bad_request_gets_a_clear_400(speech, change, message):
    with pytest.raises(openai.BadRequestError, match=message):
        speech.create(**{"model": "tts-1", "voice": "nova", "input": TEXT, **change})


def test_limits_on_the_body_and_on_who_may_ask(port):
    assert ask(port, "/v1/audio/speech", b"{").status == 400
    assert ask(port, "/v1/audio/speech", b"", **{"Content-Length": "1000000000"}).status == 413
    assert ask(port, "/v1/audio/speech", iter([b" " * 70_000])).status == 413
    pauses = "<speak>" + 'a<break time="60s"/>' * 30 + "</speak>"
    assert ask(port, "/v1/audio/timed", {"input": pauses, "ssml": True}).status == 413
    assert ask(port, "/v1/audio/voices", Origin="https://example.com").status == 403
    assert ask(port, "/v1/audio/voices", Host="example.com").status == 403


def test_too_many_requests_get_503_and_hanging_up_frees_their_places(port):
    wait_until_idle(port)
    responses = [ask(port, "/v1/audio/speech", ENDLESS) for _ in range(9)]
    assert [response.status for response in responses] == [200] * 8 + [503]
    for response in responses:
        response.close()
    wait_until_idle(port)


def test_clients_at_once_each_get_their_own_audio(port, voice):
    def fetch(number):
        return ask(
            port,
            "/v1/audio/speech",
            {"input": f"Client {number}. Hello.", "response_format": "wav"},
        ).read()[44:]

    with ThreadPoolExecutor(6) as pool:
        for number, data in enumerate(pool.map(fetch, range(18))):
            assert data == pcm16(Audio.join(voice.stream(f"Client {number}. Hello.")).samples)


def test_an_api_key_and_named_voices(serving):
    with serving(
        "--api-key", "sesame", "--voice", f"ann={BUNDLED['heart']}", "--voice", "slt"
    ) as port:
        assert [ask(port, path).status for path in ("/health", "/", "/v1/audio/voices")] == [
            200,
            200,
            401,
        ]
        assert (
            ask(port, "/v1/audio/speech", {"input": TEXT}, Authorization="Bearer wrong").status
            == 401
        )
        listed = json.load(ask(port, "/v1/audio/voices", Authorization="Bearer sesame"))
        assert [row["id"] for row in listed["voices"]] == ["ann", "slt"]


def test_what_clients_ask_besides_speech(port, speech):
    assert [model.id for model in speech._client.models.list()] == ["dfsmn-tts"]
    assert json.load(ask(port, "/v1/audio/models"))["models"][0]["id"] == "dfsmn-tts"
    listed = json.load(ask(port, "/v1/audio/voices"))["voices"]
    assert [row["id"] for row in listed] == list(BUNDLED)
    for origin, allowed in (("https://app.example", True), ("https://other.example", False)):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        wishes = {"Access-Control-Request-Method": "POST", "Origin": origin}
        connection.request("OPTIONS", "/v1/audio/speech", headers=wishes)
        assert (
            connection.getresponse().getheader("Access-Control-Allow-Origin") == origin
        ) == allowed
        assert (ask(port, "/v1/models", Origin=origin).status == 200) == allowed


@pytest.mark.parametrize("text", [TEXT, "...", "---", "🙂"])
def test_a_short_wav_has_its_length_and_no_words_are_a_silence(port, text):
    data = ask(
        port, "/v1/audio/speech", {"input": text, "response_format": "wav", "speed": None}
    ).read()
    with wave.open(io.BytesIO(data)) as file:
        assert file.getnframes() == (len(data) - 44) / 2 > 0
    assert any(data[44:]) == (text == TEXT)


def test_the_client_is_told_what_was_left_out(port, voice):
    body = {"input": "Привет, сегодня 5 мая."}
    assert ask(port, "/v1/audio/speech", body).getheader("X-Left-Out") == "0-6, 8-15, 18-21"
    answer, audio = json.load(ask(port, "/v1/audio/timed", body)), voice.synthesize(body["input"])
    assert [span["text"] for span in answer["left_out"]] == ["Привет", "сегодня", "мая"]
    assert answer["left_out"] == [span._asdict() for span in audio.left_out]
    assert (answer["duration_s"], len(answer["f0_hz"])) == (audio.duration_s, len(audio.f0_hz))
    assert soundfile.info(io.BytesIO(base64.b64decode(answer["wav"]))).frames == len(audio.samples)


def raw_request(port, body):
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    head = f"POST /v1/audio/speech HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    connection.sendall(f"{head}\r\n\r\n{body}".encode())
    return connection


def test_silent_and_stalled_clients_are_closed_and_a_stop_is_quiet(serving):
    with serving("--receive-timeout", "1", "--send-timeout", "0.5") as port:
        with socket.create_connection(("127.0.0.1", port), timeout=60) as silent:
            silent.sendall(b"GET / HT")
            with contextlib.suppress(ConnectionError):
                assert silent.recv(1) == b""
        with raw_request(port, json.dumps(ENDLESS)) as stalled:
            stalled.recv(1)
            wait_until_idle(port)
        open_at_the_end = raw_request(port, json.dumps(ENDLESS))
        open_at_the_end.recv(1)
    open_at_the_end.close()
