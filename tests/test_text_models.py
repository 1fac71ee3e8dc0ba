import random
from argparse import Namespace

import numpy as np
import pytest
import torch

from dfsmn_tts.models import LanguageModel
from dfsmn_tts.text.disambiguation import Disambiguator, Question
from dfsmn_tts.text.en.homographs import FOLDER
from dfsmn_tts.text.en.letter_to_sound import PATH, guess
from dfsmn_tts.training.text import frames, homographs, letter_to_sound, polyphone_teacher, workshop
from dfsmn_tts.training.text.disambiguator import Case, Design, Lesson
from dfsmn_tts.training.text.everyday import Marked, read_everyday


def cases(count, seed):
    """A made-up language, in which a target's reading says on which side of it the cue stands."""
    draw = random.Random(seed)
    for _ in range(count):
        sides = [[(f"w{draw.randrange(20)}",) for _ in range(3)] for _ in range(2)]
        side, target = draw.randrange(2), draw.choice("xy")
        sides[side][side - 1] = ("cue",)
        yield Case(
            target,
            f"{target}{side}",
            Question(sides[0], (target,), sides[1]),
            [*sides[0], (target,), *sides[1]],
        )


@pytest.mark.parametrize(
    "design",
    [
        Design("logistic"),
        Design("additive", 2),
        Design("adjacent", 2),
        Design("layer-wise", 2, pretrained=True),
    ],
    ids=lambda d: d.form,
)
def test_each_form_learns_left_from_right_and_exports(design, tmp_path):
    readings = {target: {f"{target}0": "left", f"{target}1": "right"} for target in "xy"}
    lesson = Lesson(readings, list(cases(800, 0)))
    lesson.export(lesson.train(design), tmp_path)
    chooser = Disambiguator(tmp_path)
    assert (
        sum(chooser.rank(case.target, case.question)[0] == case.reading for case in cases(100, 1))
        >= 97
    )


def test_sampled_softmax_learns_the_words_true_frequencies():
    """Without its log-Q correction, it would learn them divided by their chances of being drawn."""
    torch.manual_seed(0)
    counts = 1 / torch.arange(1, 501) ** 1.2
    model, items = LanguageModel(2, 8, counts).eval(), torch.ones(1, 256, 1, dtype=torch.long)
    torch.nn.init.zeros_(model.words.weight)
    torch.nn.init.zeros_(model.words.bias)
    optimiser = torch.optim.Adam([model.words.bias], 0.05)
    for _ in range(200):
        optimiser.zero_grad()
        model(items, torch.multinomial(counts, 256, True)[None], samples=50).backward()
        optimiser.step()
    divergence = model.frequencies @ (model.frequencies.log() - model.words.bias.log_softmax(0))
    assert divergence < 0.1


def test_letter_to_sound_learns_with_ctc_and_exports(tmp_path):
    onsets = {"b": "B", "sh": "SH", "t": "T", "m": "M", "f": "F"}
    rimes = {"ax": "AE1 K S", "ee": "IY1", "ob": "AA1 B", "un": "AH1 N", "il": "IH1 L"}
    entries = {a + b: [f"{onsets[a]} {rimes[b]}".split()] for a in onsets for b in rimes}
    unseen = {word: entries.pop(word) for word in ("shob", "mee", "fax")}
    model = letter_to_sound.train({"train": entries, "valid": unseen}, 60, tmp_path / "checkpoint")
    letter_to_sound.export(model, entries, tmp_path / "model.onnx")
    assert letter_to_sound.word_errors(
        unseen, lambda word: guess(word, tmp_path / "model.onnx")
    ) == (0, 0)


def test_inflections_are_held_out_with_their_stem():
    known = {"hop", "hope", "carry", "hoping", "hopped", "carries", "hopes", "hope's"}
    assert {
        letter_to_sound.stem(word, known) for word in ("hopped", "carries", "hopes", "hope's")
    } == {"hop", "carry", "hope"}


def test_the_bundled_text_models_are_small():
    assert PATH.stat().st_size <= 10**6 >= sum(path.stat().st_size for path in FOLDER.iterdir())


def test_the_bundled_homographs_are_those_of_the_data(data):
    readings, _ = homographs.read_data(data / "homographs")
    assert {word: list(ways) for word, ways in Disambiguator(FOLDER).readings.items()} == {
        word: list(ways) for word, ways in frames.with_plurals(readings).items()
    }


@pytest.mark.parametrize(
    ("text", "telling_phones"),
    [
        ("They record a record.", "AO1, EH1"),
        ("Please read what I read yesterday.", "IY1, EH1"),
        ("We will present the present at noon.", "IY0, AH0"),
        ("They live near a live volcano.", "IH1, AY1"),
        ("Please close the gate when you get close to it.", "Z, S"),
    ],
)
def test_the_bundled_homographs_read_sentences_that_are_not_in_their_data(
    english, text, telling_phones
):
    words = list(english.words(text))
    texts = [word.text for word in words]
    twice = [word for word in words if texts.count(word.text) == 2 and len(word.text) > 3]
    for word, wanted in zip(twice, telling_phones.split(", "), strict=True):
        assert wanted in word.phones


@pytest.mark.parametrize(
    ("text", "word", "phone"),
    [
        ("Please read it.", "read", "IY1"),
        ("I read every day.", "read", "IY1"),
        ("Mark as read.", "read", "EH1"),
        ("a tear fell down her cheek", "tear", "IH1"),
        ("the lead pipe", "lead", "EH1"),
        ("My theory certainly presents some difficulties.", "presents", "EH1 N"),
        ("We opened the presents.", "presents", "EH1 Z"),
        ("She burst into tears.", "tears", "IH1"),
        ("He tears it up.", "tears", "EH1"),
    ],
)
def test_everyday_homographs(english, text, word, phone):
    assert phone in " ".join(next(w for w in english.words(text) if w.text == word).phones)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_test_sentence_is_among_the_everyday_ones(root, language):
    trained, tested = (
        {marked.text for marked in read_everyday(root / name)}
        for name in (f"recipes/text_{language}/everyday.tsv", f"eval/readings_{language}.tsv")
    )
    assert len(trained) > 1000
    assert not trained & tested


@pytest.mark.parametrize("install", [False, True])
def test_a_text_recipe_replaces_a_bundled_model_only_when_asked(tmp_path, monkeypatch, install):
    monkeypatch.setattr(workshop, "ASSETS", tmp_path / "assets")
    (bundled := tmp_path / "assets" / "en" / "model").mkdir(parents=True)
    (bundled / "weights").write_text("old")
    results = tmp_path / "RESULTS.md"
    shop = workshop.Workshop(Namespace(work=tmp_path / "exp", install=results if install else None))
    shop.path_for(bundled / "weights").write_text("new")
    shop.finish(bundled)
    shop.report("scores")
    assert (tmp_path / "exp/assets/en/model/weights").read_text() == "new"
    assert (bundled / "weights").read_text() == ("new" if install else "old")
    assert results.exists() == install


def test_the_teacher_labels_only_what_is_new_clear_and_not_held_out():
    long, grow = np.eye(2)
    taught = [Marked("很长", 1, 2, "chang2"), Marked("长高", 0, 1, "zhang3")]
    states = {("很长", 1): long, ("长高", 0): grow, ("太长", 1): long, ("长大", 0): grow}
    states |= {("长了", 0): (long + grow) / 2, ("真长", 1): long, ("行", 0): long}
    assert list(polyphone_teacher.label(states, taught, held_out={"真长"})) == [
        Marked("太长", 1, 2, "chang2"),
        Marked("长大", 0, 1, "zhang3"),
    ]
