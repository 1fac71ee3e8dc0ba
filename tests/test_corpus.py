import csv
import functools
import hashlib
import http.server
import io
import json
import tarfile
import threading

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.audio.io import resample
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.download import download
from dfsmn_tts.corpus.hts import read_labels
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.corpus.questions import Questions
from dfsmn_tts.corpus.split import split_clips
from dfsmn_tts.errors import CorpusError, DfsmnError

TEXTS = {"a1": '"Stop, he said; now.', "b é": 'It is 5" long, or so.', "c3": 'The end, "friend"'}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wavs").mkdir()
    for name in ("a1.wav", "b e\u0301.FLAC", "c3.mp3", "._a1.wav"):
        (tmp_path / "wavs" / name).touch()
    return tmp_path


def texts_of(root):
    return {clip.id: clip.text for clip in read_corpus(root)}


def spreadsheet(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def plain(form, ending="\n"):
    return "".join(form.format(*row) + ending for row in TEXTS.items())


METADATA = {
    "two columns": plain("{}|{}"),
    "three columns": plain("{0}|raw {1}|{1}"),
    "an empty third column": plain("{}|{}|"),
    "a speaker column": plain("{}|ann|{}"),
    "a header, a mark, CRLF and blank rows": "\ufeffid|text\r\n\r\n"
    + plain("{} | {}", "\r\n|\r\n"),
    "old Mac line ends": plain("{}|{}", "\r"),
    "paths and extensions": plain("wavs\\{}.wav|{}"),
    "unquoted commas": plain("{},{}"),
    "unquoted tabs": plain("{}\t{}"),
    "quoted whole by a spreadsheet": spreadsheet([[f"{k}|{v}"] for k, v in TEXTS.items()], ","),
    **{f"saved with {d!r}": spreadsheet(TEXTS.items(), d) for d in ",;\t|"},
    "a title and other columns": spreadsheet(
        [
            ["My voice", "", ""],
            ["Transcript", "File name", "Notes"],
            *([v, k, "ok"] for k, v in TEXTS.items()),
        ],
        ";",
    ),
}


@pytest.mark.parametrize("kind", METADATA)
def test_metadata_as_people_save_it(folder, kind):
    (folder / "metadata.csv").write_bytes(METADATA[kind].encode())
    assert texts_of(folder) == TEXTS


@given(
    st.lists(
        st.text("ab ,;\"'é.", min_size=1).map(lambda t: " ".join(f"x{t}y".split())),
        min_size=3,
        max_size=3,
        unique=True,
    ),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_spreadsheet(tmp_path_factory, texts, delimiter):
    root, rows = tmp_path_factory.mktemp("sheet"), dict(zip("123", texts, strict=True))
    for name in rows:
        (root / f"{name}.wav").touch()
    (root / "metadata.csv").write_bytes(spreadsheet(rows.items(), delimiter).encode())
    assert texts_of(root) == rows


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_with_its_line(folder, encoding):
    (folder / "metadata.csv").write_bytes(plain("{}|{}").encode(encoding))
    with pytest.raises(DfsmnError, match=r"metadata\.csv, line [12]: not UTF-8"):
        read_corpus(folder)


def test_several_speakers_are_refused(folder):
    (folder / "metadata.csv").write_text("id|speaker|text\na1|ann|One.\nc3|bo|Two.\n")
    with pytest.raises(CorpusError, match="2 speakers"):
        read_corpus(folder)


def test_text_files_beside_the_audio(folder):
    for (name, text), suffix in zip(TEXTS.items(), ("txt", "lab", "TXT"), strict=True):
        (folder / "wavs" / f"{name}.{suffix}").write_bytes(f"{text}\r\n".encode("utf-8-sig"))
    (folder / "README.txt").touch()
    assert texts_of(folder) == TEXTS


def test_kaldi_with_segments_and_without_commands(folder):
    (data := folder / "data" / "train").mkdir(parents=True)
    (data / "text").write_text("u1 One two\nu2 Three\nu3 Four\n")
    (data / "segments").write_text("u1 r 0 1.5\nu2 r 1.5 -1\nu3 r soon later\n")
    (data / "wav.scp").write_text("r wavs/a1.wav\n")
    one, two, bad = read_corpus(data)
    audio = str(folder / "wavs" / "a1.wav")
    assert (one, two) == (Clip("u1", audio, "One two", 0, 1.5), Clip("u2", audio, "Three", 1.5))
    assert "segments, line 3" in bad.reason
    (data / "wav.scp").write_text(f"r touch {folder}/ran |\n")
    with pytest.raises(CorpusError, match=r"wav\.scp, line 1: a piped command"):
        read_corpus(data)
    assert not (folder / "ran").exists()


def test_check_names_each_bad_clip_and_takes_any_ordinary_audio(cli, recordings, tmp_path):
    text, audio = recordings["s00"]
    speech, nan = audio.samples, np.append(audio.samples, np.float32(np.nan))
    files = {
        "stereo.wav": (np.stack([resample(speech, 16000, 96000)] * 2, 1), 96000, "PCM_24"),
        "quiet.flac": (np.pad(speech, 80000) / 30, 16000, "PCM_16"),
        "phone.ogg": (resample(speech, 16000, 8000), 8000, None),
        "lossy.mp3": (speech, 16000, None),
        "silent.wav": (0 * speech + 0.1, 16000, None),
        "NaN.wav": (nan, 16000, "FLOAT"),
        "empty.wav": (speech[:0], 16000, None),
        "too short.wav": (speech[3000:6000], 16000, None),
        "too long.wav": (np.tile(speech, 12), 16000, None),
    }
    for name, (samples, rate, subtype) in files.items():
        soundfile.write(tmp_path / name, samples, rate, subtype)
    (tmp_path / "damaged.wav").write_bytes(b"RIFF and so on")
    names = [*files, "damaged", "missing", "lossy"]
    (tmp_path / "metadata.csv").write_text("".join(f"{name}|{text} Blick\n" for name in names))
    report = json.loads(cli("check", tmp_path, "--json")[1])
    assert report["usable"] == 4
    assert len(report["skipped"]) == 8
    assert all(row["id"].replace("lossy", "repeated") in row["reason"] for row in report["skipped"])
    assert report["sample_rates"] == {"16000": 2, "96000": 1, "8000": 1}
    assert 150 < report["pitch_hz"]["median"] < 210
    assert "ZH" in report["missing_phones"]
    assert "  silent: silent audio" in cli("check", tmp_path)[1]


def test_the_split_keeps_equal_texts_together():
    clips = [Clip(f"c{n}", "", text) for n, text in enumerate(["a", "b", "c", "d", "A!", "e"])]
    assert list(split_clips(clips[::-1], 1, 1).values()) == [
        "train",
        "train",
        "train",
        "valid",
        "train",
        "test",
    ]
    with pytest.raises(CorpusError, match="too few"):
        split_clips(clips, 3, 2)


@pytest.fixture
def served(tmp_path, corpus):
    with tarfile.open(tmp_path / "corpus.tar.gz", "w:gz") as archive:
        archive.add(corpus, "official")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        digest = hashlib.sha256((tmp_path / "corpus.tar.gz").read_bytes()).hexdigest()
        yield f"http://127.0.0.1:{server.server_port}/corpus.tar.gz", digest
        server.shutdown()


def test_stage_0_downloads_and_verifies(cli, served, tmp_path):
    url, digest = served
    target = tmp_path / "downloads" / "corpus"
    for address, sha256, message in ((url, "0" * 64, "SHA-256"), (url + "x", digest, "404")):
        with pytest.raises(CorpusError, match=message):
            download(address, sha256, target)
        assert not list(target.parent.iterdir())
    settings = ["experiment=tiny", f"corpus.url={url}", f"corpus.sha256='{digest}'"]
    assert cli("train", target, "--out", tmp_path / "out", "--stop-stage", 0, *settings)[0] == 0
    assert len(read_corpus(target)) == 24


LABEL = "x^sil-ah+b=x@1_12/A:0"


def test_questions_answer_as_merlins_do(tmp_path):
    (tmp_path / "q.hed").write_text(
        '# notes\nQS "C-ah" {-aa+,-ah+}\nQS "LL-l"\t{l^}\n\n'
        'CQS "back" {_(\\d+)/A:}\nCQS "none" {/B:(\\d+)}\n'
        'QS "starts" {sil*}\nQS "ends" {*/A:?}\n'
    )
    assert Questions(tmp_path / "q.hed").answer([LABEL, "sil^" + LABEL[2:]]).tolist() == [
        [1, 0, 0, 1, 12, -1],
        [1, 0, 1, 1, 12, -1],
    ]


def test_a_question_for_a_trailing_number_reads_the_labels_end(tmp_path):
    (tmp_path / "q.hed").write_text('CQS "phrases" {-(\\d+)}\n')
    assert Questions(tmp_path / "q.hed").answer(["a-b/B:1-0/J:14+8-2"]).tolist() == [[2]]


@pytest.mark.parametrize("line", ['QS "a" {}', 'QS "a" -a+', 'CQS "a" {-a+}', 'TB "a" {a}'])
def test_a_malformed_question_is_named(tmp_path, line):
    (tmp_path / "q.hed").write_text(f'QS "fine" {{a}}\n{line}\n')
    with pytest.raises(CorpusError, match=r"q\.hed, line 2"):
        Questions(tmp_path / "q.hed")


@pytest.mark.parametrize(
    "line",
    [
        LABEL,
        "100 x " + LABEL,
        "90 200 " + LABEL,
        "100 50 " + LABEL,
        "100 200 ah",
        f"100 200 {LABEL}[5]",
        f"100 200 {LABEL}[2]",
    ],
)
def test_a_malformed_label_is_named(tmp_path, line):
    (tmp_path / "a.lab").write_text(f"0 50 {LABEL}[2]\n50 100 {LABEL}[3]\n{line}\n")
    with pytest.raises(CorpusError, match=r"a\.lab, line 3"):
        read_labels(tmp_path / "a.lab")


@pytest.mark.parametrize(
    ("name", "usable"), [("cmu_us_slt_arctic", 1132), ("kathleen", 300), ("LJSpeech_sample", 8)]
)
def test_real_corpora_are_read_whole(cli, data, name, usable):
    report = json.loads(cli("check", data / name, "--json")[1])
    reasons = [clip["reason"] for clip in report["skipped"]]
    assert report["usable"] + len(reasons) == usable
    assert set(reasons) <= {"its transcript does not match its audio"}
    assert len(reasons) <= 0.002 * usable


def test_slt_has_merlins_split_labels_and_questions(data):
    slt = data / "cmu_us_slt_arctic"
    splits = split_clips(read_corpus(slt), 66, 66)
    assert [splits[f"arctic_b0{n}"] for n in (407, 408, 473, 474)] == [
        "train",
        "valid",
        "valid",
        "test",
    ]
    phones = read_labels(slt / "hts" / "arctic_a0001.lab")
    questions = Questions(slt / "etc" / "questions-radio_dnn_416.hed")
    assert questions.answer([phone.context for phone in phones]).shape == (len(phones), 416)
