import os
import shutil
import string
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.verbosity import character_tokens
from dfsmn_tts.text.words import Break

SIGNS = 'Well, "yes" (x_y) ~ fine. 👍🏽'


@pytest.mark.parametrize(
    ("options", "spoken"),
    [
        ({}, "well yes x y fine"),
        ({"punctuation": "some"}, "well yes x underscore y tilde fine thumbs up medium skin tone"),
        ({"punctuation": "most"}, "well quote yes quote left paren x underscore y right paren"),
        ({"punctuation": "all"}, "well comma quote yes quote"),
        ({"spell": True}, "w e l l comma quote y e s quote"),
    ],
)
def test_punctuation_and_spelling(voice, options, spoken):
    words = voice.synthesize(SIGNS, **options).words
    assert " ".join(word.spoken for word in words).startswith(spoken)
    assert all(SIGNS[word.start : word.end] == word.text for word in words)


def test_a_pause_follows_the_name_of_its_sign(voice):
    words = voice.synthesize("Go, now. Yes", punctuation="all").words
    assert [word.break_after for word in words] == [0, Break.PHRASE, 0, Break.SENTENCE, 0]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_printable_ascii_character_has_a_name_of_its_own(language):
    front_end, characters = load_front_end(language), sorted(set(string.printable[:95].lower()))
    names = [tuple(p for t in character_tokens(c, front_end) for p in t.phones) for c in characters]
    assert all(names)
    assert len(set(names)) >= len(names) - (language == "zh")  # E and 1 are both "yi"


@pytest.mark.parametrize(
    ("character", "name"),
    [("é", "e acute"), ("ж", "cyrillic small letter zhe"), ("🎉", "party popper")],
)
def test_other_characters_have_names(english, character, name):
    assert " ".join(token.spoken for token in character_tokens(character, english)) == name


class Daemon:
    """Its side of the module's protocol."""

    def __init__(self, process):
        self.process = process

    def ask(self, command, *lines):
        answer = self.send(command)
        return self.send(*lines, ".") if lines else answer

    def send(self, *lines, answered=True):
        self.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.process.stdin.flush()
        return self.reply() if answered else None

    def reply(self):
        lines = [self.process.stdout.readline()[:-1]]
        while lines[-1][3:4] == b"-":
            lines.append(self.process.stdout.readline()[:-1])
        return lines

    def hear(self, kind=None, text=None):
        """The samples, the marks with their places, and how it ended."""
        if kind:
            assert (self.ask(kind, text), self.reply()) == ([b"200 OK SPEAKING"], [b"701 BEGIN"])
        pcm, marks = b"", {}
        while (lines := self.reply())[-1][:3] in (b"705", b"700"):
            if lines[0][:3] == b"700":
                marks[lines[0][4:].decode()] = len(pcm) // 2
            else:
                pcm += lines[-2].partition(b"\0")[2].replace(b"}*", b"\n").replace(b"}]", b"}")
        return np.frombuffer(pcm, "<i2") / 32768, marks, lines[0].decode()


@pytest.fixture(scope="module")
def module():
    command = [sys.executable, "-m", "dfsmn_tts", "speechd", "unread.conf"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        daemon = Daemon(process)
        assert daemon.ask("INIT")[-1].startswith(b"299")
        assert daemon.ask("AUDIO", "audio_output_method=server")[0].startswith(b"203")
        yield daemon
        assert (daemon.ask("QUIT"), process.wait(60)) == ([b"210 OK QUIT"], 0)
        assert process.stderr.read() == b""


def test_the_module_speaks_with_its_marks_voice_rate_and_volume(module, slt):
    assert b"200-slt\ten\tnone" in module.ask("LIST VOICES")
    module.ask("SET", "synthesis_voice=slt", "rate=50", "volume=0", "language=de")
    text = '<speak>Good <mark name="a"/>day. <mark name="b"/>Go.</speak>'
    samples, marks, ending = module.hear("SPEAK", text)
    module.ask("SET", "synthesis_voice=NULL", "rate=0", "volume=100")
    wanted = slt.synthesize(
        text.replace("Good", '<break time="0s"/>Good'), ssml=True, speed=2, volume=0.5
    )
    np.testing.assert_allclose(samples, wanted.samples, atol=1e-3)
    assert (marks, ending) == ({m.name: round(m.time_s * 16000) for m in wanted.marks}, "702 END")


@pytest.mark.parametrize("text", ["<speak>...</speak>", "<speak>Привет</speak>", "..", "<speak><"])
def test_the_module_outlives_what_it_cannot_say(module, text):
    assert module.hear("SPEAK", text)[2] == "702 END"


def test_keys_characters_and_capitals(module):
    def heard(kind, text):
        return module.hear(kind, text)[0].tobytes()

    assert heard("CHAR", "..") == heard("KEY", "dot") != b""
    assert heard("KEY", "shift_kp-+") == heard("KEY", "shift_keypad_plus")
    assert heard("CHAR", "space") == heard("KEY", "space") != b""
    ways = {heard("CHAR", "a")}
    for signal in ("spell", "icon", "none"):
        module.ask("SET", f"cap_let_recogn={signal}")
        ways.add(heard("CHAR", "A"))
    assert len(ways) == 4


@pytest.mark.parametrize(("command", "ending"), [("STOP", "703 STOP"), ("PAUSE", "704 PAUSE")])
def test_an_interruption_ends_a_long_message(module, command, ending):
    sentences = "".join(f'Line {n}.<mark name="__spd_{n}"/> ' for n in range(500))
    module.ask("SPEAK", f"<speak>{sentences}</speak>")
    module.reply()
    module.send(command, answered=False)
    samples, marks, ended = module.hear()
    assert (ended, len(samples) < 24000 * 60, bool(marks) or command == "STOP") == (
        ending,
        True,
        True,
    )


def test_under_the_real_daemon(tmp_path):
    if not shutil.which("speech-dispatcher"):
        pytest.skip("no Speech Dispatcher on the PATH")
    program = Path(sys.executable).with_name("sd_dfsmn-tts")
    (tmp_path / "speechd.conf").write_text(
        f'AddModule "dfsmn-tts" "{program}" ""\nAudioOutputMethod "alsa"\n'
    )
    played, address = tmp_path / "played.raw", tmp_path / "socket"
    (tmp_path / ".asoundrc").write_text(
        f'pcm.!default {{ type file; slave.pcm null; file "{played}"; format raw }}\n'
    )
    environment = os.environ | {"HOME": str(tmp_path), "SPEECHD_ADDRESS": f"unix_socket:{address}"}
    options = [
        "-s",
        "-t",
        "0",
        "-C",
        tmp_path,
        "-L",
        tmp_path,
        "-S",
        address,
        "-P",
        tmp_path / "pid",
    ]

    def say(*arguments):
        command = ["spd-say", "--wait", *arguments]
        return subprocess.check_output(command, env=environment, text=True, timeout=60)

    with subprocess.Popen(["speech-dispatcher", *options], env=environment) as daemon:
        try:
            for _ in range(600):
                if address.exists():
                    break
                time.sleep(0.1)
            assert "heart" in say("-L")
            say("Привет")
            for arguments in (["-c", "."], ["-m", "all", "!"], ["-s", "ok"], ["-l", "de", "café"]):
                before = played.stat().st_size if played.exists() else 0
                say("-r", "60", *arguments)
                assert np.fromfile(played, "<i2", offset=before).std() > 100
        finally:
            daemon.terminate()
