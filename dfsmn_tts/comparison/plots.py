"""The figures of a comparison, as PNG."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray

from dfsmn_tts.evaluation.tables import Row

_MCD = "MCD, dB (lower is better)"
_PANELS_ACROSS = 4


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()


def _plain(name: str) -> str:
    return name.replace("$", r"\$")  # or matplotlib would read it as mathematics


def trade_offs(rows: Sequence[Row]) -> bytes:
    figure = Figure((12, 4.5), layout="constrained")
    rows = [row for row in rows if "@" not in row["model"]] or rows
    sides = (("params", 1e6, "million weights"), ("xrt", 1, "times real time"))
    for axes, (column, unit, label) in zip(figure.subplots(1, 2, sharey=True), sides, strict=True):
        for row in rows:
            point = (row[column] / unit, row["mcd_db"])
            family = 2 if row["model"].startswith("default") else int("fsmn" not in row["model"])
            axes.plot(*point, "o", color=f"C{family}")
            axes.annotate(
                _plain(row["model"]), point, (4, 4), textcoords="offset points", fontsize=8
            )
        axes.set(xscale="log", xlabel=label, ylabel=_MCD)
        axes.margins(0.12)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")
        axes.grid(alpha=0.3, which="both")
    return _png(figure)


def lookahead(rows: Sequence[Row]) -> bytes:
    """A line for each model that was swept, or else all models. Unlimited lookahead is a level."""
    figure, series = Figure((12, 4.5), layout="constrained"), defaultdict(list)
    for row in sorted(rows, key=lambda row: row["lookahead_ms"]):
        series[row["model"].partition("@")[0]].append(row)
    swept = any(len(line) > 1 for line in series.values())
    sides = (("mcd_db", _MCD), ("first_audio_ms", "time to first audio, ms"))
    for axes, (column, label) in zip(figure.subplots(1, 2), sides, strict=True):
        for number, (name, line) in enumerate(series.items()):
            style = {"label": _plain(name), "color": f"C{number}"}
            if math.isinf(line[0]["lookahead_ms"]):
                axes.axhline(
                    line[0][column],
                    linestyle="--",
                    **style | {"label": _plain(f"{name} (unlimited)")},
                )
            elif len(line) > 1 or not swept:
                axes.plot(
                    [row["lookahead_ms"] for row in line],
                    [row[column] for row in line],
                    "o-",
                    **style,
                )
        axes.set(xlabel="lookahead, ms", ylabel=label)
        axes.grid(alpha=0.3)
    axes.legend(fontsize=8)
    return _png(figure)


def learning_curves(rows: Sequence[Row]) -> bytes:
    figure = Figure((12, 4.5), layout="constrained")
    axes, names = figure.subplots(), list(dict.fromkeys(row["model"] for row in rows))
    for row in rows:
        number = names.index(row["model"])
        mcd = [point["valid/mcd_db"] for point in row["curve"]]
        is_first = row is next(other for other in rows if other["model"] == row["model"])
        label = _plain(row["model"]) if is_first else None
        style = ("-", "--", ":", "-.")[number // 10 % 4]
        axes.plot(np.arange(len(mcd)) + 1, mcd, style, color=f"C{number}", label=label)
    axes.set(xlabel="epoch", ylabel=f"validation {_MCD}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize=8, ncols=1 + len(names) // 20)
    return _png(figure)


def memory_filters(models: Mapping[str, Sequence[tuple[NDArray, NDArray]]]) -> bytes:
    across = min(_PANELS_ACROSS, len(models))
    down = -(-len(models) // across)
    figure = Figure((12, 0.5 + 2.6 * down), layout="constrained")
    figure.suptitle(
        "Root mean square of each memory tap; lighter lines are later blocks", fontsize=10
    )
    for number, (name, blocks) in enumerate(models.items(), 1):
        axes = figure.add_subplot(down, across, number, title=_plain(name), xlabel="offset, ms")
        for depth, (offsets_ms, sizes) in enumerate(blocks):
            axes.plot(offsets_ms, sizes, ".-", color=colormaps["viridis"](depth / len(blocks)))
        axes.set_ylim(bottom=0)
    return _png(figure)
