"""An HTS question file, which turns a full-context label into numbers as Merlin does."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text

_LINE = re.compile(r"""(C?QS)\s+["'“]?([^\s"'”{]+)["'”]?\s*\{([^{}]*)\}""")
_CAPTURES = (r"(\d+)", r"([\d\.]+)", r"([-\d]+)")
_UNANSWERED = -1.0


class Questions:
    """A `QS` is 1 if any of its patterns fits. A `CQS` is the number that its pattern captures."""

    def __init__(self, path: Path) -> None:
        self._binary: list[re.Pattern[str]] = []
        self._numeric: list[re.Pattern[str]] = []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if line.strip() and not line.lstrip().startswith("#"):
                self._add(line.strip(), f"{path}, line {number}")
        if not self._binary and not self._numeric:
            raise CorpusError(f"{path}: no questions")

    def _add(self, line: str, where: str) -> None:
        if not (match := _LINE.fullmatch(line)):
            raise CorpusError(
                f'{where}: expected QS "name" {{pattern,…}} or CQS "name" {{pattern}}'
            )
        kind, name, patterns = (
            match[1],
            match[2],
            [p.strip().strip('"') for p in match[3].split(",")],
        )
        if not (patterns := [pattern for pattern in patterns if pattern]):
            raise CorpusError(f"{where}: {name} has no pattern")
        if kind == "QS":
            start = r"\A" if name.startswith("LL-") else ""  # nothing marks the first phone's start
            self._binary.append(re.compile("|".join(start + _regex(p) for p in patterns)))
            return
        captures = [capture for capture in _CAPTURES for _ in range(patterns[0].count(capture))]
        if len(patterns) > 1 or len(captures) != 1:
            raise CorpusError(
                f"{where}: {name} needs one pattern with one of {', '.join(_CAPTURES)}"
            )
        pattern = _regex(patterns[0]).replace(re.escape(captures[0]), captures[0])
        # Merlin anchors a trailing number, or `-(\d+)` would find the first after any dash.
        ending = r"\Z" if pattern.endswith(captures[0]) else ""
        self._numeric.append(re.compile(pattern + ending))

    def answer(self, labels: Sequence[str]) -> NDArray[np.float32]:
        """[labels, questions], the binary questions first."""
        rows = [
            [question.search(label) is not None for question in self._binary]
            + [_number(question.search(label)) for question in self._numeric]
            for label in labels
        ]
        return np.array(rows, np.float32)


def _regex(pattern: str) -> str:
    """A pattern with a star must fit the whole label; one without may fit anywhere in it."""
    body = re.escape(pattern.strip("*")).replace(r"\*", ".*?").replace(r"\?", ".")
    if "*" not in pattern:
        return body
    start = "" if pattern.startswith("*") else r"\A"
    end = "" if pattern.endswith("*") else r"\Z"
    return start + body + end


def _number(match: re.Match[str] | None) -> float:
    try:
        return float(match[1]) if match else _UNANSWERED
    except ValueError:  # a lone dash or dot
        return _UNANSWERED
