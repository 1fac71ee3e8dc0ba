"""Our tokens in Kokoro's phonetic notation, so that the audio and our labels agree."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from dfsmn_tts.corpus.teacher.english import english_word
from dfsmn_tts.corpus.teacher.mandarin import mandarin_word
from dfsmn_tts.text.words import Break, Token

# Each is given a token, and the next one of its phrase.
_WORDS: dict[str, Callable[[Token, Token | None], str]] = {"en": english_word, "zh": mandarin_word}
_PUNCTUATION = (
    (Break.QUESTION, "?"),
    (Break.EXCLAMATION, "!"),
    (Break.SENTENCE, "."),
    (Break.PHRASE, ","),
)


def notation(tokens: Sequence[Token], language: str) -> str:
    """The tokens of "Is it a letter?" → `ɪz ɪt ɐ lˈɛTəɹ?`."""
    words = []
    for token, following in zip_longest(tokens, tokens[1:]):
        ending = token.break_after if following else token.break_after | Break.SENTENCE
        mark = next((mark for kind, mark in _PUNCTUATION if kind in ending), "")
        words.append(_WORDS[language](token, None if ending else following) + mark)
    return " ".join(words)
