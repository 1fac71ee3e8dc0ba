import csv
import logging
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dfsmn_tts.errors import TextError
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.characters import has_only_plain_letters
from dfsmn_tts.text.en import dictionary
from dfsmn_tts.text.en.ipa import from_ipa
from dfsmn_tts.text.en.letter_to_sound import guess
from dfsmn_tts.text.en.phones import arpabet, syllabify
from dfsmn_tts.text.lexicon import load_lexicon
from dfsmn_tts.text.words import Break, word_fields

EVAL = Path(__file__).parent.parent / "eval"
CASES = [
    (row["text"].replace("\\n", "\n"), row["spoken"])
    for name in ("text_en.tsv", "text_en_fresh.tsv", "reported_en.tsv")
    for row in csv.DictReader(
        (EVAL / name).read_text("utf-8").splitlines(), delimiter="\t", quoting=3
    )
]
CASES += [
    ("He is 5 ft. 10 in. tall", "he is five feet ten inches tall"),
    ("It is Ann St. Clair, of Elm St. in Lee", "it is ann saint clair of elm street in lee"),
    ("Over 2 000 000 people", "over two million people"),
    ("If a<b and c>d", "if a less than b and c greater than d"),
    ("WHO AM I?", "who am i"),
    ("Take 0,5 mg", "take zero point five (m g|milligrams)"),
    ("Either $5 or $6.", "either five dollars or six dollars"),
    ("The <script> tag runs code", "the script tag runs code"),
    ("He said no. 5 people left.", "he said no five people left"),
]
PIECES = (
    [text for text, _ in CASES] + list("0123456789$€%.,:-/'\"<>[]()&#\n éﬁ½²你") + ["am", "Dr", "I"]
)
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


def phones(front_end, text, number=0):
    return " ".join(list(front_end.words(text))[number].phones)


def marked(english, text):
    marks = {Break.NONE: "", Break.PHRASE: ",", Break.SENTENCE: ".", Break.PARAGRAPH: "¶"}
    marks |= {Break.QUESTION: "?", Break.RISING: "↗", Break.EXCLAMATION: "!"}
    return " ".join(
        w.text + marks[w.tokens[-1].break_after].replace(".", "|") for w in english.words(text)
    )


@pytest.mark.parametrize(("text", "spoken"), CASES)
def test_normalisation(english, text, spoken):
    said = " ".join(word.spoken for word in english.words(text))
    assert re.fullmatch(spoken, said), said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee paid 3.5 euros. He left.", "Dr. Lee paid 3.5 euros| He left|"),
        (
            "I saw the U.S. Army in the U.S. It was big",
            "I saw the U.S. Army in the U.S.| It was big",
        ),
        ("Ask J. A. Smith, please!", "Ask J. A. Smith, please!"),
        ("One line\r\n\r\nand (maybe) more", "One line¶ and, maybe, more"),
        ("# Title\nBody\n- one\n- two", "Title| Body| one| two"),
        ("Is it far? Well, how far is it?", "Is it far↗ Well, how far is it?"),
        ("When you go, will you call?", "When you go, will you call↗"),
        ("See [the guide](http://a.b/c) now", "See the guide now"),
        (
            "A line that is long enough to be wrapped by\nan editor",
            "A line that is long enough to be wrapped by an editor",
        ),
    ],
)
def test_breaks(english, text, expected):
    assert marked(english, text) == expected


def test_offsets_count_code_points_as_typed(english):
    words = english.words("🎉 ﬁne cafe\u0301 &amp; $1.2 million")
    assert [(w.start, w.end) for w in words] == [(2, 5), (6, 11), (12, 17), (18, 30)]


@settings(max_examples=400)
@given(texts)
def test_any_text_gives_ordered_sayable_words(english, text):
    reached = 0
    for word in english.words("Well " + text):
        assert ("Well " + text)[word.start : word.end] == word.text != ""
        assert word.start >= reached - 1  # two words may share one typed character, as in ㎞
        assert re.fullmatch(r"[a-z']+( [a-z']+)*", word.spoken)
        assert all(token.phones for token in word.tokens)
        reached = word.end


@given(st.lists(st.sampled_from([text for text, _ in CASES]), min_size=1, max_size=6), st.randoms())
def test_live_text_reads_like_whole_text(english, sentences, random):
    text = " ".join(sentence.rstrip(".") + "." for sentence in sentences if "\n" not in sentence)
    cuts = sorted(random.sample(range(len(text) + 1), len(text) // 3))
    pieces = [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    live = [word_fields(word) for word in english.words(pieces, eager=True)]
    assert live == [word_fields(word) for word in english.words(text)]


def test_markup_that_arrives_a_character_at_a_time_is_not_read(english):
    live = english.words(iter("Now stop. ~~Old~~ new way."), eager=True)
    pieces = english.words(["Now stop. ~~Old", "~~ new way."], eager=True)
    assert [w.text for w in live] == [w.text for w in pieces] == ["Now", "stop", "new", "way"]


def test_the_window_does_not_show_in_a_long_text(english):
    text = " ".join(text for text, _ in CASES) * 2
    assert [word_fields(w) for w in english.words(text)] == [
        word_fields(w) for w in english.read(text, 0)
    ]


@pytest.mark.parametrize(("unit", "spoken"), [("7", "seven"), ("x", "x")])
def test_an_endless_word_is_cut_and_none_of_it_lost(english, unit, spoken):
    assert (
        " ".join(word.spoken for word in english.words(unit * 10_000)).split() == [spoken] * 10_000
    )


def test_words_survive_an_endless_gap(english):
    assert [w.start for w in english.words("one" + " " * 100_000 + "two")] == [0, 100_003]


def test_another_script_is_reported_once_by_name(english, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("dfsmn_tts"), "propagate", True)
    assert [word.spoken for word in english.words("привет one мир two")] == ["one", "two"]
    assert ["Cyrillic" in message for message in caplog.messages] == [True]
    with pytest.raises(TextError, match="Chinese"):
        list(english.words("你好。"))


def test_the_dictionary_finds_its_first_last_and_every_hundredth_word():
    entries = list(dictionary.entries().items())
    for word, readings in [*entries[::100], entries[-1]]:
        assert dictionary.look_up(word) == readings
        assert arpabet(syllabify(readings[0])) == readings[0]
    assert dictionary.look_up("zzzzzz") == dictionary.look_up("!") == []


def test_syllables_take_the_longest_onset():
    syllables = syllabify("EH1 K S T R AH0 S IH2 NG ER0".split())
    assert [("".join(s.phones), s.accent) for s in syllables] == [
        ("EHK", 1),
        ("STRAH", 0),
        ("SIHNG", 2),
        ("ER", 0),
    ]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("walrus's", "W AO1 L R AH0 S IH0 Z"),
        ("giraffe's", "JH ER0 AE1 F S"),
        ("emojis", "IH0 M OW1 JH IY0 Z"),
        ("podcasted", "P AO1 D K AE2 S T IH0 D"),
        ("unfollowed", "AH0 N F AA1 L OW0 D"),
        ("moonboots", "M UW1 N B UW2 T S"),
        ("vapourised", "V EY1 P ER0 AY2 Z D"),
        ("manoeuvres", "M AH0 N UW1 V ER0 Z"),
        ("leadin'", "L IY1 D IH0 N"),
        ("partic'lar", "P ER0 T IH1 K Y AH0 L ER0"),
        ("cheerily", "CH IH1 R AH0 L IY0"),
        ("A.", "EY1"),
        ("the end", "DH IY0"),
    ],
)
def test_words_are_derived_from_known_ones(english, word, expected):
    assert phones(english, word) == expected


def test_the_recipes_corrections_come_first_in_the_bundled_lexicon(english):
    for path in (Path(__file__).parents[1] / "recipes" / "text_en").glob("*.dict"):
        lines = [line for line in path.read_text("utf-8").splitlines() if line[:1].isalpha()]
        for word, *sounds in map(str.split, lines):
            assert dictionary.look_up(word)[0] == sounds, word
    assert phones(english, "putting") == "P UH1 T IH0 NG"
    assert phones(english, "scythes") == "S AY1 DH Z"
    assert phones(english, "cap’n") == "K AE1 P AH0 N"


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("blick", "B L IH1 K"),
        ("snoodle", "S N UW1 D AH0 L"),
        ("frabe", "F R EY1 B"),
        ("twere", "T W ER1"),  # no vowel is likelier than the blank at any step
    ],
)
def test_made_up_words_are_guessed(word, expected):
    assert " ".join(guess(word)) == expected


@pytest.mark.parametrize(
    ("text", "number", "expected"),
    [
        ("They will record the song.", 2, "R AH0 K AO1 R D"),
        ("She broke the world record.", 4, "R EH1 K ER0 D"),
        ("You should read it.", 2, "R IY1 D"),
        ("It was read aloud by him.", 2, "R EH1 D"),
        ("They live in Rome.", 1, "L IH1 V"),
        ("It was a live album.", 3, "L AY1 V"),
        ("The project's aim", 1, "P R AA1 JH EH0 K T S"),
        ("Send your résumé.", 2, "R EH1 Z AH0 M EY2"),
    ],
)
def test_homographs(english, text, number, expected):
    assert phones(english, text, number) == expected


def test_ipa():
    assert from_ipa("/təˈmeɪ.toʊ/") == "T AH0 M EY1 T OW0".split()
    assert from_ipa("ˈt͡ʃɝːn̩") == "CH ER1 AH0 N".split()


@pytest.mark.parametrize(
    "contents",
    [
        "nginx EH1 N JH AH0 N\nC++ sea\nread R EH1 D\n",
        "\ufeff# mine\r\nNginx\tengine\r\n\r\nc++\tS IY1\r\nREAD\tred\r\n",
        'word,pronunciation\nnginx,"engine"\nC++,/siː/\nread, red\n,\n',
        "nginx = engine\nC++ = sea  # the language\nread;red",
    ],
)
def test_a_lexicon_overrides_rules_dictionary_and_homographs(tmp_path, contents):
    (tmp_path / "words.txt").write_bytes(contents.encode())
    front_end = load_front_end("en", load_lexicon(tmp_path / "words.txt"))
    said = [" ".join(word.phones) for word in front_end.words("NGINX's C++, to read")]
    assert said == ["EH1 N JH AH0 N Z", "S IY1", "T UW1", "R EH1 D"]


@pytest.mark.parametrize("separator", [",", ";", "=", ": ", " = "])
def test_a_lexicon_as_people_type_it(tmp_path, separator):
    rows = ["My words", "word|IPA", "La Jolla|la-HOY-ah", "nginx|engine y", "IT|eye tee"]
    (tmp_path / "words.txt").write_text("\n".join(rows).replace("|", separator))
    front_end = load_front_end("en", load_lexicon(tmp_path / "words.txt"))
    said = [word.phones[-2:] for word in front_end.words("La Jolla nginx IT it word my")]
    assert [" ".join(each) for each in said] == [
        "OY1 AA0",
        "W AY1",
        "T IY1",
        "IH1 T",
        "ER1 D",
        "M AY1",
    ]


def test_a_lexicon_takes_phrases_and_stressed_respellings():
    front_end = load_front_end("en", load_lexicon({"La Jolla": "la-HOY-ah", "k8s": "Kate's"}))
    assert phones(front_end, "La Jolla") == "L AA0 HH OY1 AA0"
    assert [(word.text, word.phones) for word in front_end.words("k8s")] == [
        ("k8s", ["K", "EY1", "T", "S"])
    ]


@pytest.mark.parametrize(
    "line", ["tomato T AH0 M QQ1", "tomato", "tomato /tøm/", "fine F AY1 N Z", "x 你"]
)
def test_a_bad_lexicon_line_is_named(tmp_path, line):
    (tmp_path / "words.txt").write_text(f"fine F AY1 N\n{line}\n", "utf-8")
    with pytest.raises(TextError, match=r"words\.txt, line 2"):
        load_front_end("en", load_lexicon(tmp_path / "words.txt"))


@given(st.text(st.characters(max_codepoint=0x2FFF), max_size=12))
def test_text_with_only_plain_letters_has_nothing_left_out(text):
    words = load_front_end("en").read(f"So {text}", 0)
    assert not has_only_plain_letters(text) or all(word.tokens for word in words)
