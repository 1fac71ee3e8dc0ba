"""How the bundled voice's word times agree with our aligner, trained on and run on its output."""

import numpy as np
import peers

from dfsmn_tts import Voice
from dfsmn_tts.audio import world
from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.evaluation.boundaries import boundary_agreement
from dfsmn_tts.text.features import describe
from dfsmn_tts.training.align import Aligner
from dfsmn_tts.training.config import load_config
from dfsmn_tts.training.data.aligned_labels import for_aligning


def main() -> None:
    voice, config = Voice.load(), load_config().align
    spec, texts = voice.renderer.spec, peers.sentences("sentences_en.txt", "sentences_en_more.txt")
    spoken = [voice.synthesize(text) for text in texts]
    f0_range = world.find_f0_range((audio.samples for audio in spoken[:20]), spec.sample_rate)

    def frames_of(samples: Samples) -> Frames:
        f0 = world.find_f0(samples, spec, f0_range, "viterbi")
        return for_aligning(world.analyse(samples, spec, f0_range, f0), spec)

    pairs = [
        (
            voice.front_end.transcript(text, None, set()),
            frames_of(audio.samples),
        )
        for text, audio in zip(texts, spoken, strict=True)
    ]
    aligner, segments = Aligner(voice.front_end.phone_classes(), config.states), []
    aligner.fit(pairs, config.iterations, config.components)
    for audio, found in zip(spoken, aligner.align(pairs), strict=True):
        assert found
        ends = np.cumsum(found.durations.sum(axis=1)) * spec.period_s
        last_ends = dict(zip(describe(found.tokens, found.pauses).tokens, ends, strict=True))
        aligned = [(word.text, last_ends[number]) for number, word in enumerate(audio.words)]
        segments.append(([(word.text, word.end_s) for word in audio.words], aligned))
    print({name: round(value, 1) for name, value in boundary_agreement(segments).items()})


if __name__ == "__main__":
    main()
