"""Rows of results as Markdown and CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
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
    "voice_mb": ("voice MB", ".2f"),
}
"""The columns of `results.csv`, each with its heading and its number format."""


def markdown(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = [[str(cell).replace("|", "\\|") for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def results_markdown(rows: Sequence[Row], columns: Sequence[str]) -> str:
    cells = [[format(row[name], COLUMNS[name][1]) for name in columns] for row in rows]
    return markdown([COLUMNS[name][0] for name in columns], cells)


def results_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in rows:
        writer.writerow(format(row[name], form.lstrip(",")) for name, (_, form) in COLUMNS.items())
    return text.getvalue()
