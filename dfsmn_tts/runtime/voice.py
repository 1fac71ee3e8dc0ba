"""`Voice`: text in, audio out."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

import numpy as np

from dfsmn_tts.errors import TextError, VoiceError
from dfsmn_tts.files import ASSETS, StrPath
from dfsmn_tts.runtime.acoustics import MAX_CHUNK
from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.settings import Settings
from dfsmn_tts.runtime.speaker import Plan, Speaker
from dfsmn_tts.runtime.voice_file import VoiceFile, damaged
from dfsmn_tts.text import LANGUAGES, load_front_end
from dfsmn_tts.text.utterances import Utterance, utterances
from dfsmn_tts.text.words import Break, Word

BUNDLED_VOICE = ASSETS / "en" / "slt.dfsmn"

# In frames. A short first chunk is heard sooner; long ones cost less.
_GROWING_CHUNKS = (40, 200)
_STREAM_CHUNK = 1024
_SENTENCE_GAP_S, _PARAGRAPH_GAP_S = 0.25, 0.7


class Voice:
    """Safe to share between threads. The same text and settings give the same samples."""

    def __init__(self, speaker: Speaker, language: str) -> None:
        self.speaker = speaker
        self.language = language
        self.sample_rate = speaker.spec.sample_rate
        self.front_end = load_front_end(language)

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Voice":
        """Opens a `.dfsmn` file, or else the bundled English voice."""
        path = BUNDLED_VOICE if path is None else path
        file = VoiceFile.read(path)
        try:
            speaker, language = Speaker(file), file.manifest["inputs"]["language"]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(path, error) from None
        if language not in LANGUAGES:
            raise VoiceError(f"{path} speaks {language!r}, which this release cannot read")
        return cls(speaker, language)

    def synthesize(
        self, text: str, *, speed: float = 1.0, pitch: float = 0.0, volume: float = 1.0
    ) -> Audio:
        """Says all of `text`. `speed` and `volume` are factors; `pitch` is in semitones."""
        settings = Settings(speed, pitch, volume)
        chunks = list(self.speak(self.front_end.words(text), settings, repeat(MAX_CHUNK)))
        samples = np.concatenate([chunk.samples for chunk in chunks])
        return Audio(samples, self.sample_rate, [word for chunk in chunks for word in chunk.words])

    def stream(
        self, text: str, *, speed: float = 1.0, pitch: float = 0.0, volume: float = 1.0
    ) -> Iterator[Audio]:
        """The audio of `synthesize` in chunks, each made when it is asked for."""
        sizes = chain(_GROWING_CHUNKS, repeat(_STREAM_CHUNK))
        return self.speak(self.front_end.words(text), Settings(speed, pitch, volume), sizes)

    def speak(
        self, words: Iterable[Word], settings: Settings, chunk_sizes: Iterator[int]
    ) -> Iterator[Audio]:
        """`stream` for words from the front end, with each chunk's size given in frames."""
        position, gap_s = 0, 0.0
        for utterance in utterances(words):
            if gap := round(gap_s / settings.speed * self.sample_rate):
                yield Audio(np.zeros(gap, np.float32), self.sample_rate, [])
                position += gap
            plan = self.speaker.plan([token for _, token in utterance], settings)
            waiting = self._timed_words(utterance, plan, position)
            for samples in self.speaker.render(plan, settings, chunk_sizes):
                position += len(samples)
                started = []
                while waiting and waiting[0].start_s < position / self.sample_rate:
                    started.append(waiting.popleft())
                yield Audio(samples, self.sample_rate, started)
            gap_s = _gap_after(utterance[-1][1].break_after)
        if not position:
            raise TextError("there is nothing to say: the text has no words")

    def _timed_words(self, utterance: Utterance, plan: Plan, position: int) -> deque[Word]:
        """Sets the words' times, and returns those that end in this utterance."""
        frames = np.cumsum([0, *plan.durations.sum(axis=1)])
        edges = ((position + frames * self.speaker.spec.hop) / self.sample_rate).tolist()
        for phone, number in enumerate(plan.phones.tokens):
            if number >= 0:
                word = utterance[number][0]
                word.start_s = min(edges[phone], word.start_s)  # NaN until it is first set
                word.end_s = edges[phone + 1]
        return deque(word for word, token in utterance if token is word.tokens[-1])


def _gap_after(kind: Break) -> float:
    if Break.PARAGRAPH in kind:
        return _PARAGRAPH_GAP_S
    return _SENTENCE_GAP_S if Break.SENTENCE in kind else 0.0
