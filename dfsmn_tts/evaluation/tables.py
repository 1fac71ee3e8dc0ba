"""Rows of results as Markdown and CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

Row = Mapping[str, Any]

COLUMNS = {
    "model": ("model", ""),
    "seed": ("seed", ""),
    "params": ("weights", ",.0f"),
    "mcd_db": ("MCD dB", ".3f"),
    "f0_rmse_hz": ("F0 RMSE Hz", ".2f"),
    "f0_corr": ("F0 corr", ".3f"),
    "vuv_pct": ("V/UV %", ".2f"),
    "bap_db": ("BAP dB", ".2f"),
    "lookahead_ms": ("lookahead ms", ".0f"),
    "xrt": ("× real time", ".0f"),
    "train_s": ("training s", ".0f"),
    "duration_rmse_frames": ("duration RMSE, frames", ".2f"),
    "first_audio_ms": ("first audio ms", ".1f"),
    "text_ahead_phones": ("phones ahead", ".0f"),
    "text_xrt": ("from text, × real time", ".0f"),
    "vocoder_s": ("through the vocoder, s", ".0f"),
    "epochs": ("epochs", ".0f"),
    "learning_rate": ("learning rate", "g"),
    "voice_mb": ("voice MB", ".2f"),
}
"""The columns of `results.csv`, each with its heading and its number format."""
_OTHER_COLUMNS = {
    "seeds": ("seeds", ""),
    "dropout": ("dropout", "g"),
    "mcd_range": ("over seeds", ""),
    "float_mb": ("MB", ".1f"),
    "mmac_per_s": ("million multiply-adds a second of speech", ",.0f"),
    "train_xrt": ("training, × real time", ".1f"),
    "size_vs_blstm": ("size / BLSTM", ".2f"),
    "speed_vs_blstm": ("speed / BLSTM", ".1f"),
}


def markdown(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = [[str(cell).replace("|", "\\|") for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def formatted(rows: Sequence[Row], columns: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The headings and the cells."""
    headings, forms = zip(*((COLUMNS | _OTHER_COLUMNS)[name] for name in columns), strict=True)
    pairs = list(zip(columns, forms, strict=True))
    return list(headings), [[format(row[name], form) for name, form in pairs] for row in rows]


def results_markdown(rows: Sequence[Row], columns: Sequence[str]) -> str:
    return markdown(*formatted(rows, columns))


def mean_over_seeds(rows: Sequence[Row]) -> list[Row]:
    means: list[Row] = []
    for model in dict.fromkeys(row["model"] for row in rows):
        own = [row for row in rows if row["model"] == model]
        mcd = [row["mcd_db"] for row in own]
        numbers = {name: fmean(row[name] for row in own) for name in COLUMNS if name != "model"}
        spread = f"{min(mcd):.3f} to {max(mcd):.3f}" if len(own) > 1 else ""
        means.append({**own[0], "seeds": len(own), "mcd_range": spread, **numbers})
    return means


def results_csv(rows: Sequence[Row], extra_columns: Sequence[str] = ()) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*COLUMNS, *extra_columns])
    for row in rows:
        cells = [format(row[name], form.lstrip(",")) for name, (_, form) in COLUMNS.items()]
        # A spreadsheet would run a name that starts like a formula.
        if cells[0].startswith(("=", "+", "-", "@")):
            cells[0] = "'" + cells[0]
        writer.writerow([*cells, *(row[name] for name in extra_columns)])
    return text.getvalue()
