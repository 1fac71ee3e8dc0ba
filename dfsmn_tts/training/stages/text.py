"""Stage 1: the words of each transcript, with their pronunciations."""

from dfsmn_tts.training.data.labels import label_source
from dfsmn_tts.training.data.storage import write_lines
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage


def read_transcripts(experiment: Experiment) -> None:
    write_lines(experiment.text_file, label_source(experiment).transcripts())


STAGE = Stage(
    "text",
    version=2,
    run=read_transcripts,
    reads=lambda experiment: [experiment.clips_file],
    writes=lambda experiment: [experiment.text_file],
    always=True,
)
