"""`Voice`: text → words → a timeline of plans → frames → samples, with the words timed."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from dfsmn_tts.errors import VoiceError
from dfsmn_tts.files import StrPath
from dfsmn_tts.runtime.acoustics import MAX_CHUNK
from dfsmn_tts.runtime.catalogue import find_voice
from dfsmn_tts.runtime.chunks import Rendered, audio_chunks
from dfsmn_tts.runtime.marked_text import LeftOut, MarkedText, MarkedWord, Settings
from dfsmn_tts.runtime.plan import Planner
from dfsmn_tts.runtime.renderer import Renderer
from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.timeline import Segment, Timeline
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.lexicon import LexiconSource, load_lexicon
from dfsmn_tts.text.transcription import transcribed_words
from dfsmn_tts.text.verbosity import Verbosity
from dfsmn_tts.text.words import Word

# In frames. A short first chunk is heard sooner; long ones cost less.
_FIRST_CHUNK, _STREAM_CHUNK = 60, 1024
_PLAIN = Verbosity()


class Voice:
    """Safe to share between threads. The same text and settings give the same samples."""

    def __init__(self, file: VoiceFile, lexicon: LexiconSource = None) -> None:
        if (text := file.manifest.text) is None:
            raise VoiceError(f"{file.name} was trained on HTS labels, and cannot read text")
        self._path, self._speaker = file.name, file.manifest.speaker
        self.language, self.sample_rate = text.language, file.manifest.frames.sample_rate
        self.renderer = Renderer(file)
        acoustics, vocoder = self.renderer.acoustics, self.renderer.vocoder
        self.planner = Planner(acoustics, text, self._speaker, vocoder.interpolates)
        entries = load_lexicon(text.lexicon) | load_lexicon(lexicon)
        self.front_end = load_front_end(text.language, entries, text.layout.phone_classes)

    @classmethod
    def load(cls, path: StrPath | None = None, lexicon: LexiconSource = None) -> Voice:
        """Opens a `.dfsmn` file, a training folder's voice, or a bundled one by its name.

        `lexicon` is a file or a mapping of words to readings, which go ahead of all others.
        """
        return cls(VoiceFile.read(find_voice(path)), lexicon)

    def synthesize(
        self,
        text: str,
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        ssml: bool = False,
        punctuation: str = "none",
        spell: bool = False,
    ) -> Audio:
        """Says all of `text`. `speed` and `volume` are factors; `pitch` is in semitones."""
        settings, verbosity = Settings(speed, pitch, volume), Verbosity.of(punctuation, spell)
        marked = self.read(text, settings, ssml, verbosity=verbosity)
        return Audio.join(self.speak(marked, chunk_sizes=repeat(MAX_CHUNK)))

    def stream(
        self,
        text: str | Iterable[str],
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        ssml: bool = False,
        punctuation: str = "none",
        spell: bool = False,
    ) -> Iterator[Audio]:
        """The audio of `synthesize` in chunks, each made when it is asked for.

        `text` may be pieces that are still arriving, such as a language model's tokens.
        """
        is_live = not isinstance(text, str) and not ssml
        settings, verbosity = Settings(speed, pitch, volume), Verbosity.of(punctuation, spell)
        return self.speak(self.read(text, settings, ssml, is_live, verbosity))

    def read(
        self,
        text: str | Iterable[str],
        settings: Settings,
        ssml: bool = False,
        is_live: bool = False,
        verbosity: Verbosity = _PLAIN,
    ) -> MarkedText:
        """The first half of `stream`. It raises for bad settings and bad SSML."""
        settings, front_end = settings.checked(), verbosity.apply(self.front_end)
        if ssml:
            from dfsmn_tts.runtime.ssml import read_ssml

            mean_hz = math.exp(self._speaker.log_f0)
            return read_ssml("".join(text), front_end, settings, mean_hz)
        left_out: list[LeftOut] = []

        def leave_out(word: Word) -> None:
            left_out.append(LeftOut(word.text, word.start, word.end))

        words = front_end.words(text, eager=is_live, left_out=leave_out)
        marked = (MarkedWord(word, settings) for word in words)
        return MarkedText(marked, is_live=is_live, left_out=left_out)

    def read_texts(
        self, texts: Iterable[Iterable[str]], settings: Settings, verbosity: Verbosity
    ) -> MarkedText:
        """Several texts as one. The end of each ends a sentence, so it is spoken at once."""
        words = verbosity.apply(self.front_end).words_of_texts(texts)
        return MarkedText(MarkedWord(word, settings) for word in words)

    def read_phones(self, text: str, settings: Settings) -> MarkedText:
        """The voice's own phones, in the form that `dfsmn-tts phonemes` prints."""
        words = transcribed_words(text, self.front_end)
        return MarkedText(MarkedWord(word, settings) for word in words)

    def speak(
        self, text: MarkedText, jobs: int = 1, chunk_sizes: Iterator[int] | None = None
    ) -> Iterator[Audio]:
        """The second half of `stream`: `plan`, and `render`."""
        return self.render(self.plan(text), jobs, chunk_sizes)

    def plan(self, text: MarkedText) -> Iterator[Segment]:
        return iter(Timeline(text, self.planner, self.renderer.spec))

    def render(
        self, segments: Iterable[Segment], jobs: int = 1, chunk_sizes: Iterator[int] | None = None
    ) -> Iterator[Audio]:
        """Further `jobs` are new processes, and change no sample."""
        sizes = chunk_sizes or chain([_FIRST_CHUNK], repeat(_STREAM_CHUNK))
        return audio_chunks(self._rendered(iter(segments), sizes, jobs), self.renderer.spec)

    def _rendered(
        self, segments: Iterator[Segment], sizes: Iterator[int], jobs: int
    ) -> Iterator[Rendered]:
        for segment in segments:
            yield segment, self.renderer.render(segment.plan, sizes) if segment.plan else ()
            if jobs > 1:  # only now, so that the first utterance waits for no process
                from dfsmn_tts.runtime.workers import render_in_processes

                yield from render_in_processes(self._path, segments, _STREAM_CHUNK, jobs)
