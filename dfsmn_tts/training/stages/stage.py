"""What the pipeline knows of a stage."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.training.experiment import Experiment


class Stage(NamedTuple):
    name: str
    version: int
    """Of what it writes. Raise it when that changes, and no experiment will reuse the old."""
    run: Callable[[Experiment], None]
    """It imports torch itself, if at all, since that takes seconds."""
    reads: Callable[[Experiment], Sequence[object]]
    """The settings and the files that it depends on."""
    writes: Callable[[Experiment], Sequence[Path]]
    always: bool = False
    """For a stage that is quick, and that looks for changes outside the experiment."""
