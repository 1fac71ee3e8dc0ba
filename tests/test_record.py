import contextlib
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import numpy as np
import pytest
from playwright.sync_api import expect

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.corpus.studio import Studio, read_prompts
from dfsmn_tts.corpus.takes import warnings_of
from dfsmn_tts.errors import CorpusError

PROMPTS = """La la la la la.
A quick <b>brown</b> fox jumps.
A quick brown fox.
Привет

My shy judge.
"""


@pytest.fixture
def prompts(tmp_path):
    (tmp_path / "prompts.txt").write_text(PROMPTS, "utf-8")
    return tmp_path / "prompts.txt"


def test_prompts_come_for_their_new_sounds_and_a_new_studio_resumes(english, prompts, tmp_path):
    order, coverages = [], []
    while prompt := (studio := Studio(tmp_path, read_prompts(prompts, english))).next_prompt():
        studio.keep(prompt, np.zeros(48000, np.float32), 16000)
        order.append(prompt.text[:7])
        coverages.append(studio.coverage)
    assert order == ["A quick", "My shy ", "La la l", "A quick"]
    assert (studio.minutes, coverages[-1], sorted(coverages)) == (0.2, 1, coverages)
    (tmp_path / "metadata.csv").write_text("a|Someone's own.")
    with pytest.raises(CorpusError, match="another corpus"):
        Studio(tmp_path, studio.prompts)


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda take: take, None),
        (lambda take: (10 * take).clip(-1, 1), "clipped"),
        (lambda take: take / 20, "quiet"),
        (lambda take: take + np.random.default_rng(0).normal(0, 0.01, len(take)), "noise"),
        (lambda take: take[np.abs(take).argmax() - 200 :], "first word"),
        (lambda take: take[: np.abs(take).argmax() + 200], "last word"),
    ],
)
def test_a_bad_take_gets_its_own_warning(recordings, spoil, warning):
    found = warnings_of(spoil(np.pad(recordings["s00"][1].samples, 6000)), 16000)
    assert [warning in each for each in found] == ([True] if warning else [])


@contextlib.contextmanager
def recording(*options):
    command = [sys.executable, "-m", "dfsmn_tts", "record", "--no-browser", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.send_signal(signal.SIGINT)
        assert "1 clips" in process.stdout.read()


def test_the_page_records_from_a_microphone_and_survives_a_reload(browse, voice, prompts, tmp_path):
    said = voice.synthesize("A quick brown fox jumps.").samples
    io.write(tmp_path / "mic.wav", [np.pad(said, (12000, 240000))], 24000)
    microphone = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path / 'mic.wav'}",
    ]
    out = tmp_path / "my takes"
    with browse(*microphone) as page, recording("--out", out, "--prompts", prompts) as address:
        page.goto(address)
        expect(page.locator("#prompt")).to_have_text("A quick <b>brown</b> fox jumps.")
        page.keyboard.press("Space")
        page.wait_for_selector("#record:text-is('Stop')")
        page.wait_for_timeout(3500)
        page.keyboard.press("Space")
        expect(page.locator("#take")).to_be_visible()
        page.reload()
        expect(page.locator("#amount")).to_contain_text("1 recorded")
        expect(page.locator("#prompt")).to_have_text("My shy judge.")
        page.click("#next")
        expect(page.locator("#prompt")).to_contain_text("La la")
        page.click("#finish")
        expect(page.locator("#command")).to_contain_text(f"dfsmn-tts train '{out}'")
        foreign = urllib.request.Request(
            f"{address}/progress", None, {"Origin": "http://localhost:1"}
        )
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(foreign)
    (clip,) = read_corpus(out)
    samples, rate = clip.read()
    assert np.square(samples).sum() / rate == pytest.approx(np.square(said).sum() / 24000, rel=0.3)
