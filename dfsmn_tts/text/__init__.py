"""Text to words, phones and linguistic features. Each language is one subpackage."""

import importlib

from dfsmn_tts.errors import ConfigError, MissingExtraError
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.lexicon import Lexicon

LANGUAGES = ("en", "zh")


def load_front_end(language: str, lexicon: Lexicon | None = None) -> FrontEnd:
    if language not in LANGUAGES:
        raise ConfigError(
            f"no front end for {language!r}; the languages are {', '.join(LANGUAGES)}"
        )
    try:
        module = importlib.import_module(f"{__name__}.{language}")
    except ModuleNotFoundError as error:
        raise MissingExtraError(error.name, language) from None
    return module.create(lexicon or {})
