"""Gives each family of models the same trials of learning rate and dropout, on validation."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from dfsmn_tts.comparison.ledger import TrialLedger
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


def choose(
    shared: Experiment, models: Mapping[str, Config], ledger: TrialLedger
) -> dict[str, Choice]:
    """`models` has the one that stands for each family."""
    settings = shared.config.compare
    rates = _Trials(shared, {name: _shortened(config) for name, config in models.items()}, ledger)
    rates.run((name, Choice(rate)) for name in models for rate in settings.learning_rates)
    for _ in range(settings.rate_extensions):
        rates.run((name, Choice(rate)) for name in models for rate in rates.beyond_edge(name))
    if not settings.dropouts:
        return {name: rates.best(name) for name in models}
    # At full length: dropout gains nothing until a model begins to overfit.
    dropouts = _Trials(shared, models, ledger)
    dropouts.run(
        (name, rates.best(name)._replace(dropout=dropout))
        for name in models
        for dropout in settings.dropouts
    )
    return {name: dropouts.best(name) for name in models}


def trial(shared: Experiment, model: Config, choice: Choice) -> Experiment:
    label = "-".join([family(model), *(f"{value:g}" for value in choice if value is not None)])
    return run_in(shared, choice.applied_to(model), "trials", label)


def _shortened(config: Config) -> Config:
    train = replace(config.train, epochs=config.compare.probe_epochs, patience=None)
    return replace(config, train=train)


class _Trials:
    def __init__(
        self, shared: Experiment, models: Mapping[str, Config], ledger: TrialLedger
    ) -> None:
        self._shared, self._models, self._ledger = shared, models, ledger
        self._losses: dict[str, dict[Choice, float]] = {name: {} for name in models}

    def run(self, wanted: Iterable[tuple[str, Choice]]) -> None:
        ledger = self._ledger
        runs = {(name, c): trial(self._shared, self._models[name], c) for name, c in wanted}
        new = [run for run in runs.values() if ledger.loss(run.config) is None]
        for run, failure in train_all(self._shared, new, TRAIN):
            if not failure:
                losses = [p["valid/acoustic_loss"] for p in read_tensors(run.model_file)["curve"]]
                ledger.record(family(run.config), run.config, losses)
        for (name, choice), run in runs.items():
            loss = ledger.loss(run.config)
            self._losses[name][choice] = math.inf if loss is None else loss

    def best(self, name: str) -> Choice:
        finite = {choice: loss for choice, loss in self._losses[name].items() if loss < math.inf}
        return min(finite, key=finite.__getitem__, default=Choice())

    def beyond_edge(self, name: str) -> list[float]:
        if not (best := self.best(name).learning_rate):
            return []
        rates = [choice.learning_rate or best for choice in self._losses[name]]
        return [best * step for step, edge in ((0.5, min), (2, max)) if best == edge(rates)]
