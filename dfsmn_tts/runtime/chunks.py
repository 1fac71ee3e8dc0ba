"""Joins a timeline with the sound of its utterances, into the chunks that callers receive."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.timeline import Segment
from dfsmn_tts.runtime.vocoders import Sound

_SILENCE_CHUNK = 400  # frames

Rendered = tuple[Segment, Iterable[Sound]]


def audio_chunks(rendered: Iterable[Rendered], spec: FrameSpec) -> Iterator[Audio]:
    """Each word comes with the chunk in which it starts."""
    frames_done = 0
    for segment, sounds in rendered:
        for first in range(0, segment.silent_frames, _SILENCE_CHUNK):
            yield _silence(min(_SILENCE_CHUNK, segment.silent_frames - first), spec)
        frames_done += segment.silent_frames
        waiting, left_out = deque(segment.onsets), list(segment.left_out)
        for samples, f0_hz in sounds:
            frames_done += len(f0_hz)
            started = []
            while waiting and waiting[0].word.start_s < (frames_done - 0.5) * spec.period_s:
                started.append(waiting.popleft())
            marks = [mark for onset in started for mark in onset.marks]
            words = [onset.word for onset in started]
            yield Audio(samples, spec.sample_rate, f0_hz, words, marks, left_out)
            left_out = []
        if segment.final_marks or left_out:
            nothing = np.zeros(0, np.float32)
            yield Audio(nothing, spec.sample_rate, nothing, [], [*segment.final_marks], left_out)


def _silence(frames: int, spec: FrameSpec) -> Audio:
    samples = np.zeros(frames * spec.hop, np.float32)
    return Audio(samples, spec.sample_rate, np.zeros(frames, np.float32))
