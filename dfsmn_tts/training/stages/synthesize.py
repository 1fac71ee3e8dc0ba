"""Stage 6: the exported voice speaks the test set."""

import shutil

from tqdm import tqdm

from dfsmn_tts.audio import io, level, world
from dfsmn_tts.audio.cepstrum import post_filter
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.manifest import WorldVocoderSettings
from dfsmn_tts.runtime.plan import FrameControls
from dfsmn_tts.runtime.renderer import Renderer
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.data.storage import file_name
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage


def synthesize_test_set(experiment: Experiment) -> None:
    """With natural durations through pyworld and through its own vocoder, and from the text."""
    examples, file = Examples(experiment), VoiceFile.read(experiment.voice_file)
    renderer, settings, spec = Renderer(file), file.manifest.vocoder, examples.spec
    voice = Voice(file) if file.manifest.text else None
    shutil.rmtree(experiment.synthesized, ignore_errors=True)
    for number in tqdm(examples.numbers("test"), "synthesize", disable=None):
        example = examples[number]
        frames = renderer.acoustics.predict(example.features, example.durations)
        sounds = renderer.vocode([frames], FrameControls.as_predicted(len(frames)))
        versions = {"source_filter": [sound.samples for sound in sounds]}
        if isinstance(settings, WorldVocoderSettings):
            strengths = [settings.post_filter * scale for scale in settings.cepstra_scales]
            frames = post_filter(frames, settings.mean_cepstra, strengths)
        versions["pyworld"] = [level.limit(world.synthesize(frames, spec))]
        if voice:
            versions["from_text"] = [voice.synthesize(example.text).samples]
        for name, chunks in versions.items():
            folder = experiment.synthesized / name
            folder.mkdir(parents=True, exist_ok=True)
            io.write(folder / file_name(example.id, ".wav"), chunks, spec.sample_rate)


STAGE = Stage(
    "synthesize",
    version=2,
    run=synthesize_test_set,
    reads=lambda experiment: [experiment.examples_file, experiment.voice_file],
    writes=lambda experiment: [experiment.synthesized],
)
