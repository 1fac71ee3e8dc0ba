"""Which voice `say` speaks with: the one that is asked for, or else one that can read the text."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain

from dfsmn_tts.cli.startup import loading
from dfsmn_tts.errors import ConfigError, TextError
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.catalogue import default_voice_of
from dfsmn_tts.text import language_tag
from dfsmn_tts.text.characters import SAMPLE_CHARACTERS, is_chinese


class VoiceChoice:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._named, self._lexicon = arguments.voice, arguments.lexicon
        self._language = arguments.lang and language_tag(arguments.lang)
        self._load = cache(self._loaded)

    def before_any_text(self) -> Voice:
        """The likeliest. A lexicon that the English voice refuses may be in pinyin."""
        try:
            return self._load("en")
        except TextError as error:
            with suppress(TextError):
                return self._load("zh")
            raise error

    def for_parts[Part](
        self, parts: Iterable[Part], text_of: Callable[[Part], str] = str
    ) -> tuple[Voice, Iterator[Part]]:
        """Also gives the parts back, with those that it has looked at."""
        if self._named or self._language:
            return self._load("en"), iter(parts)
        rest, seen, opening = iter(parts), [], ""
        for part in rest:
            seen.append(part)
            if len(opening := opening + text_of(part)) >= SAMPLE_CHARACTERS:
                break
        return self._load("zh" if is_chinese(opening) else "en"), chain(seen, rest)

    def _loaded(self, language_of_text: str) -> Voice:
        asked = self._language
        with loading():
            voice = Voice.load(
                self._named or default_voice_of(asked or language_of_text), self._lexicon
            )
        if asked and asked.split("-")[0] != voice.language.split("-")[0]:
            raise ConfigError(f"{self._named} speaks {voice.language}, not {asked}")
        return voice
