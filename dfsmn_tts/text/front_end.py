"""What every language's front end shares: it reads any length of text through a small window."""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from dfsmn_tts.errors import UnsayableError
from dfsmn_tts.text.characters import script_of
from dfsmn_tts.text.hidden import masked
from dfsmn_tts.text.words import Break, Token, Word

log = logging.getLogger(__name__)

# In characters. No rule may look further behind than the context, or ahead than the margin.
_CONTEXT, _MARGIN, _STEP, _MAX_WINDOW = 200, 400, 1024, 16384
_PHRASE = 250  # how far back a window looks for the start of a phrase
_MAY_END_PHRASE = re.compile(r"[,;:.!?…—\n]")
_FULL_WIDTH_END = re.compile("[，；。！？]")  # which no space follows
_ENDS_PHRASE = re.compile(r"""["'”’)*_]*([,;:.!?])["'”’)*_]* +(?![\s.])|[^\w\n]*\n\s*\n""")
_ADVICE = {"Chinese text": "; that takes a Mandarin voice, such as xiaoxiao"}
_OPENING = re.compile(r"""(?<!\S)([(\["'“‘«¿¡「《]+)[*_]*\Z""")
_CLOSING = re.compile(r"""[*_]*(?: ?[-.,;:!?)\]'’”»—–…。，、；：！？）」》]|"){0,6}[*_]*\s?""")
_WHOLE_WORD = re.compile(r"\S*\s")


class FrontEnd(ABC):
    voice_name: str
    """For messages: "an English voice"."""
    accents: int
    """How many values `Syllable.accent` takes."""

    emoji_language: str
    """The code under which the `emoji` package has its names."""
    stand_in: str
    """A plain word that can hold the place of one whose reading is given."""
    seed_voice = "slt"
    """The bundled voice whose sounds a recording is first matched against."""

    @abstractmethod
    def phone_classes(self, heard: Iterable[str] = ()) -> Mapping[str, Sequence[str]]:
        """The phones of a voice whose corpus has `heard`, each with its phonetic classes."""

    @abstractmethod
    def read(self, text: str, start: int) -> Iterator[Word]:
        """The words of a short text from `start` on. One that cannot be said has no tokens."""

    @abstractmethod
    def from_phones(self, text: str, phones: str, alphabet: str | None) -> list[Token]:
        """Text with its pronunciation given, or a `TextError`. With no `alphabet`, that is in the
        notation of `Word.transcription`."""

    def seed_phones(self, phone: str) -> tuple[str, str]:
        """The phones of `seed_voice` that are most like its start and its end."""
        return phone, phone

    def name_unsaid(self, text: str) -> str:
        """What kind of thing a word without tokens is."""
        return f"{script_of(text)} text"

    def character_name(self, character: str) -> str | None:
        return None

    def spelled(self, character: str) -> list[Token]:
        """A letter or a digit by itself; none if it is of another script."""
        return [token for word in self.read(character, 0) for token in word.tokens]

    def say_as(self, text: str, kind: str, form: str) -> list[Token]:
        """Reads text that is known to be of a kind, as SSML's `say-as` names them."""
        return [token for word in self.words(text) for token in word.tokens]

    def transcript(self, text: str, reading: str | None, reported: set[str]) -> list[Token]:
        """The tokens of a recording. A corpus may give their `reading`, in the usual notation."""
        return [token for word in self.words(text, reported) for token in word.tokens]

    def without_notes(self, transcript: str) -> str:
        """A corpus's own marks in it, as the punctuation that they stand for."""
        return transcript

    def may_abbreviate(self, word: str) -> bool:
        """Whether a full stop after `word` might not end the sentence."""
        return False

    def is_known(self, token: Token) -> bool:
        """Whether the token's pronunciation is looked up, not guessed."""
        return True

    def words(
        self,
        text: str | Iterable[str],
        reported: set[str] | None = None,
        eager: bool = False,
        left_out: Callable[[Word], None] | None = None,
    ) -> Iterator[Word]:
        """The words of a text or of its pieces, in constant memory. With `eager`, each phrase is
        given as soon as its end has arrived.

        Each kind of text that cannot be said is logged once, unless it is already in `reported`. If
        there is nothing else, that is an error. `left_out` is told of each such word.
        """
        words = self._windowed([text] if isinstance(text, str) else text, eager)
        return self._sayable(words, set() if reported is None else reported, left_out)

    def words_of_texts(self, texts: Iterable[Iterable[str]]) -> Iterator[Word]:
        """The words of several texts, with offsets through all. The end of each ends a sentence."""

        def words() -> Iterator[Word]:
            offset = 0
            for pieces in texts:
                offset = yield from self._windowed(pieces, False, offset, Break.SENTENCE)

        return self._sayable(words(), set())

    def _sayable(
        self,
        words: Iterable[Word],
        reported: set[str],
        left_out: Callable[[Word], None] | None = None,
    ) -> Iterator[Word]:
        kinds: dict[str, None] = {}
        said = False
        for word in words:
            if not word.tokens:
                kinds[self.name_unsaid(word.text)] = None
                if left_out:
                    left_out(word)
            said = said or bool(word.tokens)
            while said and kinds:
                if (kind := kinds.popitem()[0]) not in reported:
                    reported.add(kind)
                    advice = _ADVICE.get(kind, "")
                    log.warning("left out %s, which %s cannot say%s", kind, self.voice_name, advice)
            if word.tokens:
                yield word
        if kinds:
            advice = "".join(_ADVICE.get(kind, "") for kind in kinds)
            raise UnsayableError(
                f"{self.voice_name} cannot say {' or '.join(kinds)}{advice}", tuple(kinds)
            )

    def _windowed(
        self, pieces: Iterable[str], eager: bool, offset: int = 0, ending: Break = Break.NONE
    ) -> Generator[Word, None, int]:
        """Returns the offset of the text's end."""
        window = ""  # the text from `offset` on
        start = fresh = 0  # in the window: the first unread character, and the first unexamined
        for piece in masked(_slices(pieces)):
            window += piece
            # What stays unsettled is read again only once it has doubled.
            if len(window) - fresh < max(_STEP, fresh - start) and not (
                eager and _worth_reading(window, start, piece)
            ):
                continue
            words = yield from self._early_words(window, start, offset)
            settled = self._settled(window, words, eager)
            if settled < len(words):
                # The next word may yet turn out to be inside markup, so its opening is read again.
                start = max(start, len(window[: words[settled].start].rstrip("~<[【")))
            elif words:
                start = words[-1].end
            elif len(window) - start > _MAX_WINDOW:
                start = len(window) - _MARGIN
            yield from _placed(words[:settled], window, offset)
            spent = max(0, start - _CONTEXT)
            window, offset, start = window[spent:], offset + spent, start - spent
            fresh = len(window)
        last: list[Word] = []  # the latest word that is said, and any unsayable ones after it
        for word in self.read(window, start):
            if word.tokens:
                yield from _placed(last, window, offset)
                last = []
            last.append(word)
        if last and last[0].tokens:
            last[0].tokens[-1].break_after |= ending
        yield from _placed(last, window, offset)
        return offset + len(window)

    def _early_words(
        self, window: str, start: int, offset: int
    ) -> Generator[Word, None, list[Word]]:
        """Gives the words far from the window's end as they are read, so that speech can start.

        Returns the rest.
        """
        words: list[Word] = []
        for word in self.read(window, start):
            if words and word.end <= len(window) - _MARGIN - _PHRASE:
                yield from _placed([words.pop()], window, offset)
            words.append(word)
        return words

    def _settled(self, window: str, words: list[Word], eager: bool) -> int:
        """How many of the words no later text can change."""
        if words and len(window) - words[-1].end > _MAX_WINDOW:
            return len(words)
        count = sum(word.end <= len(window) - _MARGIN for word in words[1:])
        # A window that starts with a phrase loses no context.
        count = next((n for n in range(count, 0, -1) if _ends_phrase(words[n - 1])), count)
        if not eager:
            return count
        for number, (word, following) in enumerate(pairwise([*words, None]), 1):
            if word and _ends_phrase(word):
                is_apart = following and following.start > word.end + 1  # not as in 0,5
                next_is_whole = following and is_apart and _WHOLE_WORD.match(window, following.end)
                may_be_no_aside = following and window[following.start - 1] in "(["  # as in a link
                if (next_is_whole and not may_be_no_aside) or self._surely_ends_phrase(
                    window, word
                ):
                    count = max(count, number)
        return count

    def _surely_ends_phrase(self, window: str, word: Word) -> bool:
        if _FULL_WIDTH_END.match(window, word.end) and not word.text[-1].isdigit():
            return True
        if not (gap := _ENDS_PHRASE.match(window, word.end)):
            return False
        if Break.PARAGRAPH in word.tokens[-1].break_after:
            return True
        if gap[1] in ("!", "?") and gap[0].strip() != gap[1]:
            return False  # "she asked" may follow the quote
        is_plain = word.text[-1].isalpha() and not any(map(str.isdigit, word.text))
        return is_plain and not self.may_abbreviate(word.text)


def _ends_phrase(word: Word) -> bool:
    return bool(word.tokens and word.tokens[-1].break_after)


def _worth_reading(window: str, start: int, piece: str) -> bool:
    """A phrase can only have ended if a space has just arrived, soon after punctuation."""
    if _FULL_WIDTH_END.search(piece):
        return True
    recent = max(start, len(window) - len(piece) - 40)
    return any(map(str.isspace, piece)) and bool(_MAY_END_PHRASE.search(window, recent))


def _slices(pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        if not isinstance(piece, str):
            raise TypeError(f"text must be str, not {type(piece).__name__}")
        yield from (piece[first : first + _STEP] for first in range(0, len(piece), _STEP))


def _placed(words: Iterable[Word], window: str, offset: int) -> Iterator[Word]:
    """With their offsets in the whole text, and the punctuation that is typed around them."""
    for word in words:
        opening = window[word.start - 1] != " " and _OPENING.search(
            window, max(0, word.start - 4), word.start
        )
        closing = _CLOSING.match(window, word.end)
        word.caption = f"{opening[1] if opening else ''}{word.text}{closing[0] if closing else ''}"
        word.start += offset
        word.end += offset
        yield word
