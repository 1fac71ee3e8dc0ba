"""Prints what the Mandarin teacher reads: sentences, numbers, Latin words and every syllable.

The order is random, so a corpus that is stopped early still has every kind.
"""

import random
import string
from collections.abc import Container, Iterator
from pathlib import Path

from coverage_of_sounds import Coverage

from dfsmn_tts.files import ASSETS, read_text
from dfsmn_tts.text import load_front_end

HERE, FRONT_END = Path(__file__).parent, load_front_end("zh")
STATEMENTS, QUESTIONS, NUMBERS, SPELLINGS = 560, 110, 50, 8
LONGEST = 45
FRAMES = ("{}{}的{}{}，{}{}和{}{}。", "{}{}{}是{}{}，不是{}{}{}。", "把{}{}{}{}，{}{}了{}{}。")


def syllables(line: str) -> list[str]:
    """With their tones, as they are spoken."""
    return [syllable for word in FRONT_END.words(line) for syllable in word.pinyin]


def common_characters() -> str:
    """The 3,755 of GB 2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    return b"".join(list(codes)[:3755]).decode("gb2312")


def rare_syllable_lines(covered: Container[object], draw: random.Random) -> Iterator[str]:
    """Nonsense that holds each syllable that is still missing."""
    readings = {syllables(character)[0]: character for character in common_characters()}
    missing = [character for syllable, character in readings.items() if syllable not in covered]
    draw.shuffle(missing)
    for first in range(0, len(missing), 8):
        yield draw.choice(FRAMES).format(*(missing * 2)[first : first + 8])


def number_sentence(draw: random.Random) -> str:
    n = draw.randint
    return draw.choice(
        [
            f"{n(0, 20)}。",
            f"一共是{n(1, 900)}.{n(1, 9)}元。",
            f"现在是{n(1, 23)}:{n(10, 59)}。",
            f"她生于{n(1950, 2025)}年{n(1, 12)}月{n(1, 28)}日。",
            f"您的电话是1{n(30, 89)}{n(10**7, 10**8 - 1)}吗？",
            f"最高气温{n(1, 39)}℃，降水概率{n(1, 9)}0%。",
            f"方圆{n(2, 60)}公里内住着{n(1000, 90_000)}人。",
        ]
    )


def main() -> None:
    draw, coverage = random.Random(0), Coverage(syllables, silence=4)
    prompts = read_text(ASSETS / "zh" / "prompts.txt").split()
    prompts = [prompt for prompt in prompts if len(prompt) <= LONGEST]
    written = read_text(HERE / "conversation_zh.txt").splitlines()
    lines = coverage.richest(written, len(written))
    lines += coverage.richest((p for p in prompts if p.endswith("？")), QUESTIONS)
    lines += coverage.richest((p for p in prompts if not p.endswith("？")), STATEMENTS)
    lines += rare_syllable_lines(coverage.counts, draw)
    lines += [number_sentence(draw) for _ in range(NUMBERS)]
    lines += ["、".join(draw.sample(string.ascii_uppercase, 4)) + "。" for _ in range(SPELLINGS)]
    lines = list(dict.fromkeys(lines))
    draw.shuffle(lines)
    print("\n".join(lines))


if __name__ == "__main__":
    main()
