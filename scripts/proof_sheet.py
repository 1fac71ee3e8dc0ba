"""Prints every choice that the English front end makes in a stretch of a document, to be read.

Homographs, and words that it rewrites, stand in their context. Any other
word sounds the same wherever it is, so it is listed once.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from dfsmn_tts.documents import format_of, read_document
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.characters import Folded
from dfsmn_tts.text.disambiguation import Disambiguator
from dfsmn_tts.text.en import homographs

_CONTEXT_WORDS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path)
    parser.add_argument("--skip", type=int, default=0, help="words before the stretch")
    parser.add_argument("--words", type=int, default=5000)
    arguments = parser.parse_args()
    path, ambiguous = arguments.document, Disambiguator(homographs.FOLDER).readings
    with path.open("rb") as file:
        blocks = read_document(file, path.name, format_of(path), "utf-8").blocks
        read = load_front_end("en").words(f"{block.text}\n\n" for block in blocks)
        words = list(islice(read, arguments.skip, arguments.skip + arguments.words))
    others = Counter[str]()
    for place, word in enumerate(words):
        written, sounds = Folded(word.text).text.lower(), word.transcription()
        if written in ambiguous or written.replace("-", " ") != word.spoken.lower():
            near = words[max(0, place - _CONTEXT_WORDS) : place + _CONTEXT_WORDS + 1]
            context = " ".join(f"[{w.text}]" if w is word else w.text for w in near)
            print(f"{context}: {sounds if written in ambiguous else word.spoken}")
        else:
            others[f"{written}: {sounds}"] += 1
    for reading, count in sorted(others.items()):
        print(reading, f"× {count}" if count > 1 else "")


if __name__ == "__main__":
    main()
