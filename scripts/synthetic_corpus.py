"""Has hibari read novels into two corpora: `long`, and `short` with a tenth of its sentences.

Both end with the same sentences, which are held out. Train nothing that ships on them.
"""

import argparse
import os
import random
import re
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

import peers

from dfsmn_tts.cores import usable_cores
from dfsmn_tts.documents import format_of, read_document
from dfsmn_tts.files import write_text

_HELD_OUT, _SHARE = 200, 10
_FEWEST_WORDS, _MOST_WORDS = 7, 20
_A_PART = 250
_PLAIN = r"(?:[A-Za-z][a-z']*[,;.?!]?(?: |$))+"


def sentences(book: Path) -> Iterator[str]:
    """Runs of clauses, in plain words."""
    with book.open("rb") as file:
        for block in read_document(file, book.name, format_of(book), "utf-8").blocks:
            words: list[str] = []
            for clause in re.split(r"(?<=[,;.?!])\s", re.sub(r'[“”"_]', "", block.text)):
                words += clause.replace("’", "'").split()
                if len(words) >= _FEWEST_WORDS:
                    text = re.sub(r"[,;]$", ".", " ".join(words))
                    if len(words) <= _MOST_WORDS and re.fullmatch(_PLAIN, text):
                        yield text[0].upper() + text[1:]
                    words = []


def _write_corpus(folder: Path, clips: Sequence[tuple[int, str]], spoken: Path) -> None:
    (folder / "wavs").mkdir(parents=True)
    for number, _ in clips:
        part, place = divmod(number, _A_PART)
        os.link(spoken / str(part) / f"{place}.wav", folder / "wavs" / f"{number:06}.wav")
    write_text(folder / "metadata.csv", "".join(f"{n:06}|{text}\n" for n, text in clips))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--hibari", type=Path, required=True, help="its environment")
    parser.add_argument("--sentences", type=int, default=10_000, help="to train on, in `long`")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(text for book in arguments.books for text in sentences(book)))
    if len(texts) < (wanted := arguments.sentences + _HELD_OUT):
        parser.error(f"the books have {len(texts)} plain sentences, and {wanted} are needed")
    texts, spoken = random.Random(0).sample(texts, wanted), arguments.out / "spoken"

    def speak(part: int) -> None:
        (folder := spoken / str(part)).mkdir(parents=True)
        peers.run_neural("hibari", arguments.hibari, texts[part * _A_PART :][:_A_PART], folder)

    peers.install("hibari", arguments.hibari)
    with ThreadPool(usable_cores()) as pool:
        pool.map(speak, range(-(-wanted // _A_PART)), 1)
    clips = list(enumerate(texts))
    _write_corpus(arguments.out / "long", clips, spoken)
    _write_corpus(
        arguments.out / "short", clips[-_HELD_OUT - arguments.sentences // _SHARE :], spoken
    )


if __name__ == "__main__":
    main()
