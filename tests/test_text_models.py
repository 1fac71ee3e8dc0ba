import random

import pytest
import torch

from dfsmn_tts.models.language_model import LanguageModel
from dfsmn_tts.text.disambiguation import Disambiguator, Question
from dfsmn_tts.text.en.homographs import FOLDER
from dfsmn_tts.text.en.letter_to_sound import PATH, guess
from dfsmn_tts.training.text import homographs, letter_to_sound
from dfsmn_tts.training.text.disambiguator import Case, Design, Lesson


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


def test_sampled_softmax_estimates_the_full_one():
    torch.manual_seed(0)
    model = LanguageModel(10, 8, torch.arange(1, 2001)).eval()
    items, words = torch.randint(10, (8, 16, 2)), torch.randint(2000, (8, 16))
    with torch.no_grad():
        assert float(model(items, words, samples=10**6)) == pytest.approx(
            float(model(items, words)), abs=0.03
        )


def test_letter_to_sound_learns_with_ctc_and_exports(tmp_path):
    onsets, rimes = {"b": "B", "sh": "SH", "t": "T"}, {"ax": "AE1 K S", "ee": "IY1", "ob": "AA1 B"}
    entries = {a + b: [f"{onsets[a]} {rimes[b]}".split()] for a in onsets for b in rimes}
    model = letter_to_sound.train({"train": entries, "valid": entries}, 50, tmp_path / "checkpoint")
    letter_to_sound.export(model, entries, tmp_path / "model.onnx")
    assert letter_to_sound.word_errors(
        entries, lambda word: guess(word, tmp_path / "model.onnx")
    ) == (0, 0)


def test_inflections_are_held_out_with_their_stem():
    known = {"hop", "hope", "carry", "hoping", "hopped", "carries", "hopes", "hope's"}
    assert {
        letter_to_sound.stem(word, known) for word in ("hopped", "carries", "hopes", "hope's")
    } == {"hop", "carry", "hope"}


def test_the_bundled_text_models_are_small():
    assert PATH.stat().st_size <= 10**6 >= sum(path.stat().st_size for path in FOLDER.iterdir())


def test_the_bundled_homographs_are_those_of_the_data(data):
    readings, labelled = homographs.read_data(data / "homographs")
    assert {word: list(ways) for word, ways in Disambiguator(FOLDER).readings.items()} == {
        word: list(ways) for word, ways in readings.items()
    }
    assert homographs.count_right(FOLDER, labelled[::20]) > 0.95 * len(labelled[::20])
