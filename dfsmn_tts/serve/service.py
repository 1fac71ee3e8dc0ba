"""What both protocols share: the voices, the limits, and how a request becomes audio."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from dfsmn_tts.errors import NothingToSayError
from dfsmn_tts.runtime import Audio, Voice
from dfsmn_tts.runtime.marked_text import Settings
from dfsmn_tts.runtime.timeline import Segment
from dfsmn_tts.serve.limits import Limits, Refusal
from dfsmn_tts.serve.turns import Turns
from dfsmn_tts.serve.voices import OfferedVoice, reader_of

_STOCK_VOICES = frozenset(
    "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse default".split()
)
_SILENT_FRAMES = 40


class Service:
    def __init__(self, voices: Mapping[str, OfferedVoice], limits: Limits, jobs: int) -> None:
        """The first voice is the default."""
        self.voices, self.limits, self.active = voices, limits, 0
        self.turns = Turns(jobs, limits.held_bytes, limits.send_s)

    def voice(self, name: str | None, text: str) -> Voice:
        if name and name in self.voices:
            return self.voices[name].loaded
        if not name or name in _STOCK_VOICES:
            return reader_of(self.voices, text, next(iter(self.voices.values()))).loaded
        raise Refusal(400, f"no such voice is loaded; there are: {', '.join(self.voices)}", "voice")

    def check_length(self, characters: int) -> None:
        if characters > self.limits.characters:
            raise Refusal(
                400, f"the text is longer than {self.limits.characters} characters", "input"
            )

    @contextmanager
    def admitted(self) -> Iterator[None]:
        if self.active >= self.limits.requests:
            raise Refusal(
                503, f"{self.limits.requests} requests are open already; try again shortly"
            )
        self.active += 1
        try:
            yield
        finally:
            self.active -= 1

    def render(self, voice: Voice, segments: Iterable[Segment]) -> Iterator[Audio]:
        return voice.render(segments, chunk_sizes=self.turns.chunk_sizes())


def planned(
    voice: Voice, text: str | Iterable[str], settings: Settings, ssml: bool
) -> Iterator[Segment]:
    """Text with no words is a short silence. A chat program sends an answer in parts, such as a
    rule or an emoji, and gives up on the rest after an error."""
    is_live = not isinstance(text, str) and not ssml
    try:
        yield from voice.plan(voice.read(text, settings, ssml, is_live))
    except NothingToSayError:
        yield Segment(_SILENT_FRAMES, None)
