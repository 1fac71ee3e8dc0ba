"""`Voice`: text in, audio out."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, repeat

from dfsmn_tts.errors import VoiceError
from dfsmn_tts.files import ASSETS, StrPath
from dfsmn_tts.runtime.acoustics import MAX_CHUNK
from dfsmn_tts.runtime.performance import Performance
from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.script import Cue, Script, Settings
from dfsmn_tts.runtime.speaker import Plan, Speaker
from dfsmn_tts.runtime.voice_file import VoiceFile, damaged
from dfsmn_tts.text import LANGUAGES, FrontEnd, load_front_end
from dfsmn_tts.text.lexicon import LexiconSource, load_lexicon

BUNDLED_VOICE = ASSETS / "en" / "slt.dfsmn"

# In frames. A short first chunk is heard sooner; long ones cost less.
_FIRST_CHUNK, _STREAM_CHUNK = 48, 1024


class Voice:
    """Safe to share between threads. The same text and settings give the same samples."""

    def __init__(self, path: StrPath, speaker: Speaker, front_end: FrontEnd, language: str) -> None:
        self._path = path
        self.speaker, self.front_end, self.language = speaker, front_end, language
        self.sample_rate = speaker.spec.sample_rate

    @classmethod
    def load(cls, path: StrPath | None = None, lexicon: LexiconSource = None) -> "Voice":
        """Opens a `.dfsmn` file, or else the bundled English voice.

        `lexicon` is a file or a mapping of words to readings, which go ahead of all others.
        """
        path = BUNDLED_VOICE if path is None else path
        file = VoiceFile.read(path)
        try:
            speaker, inputs = Speaker(file), file.manifest["inputs"]
            language, trained_with = inputs["language"], load_lexicon(inputs["lexicon"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(path, error) from None
        if language is None:
            raise VoiceError(f"{path} was trained on HTS labels, and cannot read text")
        if language not in LANGUAGES:
            raise VoiceError(f"{path} speaks {language!r}, which this release cannot read")
        front_end = load_front_end(language, trained_with | load_lexicon(lexicon))
        return cls(path, speaker, front_end, language)

    def synthesize(
        self,
        text: str,
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        ssml: bool = False,
    ) -> Audio:
        """Says all of `text`. `speed` and `volume` are factors; `pitch` is in semitones."""
        script = self.script(text, Settings(speed, pitch, volume), ssml)
        render = partial(map, partial(self.speaker.render, chunk_sizes=repeat(MAX_CHUNK)))
        return Audio.join(Performance(self.speaker, script, render))

    def stream(
        self,
        text: str | Iterable[str],
        *,
        speed: float = 1.0,
        pitch: float = 0.0,
        volume: float = 1.0,
        ssml: bool = False,
    ) -> Iterator[Audio]:
        """The audio of `synthesize` in chunks, each made when it is asked for.

        `text` may be pieces that are still arriving, such as a language model's tokens.
        """
        is_live = not isinstance(text, str) and not ssml
        return self.perform(self.script(text, Settings(speed, pitch, volume), ssml, is_live))

    def script(
        self,
        text: str | Iterable[str],
        settings: Settings,
        ssml: bool = False,
        is_live: bool = False,
    ) -> Script:
        """The first half of `stream`. It raises for bad settings and bad SSML."""
        settings = settings.checked()
        if ssml:
            from dfsmn_tts.runtime.ssml import read_ssml

            mean_hz = math.exp(self.speaker.speech.log_f0)
            return read_ssml("".join(text), self.front_end, settings, mean_hz)
        words = self.front_end.words(text, eager=is_live)
        return Script((Cue(word, settings) for word in words), is_live=is_live)

    def script_of_texts(self, texts: Iterable[Iterable[str]], settings: Settings) -> Script:
        """Several texts as one. The end of each ends a sentence, so it is spoken at once."""
        return Script(Cue(word, settings) for word in self.front_end.words_of_texts(texts))

    def perform(self, script: Script, jobs: int = 1) -> Iterator[Audio]:
        """The second half of `stream`. Further `jobs` are new processes, and change no sample."""
        return iter(Performance(self.speaker, script, partial(self._render, jobs=jobs)))

    def _render(self, plans: Iterator[Plan], jobs: int) -> Iterator[Iterable[Audio]]:
        sizes = chain([_FIRST_CHUNK], repeat(_STREAM_CHUNK))
        for plan in islice(plans, 1 if jobs > 1 else None):
            yield self.speaker.render(plan, sizes)
        if jobs > 1:
            from dfsmn_tts.runtime.workers import render_in_processes

            yield from render_in_processes(self._path, plans, _STREAM_CHUNK, jobs)
