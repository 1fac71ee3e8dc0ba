import csv
import json
import re
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypinyin.constants import PINYIN_DICT

from dfsmn_tts import Voice
from dfsmn_tts.errors import TextError
from dfsmn_tts.runtime.catalogue import BUNDLED
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.disambiguation import Disambiguator
from dfsmn_tts.text.lexicon import load_lexicon
from dfsmn_tts.text.words import Break, word_fields
from dfsmn_tts.text.zh import corrections, dictionary, numbers, pinyin, readings
from dfsmn_tts.training.acoustic.adaptation import read_weights

EVAL = Path(__file__).parent.parent / "eval"
CASES = [
    (row["text"], row["pinyin"])
    for name in ("text_zh.tsv", "text_zh_fresh.tsv", "reported_zh.tsv")
    for row in csv.DictReader((EVAL / name).read_text("utf-8").splitlines(), delimiter="\t")
]


@pytest.fixture(scope="module")
def mandarin():
    return load_front_end("zh")


def said(front_end, text):
    return " ".join(word.transcription() for word in front_end.words(text))


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_readings(mandarin, text, expected):
    assert re.fullmatch(expected, said(mandarin, text)), said(mandarin, text)


def test_every_reading_that_may_be_chosen_is_a_syllable():
    learned = Disambiguator(readings.FOLDER).readings.values()
    listed = " ".join([*corrections.USUAL.values(), *corrections.PHRASES.values()]).split()
    assert all(pinyin.syllable(reading).phones for reading in chain(listed, *learned))
    assert all(len(word) == len(said.split()) for word, said in corrections.PHRASES.items())


def test_words_keep_their_offsets_and_citations(cli):
    words = json.loads(cli("phonemes", "--lang", "zh", "--json", "🎉你好，哪儿？３５％")[1])[
        "words"
    ]
    assert words[0] == {
        "break": "phrase",
        "text": "你好",
        "start": 1,
        "end": 3,
        "spoken": "你好",
        "phones": ["n", "i2", "h", "ao3"],
        "pinyin": ["ni2", "hao3"],
        "citation": ["ni3", "hao3"],
    }
    assert (words[1]["pinyin"], words[1]["citation"]) == (["nar3"], ["na3", "er2"])
    assert (words[2]["text"], len(words[2]["citation"])) == ("３５％", 6)


@pytest.mark.parametrize(
    ("text", "part"),
    [
        *(("请重试", "chong2"), ("重装系统", "chong2"), ("把空调调到26度", "tiao2 tiao2 dao4")),
        *(
            ("你得还我钱", "huan2"),
            ("他长高了", "zhang3"),
            ("删除第3行", "hang2"),
            ("他姓曾", "zeng1"),
        ),
        *(("数一数", "shu3 yi5 shu3"), ("单老师来了", "shan4"), ("我看得出来", "de5")),
        ("当x<y时，函数递增，当x>y时递减", "xiao3 yu2 wai4 shi2 han2 shu4"),
        ("他排名#1", "yi1"),
        *(("你还记得我吗", "hai2"), ("我还不起", "huan2"), ("下个路口往左转", "zhuan3")),
        *(("放桌上就行了", "xing2"), ("照片还在备份中", "zhong1"), ("都在为你担心", "wei4")),
        *(("考试没过", "mei2"), ("重设密码", "chong2"), ("价格上调", "tiao2")),
        *(("你咋不去", "za3"), ("浑身没劲", "jin4")),
        *(("2室2厅", "liang3 shi4 liang3 ting1"), ("返回502错误", "wu3 ling2 er4")),
    ],
)
def test_everyday_text(mandarin, text, part):
    assert part in said(mandarin, text)


def test_an_unknown_hanzi_is_named(mandarin, caplog):
    assert (said(mandarin, "𠮷野家"), "'𠮷'" in caplog.text) == ("ye3 jia1", True)


def test_latin_text_is_never_dropped(mandarin):
    assert said(mandarin, "A001号") == "ei1 ling2 ling2 yi1 hao4"
    assert said(mandarin, "打开WiFi") == "da3 kai1 wai1 fei4"


@pytest.mark.parametrize(
    ("number", "hanzi"),
    [
        (10, "十"),
        (110, "一百一十"),
        (1005, "一千零五"),
        (20020, "两万零二十"),
        (100010000, "一亿零一万"),
        (120000, "十二万"),
    ],
)
def test_cardinals(number, hanzi):
    assert numbers.cardinal(number) == hanzi


@pytest.mark.parametrize(
    ("written", "phones", "tone"),
    [
        ("yue4", "ve", 4),
        ("jun1", "j vn", 1),
        ("shi5", "sh iii", 0),
        ("liú", "l iou", 2),
        ("wanr2", "uan er", 2),
        ("er4", "er", 4),
        ("nǚ", "n v", 3),
    ],
)
def test_initials_finals_and_tones(written, phones, tone):
    assert pinyin.syllable(*pinyin.parse(written)) == (tuple(phones.split()), tone)


def test_every_reading_in_the_dictionary_has_phones():
    readings = {marked for listed in PINYIN_DICT.values() for marked in listed.split(",")}
    assert all(pinyin.syllable(pinyin.numbered(marked)).phones for marked in readings)


PIECES = (
    [text for text, _ in CASES]
    + list("0123456789一不儿个得地，。：-#\n aZ")
    + ["strengths", "hmm", "мир"]
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join))
def test_any_text_gives_sayable_words(mandarin, text):
    for word in mandarin.words("好" + text):
        assert ("好" + text)[word.start : word.end] == word.text != ""
        assert len(word.pinyin) == sum(len(token.pronunciations[0]) for token in word.tokens) > 0


def test_long_and_live_text_read_like_short_text(mandarin):
    text = "。".join(text for text, _ in CASES) * 3
    expected = [word_fields(word) for word in mandarin.read(text, 0)]
    assert [word_fields(word) for word in mandarin.words(text)] == expected
    live = mandarin.words(iter(text), eager=True)  # which cannot wait for a second mark
    assert [word_fields(word) | {"break": 0} for word in live] == [
        w | {"break": 0} for w in expected
    ]


def test_a_lexicon_takes_pinyin():
    assert (
        said(load_front_end("zh", load_lexicon({"单于": "chán yú", "k8s": "ku4ba1"})), "單于用K8s")
        == "chan2 yu2 yong4 ku4 ba1"
    )
    with pytest.raises(TextError, match="单于"):
        load_front_end("zh", load_lexicon({"单于": "chx2"}))


def test_a_corpus_gives_its_own_pinyin_and_breaks(mandarin):
    tokens = mandarin.transcript("你好#3银行#1职员#4", "ni3 hao3 yin2 xing2 zhi2 yuan5", set())
    assert [token.break_after for token in tokens] == [Break.PHRASE, Break.NONE, Break.SENTENCE]
    assert [s.accent for token in tokens for s in token.pronunciations[0]] == [3, 3, 2, 2, 2, 0]


@pytest.mark.parametrize(
    ("text", "reading", "tones"),
    [
        ("鸟儿喳喳", "niao3 er2 zha1 zha1", [3, 2, 1, 1]),
        ("女儿在哪儿", "nvr3 zai1 nar3", [3, 1, 3]),
    ],
)
def test_a_corpus_decides_whether_er_joins_its_syllable(mandarin, text, reading, tones):
    tokens = mandarin.transcript(text, reading, set())
    assert [s.accent for token in tokens for s in token.pronunciations[0]] == tones


def test_the_csmsc_layout_trains_a_voice_that_knows_its_language(cli, recordings, tmp_path):
    (tmp_path / "Wave").mkdir()
    (tmp_path / "ProsodyLabeling").mkdir()
    lines = []
    for number, (_, audio) in enumerate(list(recordings.values())[:8], 1):
        audio.save(tmp_path / "Wave" / f"{number:06}.wav")
        lines.append(
            f"{number:06}\t今天#1天气#3很好{'零一二三四五六七八'[number]}#4。\r\n"
            "\tjin1 tian1 tian1 qi4 hen2 hao3 a5\r\n"
        )
    (tmp_path / "ProsodyLabeling" / "000001-010000.txt").write_bytes("".join(lines).encode())
    assert (
        cli(
            "train",
            tmp_path,
            "--out",
            tmp_path / "out",
            "corpus=csmsc",
            "experiment=tiny",
            "align.drop_mismatches=false",
        )[0]
        == 0
    )
    voice = Voice.load(tmp_path / "out" / "voice.dfsmn")
    (word,) = voice.synthesize("你好。").words
    assert (word.spoken, word.pinyin, word.phones[:2]) == ("你好", ["ni2", "hao3"], ["n", "i2"])
    ssml = '<speak>请<phoneme alphabet="pinyin" ph="hang2">行</phoneme>'
    ssml += '<say-as interpret-as="digits">12</say-as></speak>'
    assert [" ".join(word.pinyin) for word in voice.synthesize(ssml, ssml=True).words] == [
        "qing3",
        "hang2",
        "yi1 er4",
    ]


def test_mandarin_starts_from_an_english_voice_but_for_the_layers_that_read_text(
    cli, recordings, tmp_path
):
    for number, (_, audio) in enumerate(list(recordings.values())[:8]):
        audio.save(tmp_path / f"{number}.wav")
        (tmp_path / f"{number}.txt").write_text(f"今天天气很好{number}。", "utf-8")
    settings = ["experiment=tiny", "model.width=1", "train.learning_rate=1e-9", "vocoder.steps=0"]
    settings += [
        "align.drop_mismatches=false",
        "export.int8=false",
        "--stop-stage=5",
        "--from=heart",
    ]
    assert cli("train", tmp_path, "--out", tmp_path / "out", "--lang=zh", *settings)[0] == 0
    ours, theirs = (
        read_weights(VoiceFile.read(path).graphs["encoder"])
        for path in (tmp_path / "out" / "voice.dfsmn", BUNDLED["heart"])
    )
    name = "encoder.blocks.0.project.weight"
    assert (ours[name] - theirs[name]).abs().max() < 1e-5
    assert ours["encoder.input.0.weight"].shape != theirs["encoder.input.0.weight"].shape


def test_the_english_voice_says_what_chinese_takes(voice):
    with pytest.raises(TextError, match="xiaoxiao"):
        voice.synthesize("你好")


@pytest.mark.parametrize(
    ("language", "unit"), [("en", "a long road "), ("en", "It ends. "), ("zh", "银行今天开门")]
)
@pytest.mark.parametrize("count", [60, 600])
def test_the_first_word_of_a_long_text_does_not_wait_for_the_rest(
    language, unit, count, monkeypatch
):
    front_end, seen = load_front_end(language), []
    read = front_end.read
    monkeypatch.setattr(front_end, "read", lambda *a: (seen.append(w) or w for w in read(*a)))
    words = front_end.words(unit * count)
    first = next(words)
    assert len(seen) == 2
    assert "".join(word.text for word in (first, *words)) == re.sub("[ .]", "", unit * count)


def test_the_dictionaries_are_pypinyins():
    assert dictionary.characters() == PINYIN_DICT
    assert (dictionary.phrase("银行"), dictionary.phrase("行银")) == (["yin2", "hang2"], None)
