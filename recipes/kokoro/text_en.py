"""Prints what the teacher reads: everyday sentences, a novel's, numbers, words and letters.

The order is random, so a corpus that is stopped early still has every kind.
"""

import argparse
import calendar
import random
import re
import string
from collections.abc import Iterator
from pathlib import Path

from coverage_of_sounds import Coverage

from dfsmn_tts.files import ASSETS, read_text
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.words import Break

HERE, FRONT_END = Path(__file__).parent, load_front_end("en")
PROMPTS, BOOK_SENTENCES, NUMBERS, WORDS, WORD_LISTS, SPELLINGS = 850, 420, 110, 110, 90, 25


def book_sentences(path: Path) -> Iterator[str]:
    """Those of the story itself whose words are all in the dictionary."""
    body = re.split(r"\*\*\* ?(?:START|END) OF.*", read_text(path))
    text, words = max(body, key=len), []
    for word in FRONT_END.words(text):
        words.append(word)
        if Break.SENTENCE in word.tokens[-1].break_after:
            closing = re.match(r"[.?!]", text[word.end :])
            sentence = " ".join(re.sub(r"[“”\"_]", "", text[words[0].start : word.end]).split())
            is_known = all(FRONT_END.is_known(token) for each in words for token in each.tokens)
            if closing and is_known and len(words) <= 45 and not re.search(r"[A-Z]{3}", sentence):
                yield sentence + closing[0]
            words = []


def phone_pairs(sentence: str) -> list[tuple[str, str]]:
    phones = [
        phone for token in FRONT_END.transcript(sentence, None, set()) for phone in token.phones
    ]
    return list(zip(["", *phones], [*phones, ""], strict=True))


def number_sentence(draw: random.Random) -> str:
    def n(low: int, high: int) -> int:
        return draw.randint(low, high)

    month, day = calendar.month_name[n(1, 12)], calendar.day_name[n(0, 6)]
    return draw.choice(
        [
            f"{n(0, 20)}.",
            f"{n(21, 999)}.",
            f"That comes to ${n(1, 300)}.{n(10, 99)}.",
            f"It's {n(1, 12)}:{n(10, 59)} {draw.choice('ap')}.m. on {day}.",
            f"She was born on {month} {n(1, 28)}, {n(1900, 2025)}.",
            f"Is your number {n(200, 999)}-{n(200, 999)}-{n(1000, 9999)}?",
            f"Expect a high of {n(40, 99)}°F, with a {n(1, 9)}0% chance of rain.",
            f"About {n(1000, 900_000):,} people live within {n(2, 60)} km.",
            f"Sales grew by {n(1, 30)}.{n(1, 9)}% to {n(2, 90)} million.",
            f"The code is {' '.join(str(n(0, 9)) for _ in range(n(4, 6)))}.",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path, help="a novel from Project Gutenberg, as plain text")
    draw, coverage = random.Random(0), Coverage(phone_pairs, silence=15)
    prompts = [line.strip() for line in read_text(ASSETS / "en" / "prompts.txt").splitlines()]
    novel = list(book_sentences(parser.parse_args().book))
    entries = re.findall(r"(?m)^([a-z]{3,12})\s", read_text(ASSETS / "en" / "lexicon.txt"))
    known = set(entries)
    # Most of the dictionary is surnames. A word that takes these endings is an ordinary one.
    ordinary = [w for w in entries if any(w + end in known for end in ("ing", "ly", "ed"))]
    lines = read_text(HERE / "conversation_en.txt").splitlines()
    lines += [prompt for prompt in prompts if prompt.endswith(("?", "!"))]
    lines += coverage.richest(prompts, PROMPTS)
    lines += draw.sample([s for s in novel if s.endswith(("?", "!")) and len(s) < 90], 100)
    lines += draw.sample([s for s in novel if len(s) > 150], 30)
    lines += coverage.richest(novel, BOOK_SENTENCES)
    lines += [number_sentence(draw) for _ in range(NUMBERS)]
    lines += [f"{word.capitalize()}." for word in draw.sample(ordinary, WORDS)]
    lists = [draw.sample(ordinary, 7) for _ in range(20 * WORD_LISTS)]
    phrases = ["The {} {} will {} a {} {}, and {} to {}.".format(*words) for words in lists[::2]]
    phrases += ["{} {} of {}, {}, or {} {} in {}.".format(*words) for words in lists[1::2]]
    lines += coverage.richest(phrases, WORD_LISTS)
    lines += [f"{letter}." for letter in string.ascii_uppercase]
    lines += [", ".join(draw.sample(string.ascii_uppercase, 4)) + "." for _ in range(SPELLINGS)]
    lines = list(dict.fromkeys(filter(None, lines)))
    draw.shuffle(lines)
    print("\n".join(lines))


if __name__ == "__main__":
    main()
