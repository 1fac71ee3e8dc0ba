"""Trains several models and seeds on shared features, and reports on them together."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dfsmn_tts.comparison.ledger import TrialLedger, read_finished, settings_of, write_results
from dfsmn_tts.comparison.pool import run_in, train_all
from dfsmn_tts.comparison.report import write_reports
from dfsmn_tts.comparison.search import Choice, choose, family, trial
from dfsmn_tts.comparison.timing import speeds_by_model
from dfsmn_tts.errors import ConfigError, TrainingError
from dfsmn_tts.evaluation.tables import Row
from dfsmn_tts.training import pipeline
from dfsmn_tts.training.config import Config, load_config
from dfsmn_tts.training.data.clips import read_clip_list
from dfsmn_tts.training.data.storage import fingerprint, read_json
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.networks import check_model
from dfsmn_tts.training.pipeline import EVALUATE, TRAIN
from dfsmn_tts.training.stages.evaluate import evaluate

# The same precision for all, since only matrix products are quantised; and the models alone.
FAIR = ("export.int8=false", "vocoder.steps=0", "train.start_from=none")


class _Row(NamedTuple):
    config: Config
    is_tuned: bool
    """Whether it takes its family's choice of learning rate and dropout."""


def compare(corpus: Path, out: Path, overrides: Sequence[str], options: Mapping[str, str]) -> None:
    shared = Experiment(load_config([*FAIR, *overrides], options), corpus, out / "data", out)
    planned = list(_rows(shared.config, overrides, options))
    earlier = Path(name) if (name := shared.config.compare.finished) else None
    taken = read_finished(earlier) if earlier else {}
    with pipeline.locked(out):
        pipeline.run_stages(shared, 0, pipeline.LAST_DATA_STAGE)
        data = _data_fingerprint(shared)
        rows = {_settings(row, data): row for row in planned}
        results = {
            key: {**taken[key], "model": rows[key].config.label} for key in rows if key in taken
        }
        runs = _runs(shared, rows, results, TrialLedger(out, earlier, data))
        keys, failures = {run.out: key for key, run in runs.items()}, []

        def in_order() -> list[Row]:
            return [results[key] for key in rows if key in results]

        def record(run: Experiment) -> None:
            results[keys[run.out]] = read_json(run.scores_file) | {
                "dropout": run.config.model.decoder.get("dropout", 0),
                "converged": int(run.config.train.patience is not None),
                "settings": keys[run.out],
            }

        for run, failure in train_all(shared, list(runs.values()), EVALUATE):
            if failure:
                failures.append(f"{run.out.name}: {failure}")
            else:
                record(run)
                write_results(out / "results.csv", in_order())
        trained_here = [run for key, run in runs.items() if key in results]
        for run in trained_here:  # again, since its own report was timed beside other runs
            evaluate(run)
        speeds = speeds_by_model((rows[key].config for key in results), trained_here, shared)
        results = {key: {**row, **speeds[rows[key].config.label]} for key, row in results.items()}
        if results:
            write_results(out / "results.csv", in_order())
            write_reports(in_order(), trained_here, shared)
        if failures:
            raise TrainingError("; ".join(failures))


def _data_fingerprint(shared: Experiment) -> str:
    clips = [(each.clip.text, each.digest, each.split) for each in read_clip_list(shared).clips]
    config, lexicon = shared.config, shared.config.corpus.lexicon
    return fingerprint(clips, config.features, config.align, lexicon and Path(lexicon))


def _settings(row: _Row, data: str) -> str:
    search = row.config.compare
    trials = search.learning_rates, search.rate_extensions, search.dropouts, search.probe_epochs
    return settings_of(row.config, data, row.is_tuned and trials)


def _runs(
    shared: Experiment, rows: Mapping[str, _Row], finished: Mapping[str, Row], ledger: TrialLedger
) -> dict[str, Experiment]:
    """For the unfinished rows. A finished one as long as its family's first settles its choice."""
    firsts: dict[str, Config] = {}
    choices: dict[str, Choice] = {}
    for key, (config, is_tuned) in rows.items():
        if is_tuned:
            firsts.setdefault(family(config), config)
        if is_tuned and key in finished and _are_as_long(config, firsts[family(config)]):
            search, row = config.compare, finished[key]
            rate = row["learning_rate"] if search.learning_rates else None
            choices[family(config)] = Choice(rate, row["dropout"] if search.dropouts else None)
    unchosen = {name: firsts[name] for name in firsts if name not in choices}
    choices |= choose(shared, unchosen, ledger)
    runs = {}
    for key, (config, is_tuned) in rows.items():
        if key not in finished:
            choice = choices[family(config)] if is_tuned else Choice()
            if is_tuned and not _are_as_long(config, firsts[family(config)]):
                choice = choice._replace(dropout=None)  # the best depends on the training's length
            name = f"{config.label}-seed{config.train.seed}"
            runs[key] = run_in(shared, choice.applied_to(config), "runs", name)
            _take_over(trial(shared, config, choice), runs[key])
    return runs


def _are_as_long(one: Config, other: Config) -> bool:
    return (one.train.epochs, one.train.patience) == (other.train.epochs, other.train.patience)


def _take_over(tried: Experiment, run: Experiment) -> None:
    """A family's best trial at full length has the very settings of its first row."""
    if pipeline.is_finished(tried, TRAIN, TRAIN) and not run.out.exists():
        run.out.parent.mkdir(exist_ok=True)
        tried.out.rename(run.out)


def _rows(shared: Config, overrides: Sequence[str], options: Mapping[str, str]) -> Iterator[_Row]:
    settings, labels = shared.compare, set()
    if not settings.models or not settings.seeds:
        raise ConfigError("compare.models and compare.seeds must not be empty")
    for entry in dict.fromkeys(settings.models):
        name, *own = entry.split() or [""]
        repeated = settings.repeated is None or entry in settings.repeated
        for seed in dict.fromkeys(settings.seeds if repeated else settings.seeds[:1]):
            config = load_config(
                [*FAIR, *overrides, f"model={name}", *own, f"train.seed={seed}"], options
            )
            check_model(config)
            if _data_settings(config) != _data_settings(shared):
                raise ConfigError(
                    f"{entry!r}: the models share their corpus, features and alignments"
                )
            if (config.label, seed) in labels:
                raise ConfigError(f"{entry!r}: another row is named {config.label}; set model.name")
            labels.add((config.label, seed))
            yield _Row(config, not any(each.startswith("train.learning_rate=") for each in own))


def _data_settings(config: Config) -> tuple[object, ...]:
    return config.corpus, config.features, config.align
