"""One spoken word to its pronunciations: looked up, derived, or else guessed."""

from collections.abc import Mapping
from functools import lru_cache

from dfsmn_tts.text.en import dictionary, letter_to_sound, morphology
from dfsmn_tts.text.en.morphology import Phones
from dfsmn_tts.text.en.phones import letter_names, syllabify
from dfsmn_tts.text.words import Pronunciation


class Pronouncer:
    def __init__(self, own_words: Mapping[str, Phones]) -> None:
        self._own_words = own_words
        self.pronounce = lru_cache(8192)(self._pronounce)

    def look_up(self, word: str) -> Phones | None:
        return self._own_words.get(word) or next(iter(dictionary.look_up(word)), None)

    def _pronounce(self, word: str) -> tuple[Pronunciation, ...]:
        """A capital stands for the name of its letter."""
        stem, clitic = morphology.split_clitic(word)
        is_letter_or_own = stem.isupper() or stem in self._own_words
        if not is_letter_or_own and (listed := dictionary.look_up(word)):
            return tuple(map(syllabify, listed))
        return (syllabify(morphology.attach(self._phones(stem), clitic)),)

    def _phones(self, word: str) -> Phones:
        if word.isupper():
            return letter_names(word)
        return (
            self.look_up(word)
            or morphology.derive(word, self.look_up)
            or letter_to_sound.guess(word)
            or letter_names(word)
        )
