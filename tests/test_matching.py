"""Wrong transcripts, and long recordings."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from dfsmn_tts.audio import io
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.files import ASSETS
from dfsmn_tts.training.matching.cutting import _pieces
from dfsmn_tts.training.matching.following import Reading

RATE = 24000


@pytest.fixture(scope="module")
def spoken(voice):
    """By another speaker than the one that the models start from, and in other words."""
    prompts = (ASSETS / "en" / "prompts.txt").read_text("utf-8").splitlines()[100:]
    texts = [text.strip() for text in prompts if 40 < len(text) < 80 and text.count(".") == 1]
    texts = [text for text in texts if text.endswith(".") and not set(text) & set('?!"')][:40]
    return [(text, voice.synthesize(text).samples) for text in texts]


def check(cli, folder, spoken, texts):
    for number, (_, samples) in enumerate(spoken[: len(texts)]):
        io.write(folder / f"{number:02}.wav", [samples], RATE)
    (folder / "metadata.csv").write_text("".join(f"{n:02}|{t}\n" for n, t in enumerate(texts)))
    status, printed, error = cli("check", folder, "--json")
    return status, {int(row["id"]): row["reason"] for row in json.loads(printed)["skipped"]}, error


def test_wrong_transcripts_are_skipped_and_a_slip_is_named(cli, spoken, tmp_path):
    texts = [text for text, _ in spoken]
    status, skipped, _ = check(cli, tmp_path, spoken, [texts[39], *texts[1:17], *texts[18:31]])
    assert (status, list(skipped)) == (0, [0, *range(17, 30)])
    assert "does not match" in skipped[0]
    assert all(skipped[n].endswith(f"the text of {n - 1}") for n in range(18, 30))


def test_a_few_wrong_words_are_found_though_they_beat_their_reverse(cli, voice, spoken, tmp_path):
    words = "Yes. No. Stop. Hello. Thanks. Maybe. Later. Sorry. Please. Okay. Wait. Good.".split()
    short = [(word, voice.synthesize(word).samples) for word in words * 2]
    texts = [text for text, _ in spoken[:20]] + words + words[5:] + words[:5]
    skipped = check(cli, tmp_path, spoken[:20] + short, texts)[1]
    assert min(skipped) >= 32
    assert len(skipped) >= 11


def test_a_corpus_that_is_all_one_line_off_is_refused(cli, spoken, tmp_path):
    status, skipped, error = check(cli, tmp_path, spoken, [text for text, _ in spoken[1:21]])
    assert (status, "slipped" in error) == (1, True)
    assert len(skipped) >= 18
    assert "slipped" in cli("train", tmp_path, "--out", tmp_path / "out", "experiment=tiny")[2]


@pytest.fixture(scope="module")
def reading(spoken, tmp_path_factory):
    """Music, an introduction, a retake, and a sentence that the text lacks; with their times."""
    folder, time = tmp_path_factory.mktemp("reading"), np.arange(30 * RATE) / RATE
    music = 0.05 * sum(
        np.sin(2 * np.pi * hz * 2 ** (time // 0.4 % 5 / 6) * time) for hz in (220, 330)
    )
    order = [39, *range(10), 9, *range(10, 20), 38, *range(20, 30)]
    parts = [music.astype(np.float32), *(spoken[number][1] for number in order)]
    io.write(folder / "book.flac", [np.pad(part, (0, 2400)) for part in parts], RATE)
    unread = " ".join(f"Nobody reads line {number} of this preface." for number in range(150))
    texts = [text for text, _ in spoken]
    paragraphs = [unread, " ".join(texts[:15]), f"“{texts[15]}”", texts[35], *texts[16:30]]
    (folder / "book.txt").write_text("\n\n".join(paragraphs), "utf-8")
    return folder, dict(
        zip(order, np.cumsum([len(part) + 2400 for part in parts]) / RATE, strict=False)
    )


def test_cut_keeps_the_last_take_of_what_is_in_both_and_lists_the_rest(
    cli, spoken, reading, tmp_path
):
    folder, starts_s = reading
    command = ["cut", folder / "book.flac", "--text", folder / "book.txt", "--out", tmp_path]
    assert cli(*command)[0] == 0
    clips = read_corpus(tmp_path)
    assert [clip.text.strip("“”") for clip in clips] == [text for text, _ in spoken[:30]]
    assert clips[15].text == f"“{spoken[15][0]}”"
    for number, clip in enumerate(clips):
        assert int(clip.id) / 1000 == pytest.approx(starts_s[number], abs=0.3)
        energies = [np.square(samples).sum() for samples in (clip.read()[0], spoken[number][1])]
        assert energies[0] == pytest.approx(energies[1], rel=0.005)
    left_out = (tmp_path / "left_out.txt").read_text("utf-8")
    assert (left_out.count("audio "), left_out.count("text  ")) == (3, 151)
    assert "choose another --out" in cli(*command)[2]


def test_one_sentence_out_of_its_turn_does_not_move_cut_from_its_place(cli, spoken, tmp_path):
    gap = np.zeros(50 * RATE, np.float32)  # so that the stray one is all that a block holds
    parts = [samples for _, samples in spoken]
    parts = [*parts[:10], gap, parts[18], gap, *parts[10:14]]
    io.write(tmp_path / "book.flac", [np.pad(part, (0, 2400)) for part in parts], RATE)
    texts = [text for text, _ in spoken[:20]]
    (tmp_path / "book.txt").write_text(" ".join(texts), "utf-8")
    options = ["--text", tmp_path / "book.txt", "--out", tmp_path / "out"]
    assert cli("cut", tmp_path / "book.flac", *options)[0] == 0
    assert [clip.text for clip in read_corpus(tmp_path / "out")] == texts[:14]


@pytest.mark.parametrize(("next_start_s", "kept"), [(6.1, [0, 1, 2]), (8.0, [0, 2])])
def test_a_brief_pause_ends_a_clip_only_before_the_next_sentence(next_start_s, kept):
    times = [(0.5, 3, 0.5, 0.5), (3.5, 6, 0.5, 0.1), (next_start_s, 11, 0.5, 0.5)]
    readings = [Reading(number, *own, None) for number, own in enumerate(times)]
    assert [piece.passages[0] for piece in _pieces(readings, 11.5)] == kept


def test_check_cuts_a_long_memo_by_itself(cli, reading, tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("no ffmpeg on the PATH")
    memo = tmp_path / "-my memo.m4a"
    subprocess.run(["ffmpeg", "-v", "error", "-i", reading[0] / "book.flac", memo], check=True)
    shutil.copy(reading[0] / "book.txt", memo.with_suffix(".txt"))
    assert json.loads(cli("check", memo, "--json")[1])["usable"] == 30


def test_cut_names_what_it_lacks(cli, reading, tmp_path, monkeypatch):
    (tmp_path / "other.txt").write_text("These are quite different words, which no one ever said.")
    options = ["--text", tmp_path / "other.txt", "--out", tmp_path / "out"]
    assert "does not seem to say" in cli("cut", reading[0] / "book.flac", *options)[2]
    (tmp_path / "memo.m4a").touch()
    monkeypatch.setenv("PATH", "")
    assert "need the program ffmpeg" in cli("cut", tmp_path / "memo.m4a", *options)[2]
    assert not (tmp_path / "out").exists()
