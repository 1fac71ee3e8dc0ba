"""How the bundled voice's word times agree with our aligner, trained on and run on its output."""

import numpy as np
import peers

from dfsmn_tts import Voice
from dfsmn_tts.audio import world
from dfsmn_tts.evaluation.boundaries import boundary_agreement
from dfsmn_tts.text.features import describe
from dfsmn_tts.training.align import Aligner
from dfsmn_tts.training.config import load_config


def main() -> None:
    voice, config = Voice.load(), load_config().align
    spec, texts = voice.speaker.spec, peers.sentences("sentences_en.txt", "sentences_en_more.txt")
    spoken = [voice.synthesize(text) for text in texts]
    f0_range = world.find_f0_range((audio.samples for audio in spoken[:20]), spec.sample_rate)
    pairs = [
        (
            [token for word in audio.words for token in word.tokens],
            world.analyse(audio.samples, spec, f0_range),
        )
        for audio in spoken
    ]
    aligner, segments = Aligner(voice.front_end.phone_classes, config.states), []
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
