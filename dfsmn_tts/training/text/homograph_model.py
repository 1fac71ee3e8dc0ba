"""Rebuilds the English homograph model, and reports on each design."""

import argparse
import logging
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dfsmn_tts.evaluation.speed import processor
from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.text.en.homographs import FOLDER as HOMOGRAPH_FOLDER
from dfsmn_tts.training.text import frames, homographs
from dfsmn_tts.training.text.disambiguator import SAMPLES, Design, Lesson, folds
from dfsmn_tts.training.text.everyday import read_everyday
from dfsmn_tts.training.text.workshop import Workshop

log = logging.getLogger(__package__)

_EVERYDAY_WEIGHT = 2  # times that each is seen in an epoch
_FOLDS = 5
_MAX_BYTES = 10**6
_DESIGNS = (
    Design("logistic"),
    *(Design("additive", hops, True) for hops in (1, 3)),
    *(Design(form, 1, True) for form in ("adjacent", "layer-wise")),
    Design("additive", 3),
    Design("wide and deep", 1, True),
)


def build_homograph_model(data: Path, written: Path, shop: Workshop) -> str:
    """`written` is the folder of our own sentences and frames."""
    published, labelled = homographs.read_data(data)
    readings = frames.with_plurals(published)
    random.Random(0).shuffle(labelled)
    marked = list(read_everyday(written / "everyday.tsv")) * _EVERYDAY_WEIGHT
    marked += frames.filled(read_everyday(written / "frames.tsv"), readings)
    everyday = [homographs.labelled_homograph(each).case for each in marked]
    right, sizes, commonest = Counter[Design](), {}, 0
    for fold, (training, held_out) in enumerate(folds(labelled, _FOLDS), 1):
        cases = [row.case for row in training]
        counts = Counter(case[:2] for case in cases)
        usual = {target: reading for (target, reading), _ in counts.most_common()[::-1]}
        commonest += sum(usual.get(row.case.target) == row.case.reading for row in held_out)
        lesson = Lesson(readings, cases + everyday)
        for design in _DESIGNS:
            lesson.export(lesson.train(design), shop.folder / "fold")
            right[design] += homographs.count_right(shop.folder / "fold", held_out)
            sizes[design] = sum(path.stat().st_size for path in (shop.folder / "fold").iterdir())
        log.info("homographs: fold %d of %d", fold, _FOLDS)
    winner = max(
        (design for design in _DESIGNS if sizes[design] <= _MAX_BYTES), key=right.__getitem__
    )
    softmaxes = _compare_softmaxes(lesson, held_out)
    lesson = Lesson(readings, [row.case for row in labelled] + everyday)
    lesson.export(lesson.train(winner), shop.path_for(HOMOGRAPH_FOLDER))
    shop.finish(HOMOGRAPH_FOLDER)
    rows = [["the most frequent reading", "", "", "", f"{100 * commonest / len(labelled):.2f}"]] + [
        [
            f"{design.form} (shipped)" if design == winner else design.form,
            "" if design.form == "logistic" else str(design.hops),
            "yes" if design.pretrained else "no",
            f"{sizes[design] / 1e6:.2f}",
            f"{100 * right[design] / len(labelled):.2f}",
        ]
        for design in _DESIGNS
    ]
    return (
        f"## Designs\n\n{_FOLDS}-fold cross-validation on {len(labelled):,} Wikipedia sentences, "
        "through the whole front end with each fold's\nexported model. Each fold also trains on "
        "`everyday.tsv` and `frames.tsv`, which are model-written and model-labelled.\n"
        "Pre-training sees only the "
        "training sentences. The best design within 1 MB ships, trained on all of them.\n\n"
        + markdown(["form", "hops", "pre-trained", "MB", "% right"], rows)
        + softmaxes
    )


def _compare_softmaxes(lesson: Lesson, held_out: Sequence[homographs.Labelled]) -> str:
    rows = []
    for name, samples in (("full", None), (f"{SAMPLES} samples", SAMPLES)):
        pretraining = lesson.pretraining()
        step_s = pretraining.fit(epochs=3, samples=samples)
        perplexity = pretraining.perplexity([row.case.sentence for row in held_out])
        rows.append([name, f"{perplexity:.1f}", f"{1000 * step_s:.1f}"])
    return (
        f"\n## Sampled softmax\n\nThe FSMN language model over {len(pretraining.words):,} words, "
        "after 3 epochs on one fold. Perplexity is on the\nheld-out sentences, with the full "
        f"softmax. Time is processor time on one thread of {processor()}.\n\n"
        + markdown(["softmax", "perplexity", "ms a step"], rows)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--homographs", "--written"):
        parser.add_argument(name, type=Path, required=True)
    shop = Workshop.from_command_line(parser)
    results = build_homograph_model(shop.arguments.homographs, shop.arguments.written, shop)
    shop.report(
        f"# English homographs\n\nWritten by `recipes/text_en/run.sh`.\n\n{results}",
        "HOMOGRAPHS.md",
    )


if __name__ == "__main__":
    main()
