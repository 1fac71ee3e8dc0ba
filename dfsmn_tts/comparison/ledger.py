"""A comparison's `results.csv`. Each row names what it came from, so that none is trained twice."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.evaluation.tables import COLUMNS, Row, results_csv
from dfsmn_tts.files import read_text, write_text

_EXTRA_COLUMNS = ("dropout", "converged", "settings")


def read_finished(path: Path) -> dict[str, Row]:
    """By their settings. A row without those cannot be matched to a run, and is passed over."""
    rows: dict[str, Row] = {}
    reader = csv.DictReader(io.StringIO(read_text(path), newline=""))
    for cells in filter(lambda cells: cells.get("settings"), reader):
        try:
            row = {name: float(cells[name]) for name in [*COLUMNS, "dropout"][1:]}
            whole = {name: int(cells[name]) for name in ("seed", "converged")}
        except (KeyError, TypeError, ValueError) as error:
            raise ConfigError(f"{path}, line {reader.line_num}: bad cell ({error})") from None
        rows[cells["settings"]] = {**row, **whole, "settings": cells["settings"]}
    return rows


def write_results(path: Path, rows: Sequence[Row]) -> None:
    write_text(path, results_csv(rows, _EXTRA_COLUMNS))
