import json

import numpy as np
import onnx
import pytest

from dfsmn_tts.corpus.checks import survey
from dfsmn_tts.corpus.layouts import read_corpus
from dfsmn_tts.corpus.pitch_file import read_pitch
from dfsmn_tts.corpus.teacher import kokoro
from dfsmn_tts.corpus.teacher.notation import notation
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.en.phones import PHONE_CLASSES, VOWELS
from dfsmn_tts.text.words import Syllable, Token
from dfsmn_tts.text.zh import pinyin

SYMBOLS = " ,.?!ˈˌɐɑæʌɔəɛɜɪʊAIOWYTiubʧdðfɡhʤklmnŋpɹsʃtθvwjzʒ→↗↓↘aoɤɻ"
# With Kokoro's inputs and outputs: a 200 Hz tone, 75 ms for each symbol.
STAND_IN = """
<ir_version: 8, opset_import: ["" : 17]>
teacher (int64[1, n] input_ids, float[1, 256] style, float[1] speed) => (float[m] waveform) {
    count = Size(input_ids)
    symbols = Cast<to = 1>(count)
    zero = Constant<value = float {0}>()
    one = Constant<value = float {1}>()
    samples_each = Constant<value = float {1800}>()
    frames_each = Constant<value = float {6}>()
    step = Constant<value = float {0.05236}>()
    hz = Constant<value = float {200}>()
    samples = Mul(symbols, samples_each)
    times = Range(zero, samples, one)
    angles = Mul(times, step)
    tone = Sin(angles)
    waveform = Mul(tone, step)
    frames = Mul(symbols, frames_each)
    numbers = Range(zero, frames, one)
    zeros = Mul(numbers, zero)
    f0 = Add(zeros, hz)
}
"""


@pytest.fixture
def distill(cli, tmp_path):
    teacher = tmp_path / "teacher"
    (teacher / "onnx").mkdir(parents=True)
    (teacher / "voices").mkdir()
    model = onnx.parser.parse_model(STAND_IN)
    model.graph.node[-1].output[0] = "/encoder/F0_proj/Conv_output_0"
    onnx.save(model, teacher / "onnx" / "model.onnx")
    vocabulary = {symbol: number for number, symbol in enumerate(SYMBOLS, 1)}
    (teacher / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    for name in ("ann", "bo", "zhu"):
        np.zeros((510, 256), np.float32).tofile(teacher / "voices" / f"{name}.bin")

    def run(text, voice="ann"):
        (tmp_path / "text.txt").write_bytes(text.encode())
        files = ["--text", tmp_path / "text.txt", "--out", tmp_path / "out", "--teacher", teacher]
        return cli("distill", "--teacher-voice", voice, *files)

    return run


@pytest.mark.parametrize(
    ("text", "sounds"),
    [
        ("Is it a letter?", "ɪz ɪt ɐ lˈɛTəɹ?"),
        ("Go to the party, to eat!", "ɡˈO tə ðə pˈɑɹTi, tʊ ˈit!"),
        ("The button isn't his", "ðə bˈʌtən ˈɪzənt hˈɪz."),
        ("B, A.", "bˈi, ˈA."),
    ],
)
def test_the_teacher_is_given_our_phones_in_its_notation(english, text, sounds):
    assert notation(english.transcript(text, None, set()), "en") == sounds


@pytest.mark.parametrize(
    ("text", "sounds"),
    [
        ("你好吗？", "ni↗xau↓ ma?"),
        ("一点儿", "i↘tjɛ↓nɚ."),
        ("二月，广播", "ɚ↘ɥe↘, kwa↓ŋpwo→."),
        ("桌子", "ꭧwo→ʦɨ."),
    ],
)
def test_the_teacher_is_given_our_pinyin_with_its_sandhi(text, sounds):
    assert notation(load_front_end("zh").transcript(text, None, set()), "zh") == sounds


def test_every_initial_and_final_has_symbols_of_its_own():
    def spell(phone):
        return notation([Token("", ((Syllable((phone,), 0),),))], "zh")

    # The initial tells the two apical vowels apart.
    assert len(set(map(spell, pinyin.PHONE_CLASSES))) == len(pinyin.PHONE_CLASSES) - 1


def test_a_mandarin_teacher_reads_mandarin(distill, tmp_path):
    status, printed, _ = distill("有3个人。", "zhu")
    assert status == 0
    assert "--lang zh" in printed
    assert len(survey(read_corpus(tmp_path / "out"), load_front_end("zh")).usable) == 1


def test_every_phone_has_a_symbol(english):
    for stress in "012":
        phones = " ".join(p + stress if p in VOWELS else p for p in PHONE_CLASSES)
        assert set(notation(english.from_phones("x", phones, "arpabet"), "en")) <= set(SYMBOLS)


def test_the_corpus_is_an_ordinary_one_with_its_f0_beside_it(distill, tmp_path):
    text = '\ufeffIt costs $3.\r\n\r\n"Yes | no," she said.\r\nIt costs $3.\r\n...\r\n'
    assert distill(text)[0] == 0
    rows = (tmp_path / "out" / "metadata.csv").read_text().splitlines()
    assert [row.split("|")[1] for row in rows] == ["It costs $3.", '"Yes no," she said.']
    found = survey(read_corpus(tmp_path / "out"), load_front_end("en"))
    assert (len(found.usable), found.skipped, found.sample_rates) == (2, [], {24000: 2})
    times_s, f0_hz = read_pitch(next(tmp_path.glob("out/wavs/*.f0")))
    assert (times_s[80], set(f0_hz)) == (1, {200})


def test_it_resumes_and_speaks_each_line_once(distill, tmp_path, monkeypatch):
    read, spoken = kokoro.Kokoro.read, []

    def fails_on_the_sea(teacher, notation):
        spoken.append(notation)
        if spoken.count("sˈi.") == 1 and notation == "sˈi.":
            raise OSError("interrupted")
        return read(teacher, notation)

    monkeypatch.setattr(kokoro.Kokoro, "read", fails_on_the_sea)
    assert distill("Bee.")[0] == 0
    assert distill("Bee.\nSea.")[0] == 1
    assert (tmp_path / "out" / "metadata.csv").read_text().count("\n") == 1
    assert distill("Sea.\nBee.")[0] == 0
    assert spoken == ["bˈi.", "sˈi.", "sˈi."]
    assert (tmp_path / "out" / "metadata.csv").read_text().count("\n") == 2


@pytest.mark.parametrize(
    ("text", "voice", "cause"),
    [
        ("Fine.\n" + "and on " * 200, "ann", "line 2: too long"),
        ("Fine.\n你好", "ann", "line 2: an English voice cannot say Chinese"),
        ("\n", "ann", "no words"),
        ("Fine.", "cy", "voices/cy.bin"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(distill, tmp_path, text, voice, cause):
    status, _, error = distill(text, voice)
    assert (status, error.count("\n"), (tmp_path / "out").exists()) == (1, 1, False)
    assert cause in error


def test_speakers_are_never_mixed_and_a_corpus_is_never_overwritten(distill, tmp_path):
    distill("One.")
    listed = (tmp_path / "out" / "metadata.csv").read_bytes()
    assert "another speaker" in distill("Two.", "bo")[2]
    (tmp_path / "out" / "NOTICE.txt").unlink()
    assert "another speaker" in distill("Two.")[2]
    assert (tmp_path / "out" / "metadata.csv").read_bytes() == listed


@pytest.mark.parametrize("text", ["0 100\n0.1 high", "0 100\n0 100", "0 100\n0.1 nan", "0 1\n2"])
def test_a_bad_line_of_a_pitch_file_is_named(tmp_path, text):
    (tmp_path / "a.f0").write_text(text)
    with pytest.raises(CorpusError, match=r"a\.f0, line 2"):
        read_pitch(tmp_path / "a.f0")


def test_the_recipes_text_has_none_of_the_sentences_that_voices_are_judged_on(root):
    def sentences(*patterns):
        texts = (path.read_text("utf-8") for pattern in patterns for path in root.glob(pattern))
        lines = (line for text in texts for line in text.casefold().splitlines())
        return {"".join(filter(str.isalpha, line)) for line in lines}

    taught = sentences("recipes/kokoro/*.txt", "dfsmn_tts/assets/en/prompts.txt")
    judged = sentences("eval/sentences_en*.txt")
    assert (len(taught) > 1000, len(judged), taught & judged) == (True, 120, set())
