"""Trains and exports a chooser of readings, for any language."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from dfsmn_tts.files import write_bytes, write_text
from dfsmn_tts.models.text import memory_network as networks
from dfsmn_tts.text.disambiguation import REACH, Item, Question, encode
from dfsmn_tts.training.graphs import halve_tables, to_onnx
from dfsmn_tts.training.optimisers import adamw, one_cycle
from dfsmn_tts.training.text.language_model import Pretraining

Readings = Mapping[str, Mapping[str, str]]
"""Each target's readings, with the class of each."""

_BATCH = 128
_POSITIONS = 2 * REACH + 1
_WIDE_WEIGHTS = 200_003
SAMPLES = 256


class Case(NamedTuple):
    target: str
    reading: str
    question: Question
    sentence: Sequence[Item]


class Design(NamedTuple):
    form: str
    """`additive`, `adjacent`, `layer-wise`, `logistic` or `wide and deep`."""
    hops: int = 1
    pretrained: bool = False
    epochs: int = 10
    smoothing: float = 0.0
    """Of the labels. It keeps scores modest, so that other evidence can outweigh them."""
    feature_dropout: float = 0.1
    weight_decay: float = 0.1


def folds[Row](rows: Sequence[Row], count: int) -> Iterator[tuple[list[Row], Sequence[Row]]]:
    """For cross-validation: the rows to train on, and the rest."""
    for fold in range(count):
        yield [row for n, row in enumerate(rows) if n % count != fold], rows[fold::count]


class Lesson:
    """The training cases of one fold. Its designs share one vocabulary and one language model."""

    def __init__(
        self, readings: Readings, cases: Sequence[Case], features: int = 6000, size: int = 32
    ) -> None:
        self._cases, self.size = cases, size
        counts = Counter(name for case in cases for item in case.sentence for name in item)
        self.features = {name: n for n, (name, _) in enumerate(counts.most_common(features), 1)}
        pairs = [(target, reading) for target in readings for reading in readings[target]]
        self.outputs: dict[str, dict[str, int]] = {target: {} for target in readings}
        for number, (target, reading) in enumerate(pairs):
            self.outputs[target][reading] = number
        kinds = [readings[target][reading] for target, reading in pairs]
        self._classes = torch.from_numpy(np.unique(kinds, return_inverse=True)[1])

    def pretraining(self) -> Pretraining:
        return Pretraining([case.sentence for case in self._cases], self.features, self.size)

    @cached_property
    def _embeddings(self) -> Tensor:
        pretraining = self.pretraining()
        pretraining.fit(epochs=8, samples=SAMPLES)
        return pretraining.model.items.weight.detach()

    def train(self, design: Design) -> nn.Module:
        embeddings = self._embeddings if design.pretrained else None
        torch.manual_seed(0)
        model = self._build(design)
        for module in model.modules():
            if embeddings is not None and isinstance(module, networks.ItemEmbedding):
                module.weight.data.copy_(embeddings)
        context, candidates, real, answers = self._tensors
        right = nn.functional.one_hot(answers, real.shape[1]).float()
        wanted = right.lerp(real / real.sum(dim=1, keepdim=True), design.smoothing)
        rate = 3e-2 if design.form == "logistic" else 1e-2
        optimiser = adamw(model.parameters(), rate, design.weight_decay)
        schedule = one_cycle(optimiser, design.epochs * -(-len(context) // _BATCH))
        for _ in range(design.epochs):
            for rows in torch.randperm(len(context)).split(_BATCH):
                seen = context[rows] * (torch.rand(context[rows].shape) > design.feature_dropout)
                scores = model(seen, candidates[rows]).masked_fill(~real[rows], -1e4)
                optimiser.zero_grad()
                nn.functional.cross_entropy(scores, wanted[rows]).backward()
                optimiser.step()
                schedule.step()
        return model.eval()

    def export(self, model: nn.Module, folder: Path) -> None:
        """Writes what `text.disambiguation.Disambiguator` reads."""
        context, candidates = (tensor[:1] for tensor in self._tensors[:2])
        inputs = {"context": (context, []), "candidates": (candidates, [1])}
        graph = to_onnx(model, nn.Module.__call__, inputs, ["scores"])
        halve_tables(graph)
        onnx.helper.set_model_props(graph, {"features": "\n".join(self.features)})
        folder.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / "model.onnx", graph.SerializeToString())
        write_text(
            folder / "readings.json", json.dumps(self.outputs, indent=0, ensure_ascii=False) + "\n"
        )

    @cached_property
    def _tensors(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The contexts, the candidates with padding, which of those are real, and the answers."""
        options = [self.outputs[case.target] for case in self._cases]
        numbers = [torch.tensor(list(option.values())) for option in options]
        candidates = nn.utils.rnn.pad_sequence(numbers, batch_first=True, padding_value=-1)
        context = np.stack([encode(case.question, self.features) for case in self._cases])
        answers = [
            list(o).index(case.reading) for o, case in zip(options, self._cases, strict=True)
        ]
        return (
            torch.from_numpy(context),
            candidates.clamp(min=0),
            candidates >= 0,
            torch.tensor(answers),
        )

    def _build(self, design: Design) -> nn.Module:
        if design.form == "logistic":
            return networks.LogisticRegression(_POSITIONS, self._classes)
        sizes = (len(self.features) + 1, _POSITIONS, self._classes, self.size, design.hops, 0.2)
        if design.form == "wide and deep":
            wide = networks.LogisticRegression(_POSITIONS, self._classes, _WIDE_WEIGHTS)
            return networks.WideAndDeep(wide, networks.AdditiveMemoryNetwork(*sizes))
        if design.form == "additive":
            return networks.AdditiveMemoryNetwork(*sizes)
        return networks.EndToEndMemoryNetwork(*sizes, adjacent=design.form == "adjacent")
