"""Gathers what the runs of a comparison left, and writes its table and report."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.comparison import html_report, plots
from dfsmn_tts.evaluation import tables
from dfsmn_tts.evaluation.speed import processor
from dfsmn_tts.files import write_bytes, write_text
from dfsmn_tts.models import MemoryBlock
from dfsmn_tts.training import trained
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.data.storage import file_name
from dfsmn_tts.training.experiment import Experiment

_SENTENCES = 4
_COLUMNS = (
    *("model", "seeds", "params", "mcd_db", "mcd_range", "f0_rmse_hz", "f0_corr", "vuv_pct"),
    *("bap_db", "lookahead_ms", "text_ahead_phones", "first_audio_ms", "xrt", "train_s", "epochs"),
    *("learning_rate", "dropout"),
)
_SCHEDULES = {
    "Trained until validation stopped improving": 1,
    "Trained for a set number of epochs, which may be short of convergence": 0,
}


def write_reports(
    rows: Sequence[tables.Row], runs: Sequence[Experiment], shared: Experiment
) -> None:
    """Curves, filters and audio come from the `runs`, which may be fewer than the rows."""
    examples, out, curves = Examples(shared), shared.out, [row for row in rows if "curve" in row]
    firsts: dict[str, Experiment] = {}
    for run in runs:
        firsts.setdefault(run.config.label, run)
    means = tables.mean_over_seeds(rows)
    by_schedule = {
        title: own
        for title, converged in _SCHEDULES.items()
        if (own := [row for row in means if row["converged"] == converged])
    }
    filters = {name: found for name, run in firsts.items() if (found := _filters(run, examples))}
    figures = {
        "trade_offs": plots.trade_offs(means),
        "lookahead": plots.lookahead(means),
        **({"learning_curves": plots.learning_curves(curves, means)} if curves else {}),
        **({"memory_filters": plots.memory_filters(filters)} if filters else {}),
    }
    test = [examples.records[number] for number in examples.numbers("test")]
    method = (
        f"Scores are on the test sentences ({len(test)}) with natural durations, silence left out, "
        "frames pooled and no post-filter, as means over the seeds. Each model keeps its best "
        f"epoch on validation. Speeds are on one thread of {processor()}, in ONNX Runtime."
    )
    if len(runs) < len(rows):
        method += (
            " Rows that were finished earlier are timed here with untrained weights, but their "
            "training seconds are from the computer that trained them."
        )
    sentences = [
        (
            row.text,
            {
                name: run.synthesized / "source_filter" / file_name(row.id, ".wav")
                for name, run in firsts.items()
            },
        )
        for row in test[: _SENTENCES if runs else 0]
    ]
    for name, image in figures.items():
        write_bytes(out / f"{name}.png", image)
    images = "".join(f"\n![{name.replace('_', ' ')}]({name}.png)\n" for name in figures)
    cells = {title: tables.formatted(own, _COLUMNS) for title, own in by_schedule.items()}
    sections = "".join(f"\n## {title}\n\n{tables.markdown(*own)}" for title, own in cells.items())
    write_text(out / "RESULTS.md", f"# Comparison\n\n{method}\n{sections}{images}")
    write_text(out / "report.html", html_report.page(method, cells, figures, sentences))


def _filters(run: Experiment, examples: Examples) -> list[tuple[NDArray, NDArray]]:
    """For each memory block: its taps' offsets in ms, and their size over the channels."""
    model = trained.load(run, examples)[0].acoustic
    step_ms = 1000 * examples.spec.period_s * model.frames_per_step
    return [
        (
            step_ms * np.array(block.offsets),
            block.weight.detach()[:, 0, :, 0].square().mean(0).sqrt().numpy(),
        )
        for block in model.decoder.modules()
        if isinstance(block, MemoryBlock)
    ]
