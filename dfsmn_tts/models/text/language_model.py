"""An FSMN language model, whose embeddings can start a memory network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dfsmn_tts.models.fsmn import DFSMN
from dfsmn_tts.models.text.memory_network import ItemEmbedding


class LanguageModel(nn.Module):
    """Predicts each next word from the features of the words so far."""

    frequencies: Tensor

    def __init__(self, features: int, size: int, word_counts: Tensor) -> None:
        super().__init__()
        self.items = ItemEmbedding(features, size)
        self.network = DFSMN(
            size, 64, 192, 64, 2, lookback_order=6, lookahead_order=0, layer_norm=True, dropout=0.1
        )
        self.words = nn.Linear(64, len(word_counts))
        self.register_buffer("frequencies", word_counts / word_counts.sum())
        with torch.no_grad():
            self.words.bias.copy_(self.frequencies.log())

    def forward(self, items: Tensor, following: Tensor, samples: int | None = None) -> Tensor:
        """The mean loss in nats for items [batch, steps, features] and words [batch, steps].

        With `samples`, the softmax is over the target and that many draws (Jean et al., 2015),
        each logit lowered by the log of its word's chance of being drawn.
        """
        hidden, targets = self.network(self.items(items)).flatten(0, 1), following.flatten()
        if samples is None:
            return functional.cross_entropy(self.words(hidden), targets)
        proposal = self.frequencies**0.75
        drawn = torch.multinomial(proposal, samples, replacement=True).unique()
        words = torch.cat([targets, drawn])
        weights = functional.embedding(words, self.words.weight)
        chances = -torch.expm1(samples * torch.log1p(-proposal[words] / proposal.sum()))
        biases = self.words.bias[words] - chances.log()
        count = len(targets)
        right = (hidden * weights[:count]).sum(dim=-1, keepdim=True) + biases[:count, None]
        others = functional.linear(hidden, weights[count:], biases[count:])
        others = others.masked_fill(targets[:, None] == drawn, -torch.inf)
        return -torch.cat([right, others], dim=1).log_softmax(dim=1)[:, 0].mean()
