"""Text to words, phones and linguistic features.

English and Mandarin each have a subpackage. Any other language is read from its letters.
"""

import importlib
import re
from collections.abc import Collection

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.text.front_end import FrontEnd
from dfsmn_tts.text.lexicon import Lexicon

_OWN_FRONT_ENDS = {"en": "en", "eng": "en", "zh": "zh", "zho": "zh", "cmn": "zh"}
_WRITTEN_IN_HANZI = {"ja", "jpn", "yue", "wuu", "nan", "hak"}
_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")


def language_tag(typed: str) -> str:
    """A BCP 47 tag as a voice stores it: `pt_br` → `pt-BR`, and `en-GB` → `en`."""
    if not _TAG.fullmatch(lowered := typed.lower().replace("_", "-")):
        raise ConfigError(f"{typed[:40]!r} is not a language tag, such as en, zh, de or pt-BR")
    language, *rest = lowered.split("-")
    if _WRITTEN_IN_HANZI & {language, *rest} and "latn" not in rest:
        raise ConfigError(
            f"{typed} cannot be read from its letters: its script needs a dictionary. "
            f"Transcripts in Latin letters will do, with the tag {language}-Latn"
        )
    subtags = [{2: str.upper, 4: str.title}.get(len(part), str)(part) for part in rest]
    return _OWN_FRONT_ENDS.get(language) or "-".join([language, *subtags])


def load_front_end(
    language: str, lexicon: Lexicon | None = None, phones: Collection[str] | None = None
) -> FrontEnd:
    """`phones` are those that a voice has learned. Without them, any letter is taken."""
    if (tag := language_tag(language)) not in _OWN_FRONT_ENDS:
        from dfsmn_tts.text.letters import Letters

        return Letters(tag, lexicon or {}, phones)
    return importlib.import_module(f"{__name__}.{tag}").create(lexicon or {})
