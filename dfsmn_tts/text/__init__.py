"""Text to words, phones and linguistic features. Each language is one subpackage."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text.words import Word

LANGUAGES = ("en",)


class FrontEnd(Protocol):
    """What the pipeline needs of a language. Its subpackage exports one, as `FrontEnd`."""

    phone_classes: Mapping[str, Sequence[str]]
    """Each phone, with the phonetic classes that it belongs to."""
    accents: int
    """How many values `Syllable.accent` takes."""

    def words(self, text: str) -> Iterator[Word]:
        """The words of `text`, read lazily. None is without tokens."""
        ...


def load_front_end(language: str) -> FrontEnd:
    if language not in LANGUAGES:
        raise ConfigError(f"no front end for {language!r}; the languages are {', '.join(LANGUAGES)}")
    return importlib.import_module(f"{__name__}.{language}").FrontEnd()
