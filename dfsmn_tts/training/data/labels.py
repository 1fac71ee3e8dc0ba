"""Where the phones and their times come from: our front end and aligner, or HTS label files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from dfsmn_tts.corpus.checks import Survey
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.training.data.aligned_labels import AlignedLabels
from dfsmn_tts.training.data.hts_labels import HtsLabels
from dfsmn_tts.training.experiment import Experiment


class LabelSource(Protocol):
    suffix: str
    """For the model's name in tables."""

    def files(self) -> list[Path]:
        """Those that it reads, outside the corpus."""

    def listing(self) -> list[Clip | Skipped]:
        """What the corpus lists, unchecked."""

    def survey(self) -> Survey:
        """Stage 0."""

    def transcripts(self) -> Iterable[dict[str, Any]]:
        """Stage 1."""

    def write_examples(self) -> None:
        """Stage 3."""


def label_source(experiment: Experiment) -> LabelSource:
    config = experiment.config.align
    if config.labels and config.questions:
        return HtsLabels(experiment, Path(config.labels), Path(config.questions))
    return AlignedLabels(experiment)
