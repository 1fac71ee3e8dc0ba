"""Teaches homographs their grammar: sentence frames, filled with any word of the right class."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from dfsmn_tts.text.en import dictionary, morphology
from dfsmn_tts.training.text.disambiguator import Readings
from dfsmn_tts.training.text.everyday import Marked

_WORDS_A_FRAME = 10
_NOUN_OR_ADJECTIVE = re.compile("(noun?|adjective)$")
_ADJECTIVES = frozenset(
    """
    animate appropriate approximate articulate close consummate deliberate diffuse elaborate
    frequent intimate live moderate perfect separate
    """.split()
)
_BOTH = frozenset("abstract alternate compact duplicate present subordinate".split())
_PLURAL = re.compile("[^s]s$")
_ONE_PLURAL = ("house", "mouth")  # whose noun then sounds like the verb


def _verbs(readings: Readings) -> Iterator[tuple[str, str, str]]:
    """Each word that is a present verb and a noun or adjective, with those two readings."""
    for word, own in readings.items():
        verbs = [reading for reading, kind in own.items() if kind == "verb"]
        others = [reading for reading, kind in own.items() if _NOUN_OR_ADJECTIVE.search(kind)]
        if verbs and others and not word.endswith("ed"):
            yield word, verbs[0], others[0]


def with_plurals(readings: Readings) -> Readings:
    """The published data has "record", and not "records"."""
    plurals = {}
    for word, verb, other in _verbs(readings):
        plural = word + ("es" if word.endswith("s") else "s")
        if dictionary.look_up(plural) and word not in _ONE_PLURAL:
            plurals[plural] = {
                " ".join(morphology.attach(reading.split(), "'s")): kind
                for reading, kind in ((verb, "verb"), (other, "noun"))
            }
    return {**plurals, **readings}


def filled(frames: Iterable[Marked], readings: Readings) -> Iterator[Marked]:
    """A frame's `reading` is its class: `verb`, `verbs`, `noun`, `nouns` or `adjective`."""
    draw, words = random.Random(0), defaultdict(list)
    for word, verb, other in _verbs(readings):
        ending = "s" if _PLURAL.search(word) else ""
        words["verb" + ending].append((word, verb))
        if word.removesuffix(ending) not in _ADJECTIVES or word == "lives":
            words["noun" + ending].append((word, other))
        if word in _ADJECTIVES | _BOTH:
            words["adjective"].append((word, other))
    for text, start, end, kind in frames:
        for word, reading in draw.sample(words[kind], min(_WORDS_A_FRAME, len(words[kind]))):
            written = word if start else word.capitalize()
            yield Marked(text[:start] + written + text[end:], start, start + len(word), reading)
