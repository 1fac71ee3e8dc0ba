"""Stage 3: pairs each phone with its frames, which makes the examples that a model learns from."""

from dfsmn_tts.training.data.labels import label_source
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage


def align_corpus(experiment: Experiment) -> None:
    experiment.textgrids.mkdir(exist_ok=True)
    label_source(experiment).write_examples()


def _inputs(experiment: Experiment) -> list[object]:
    earlier = [experiment.clips_file, experiment.text_file, experiment.features_file]
    return [experiment.config.align, *earlier, *label_source(experiment).files()]


STAGE = Stage(
    "align",
    version=2,
    run=align_corpus,
    reads=_inputs,
    writes=lambda experiment: [experiment.examples_file, experiment.textgrids],
)
