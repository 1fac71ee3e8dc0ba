"""The figures of a comparison, as PNG."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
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


def _styles(rows: Sequence[Row]) -> dict[str, dict[str, Any]]:
    """A model looks the same in every plot, at any lookahead. Short rows have hollow marks."""
    names, mixed = dict.fromkeys(map(_unswept, rows)), len({row["converged"] for row in rows}) > 1
    own = {
        name: {"color": f"C{number % 10}", "marker": "os^Dv"[number // 10 % 5]}
        for number, name in enumerate(names)
    }
    short = {"fillstyle": "none"} if mixed else {}
    return {row["model"]: own[_unswept(row)] | ({} if row["converged"] else short) for row in rows}


def _unswept(row: Row) -> str:
    name: str = row["model"]
    return name.partition("@")[0]


def trade_offs(rows: Sequence[Row]) -> bytes:
    figure, styles = Figure((12, 5), layout="constrained"), _styles(rows)
    rows = [row for row in rows if "@" not in row["model"]] or rows
    sides = (
        ("params", 1e6, "million weights (fewer is better)"),
        ("xrt", 1, "times real time (more is better)"),
    )
    for axes, (column, unit, label) in zip(figure.subplots(1, 2, sharey=True), sides, strict=True):
        for row in rows:
            style = styles[row["model"]] | {"label": _plain(row["model"])}
            axes.plot(row[column] / unit, row["mcd_db"], linestyle="", **style)
        axes.set(xscale="log", xlabel=label, ylabel=_MCD)
        axes.margins(0.12)
        _label_plainly(axes.xaxis)
        axes.grid(alpha=0.3, which="both")
    _legend(figure, axes)
    return _png(figure)


def _label_plainly(logarithmic: Axis) -> None:
    logarithmic.set_major_formatter("{x:g}")
    logarithmic.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")


def _legend(figure: Figure, axes: Axes) -> None:
    lines, names = axes.get_legend_handles_labels()
    short = any(isinstance(line, Line2D) and line.get_fillstyle() == "none" for line in lines)
    figure.legend(
        lines,
        names,
        loc="outside right upper",
        fontsize=8,
        handlelength=4,
        ncols=1 + len(names) // 25,
        title="hollow marks and dotted\nlevels: not converged" if short else None,
        title_fontsize=8,
    )


def lookahead(rows: Sequence[Row]) -> bytes:
    """A line for each swept model, and a point for any other. Unlimited lookahead is a level."""
    figure, series = Figure((12, 4.5), layout="constrained"), defaultdict(list)
    for row in sorted(rows, key=lambda row: row["lookahead_ms"]):
        series[_unswept(row), row["converged"]].append(row)  # no line joins two schedules
    styles = _styles(rows)
    any_converged = any(row["converged"] for row in rows)
    sides = (("mcd_db", _MCD), ("first_audio_ms", "time to first audio, ms (lower is better)"))
    for axes, (column, label) in zip(figure.subplots(1, 2), sides, strict=True):
        for (name, converged), line in series.items():
            style = styles[line[0]["model"]] | {"label": _plain(name)}
            if math.isinf(line[0]["lookahead_ms"]):
                axes.axhline(
                    line[0][column],
                    linestyle=":" if "fillstyle" in style else "--",
                    **style | {"label": _plain(f"{name} (unlimited)"), "marker": ""},
                )
            # Beside converged rows, the short ones that were not swept would only crowd the plot.
            elif converged or not any_converged or any("@" in row["model"] for row in line):
                axes.plot(
                    [row["lookahead_ms"] for row in line],
                    [row[column] for row in line],
                    linestyle="-" if len(line) > 1 else "",
                    **style,
                )
        axes.set(xlabel="lookahead, ms", ylabel=label)
        axes.grid(alpha=0.3)
    waits = [row["first_audio_ms"] for row in rows]
    if max(waits) > 10 * min(waits):  # or one that waits for the sentence would flatten the others
        axes.set_yscale("log")
        _label_plainly(axes.yaxis)
    _legend(figure, axes)
    return _png(figure)


def learning_curves(rows: Sequence[Row], all_models: Sequence[Row]) -> bytes:
    figure, styles = Figure((12, 4.5), layout="constrained"), _styles(all_models)
    axes = figure.subplots()
    sweep = sorted({row["lookahead_ms"] for row in rows if "@" in row["model"]})
    for row in rows:
        mcd = [point["valid/mcd_db"] for point in row["curve"]]
        is_first = row is next(other for other in rows if other["model"] == row["model"])
        label = _plain(row["model"]) if is_first else None
        style = dict(styles[row["model"]])
        if "@" in row["model"]:  # they share their model's colour, so longer dashes look further
            style["dashes"] = 1 + 3 * sweep.index(row["lookahead_ms"]), 2
        axes.plot(np.arange(len(mcd)) + 1, mcd, markersize=3, label=label, **style)
    axes.set(xlabel="epoch", ylabel=f"validation {_MCD}")
    axes.grid(alpha=0.3)
    _legend(figure, axes)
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
