"""pypinyin's two dictionaries, read from its files: to import it would take 40 MB more."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from dfsmn_tts.text.zh.pinyin import numbered


def _contents(name: str) -> bytes:
    package: Any = find_spec("pypinyin")
    return Path(package.origin).with_name(f"{name}_dict.json").read_bytes()


@cache
def characters() -> dict[int, str]:
    """By code point: the readings with tone marks, between commas, the usual one first."""
    return msgspec.json.decode(_contents("pinyin"), type=dict[int, str])


@cache
def _phrases() -> dict[str, msgspec.Raw]:
    return msgspec.json.decode(_contents("phrases"), type=dict[str, msgspec.Raw])


def phrase(hanzi: str) -> list[str] | None:
    listed = _phrases().get(hanzi)
    return [numbered(ways[0]) for ways in msgspec.json.decode(listed)] if listed else None
