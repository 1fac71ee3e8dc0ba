import json
import math
import subprocess
import sys
import urllib.request

import pytest
import soundfile

from dfsmn_tts import Voice
from dfsmn_tts.audio.io import pcm16
from dfsmn_tts.runtime import Audio
from dfsmn_tts.runtime.catalogue import BUNDLED
from dfsmn_tts.text.characters import is_chinese
from dfsmn_tts.training.config import load_config
from dfsmn_tts.training.starting_point import starting_point

CHINESE = "你好，今天是2月2日。"


@pytest.fixture(scope="module")
def spoken():
    return pcm16(Audio.join(Voice.load("xiaoxiao").stream(CHINESE)).samples)


def test_voices_lists_what_voice_and_lang_choose_from(cli, tmp_path):
    listed = json.loads(cli("voices", "--json")[1])
    assert [(v["name"], v["language"], v["sample_rate"]) for v in listed] == [
        ("heart", "en", 24000),
        ("michael", "en", 24000),
        ("xiaoxiao", "zh", 24000),
        ("slt", "en", 16000),
    ]
    assert listed[1]["mean_pitch_hz"] < 150 < listed[0]["mean_pitch_hz"]
    assert cli("voices")[1].splitlines()[4].split()[:3] == ["slt", "en", "16000"]
    say = ["say", "Hi", "-o", tmp_path / "a.wav"]
    assert cli(*say, "--lang", "en_GB")[0] == cli(*say, "--lang", "zh-CN")[0] == 0
    assert "no bundled voice speaks de" in cli(*say, "--lang", "de")[2]
    assert "slt speaks en, not de" in cli(*say, "--lang", "de", "--voice", "slt")[2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("你好", True),
        ("請打開WiFi，2次。", True),
        ('<speak><prosody rate="slow">你好</prosody></speak>', True),
        ("The word 你好 means hello.", False),
        ("東京に行きます", False),
        ("12 ¥", False),
    ],
)
def test_which_text_needs_a_mandarin_voice(text, expected):
    assert is_chinese(text) == expected


@pytest.mark.parametrize("way", ["text", "file", "ssml", "pipe"])
def test_say_gives_chinese_text_to_the_mandarin_voice(spoken, tmp_path, way):
    (tmp_path / "a.txt").write_text(CHINESE, "utf-8")
    (tmp_path / "words.txt").write_text("单于 chan2 yu2", "utf-8")
    source = {"text": [CHINESE], "file": ["-f", "a.txt"], "pipe": []}.get(
        way, ["--ssml", f"<speak>{CHINESE}</speak>"]
    )
    say = [sys.executable, "-m", "dfsmn_tts", "say", "-o", "a.wav", "--lexicon", "words.txt"]
    subprocess.run([*say, *source], input=CHINESE.encode(), cwd=tmp_path, check=True)
    assert soundfile.read(tmp_path / "a.wav", dtype="int16")[0].tobytes() == spoken


def test_so_does_the_server_unless_a_voice_is_named(serving, spoken):
    def speak(voice):
        body = json.dumps({"input": CHINESE, "voice": voice, "response_format": "pcm"})
        return urllib.request.urlopen(f"http://127.0.0.1:{port}/v1/audio/speech", body.encode())

    with serving() as port:
        assert speak("alloy").read() == spoken
        assert speak("heart").headers["X-Left-Out"]


@pytest.mark.parametrize(
    ("language", "hz", "name"),
    [("en", 190, "heart"), ("en", 120, "michael"), ("zh", 120, "xiaoxiao"), ("ru", 110, "michael")],
)
def test_adaptation_starts_from_the_nearest_voice_by_language_and_then_pitch(language, hz, name):
    config = load_config([f"corpus.language={language}"])
    assert starting_point(config, math.log(hz)) == BUNDLED[name]
