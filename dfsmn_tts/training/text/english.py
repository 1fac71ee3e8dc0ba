"""Rebuilds the English lexicon and the letter-to-sound model, and reports on that."""

import argparse
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.text.en import dictionary, morphology
from dfsmn_tts.text.en.letter_to_sound import PATH as LETTER_MODEL
from dfsmn_tts.text.en.letter_to_sound import guess
from dfsmn_tts.training.data.storage import fingerprint
from dfsmn_tts.training.text import letter_to_sound
from dfsmn_tts.training.text.workshop import Workshop

_LETTER_EPOCHS = 60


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dictionary", type=Path, nargs="+", required=True)
    parser.add_argument("--corrections", type=Path, required=True)
    shop = Workshop.from_command_line(parser)
    sources = shop.arguments.dictionary
    build_lexicon(sources, shop)
    results = build_letter_model(shop)
    # Afterwards: they were chosen for being guessed wrongly, so they would skew that model's test.
    build_lexicon([shop.arguments.corrections, *sources], shop)
    shop.finish(dictionary.PATH)
    heading = "# English pronunciations\n\nWritten by `recipes/text_en/run.sh`.\n\n"
    shop.report(heading + results)


if __name__ == "__main__":
    main()
