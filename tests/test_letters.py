import json
import string
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts import Voice
from dfsmn_tts.errors import ConfigError, TextError, UnsayableError
from dfsmn_tts.text import language_tag, load_front_end
from dfsmn_tts.text.lexicon import load_lexicon
from dfsmn_tts.text.words import Break

GERMAN = [*string.ascii_lowercase, *"äöü"]
CYRILLIC = str.maketrans(string.ascii_lowercase, "абцдефгхижклмнопщрстувшзыя")


def read(language, text, lexicon=None, known=None):
    return list(load_front_end(language, load_lexicon(lexicon), known).words(text))


def units(*arguments, **options):
    return " | ".join(word.transcription() for word in read(*arguments, **options))


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("pt_br", "pt-BR"),
        ("SR-latn", "sr-Latn"),
        ("en-GB", "en"),
        ("cmn", "zh"),
        ("ja-Latn", "ja-Latn"),
    ],
)
def test_tags(typed, tag):
    assert language_tag(typed) == tag


@pytest.mark.parametrize("tag", ["ja", "yue", "zh-yue"])
def test_a_script_that_needs_a_dictionary_is_refused(tag):
    with pytest.raises(ConfigError, match="needs a dictionary"):
        language_tag(tag)
    with pytest.raises(UnsayableError, match="Chinese"):
        read("vi", "漢字")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Grüße, geht’s?", "g r ü ß e | g e h t s"),
        ("tr", "IŞIK İyi", "ı ş ı k | i y i"),
        ("el", "ΦΩΣ φως", "φ ω σ | φ ω σ"),
        ("yo", "Ẹ́kọ", "ẹ́ k ọ"),
        ("hi", "हिंदी", "ह ि ं द ी"),
        ("ko", "한", "ᄒ ᅡ ᆫ"),
        ("ru", "Мой ёж", "м о й | ё ж"),
    ],
)
def test_units_are_letters_with_their_accents_however_encoded(language, text, expected):
    for form in ("NFC", "NFD"):
        assert units(language, unicodedata.normalize(form, text)) == expected


def test_a_marked_russian_stress_is_the_syllables_accent():
    ways = [word.tokens[0].pronunciations[0] for word in read("ru", "з+амок замо\u0301к замок")]
    assert [[syllable.accent for syllable in way] for way in ways] == [[1, 0], [0, 1], [0, 0]]
    assert len({tuple(syllable.phones for syllable in way) for way in ways}) == 1


@pytest.mark.parametrize(
    ("language", "text", "spoken"),
    [
        ("de", "21", "einundzwanzig"),
        ("de", "1.200,5", "eintausendzweihundert komma fünf"),
        ("de", "-5 und 3-4", "minus fünf und drei vier"),
        ("de", "007", "null null sieben"),
        ("de", "1.5.2024", "eins fünf zweitausendvierundzwanzig"),
        ("fr", "2 000 en 5 100", "deux mille en cinq cent"),
        ("fr-BE", "70", "septante"),
        ("es-MX", "1,000", "mil"),
        ("hi", "१२", "बारह"),
    ],
)
def test_numbers(language, text, spoken):
    assert " ".join(word.spoken for word in read(language, text)) == spoken


@pytest.mark.parametrize(
    ("language", "text", "breaks"),
    [
        ("de", "Am 3. Mai, z. B. hier. Gut!", "NONE NONE PHRASE NONE NONE SENTENCE EXCLAMATION"),
        ("de", "Eins\n\nZwei €. Drei", "PARAGRAPH SENTENCE NONE"),
        ("es", "Oye ¿vienes?", "NONE QUESTION"),
        ("el", "Πώς; Καλά.", "QUESTION SENTENCE"),
        ("hi", "हाँ। क्या", "SENTENCE NONE"),
        ("ar", "نعم، لماذا؟", "PHRASE QUESTION"),
    ],
)
def test_breaks(language, text, breaks):
    found = [word.tokens[-1].break_after for word in read(language, text)]
    assert found == [Break[name] for name in breaks.split()]


def test_whatever_the_voice_never_saw_is_named(caplog):
    assert units("de", "Café ß aøb щи 5%", known=GERMAN) == "c a f e | s s | a | b | f ü n f"
    assert all(name in caplog.text for name in ("'é'", "'ß'", "'ø'", "Cyrillic", "'%'"))
    with pytest.raises(UnsayableError, match="numbers in digits"):
        read("yo", "12")


def test_a_lexicon_in_respellings_or_ipa():
    respelled = {"%": "Prozent", "z. B.": "zum Bei-spiel", "Chef": "/ʃeːf/"}
    expected = "p r o z e n t | z u m b e i s p i e l | /ʃ/ /eː/ /f/"
    assert units("de", "% Z. B. chef", respelled) == expected
    wikipron = {"Zeit": "t͡s a ɪ̯ t", "alt": "a l t", "ich": "ɪ ç"}
    assert units("de", "alt Zeit", wikipron) == "/a/ /l/ /t/ | /t͡s/ /a/ /ɪ̯/ /t/"
    assert units("de", "Lee", {"Lee": "/liː/"}, GERMAN) == "l i"
    with pytest.raises(TextError, match=r"'Chef'.*never saw '/ʃ/'"):
        read("de", "Chef", respelled, GERMAN)


@given(st.text(max_size=60) | st.text("aßé\u0301и+L 1,.-%\n’", max_size=30), st.integers(1, 5))
def test_no_letter_or_digit_is_lost_and_pieces_read_as_the_whole(text, size):
    front_end = load_front_end("de", phones=GERMAN)
    words = list(front_end.read(text, 0))
    covered = {place for word in words for place in range(word.start, word.end)}
    for place, character in enumerate(text):
        if character.isdecimal() or unicodedata.category(character) in ("Lu", "Ll"):
            assert place in covered
    assert all(text[word.start : word.end] == word.text for word in words)
    assert {unit for word in words for unit in word.phones} <= set(GERMAN)
    if said := [word for word in words if word.tokens]:
        pieces = (text[first : first + size] for first in range(0, len(text), size))
        live = list(front_end.words(pieces, eager=True))
        assert [(word.start, word.phones) for word in live] == [(w.start, w.phones) for w in said]


def test_a_voice_learns_the_letters_of_its_corpus(cli, recordings, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    for name, (text, audio) in recordings.items():
        audio.save(corpus / f"{name}.wav")
        (corpus / f"{name}.txt").write_text(text.lower().translate(CYRILLIC), "utf-8")
    assert "щ" not in json.loads(cli("check", corpus, "--lang", "bg", "--json")[1])["phones"]
    settings = ["--lang", "bg", "--stop-stage", 5, "experiment=tiny", "jobs=1"]
    assert cli("train", corpus, "--out", tmp_path, *settings)[0] == 0
    voice = Voice.load(tmp_path)
    audio = voice.synthesize('<speak>Да, 2 <sub alias="кон">x</sub>.</speak>', ssml=True)
    assert (voice.language, [word.spoken for word in audio.words]) == ("bg", ["да", "две", "кон"])
    say = ["say", "--voice", tmp_path, "-o", tmp_path / "a.wav"]
    assert cli(*say, "--phonemes", "д а | н е?") == (0, "", "")
    assert "left out 'щ'" in cli(*say, "още")[2]
