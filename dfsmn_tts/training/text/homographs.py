"""Reads the Wikipedia Homograph Data, and scores the whole English front end on it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text
from dfsmn_tts.text.characters import Folded
from dfsmn_tts.text.en import English, dictionary, homographs
from dfsmn_tts.text.en.ipa import from_ipa
from dfsmn_tts.text.en.phones import arpabet
from dfsmn_tts.training.text.disambiguator import Case, Readings
from dfsmn_tts.training.text.everyday import Marked

_CORRECTIONS = {
    "abuses_vrb": "ə'bjuːzəz",
    "approximate_vrb": "ə'pɹɑːksəˌmeɪt",
    "elaborate_vrb": "ɪ'læbɚˌeɪt",
    "entrance_vrb": "ɪn'tɹæns",
    "moderate_vrb": "'mɑːdɚˌeɪt",
    "ornament_vrb": "'ɔːɹnəˌmɛnt",
    "reading_en": "'ɹiːdɪŋ",
    "reading_geo": "'ɹɛdɪŋ",
    "tear_nou": "'tɪɹ",
}


class Labelled(NamedTuple):
    text: str
    start: int
    case: Case


def _rows(path: Path) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(read_text(path), newline=""), delimiter="\t")


def read_data(folder: Path) -> tuple[Readings, list[Labelled]]:
    readings: dict[str, dict[str, str]] = defaultdict(dict)
    phones = {}
    for row in _rows(folder / "wordids.tsv"):
        name, word = row["wordid"], row["homograph"]
        phones[name] = _phones(
            word, _CORRECTIONS.get(name) or re.sub(r"\d", "", row["pronunciation"])
        )
        if phones[name] in readings[word]:
            raise CorpusError(f"{folder / 'wordids.tsv'}: {name} sounds like another reading")
        readings[word][phones[name]] = _word_class(name, row["label"])
    labelled = []
    for path in sorted(folder.glob("train/*.tsv")):
        for row in _rows(path):
            text = row["sentence"]
            start, end = (len(text.encode()[: int(row[k])].decode()) for k in ("start", "end"))
            marked = Marked(text, start, end, phones[row["wordid"]])
            labelled.append(labelled_homograph(marked))
    return dict(readings), labelled


def labelled_homograph(marked: Marked) -> Labelled:
    text, start, end, reading = marked
    folded = Folded(text)
    question = homographs.question(folded.text, *map(folded.position, (start, end)))
    items = homographs.sentence_items(folded.text)
    return Labelled(text, start, Case(text[start:end].lower(), reading, question, items))


def _phones(word: str, ipa: str) -> str:
    """The dictionary's spelling of the reading where it has one: voices are trained on those."""

    def outline(phones: list[str]) -> str:
        return re.sub(r"(AH|IH)[02]|[02]", lambda m: "@" if m[1] else "", " ".join(phones))

    converted = from_ipa(ipa)
    alike = (listed for listed in dictionary.look_up(word) if outline(listed) == outline(converted))
    return " ".join(next(alike, converted))


def _word_class(name: str, label: str) -> str:
    if label in ("verb", "noun", "adjective", "adjective-noun"):
        return label
    if re.search("_(geo|nam|es|bible)$", name):
        return "name"
    if name.endswith("_nou"):
        return "noun"
    return "verb" if name.endswith("_vrb") or name == "read_present" else name


def count_right(model_folder: Path, labelled: Sequence[Labelled]) -> int:
    """How many homographs come out right when their sentences go through the front end."""
    front_end, right = English({}, model_folder), 0
    for text, start, case in labelled:
        word = next(word for word in front_end.read(text, 0) if word.end > start)
        said = (" ".join(arpabet(token.pronunciations[0])) for token in word.tokens)
        has_clitic = "'" in word.tokens[0].spoken if word.tokens else False
        right += any(p == case.reading or (has_clitic and p.startswith(case.reading)) for p in said)
    return right
