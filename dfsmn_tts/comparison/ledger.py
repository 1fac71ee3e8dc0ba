"""A comparison's results and trials, each with a hash of its settings, so none is trained twice."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.evaluation.tables import COLUMNS, Row, results_csv
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.storage import fingerprint

_EXTRA_COLUMNS = ("dropout", "converged", "settings")
_TRIALS_FILE = "trials.csv"
_TRIAL_NUMBERS = ("learning_rate", "dropout", "epochs", "valid_loss")


def settings_of(config: Config, *more: object) -> str:
    """A hash of all that a run's scores depend on, but for the computer. `more` has the data."""
    train = replace(config.train, accelerator="auto", precision="auto")
    own = config.model, config.lookahead_ms, train, config.vocoder, config.export
    return "s" + fingerprint(own, *more)  # no spreadsheet's number


def read_finished(path: Path) -> dict[str, Row]:
    """By their settings. A row without those cannot be matched to a run, and is passed over."""
    numbers = [name for name in [*COLUMNS, "dropout"] if name != "model"]
    return {row["settings"]: row for row in _read(path, numbers, ("seed", "converged"))}


def write_results(path: Path, rows: Sequence[Row]) -> None:
    write_text(path, results_csv(rows, _EXTRA_COLUMNS))


class TrialLedger:
    """Goes on from the folder's own trials, and those beside `earlier`, a `results.csv`."""

    def __init__(self, folder: Path, earlier: Path | None, data: str) -> None:
        self._path, self._data = folder / _TRIALS_FILE, data
        self._rows: dict[str, Row] = {}
        paths = [earlier.with_name(_TRIALS_FILE), self._path] if earlier else [self._path]
        for path in filter(Path.exists, paths):
            self._rows |= {row["settings"]: row for row in _read(path, _TRIAL_NUMBERS, ["epochs"])}

    def loss(self, config: Config) -> float | None:
        row = self._rows.get(settings_of(config, self._data))
        return row["valid_loss"] if row else None

    def record(self, family: str, config: Config, losses: Sequence[float]) -> None:
        settings, dropout = settings_of(config, self._data), config.model.decoder.get("dropout", 0)
        numbers = config.train.learning_rate, dropout, len(losses), round(min(losses), 6)
        row = {"family": family, **dict(zip(_TRIAL_NUMBERS, numbers, strict=True))}
        self._rows[settings] = row | {"settings": settings}
        text = io.StringIO()
        writer = csv.DictWriter(
            text, [*row, "settings"], extrasaction="ignore", lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows(self._rows.values())
        write_text(self._path, text.getvalue())


def _read(path: Path, numbers: Sequence[str], whole: Sequence[str]) -> Iterator[Row]:
    reader = csv.DictReader(io.StringIO(read_text(path), newline=""))
    for cells in filter(lambda cells: cells.get("settings"), reader):
        try:
            parsed = {name: float(cells[name]) for name in numbers}
            parsed |= {name: int(cells[name]) for name in whole}
        except (KeyError, TypeError, ValueError) as error:
            raise ConfigError(f"{path}, line {reader.line_num}: bad cell ({error})") from None
        yield cells | parsed
