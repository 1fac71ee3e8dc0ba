"""Text to words, phones and linguistic features. Each language is one subpackage."""

import importlib

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.lexicon import Lexicon

LANGUAGES = ("en",)


def load_front_end(language: str, lexicon: Lexicon | None = None) -> FrontEnd:
    if language not in LANGUAGES:
        raise ConfigError(
            f"no front end for {language!r}; the languages are {', '.join(LANGUAGES)}"
        )
    return importlib.import_module(f"{__name__}.{language}").create(lexicon or {})
