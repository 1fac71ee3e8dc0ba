"""Gives each family of models the same trials of learning rate and dropout, on validation."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from dfsmn_tts.comparison.pool import run_in, train_all
from dfsmn_tts.training.checkpoints import read_tensors
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.pipeline import TRAIN


class Choice(NamedTuple):
    """`None` leaves a model's own."""

    learning_rate: float | None = None
    dropout: float | None = None

    def applied_to(self, config: Config) -> Config:
        train, model = config.train, config.model
        if self.learning_rate:
            train = replace(train, learning_rate=self.learning_rate)
        if self.dropout is not None:
            model = replace(model, decoder=model.decoder | {"dropout": self.dropout})
        return replace(config, train=train, model=model)


def family(config: Config) -> str:
    kind = config.model.decoder["kind"]
    if "fsmn" in kind:
        kind = "fsmn"
    elif "lstm" in kind or kind == "gru":
        kind = "lstm"
    return f"{kind}_two_rate" if config.model.encoder else kind


def choose(shared: Experiment, models: Mapping[str, Config]) -> dict[str, Choice]:
    """`models` has the one that stands for each family."""
    settings = shared.config.compare
    rates = _Trials(shared, {name: _shortened(config) for name, config in models.items()})
    rates.run((name, Choice(rate)) for name in models for rate in settings.learning_rates)
    for _ in range(settings.rate_extensions):
        rates.run((name, Choice(rate)) for name in models for rate in rates.beyond_edge(name))
    if not settings.dropouts:
        return {name: rates.best(name) for name in models}
    # At full length: dropout gains nothing until a model begins to overfit.
    dropouts = _Trials(shared, models)
    dropouts.run(
        (name, rates.best(name)._replace(dropout=dropout))
        for name in models
        for dropout in settings.dropouts
    )
    return {name: dropouts.best(name) for name in models}


def _shortened(config: Config) -> Config:
    train = replace(config.train, epochs=config.compare.probe_epochs, patience=None)
    return replace(config, train=train)


class _Trials:
    def __init__(self, shared: Experiment, models: Mapping[str, Config]) -> None:
        self._shared, self._models = shared, models
        self._losses: dict[str, dict[Choice, float]] = {name: {} for name in models}

    def run(self, wanted: Iterable[tuple[str, Choice]]) -> None:
        runs = {key: self._trial(*key) for key in wanted}
        failed = [run for run, why in train_all(self._shared, list(runs.values()), TRAIN) if why]
        for (name, choice), run in runs.items():
            curve = [] if run in failed else read_tensors(run.model_file)["curve"]
            losses = (point["valid/acoustic_loss"] for point in curve)
            self._losses[name][choice] = min(losses, default=math.inf)

    def best(self, name: str) -> Choice:
        finite = {choice: loss for choice, loss in self._losses[name].items() if loss < math.inf}
        return min(finite, key=finite.__getitem__, default=Choice())

    def beyond_edge(self, name: str) -> list[float]:
        if not (best := self.best(name).learning_rate):
            return []
        rates = [choice.learning_rate or best for choice in self._losses[name]]
        return [best * step for step, edge in ((0.5, min), (2, max)) if best == edge(rates)]

    def _trial(self, name: str, choice: Choice) -> Experiment:
        label = "-".join([name, *(f"{value:g}" for value in choice if value is not None)])
        return run_in(self._shared, choice.applied_to(self._models[name]), "trials", label)
