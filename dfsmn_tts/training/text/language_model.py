"""Trains the FSMN language model on sentences of any language."""

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from dfsmn_tts.models import LanguageModel
from dfsmn_tts.text.disambiguation import FEATURES, Item
from dfsmn_tts.training.optimisers import adamw, one_cycle

Sentences = Sequence[Sequence[Item]]

_STEPS, _BATCH = 32, 24


class Pretraining:
    """An item's first feature is the word to predict. Words seen once count as one unknown word."""

    def __init__(self, sentences: Sentences, features: Mapping[str, int], size: int) -> None:
        counts = Counter(item[0] for sentence in sentences for item in sentence)
        known = [word for word, count in counts.items() if count > 1]
        self.words = {word: number for number, word in enumerate(known, 1)}
        self._features = features
        self._training = self._rows(sentences)
        torch.manual_seed(0)
        word_counts = self._training[1].flatten().bincount(minlength=len(known) + 1) + 1
        self.model = LanguageModel(len(features) + 1, size, word_counts)

    def fit(self, epochs: int, samples: int | None) -> float:
        """Returns the seconds that a step took."""
        items, following = self._training
        steps = epochs * -(-len(items) // _BATCH)
        optimiser = adamw(self.model.parameters(), 8e-3, 0.1)
        schedule, started = one_cycle(optimiser, steps), time.process_time()
        self.model.train()
        for _ in range(epochs):
            for rows in torch.randperm(len(items)).split(_BATCH):
                optimiser.zero_grad()
                self.model(items[rows], following[rows], samples).backward()
                optimiser.step()
                schedule.step()
        return (time.process_time() - started) / steps

    @torch.no_grad()
    def perplexity(self, sentences: Sentences) -> float:
        """Always with the full softmax."""
        self.model.eval()
        items, following = self._rows(sentences)
        batches = zip(items.split(_BATCH), following.split(_BATCH), strict=True)
        return math.exp(
            sum(float(self.model(*batch)) * len(batch[0]) for batch in batches) / len(items)
        )

    def _rows(self, sentences: Sentences) -> tuple[Tensor, Tensor]:
        """The running text in rows of `_STEPS` items, and the word after each."""
        items = [item for sentence in sentences for item in sentence]
        padded = ([*item, *[""] * (FEATURES - len(item))] for item in items)
        numbers = torch.tensor([[self._features.get(name, 0) for name in item] for item in padded])
        words = torch.tensor([self.words.get(item[0], 0) for item in items])
        end = (len(items) - 1) // _STEPS * _STEPS
        return numbers[:end].view(-1, _STEPS, FEATURES), words[1 : end + 1].view(-1, _STEPS)
