"""Where an experiment keeps its files."""

from dataclasses import dataclass
from pathlib import Path

from dfsmn_tts.cores import usable_cores
from dfsmn_tts.corpus.layouts import Choices
from dfsmn_tts.text import FrontEnd, language_tag, load_front_end
from dfsmn_tts.text.lexicon import Lexicon, load_lexicon
from dfsmn_tts.training.config import Config


@dataclass(frozen=True)
class Experiment:
    """Stages 0 to 3 write under `data`, which several models can share; the rest under `out`."""

    config: Config
    corpus: Path
    data: Path
    out: Path

    @property
    def jobs(self) -> int:
        return self.config.jobs or usable_cores()

    @property
    def choices(self) -> Choices:
        corpus = self.config.corpus
        return Choices(language_tag(corpus.language), corpus.speaker, corpus.text_column)

    @property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.config.corpus.lexicon)

    @property
    def front_end(self) -> FrontEnd:
        return load_front_end(self.config.corpus.language, self.lexicon)

    @property
    def clips_file(self) -> Path:
        return self.data / "corpus.json"

    @property
    def text_file(self) -> Path:
        return self.data / "text.jsonl"

    @property
    def features_file(self) -> Path:
        return self.data / "features.json"

    @property
    def examples_file(self) -> Path:
        return self.data / "examples.json"

    @property
    def textgrids(self) -> Path:
        return self.data / "textgrids"

    @property
    def model_file(self) -> Path:
        return self.out / "model.pt"

    @property
    def voice_file(self) -> Path:
        return self.out / "voice.dfsmn"

    @property
    def synthesized(self) -> Path:
        return self.out / "synthesized"

    @property
    def scores_file(self) -> Path:
        return self.out / "scores.json"

    @property
    def results_file(self) -> Path:
        return self.out / "RESULTS.md"
