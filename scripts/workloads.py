"""The texts that the benchmark speaks. All but the sentences are drawn at random."""

import random

import peers

from dfsmn_tts.text.en import dictionary

WARM_UP = {"en": "They record a blick for $5 on May 1st.", "zh": "5月1日，行长打开了blick。"}


def english(draw: random.Random) -> dict[str, list[str]]:
    known = [word for word in dictionary.entries() if word.isalpha()]
    figures = "On 2024-05-{day} at 3:{cents} pm, {number:,} paid ${day}.{cents} for {day} kg."
    return {
        "sentences": peers.sentences("sentences_en.txt", "sentences_en_more.txt"),
        "one word": draw.sample(known, 100),
        "numbers": _filled(figures, draw),
        "unknown words": [" ".join(_made_up(draw) for _ in range(8)) + "." for _ in range(50)],
        "10,000 words, no punctuation": [" ".join(draw.choices(known, k=10_000))],
    }


def mandarin(draw: random.Random) -> dict[str, list[str]]:
    import rjieba

    sentences = peers.sentences("sentences_zh.txt")
    known = sorted({word for word in rjieba.cut("".join(sentences)) if word.isalpha()})
    figures = "2024年5月{day}日3:{cents}，{number}人用{day}.{cents}元买了{day}kg。"
    return {
        "sentences": sentences,
        "one word": draw.sample(known, 100),
        "numbers": _filled(figures, draw),
        "unknown words": ["和".join(_made_up(draw) for _ in range(4)) + "。" for _ in range(50)],
        "10,000 words, no punctuation": ["".join(draw.choices(known, k=10_000))],
    }


def book(sentences: list[str], words: int, draw: random.Random) -> str:
    """Sentences of shuffled English words, so that none repeats."""
    vocabulary = " ".join(sentences).lower().replace(".", "").replace("?", "").split()
    lines = (
        " ".join(draw.choices(vocabulary, k=10)).capitalize() + "." for _ in range(words // 10)
    )
    return "".join(line + draw.choice([" "] * 4 + ["\n\n"]) for line in lines)


def _made_up(draw: random.Random) -> str:
    return "".join(draw.choice("bdfgklmnprstv") + draw.choice("aeiou") for _ in range(3))


def _filled(form: str, draw: random.Random) -> list[str]:
    pick = draw.randrange
    return [form.format(number=pick(10**6), cents=pick(10, 60), day=pick(1, 29)) for _ in range(50)]
