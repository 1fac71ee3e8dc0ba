import contextlib
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from dfsmn_tts import Voice
from dfsmn_tts.cli import main
from dfsmn_tts.text import load_front_end

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SUBJECTS = ["My uncle", "The shy boy", "A good judge", "Her vision", "This thief", "Our chef"]
ENDINGS = [
    "took a big yellow car",
    "found honey, then left",
    "was singing in the park",
    "may buy five cheap shoes",
]


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def voice():
    return Voice.load()


@pytest.fixture(scope="session")
def slt():
    """The format 1 voice. At 16 kHz, what it says is the quicker to train on."""
    return Voice.load("slt")


@pytest.fixture(scope="session")
def english():
    return load_front_end("en")


@pytest.fixture(scope="session")
def data():
    if "DFSMN_TTS_DATA" not in os.environ:
        pytest.skip("DFSMN_TTS_DATA is not set")
    return Path(os.environ["DFSMN_TTS_DATA"])


@pytest.fixture(scope="session")
def recordings(slt):
    """Ids with their texts and audio, spoken by a bundled voice."""
    texts = [f"{subject} {ending}." for ending in ENDINGS for subject in SUBJECTS]
    return {f"s{n:02}": (text, slt.synthesize(text)) for n, text in enumerate(texts)}


@pytest.fixture(scope="session")
def corpus(recordings, tmp_path_factory):
    """A small corpus in the Festvox layout."""
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "etc").mkdir()
    (folder / "wav").mkdir()
    for name, (_, audio) in recordings.items():
        audio.save(folder / "wav" / f"{name}.wav")
    lines = [f'( {name} "{text}" )\n' for name, (text, _) in recordings.items()]
    (folder / "etc" / "txt.done.data").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def trained(corpus, tmp_path_factory):
    """A tiny experiment that has run through every stage."""
    out = tmp_path_factory.mktemp("experiment")
    assert main(["train", str(corpus), "--out", str(out), "experiment=tiny", "jobs=1"]) == 0
    return out


@pytest.fixture
def cli(capfd):
    """Runs a command in this process; returns its exit status, output and error output."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run


@pytest.fixture(autouse=True)
def plain_log():
    """A command, in any earlier test or fixture, gives the package's log a handler of its own."""
    log = logging.getLogger("dfsmn_tts")
    log.handlers, log.propagate = [], True


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """torch keeps its number of threads for all later tests, and the other cores are busy too."""
    monkeypatch.setattr("dfsmn_tts.training.stages.train._MAX_THREADS", 1)


@pytest.fixture
def browse():
    """Opens a page in Chromium, with those arguments. It may not fail, or ask another host."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on the PATH")

    @contextlib.contextmanager
    def open_page(*arguments, **options):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=arguments)
            page, requested, faults = browser.new_page(**options), [], []
            page.on("request", lambda request: requested.append(request.url))
            page.on("pageerror", lambda error: faults.append(error))
            yield page
        assert not faults
        assert all("//127.0.0.1:" in url or url.startswith("data:") for url in requested)

    return open_page


@pytest.fixture(scope="session")
def serving():
    """Starts a server with those options, and gives its port. Its log must stay clean."""

    @contextlib.contextmanager
    def start(*options):
        command = [sys.executable, "-m", "dfsmn_tts", "serve", "--port", "0", *options]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                address = process.stdout.readline()
                assert "://127.0.0.1:" in address
                yield int(address.rpartition(":")[2])
            finally:
                process.terminate()
            log = process.stdout.read()
            assert all(
                line.startswith(("a request failed: ", "left out ")) for line in log.splitlines()
            )
            assert "secret" not in log
        assert process.returncode == 0

    return start


@pytest.fixture
def out(trained, tmp_path):
    """A copy of the trained experiment."""
    return shutil.copytree(trained, tmp_path / "my voice, é")
