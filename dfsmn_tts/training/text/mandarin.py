"""Rebuilds the Mandarin polyphone model from CPP, and reports on the whole front end."""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from numpy.typing import NDArray

from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.files import ASSETS, read_text, write_text
from dfsmn_tts.text.characters import Folded
from dfsmn_tts.text.zh import Mandarin, readings, segments
from dfsmn_tts.text.zh.pinyin import numbered
from dfsmn_tts.training.text import polyphone_teacher
from dfsmn_tts.training.text.disambiguator import Case, Design, Lesson, folds
from dfsmn_tts.training.text.everyday import Marked, read_everyday
from dfsmn_tts.training.text.polyphone_teacher import Place
from dfsmn_tts.training.text.workshop import Workshop

_FOLDS = 10
_DESIGN = Design("wide and deep", epochs=30, smoothing=0.1, feature_dropout=0.2, weight_decay=0.6)
_MOST_FROM_TEACHER = 150  # for each character
# What marks one of these, such as 把 or 很, marks the others too.
_VERBS = frozenset(
    """
    调tiao2 还huan2 长zhang3 数shu3 教jiao1 干gan4 种zhong4 背bei1 弹tan2 藏cang2 盛cheng2 量liang2
    中zhong4 系ji4 缝feng2 卷juan3 塞sai1 处chu3 钉ding4 铺pu1 切qie1 传chuan2 扇shan1 得de2 磨mo2
    担dan1 解jie3 查cha2 称cheng1 冲chong1 为wei2 喝he1 发fa1 分fen1 扫sao3 把ba3 着zhao2 圈juan4
    """.split()
)
_ADJECTIVES = frozenset(
    "长chang2 重zhong4 干gan1 空kong1 差cha4 好hao3 少shao3 假jia3 薄bao2 难nan2 闷men1".split()
)
_CHECKED, _TESTED = slice(0, 4500), slice(4500, 9000)


class Labelled(NamedTuple):
    text: str
    place: int
    case: Case
    is_listed: bool
    """Whether it is in one of the dictionary's phrases."""


def read_cpp(folder: Path) -> Iterator[Marked]:
    lines = (read_text(folder / name).splitlines() for name in ("dev.sent", "dev.lb"))
    for line, label in zip(*lines, strict=True):
        yield Marked(line.replace("▁", ""), line.index("▁"), line.index("▁") + 1, numbered(label))


def labelled_polyphone(marked: Marked) -> Labelled:
    folded = Folded(marked.text)
    target = folded.position(marked.start)
    phrase = next(each for each in segments.phrases(folded.text, 0, {}) if each[-1].end > target)
    number = next(n for n, piece in enumerate(phrase) if piece.end > target)
    offset = sum(len(piece.hanzi) for piece in phrase[:number]) + target - phrase[number].start
    context = readings.items(phrase)
    place = min(offset, len(context) - 1)
    question = readings.question(context, place)
    case = Case(question.target[0], marked.reading, question, context)
    return Labelled(marked.text, marked.start, case, bool(readings.phrase_readings(phrase)[place]))


def lesson_of(cases: Sequence[Case]) -> Lesson:
    """A character is a target if it has been seen with any reading but its usual one."""
    cases = [case for case in cases if case.reading != "r5"]  # CPP's erhua, which sandhi settles
    seen: dict[str, dict[str, str]] = defaultdict(dict)
    for case in cases:
        for reading in (readings.usual_reading(case.target) or case.reading, case.reading):
            seen[case.target][reading] = _class_of(case.target, reading)
    targets = {character: own for character, own in seen.items() if len(own) > 1}
    return Lesson(
        targets, [case for case in cases if case.target in targets], features=9000, size=24
    )


def cases_of(
    taught: Sequence[Marked], states: Mapping[Place, NDArray], held_out: Collection[str] = ()
) -> list[Case]:
    """Those that are taught, and the teacher's labels where the dictionary has no phrase."""
    cases, counts = [labelled_polyphone(each).case for each in taught], Counter[str]()
    for marked in polyphone_teacher.label(states, taught, held_out):
        if counts[character := marked.text[marked.start]] < _MOST_FROM_TEACHER:
            row = labelled_polyphone(marked)
            if row.case.target == character and not row.is_listed:
                cases.append(row.case)
                counts[character] += 1
    return cases


def _class_of(character: str, reading: str) -> str:
    if f"{character}{reading}" in _VERBS:
        return "verb"
    if f"{character}{reading}" in _ADJECTIVES:
        return "adjective"
    return "neutral" if reading.endswith("5") else "toned"


def count_right(front_end: Mandarin, labelled: Sequence[Labelled]) -> int:
    right = 0
    for text, place, case, _ in labelled:
        word = next(word for word in front_end.read(text, 0) if word.end > place)
        right += word.citation[place - word.start :][:1] == [case.reading]
    return right


def spoken_right_pct(front_end: Mandarin, sentences: Sequence[tuple[str, str]]) -> float:
    """Of CSMSC's toned syllables, from its text without the prosody marks."""
    right = total = 0
    for text, reference in sentences:
        ours = " ".join(word.transcription() for word in front_end.words(text)).split()
        theirs = reference.split()
        right += sum(
            block.size for block in SequenceMatcher(None, ours, theirs, False).get_matching_blocks()
        )
        total += max(len(ours), len(theirs))
    return 100 * right / total


def read_csmsc(labels: Path) -> list[tuple[str, str]]:
    lines = read_text(labels).splitlines()
    return [
        (re.sub(r"^\d+\s+|#\d", "", text), said)
        for text, said in zip(lines[::2], lines[1::2], strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--cpp", "--csmsc", "--everyday"):
        parser.add_argument(name, type=Path, required=True)
    shop = Workshop.from_command_line(parser)
    arguments, work = shop.arguments, shop.folder
    cpp, everyday = list(read_cpp(arguments.cpp)), list(read_everyday(arguments.everyday))
    csmsc = read_csmsc(arguments.csmsc)
    random.Random(0).shuffle(cpp)
    prompts = read_text(ASSETS / "zh" / "prompts.txt").splitlines()
    targets = lesson_of([labelled_polyphone(each).case for each in cpp + everyday]).outputs
    states = polyphone_teacher.encode([*prompts, *(each.text for each in cpp + everyday)], targets)
    lesson = lesson_of(cases_of(cpp + everyday, states))
    lesson.export(lesson.train(_DESIGN), built := shop.path_for(readings.FOLDER))
    write_text(_made(work / "none") / "readings.json", "{}")
    without, right = Mandarin({}, work / "none"), Counter[str]()
    for training, held_out in folds(cpp, _FOLDS):
        lesson = lesson_of(cases_of(training + everyday, states, {each.text for each in held_out}))
        lesson.export(lesson.train(_DESIGN), work / "fold")
        tested = list(map(labelled_polyphone, held_out))
        right["no network"] += count_right(without, tested)
        right["shipped"] += count_right(Mandarin({}, work / "fold"), tested)
    shop.finish(readings.FOLDER)
    written = [[name, f"{100 * count / len(cpp):.2f}"] for name, count in right.items()]
    spoken = [
        [name, *(f"{spoken_right_pct(front_end, csmsc[part]):.2f}" for part in (_CHECKED, _TESTED))]
        for name, front_end in (("no network", without), ("shipped", Mandarin({}, built)))
    ]
    shop.report(
        "# Mandarin text model\n\nWritten by `recipes/text_zh/run.sh`.\n\n## Polyphones\n\n"
        f"{_FOLDS}-fold cross-validation on the {len(cpp):,} sentences of CPP's\n"
        "development part, through the whole front end with each fold's exported model.\n"
        "Each fold also trains on `everyday.tsv`, which is model-written and model-labelled,\n"
        "and on the labels of a teacher that has not seen the fold's held-out sentences.\n\n"
        + markdown(["polyphones", "% right"], written)
        + "\n## Everyday text\n\nToned syllables as spoken in CSMSC, from its text without the\n"
        "prosody marks. Nothing is trained on it.\n"
        "Rules were checked on the first half; the second is the test.\n\n"
        + markdown(["polyphones", "% right, 1-4500", "% right, 4501-9000"], spoken),
    )


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


if __name__ == "__main__":
    main()
