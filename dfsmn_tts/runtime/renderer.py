"""Renders an utterance's plan: to frames, and then to samples."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from dfsmn_tts.audio import level
from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.errors import VoiceError
from dfsmn_tts.numerics import keep_freed_memory
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.runtime.plan import FrameControls, UtterancePlan
from dfsmn_tts.runtime.vocoders import Sound, open_vocoder
from dfsmn_tts.runtime.voice_file import VoiceFile, damaged


class Renderer:
    """Holds no state between calls, so utterances can be rendered in any order, on any thread."""

    def __init__(self, file: VoiceFile) -> None:
        keep_freed_memory()
        manifest = file.manifest
        self.spec = manifest.frames
        self.acoustics = Acoustics(file.graphs, manifest.decoder, manifest.positions, file.name)
        self.vocoder = open_vocoder(file)
        self._fade = np.linspace(1, 0, self.spec.hop, dtype=np.float32)
        if manifest.text:
            self._try_out(file, manifest.text.layout.size)

    def render(self, plan: UtterancePlan, chunk_sizes: Iterable[int]) -> Iterator[Sound]:
        """`chunk_sizes` bound the frames that are heard, of which slow speech has more."""
        pace = min(1, plan.controls.model_frames / len(plan.controls.sources))
        sizes = (math.ceil(size * pace) for size in chunk_sizes)
        pieces = self.acoustics.decode(plan.encoding, plan.durations, sizes)
        return self.vocode(pieces, plan.controls)

    def vocode(self, pieces: Iterable[Frames], controls: FrameControls) -> Iterator[Sound]:
        frames_to_go, is_audible = len(controls.sources), controls.gains.any()
        for samples, f0_hz in self.vocoder.vocode(pieces, controls):
            frames_to_go -= len(f0_hz)
            if not is_audible:
                samples[:] = 0
            if not frames_to_go:  # the filters' ringing is cut off here
                samples[-self.spec.hop :] *= self._fade
            yield Sound(level.limit(samples), f0_hz)

    def _try_out(self, file: VoiceFile, feature_size: int) -> None:
        """Only running the graphs shows whether they fit the manifest and each other."""
        durations = np.full((2, file.manifest.positions.states), 2)
        try:
            with np.errstate(all="ignore"):
                encoding, lengths = self.acoustics.encode(np.zeros((2, feature_size), np.float32))
                pieces = list(self.acoustics.decode(encoding, durations))
                sounds = list(self.vocode(pieces, FrameControls.as_predicted(durations.sum())))
            if lengths.shape != durations.shape:
                raise ValueError("its durations are not those of its phones' states")
            latent = pieces[0].shape[1] - self.spec.size
            if latent < 0 or (latent and "envelopes" not in file.graphs):
                raise ValueError("its decoder's frames are not of the size that it gives")
            if not all(np.isfinite(part).all() for part in (lengths, *sounds[0])):
                raise ValueError("its graphs give values that are not finite")
        except VoiceError:
            raise
        except (ValueError, TypeError, IndexError) as error:
            raise damaged(file.name, error) from None
