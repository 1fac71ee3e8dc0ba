"""Compares our alignments with the labels in a corpus's `hts/` folder."""

from collections.abc import Iterator

from praatio import textgrid

from dfsmn_tts.corpus.hts import read_labels
from dfsmn_tts.evaluation.boundaries import Segments, boundary_agreement
from dfsmn_tts.text.words import PAUSE
from dfsmn_tts.training.data.storage import file_name
from dfsmn_tts.training.experiment import Experiment

_FESTIVAL_NAMES = {"ax": "ah", "axr": "er"}


def agreement_with_labels(experiment: Experiment) -> dict[str, float] | None:
    """`None` for a corpus without such labels."""
    pairs = list(_pairs(experiment))
    return boundary_agreement(pairs) if pairs else None


def _pairs(experiment: Experiment) -> Iterator[tuple[Segments, Segments]]:
    for labels in sorted(experiment.corpus.glob("hts/*.lab")):
        grid = experiment.textgrids / file_name(labels.stem, ".TextGrid")
        if not grid.exists():
            continue
        theirs: list[tuple[str, float]] = []
        for phone in read_labels(labels):
            name = PAUSE if phone.is_pause else _FESTIVAL_NAMES.get(phone.name, phone.name)
            if name == PAUSE and theirs and theirs[-1][0] == PAUSE:
                theirs.pop()
            theirs.append((name, phone.edges_s[-1]))
        ours = textgrid.openTextgrid(str(grid), False).getTier("phones").entries
        yield [(phone.label.lower(), phone.end) for phone in ours], theirs
