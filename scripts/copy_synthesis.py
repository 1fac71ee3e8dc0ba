"""The frames that the comparison's models learn to predict, through their synthesizer."""

from collections.abc import Iterator, Sequence

from dfsmn_tts.audio import io, level, source_filter, world
from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.corpus.clip import Clip

_RATE = 16000


def copies(clips: Sequence[Clip]) -> Iterator[tuple[str, io.Samples, int]]:
    """Each clip's text, its copy, and the copy's rate."""
    spec = FrameSpec.at(_RATE)
    recordings = [clip.prepared(_RATE) for clip in clips]
    f0_range = world.find_f0_range(recordings, _RATE)
    for clip, samples in zip(clips, recordings, strict=True):
        f0 = world.find_f0(samples, spec, f0_range, "dio")
        frames = world.analyse(samples, spec, f0_range, f0)
        yield clip.text, level.limit(source_filter.synthesize(frames, spec)), _RATE
