"""Rebuilds the English lexicon and both text models, and reports on them."""

import argparse
import logging
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch

from dfsmn_tts.evaluation.speed import processor
from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.text.en import dictionary, morphology
from dfsmn_tts.text.en.homographs import FOLDER as HOMOGRAPH_FOLDER
from dfsmn_tts.text.en.letter_to_sound import PATH as LETTER_MODEL
from dfsmn_tts.text.en.letter_to_sound import guess
from dfsmn_tts.training.data.storage import fingerprint
from dfsmn_tts.training.text import homographs, letter_to_sound
from dfsmn_tts.training.text.disambiguator import SAMPLES, Design, Lesson, folds
from dfsmn_tts.training.text.workshop import Workshop

log = logging.getLogger(__package__)

_LETTER_EPOCHS = 60
_FOLDS = 5
_MAX_BYTES = 10**6
_DESIGNS = (
    Design("logistic"),
    *(Design("additive", hops, True) for hops in (1, 3)),
    *(Design("adjacent", hops, True) for hops in (1, 3)),
    *(Design("layer-wise", hops, True) for hops in (1, 2, 3)),
    *(Design(form, 3) for form in ("additive", "layer-wise")),
)


def build_lexicon(sources: Sequence[Path], shop: Workshop) -> None:
    """Readings keep the order in which the sources give them."""
    entries: dict[str, dict[str, None]] = defaultdict(dict)
    for source in sources:
        for line in read_text(source).splitlines():
            if entry := line.partition("#")[0].strip():
                word, phones = entry.split(" ", 1)
                entries[re.sub(r"\(\d+\)$", "", word)][phones] = None
    lines = ["\t".join([word, *readings]) + "\n" for word, readings in entries.items()]
    write_text(shop.path_for(dictionary.PATH), "".join(sorted(lines, key=str.encode)))
    shop.finish(dictionary.PATH)


def build_letter_model(shop: Workshop) -> str:
    lexicon, built = shop.path_for(dictionary.PATH), shop.path_for(LETTER_MODEL)
    splits = letter_to_sound.split_by_stem(dictionary.entries(lexicon))
    checkpoint = shop.folder / f"letters-{fingerprint(lexicon, _LETTER_EPOCHS)}.ckpt"
    model = letter_to_sound.train(splits, _LETTER_EPOCHS, checkpoint)
    letter_to_sound.export(model, splits["train"], built)
    shop.finish(LETTER_MODEL)

    def known(word: str) -> list[str] | None:
        return splits["train"][word][0] if word in splits["train"] else None

    readers = {
        "the network alone": lambda word: guess(word, built),
        "derived from known words where possible": lambda w: (
            morphology.derive(w, known) or guess(w, built)
        ),
    }
    rows = [
        [name, *(f"{wrong:.1f}" for wrong in letter_to_sound.word_errors(splits["test"], read))]
        for name, read in readers.items()
    ]
    return (
        f"## Letter to sound\n\n{len(splits['test']):,} words, a tenth of the dictionary, are held "
        "out with all their inflections.\nA word is right if it matches any of its readings. The "
        f"int8 model takes {built.stat().st_size / 1e6:.2f} MB.\n\n"
        + markdown(["reader", "% wrong, stress aside", "% wrong, with stress"], rows)
    )


def build_homograph_model(data: Path, shop: Workshop) -> str:
    readings, labelled = homographs.read_data(data)
    random.Random(0).shuffle(labelled)
    right, sizes, commonest = Counter[Design](), {}, 0
    for fold, (training, held_out) in enumerate(folds(labelled, _FOLDS), 1):
        cases = [row.case for row in training]
        counts = Counter(case[:2] for case in cases)
        usual = {target: reading for (target, reading), _ in counts.most_common()[::-1]}
        commonest += sum(usual.get(row.case.target) == row.case.reading for row in held_out)
        lesson = Lesson(readings, cases)
        for design in _DESIGNS:
            lesson.export(lesson.train(design), shop.folder / "fold")
            right[design] += homographs.count_right(shop.folder / "fold", held_out)
            sizes[design] = sum(path.stat().st_size for path in (shop.folder / "fold").iterdir())
        log.info("homographs: fold %d of %d", fold, _FOLDS)
    winner = max(
        (design for design in _DESIGNS if sizes[design] <= _MAX_BYTES), key=right.__getitem__
    )
    softmaxes = _compare_softmaxes(lesson, held_out)
    lesson = Lesson(readings, [row.case for row in labelled])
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
        f"## Homographs\n\n{_FOLDS}-fold cross-validation on {len(labelled):,} sentences, through "
        "the whole front end with each fold's\nexported model. Pre-training sees only that fold's "
        "training sentences. The best design within 1 MB\nships, trained on all of them.\n\n"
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
    parser.add_argument("--dictionary", type=Path, nargs="+", required=True)
    parser.add_argument("--homographs", type=Path, required=True)
    Workshop.add_arguments(parser)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dfsmn_tts").setLevel(logging.INFO)
    torch.set_num_threads(1)
    shop = Workshop(arguments)
    build_lexicon(arguments.dictionary, shop)
    sections = (
        "# English text models\n\nWritten by `recipes/text_en/run.sh`.\n",
        build_letter_model(shop),
        build_homograph_model(arguments.homographs, shop),
    )
    shop.report("\n".join(sections))


if __name__ == "__main__":
    main()
