import io
import json
import multiprocessing
import shlex
import subprocess
import sys
import time
import types
import wave

import numpy as np
import pytest
import soundfile
from praatio import textgrid

from dfsmn_tts.cli.hints import command_line

COMMAND = [sys.executable, "-m", "dfsmn_tts"]


def piped(*arguments, text=b""):
    return subprocess.run(
        [*COMMAND, *arguments], input=text, capture_output=True, check=True
    ).stdout


def test_say_writes_what_the_library_says(cli, voice, tmp_path):
    assert cli("say", "Hello there.", "-o", tmp_path / "a.wav", "--speed", 2, "--pitch", -3) == (
        0,
        "",
        "",
    )
    expected = voice.synthesize("Hello there.", speed=2, pitch=-3).samples
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], expected, atol=2e-4)


def test_an_argument_a_file_and_a_pipe_give_the_same_audio(cli, tmp_path):
    text = "A line that is long enough to be wrapped by\nan editor, in a café.\n\nThe end.\n"
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    cli("say", text, "-o", tmp_path / "a.wav")
    cli("say", "-f", tmp_path / "a.txt", "-o", tmp_path / "b.wav")
    expected = (tmp_path / "a.wav").read_bytes()
    assert (tmp_path / "b.wav").read_bytes() == expected
    with wave.open(io.BytesIO(piped("say", "-o", "-", text=text.encode()))) as stream:
        assert (stream.getframerate(), stream.readframes(10**7)) == (24000, expected[44:])


def test_several_cores_give_the_same_samples_and_timings(cli, tmp_path):
    lines = (f'<mark name="m{n}"/>Line {n} ends here.<break time="{n}0ms"/>' for n in range(40))
    (book := tmp_path / "book.xml").write_text(f"<speak>{' '.join(lines)}</speak>")
    made = []
    for jobs in (1, 2):
        files = tmp_path / f"{jobs}.wav", tmp_path / f"{jobs}.json"
        outputs = ["-o", files[0], "--timings", files[1]]
        assert cli("say", "-f", book, "--ssml", "--jobs", jobs, *outputs)[0] == 0
        made.append([file.read_bytes() for file in files])
    assert made[0] == made[1]


def test_a_fault_late_in_a_book_ends_the_workers_and_leaves_no_file(cli, tmp_path):
    (book := tmp_path / "book.txt").write_bytes(b"A line of this book.\n" * 150 + b"caf\xe9\n")
    before = multiprocessing.active_children()
    status, _, errors = cli("say", "-f", book, "--jobs", 2, "-o", tmp_path / "book.wav")
    assert (status, list(tmp_path.iterdir())) == (1, [book])
    assert "line 151" in errors
    assert set(multiprocessing.active_children()) <= set(before)


def test_lines_are_spoken_as_they_arrive_and_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "say", "--raw", "-o", "-"], bufsize=0, **pipes) as process:
        process.stdin.write(b"no full stop\n")
        assert process.stdout.read(1000)
        process.stdout.close()
        process.stdin.write(b"A much longer line. " * 50 + b"\n")
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_sample_rate(cli, voice, tmp_path):
    cli("say", "Hello.", "-o", tmp_path / "a.flac", "--sample-rate", 48000)
    info = soundfile.info(tmp_path / "a.flac")
    assert (info.samplerate, info.frames) == (48000, 2 * len(voice.synthesize("Hello.").samples))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["", "-o", "a.wav"], "nothing to say"),
        (["你好", "-o", "a.wav", "--voice", "heart"], "Chinese"),
        (["こんにちは世界", "-o", "a.wav"], "Japanese"),
        (["Hi", "-o", "a.wav", "--voice", "gone.dfsmn"], "gone.dfsmn"),
        (["Hi", "-o", "a.wav", "--voice", "latin.txt"], "latin.txt is damaged"),
        (["Hi", "-o", "gone/a.wav"], "gone/a.wav: No such file"),
        (["Hi", "-o", "latin.txt/a.wav"], "latin.txt/a.wav"),
        (["Hi", "-o", "."], "directory"),
        (["Hi", "-o", "a.aac"], ".flac"),
        (["Hi", "-o", "a.wav", "--speed", "9"], "0.25 to 4"),
        (["Hi", "-o", "a.wav", "--timings", "a.doc"], ".srt"),
        (["Hi", "-o", "a.wav", "--lexicon", "gone.txt"], "gone.txt"),
        (["-f", "gone.txt", "-o", "a.wav"], "gone.txt"),
        (["-f", "latin.txt", "-o", "a.wav"], "latin.txt, line 2"),
        (["-f", "latin.txt", "-o", "latin.txt", "--raw"], "overwritten"),
        (["-f", "latin.txt", "-o", "a.wav", "--encoding", "hex"], "no encoding"),
        (["Hi", "-o", "x.json", "--raw", "--timings", "./x.json"], "same file"),
        (["Hi", "-o", "a.wav", "--chapters", "2"], "none of the 1"),
    ],
)
def test_a_fault_gets_one_line_and_leaves_files_as_they_were(
    cli, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    files = {"a.wav": b"earlier", "latin.txt": "fine\ncafé".encode("latin-1")}
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    status, out, error = cli("say", *arguments)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert cause in error
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def fake_sounddevice(played, has_device):
    def query_devices(kind):
        if not has_device:
            raise ValueError
        return {"default_samplerate": 48000.0}

    stream = types.SimpleNamespace(write=played.extend, start=list, stop=list, close=list)
    return types.SimpleNamespace(
        query_devices=query_devices, OutputStream=lambda *_, **__: stream, PortAudioError=OSError
    )


def test_without_an_output_it_plays_or_suggests_one(cli, voice, monkeypatch):
    played = []
    monkeypatch.setitem(sys.modules, "sounddevice", fake_sounddevice(played, True))
    assert cli("say", "Hello.")[0] == 0
    assert len(played) == 2 * len(voice.synthesize("Hello.").samples)
    monkeypatch.setitem(sys.modules, "sounddevice", fake_sounddevice(played, False))
    assert cli("say", "Hello.") == (
        1,
        "",
        "dfsmn-tts: cannot play: there is no audio device; write a file with -o speech.wav\n",
    )


def test_timings_in_every_format(cli, voice, tmp_path):
    text = 'A 5" nail < a rod & a pole. Fine!'
    words = voice.synthesize(text).words
    for suffix in ("json", "srt", "vtt", "TextGrid"):
        assert (
            cli("say", text, "-o", tmp_path / "a.wav", "--timings", tmp_path / f"a.{suffix}")[0]
            == 0
        )
    listed = json.loads((tmp_path / "a.json").read_bytes())["words"]
    assert [(w["start"], w["start_s"], w["end_s"]) for w in listed] == [
        (w.start, w.start_s, w.end_s) for w in words
    ]
    last = f"00:00:{words[-1].start_s:06.3f} --> 00:00:{words[-1].end_s:06.3f}\nFine!\n\n"
    assert (tmp_path / "a.srt").read_text("utf-8").endswith("\n\n2\n" + last.replace(".", ","))
    captions = (tmp_path / "a.vtt").read_text("utf-8")
    assert captions.startswith("WEBVTT\n\n")
    assert captions.endswith('A 5" nail &lt; a rod &amp; a pole.\n\n' + last)
    grid = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), False)
    assert [tuple(entry) for entry in grid.getTier("words").entries] == [
        (w.start_s, w.end_s, w.text) for w in words
    ]


def test_phonemes_prints_an_object_for_each_line():
    lines = piped("phonemes", "--json", text="Hi $2\r\n\n你好\n  FBI".encode()).splitlines()
    hi = {"text": "Hi", "start": 0, "end": 2, "spoken": "hi", "phones": ["HH", "AY1"]}
    hi["break"] = "none"
    first, empty, foreign, last = (json.loads(line)["words"] for line in lines)
    assert (first[0], first[1]["spoken"], empty, foreign) == (hi, "two dollars", [], [])
    assert (last[0]["start"], last[0]["spoken"]) == (2, "f b i")


def test_phonemes_as_text(cli):
    assert cli("phonemes", "Hello, world") == (0, "HH AH0 L OW1 | W ER1 L D\n", "")
    assert cli("phonemes", "-5°")[1].startswith("M AY1 N AH0 S")
    assert "not a language tag" in cli("phonemes", "Hi", "--lang", "German")[2]


def test_info(cli):
    facts = json.loads(cli("info", "--json")[1])
    assert (facts["language"], facts["sample_rate"], facts["precision"]) == ("en", 24000, "int8")
    assert facts["megabytes"] <= 4
    old = json.loads(cli("info", "slt", "--json")[1])
    assert (old["format_version"], old["vocoder"], old["refiner"]) == (1, "world", True)


def test_a_missing_extra_prints_the_line_that_installs_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "hydra", None)
    monkeypatch.delitem(sys.modules, "dfsmn_tts.training.config", raising=False)
    status, _, error = cli("train", "corpus", "--out", "unused")
    assert status == 1
    assert 'pip install ".[train]"' in error


def test_say_takes_the_phones_that_phonemes_prints(cli, tmp_path):
    text = "Bright lights shine"
    cli("say", text, "-o", tmp_path / "a.wav")
    cli("say", "--phonemes", cli("phonemes", text)[1].strip(), "-o", tmp_path / "b.wav")
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()
    wrong = cli("say", "--phonemes", "HH AY1.\nQ AY1", "-o", tmp_path / "c.wav")
    assert "line 2: 'Q' in" in wrong[2]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "gbk"])
def test_several_files_in_another_encoding(cli, tmp_path, encoding):
    for name, text in (("a.txt", "A café."), ("b.txt", "“Stop!” he said: “it’s mine; go—now.”")):
        (tmp_path / name).write_text(text, encoding)
    say = ["say", "-f", tmp_path / "a.txt", "-f", tmp_path / "b.txt", "-o", tmp_path / "a.opus"]
    assert "--encoding" in cli(*say)[2]
    assert cli(*say, "--encoding", encoding, "--timings", tmp_path / "a.srt")[0] == 0
    assert (tmp_path / "a.srt").read_text("utf-8").splitlines()[2::4] == ["A café.", text]
    assert soundfile.info(tmp_path / "a.opus").subtype == "OPUS"


def test_a_files_name_as_the_text_gets_a_hint(cli, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "use -f" in cli("phonemes", tmp_path / "notes.txt")[2]


@pytest.mark.parametrize(
    ("shell", "message"),
    [
        ("say --raw -o in.txt < in.txt", "overwritten"),
        ("say -o a.wav <&-", "nothing to say"),
        ("say Hi -o loop", "symbolic links"),
    ],
)
def test_odd_streams_and_links_get_one_line(tmp_path, shell, message):
    (tmp_path / "in.txt").write_text("Mine.")
    (tmp_path / "loop").symlink_to("loop")
    command = f"{shlex.join(COMMAND)} {shell}"
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (1, 1, True)
    assert (tmp_path / "in.txt").read_text() == "Mine."


def test_sigterm_leaves_no_file(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "say", "-o", tmp_path / "a.wav"], stdin=subprocess.PIPE
    ) as say:
        while say.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.02)
        time.sleep(0.1)
        say.terminate()
        assert (say.wait(60), list(tmp_path.iterdir())) == (143, [])


def test_a_suggested_command_is_quoted_for_the_systems_shell(monkeypatch):
    parts = ["say", "--voice", "a\\b", "It’s $5, isn't it?"]
    monkeypatch.setattr(sys, "platform", "linux")
    assert shlex.split(command_line(*parts))[1:] == parts
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(*parts) == "dfsmn-tts say --voice a\\b 'It’’s $5, isn''t it?'"


@pytest.mark.skipif(sys.platform != "linux", reason="torch has GNU's OpenMP only there")
def test_a_command_shortens_the_spinning_of_torchs_threads(monkeypatch):
    monkeypatch.delenv("GOMP_SPINCOUNT", raising=False)
    monkeypatch.setenv("OMP_DISPLAY_ENV", "verbose")
    command = [sys.executable, "-m", "dfsmn_tts", "bench", "no_such_model"]
    assert (
        "GOMP_SPINCOUNT = '10000'" in subprocess.run(command, capture_output=True, text=True).stderr
    )
