"""Corpora as they are published, and tables whose text is not where one would guess."""

import json
import os

import numpy as np
import pytest
import soundfile

from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.layouts import Choices, read_corpus
from dfsmn_tts.errors import CorpusError

TEXTS = [
    f"Well, {'this is long, ' * (n % 5)}and so it {end}."
    for n, end in enumerate("ends goes began stops seems fell rose won lost sank".split())
]
OTHER = "good take|breath at the start|redo this one if there is time|ok so far|dog barks".split(
    "|"
)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def texts_of(root, **choices):
    entries = read_corpus(root, Choices(**choices))
    assert all(isinstance(entry, Clip) for entry in entries), entries
    return [entry.text for entry in entries]


@pytest.fixture
def timed(tmp_path):
    """Ten recordings, as long as their texts."""
    for number, text in enumerate(TEXTS):
        soundfile.write(tmp_path / f"c{number}.wav", np.zeros(50 * len(text)), 8000)
    return tmp_path


def table(form, header=""):
    fields = (
        {"id": f"c{n}", "text": text, "n": n, "note": f"{OTHER[n * 7 // 2 % 5]} {'abcdefghij'[n]}"}
        for n, text in enumerate(TEXTS)
    )
    return header + "".join(form.format(**row) + "\n" for row in fields)


@pytest.mark.parametrize(
    ("form", "header"),
    [
        ("{id}|{text}|3.{n}5", ""),
        ("{id}|{text}|wˈɛl ænd sˈoʊ ɪt {n}", ""),
        ("{id}|{text}|1 14 0 {n} 27 2", ""),
        ("{id}|W EH1 L AE1 N D {n}|{text}", ""),
        ("{id}|{text}|{note}", ""),
        ("{id}|{note}|{text}", ""),
        ("{n}|{id}|{text}", ""),
        ("wavs/{id}.wav|ann|EN|{text}", ""),
        ("{id},{text},{note}", "file,words,notes\n"),
        ("{id},{text},{note}", "file,what,remark\n"),
        ("{id},{text},ann", "id,text,speaker\n"),
        ("{id},{text},ann", ""),
        ("{id}, ann, {text}", ""),
        ("{id},{text},3.{n}", ""),
    ],
)
def test_the_text_column_is_found(timed, form, header):
    write(timed, {"metadata.csv": table(form, header)})
    assert texts_of(timed) == TEXTS


def test_two_columns_that_could_both_be_the_text_need_a_choice(timed):
    rows = (f"c{n}|{text}|{text[::-1].replace('i', 'u')}\n" for n, text in enumerate(TEXTS))
    write(timed, {"metadata.csv": "".join(rows)})
    with pytest.raises(CorpusError, match=r"2 is 'Well.*--text-column"):
        read_corpus(timed)
    assert texts_of(timed, text_column=2) == TEXTS
    with pytest.raises(CorpusError, match="column 7"):
        texts_of(timed, text_column=7)


def audio(*names):
    return dict.fromkeys(names, "")


ONE, TWO = "First one.", "Second one."
PUBLISHED = {
    "Hugging Face": {
        **audio("train/a.wav", "test/a.wav", "test/b.wav"),
        "test/metadata.jsonl": '{"file_name": "a.wav", "speaker_id": 1, "text": "First one."}\n'
        '{"text": "Other.", "file_name": "b.wav", "speaker_id": 2, "extra": [1]}\n',
        "train/metadata.jsonl": '{"file_name": "a.wav", "speaker_id": 1, "text": "Second one."}',
    },
    "VITS": {
        **audio("wavs/a.wav", "wavs/b.wav", "wavs/c.wav", "wavs/d.wav"),
        "README.txt": "a, b and c",
        "filelists/train.txt": f"DUMMY/a.wav|1|{ONE}\nDUMMY/b.wav|1|{TWO}\nDUMMY/c.wav|2|No.\n"
        "DUMMY/d.wav|2|Nor this.\n",
        "filelists/train.txt.cleaned": "DUMMY/a.wav|1|fˈɜːst wˈʌn.\n",
    },
    "Common Voice": {
        **audio("clips/a.mp3", "clips/b.mp3", "clips/c.mp3"),
        "validated.tsv": "client_id\tpath\tsentence_id\tsentence\tup_votes\tage\n"
        f'1\ta.mp3\tf3\t{ONE}\t2\t\n2\tc.mp3\te1\t"No\t2\tteens\n1\tb.mp3\td9\t{TWO}\t3\t\n',
    },
    "VCTK": {
        **audio(
            *(f"wav48/{n[:4]}/{n}_mic{m}.flac" for n in ("p225_001", "p225_002") for m in "12")
        ),
        **audio("wav48/p226/p226_001_mic1.flac"),
        "txt/p225/p225_001.txt": ONE,
        "txt/p225/p225_002.txt": TWO,
        "txt/p226/p226_001.txt": "No.",
    },
    "LibriTTS": {
        **audio("dev/1/5/1_5_0_1.wav", "dev/1/5/1_5_0_2.wav", "dev/2/6/2_6_0_1.wav"),
        "dev/1/5/1_5_0_1.original.txt": "1st one.",
        "dev/1/5/1_5_0_1.normalized.txt": ONE,
        "dev/1/5/1_5_0_2.normalized.txt": TWO,
        "dev/2/6/2_6_0_1.normalized.txt": "No.",
    },
    "LibriSpeech": {
        **audio("1/5/1-5-0.flac", "1/5/1-5-1.flac", "2/6/2-6-0.flac"),
        "1/5/1-5.trans.txt": f"1-5-0 {ONE.upper()}\n1-5-1 {TWO.upper()}\n",
        "2/6/2-6.trans.txt": "2-6-0 NO\n",
    },
    "Kaldi": {
        **audio("r.wav"),
        "wav.scp": "a r.wav\nb r.wav\nc r.wav\n",
        "text": f"a {ONE}\nb {TWO}\nc No.\n",
        "utt2spk": "a 1\nb 1\nc 2\n",
    },
}


@pytest.mark.parametrize("layout", PUBLISHED)
def test_a_published_layout_gives_one_speaker_and_only_when_asked(tmp_path, layout):
    write(tmp_path, PUBLISHED[layout])
    with pytest.raises(CorpusError, match=r"2 speakers.*--speaker"):
        read_corpus(tmp_path)
    with pytest.raises(CorpusError, match="no clip is by 9"):
        texts_of(tmp_path, speaker="9")
    assert texts_of(tmp_path, speaker="p225" if layout == "VCTK" else "1") == [ONE, TWO]


@pytest.mark.parametrize(
    "files",
    [
        {
            **audio("wav/train/S0002/BAC009S0002W0122.wav"),
            "transcript/aishell_transcript_v0.8.txt": "BAC009S0002W0122 广州  女 大学生\n"
            "BAC009S0003W0001 没有 解压\n",
        },
        {
            **audio("train/wav/SSB0005/SSB00050001.wav"),
            "train/content.txt": "SSB00050001.wav\t广 guang3 州 zhou1 "
            "女 nv3 大 da4 学 xue2 生 sheng1\n",
        },
        {**audio("raw/a.wav"), "esd.list": "./raw/a.wav|paimon|ZH|广州女大学生\n"},
    ],
    ids=["AISHELL-1", "AISHELL-3", "Bert-VITS2"],
)
def test_mandarin_layouts(tmp_path, files):
    write(tmp_path, files)
    assert texts_of(tmp_path, language="zh") == ["广州女大学生"]


def test_subtitles_beside_a_recording_give_their_words(tmp_path):
    cues = "1\n00:00:01,000 --> 00:00:02,000\n- <i>First</i>\none. [music]\n\n"
    write(tmp_path, {"memo.m4a": "", "words.srt": cues})
    assert texts_of(tmp_path) == [ONE]


def test_channels_clipping_truncation_notes_and_names(cli, recordings, tmp_path):
    text, speech = recordings["s00"][0], recordings["s00"][1].samples
    other = np.resize(recordings["s23"][1].samples, len(speech))
    for name, channels in {
        "inverted": [speech, -speech],
        "right": [other, speech],
        "clipped": [(20 * speech).clip(-1, 1)],
        "truncated": [speech],
        "noise": [speech],
    }.items():
        soundfile.write(tmp_path / f"{name}.wav", np.stack(channels, axis=1), 16000)
    os.truncate(tmp_path / "truncated.wav", len(speech))
    names = ["inverted", "right", "clipped", "truncated", "noise"]
    write(
        tmp_path,
        {
            "wav.scp": "".join(f"{name} {name}.wav\n" for name in names),
            "text": "".join(f"{name} {text}{' [NOISE]' * (name == 'noise')}\n" for name in names),
            "segments": "".join(
                f"{name} {name} 0 -1{' 1' * (name == 'right')}\n" for name in names
            ),
        },
    )
    report = json.loads(cli("check", tmp_path, "--json")[1])
    assert report["clips"] == [{"id": name, "text": text} for name in names[:3]]
    assert report["clipped"] == ["clipped"]
    assert all(row["id"] in row["reason"].lower() for row in report["skipped"])


def test_a_name_that_is_not_utf_8_is_one_line(cli, tmp_path):
    try:
        write(tmp_path, {os.fsdecode(b"caf\xe9" + end): "Hi." for end in (b".wav", b".txt")})
    except OSError, UnicodeError:
        pytest.skip("this file system refuses such names")
    assert "caf?: its file's name is not UTF-8" in cli("check", tmp_path)[1]


@pytest.mark.parametrize("text", ["Gestern wollten wir früher zurückfahren", "Вчера мы шли домой"])
def test_another_language_needs_its_tag(cli, timed, text):
    write(timed, {"metadata.csv": table("{id}|" + text)})
    status, _, error = cli("check", timed)
    assert (status, "--lang" in error) == (1, True)
