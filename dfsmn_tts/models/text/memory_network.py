"""Networks that choose the reading of an ambiguous word or character from its context.

Each takes `context` [batch, positions, features], feature numbers with the target in the middle
and zero for none, and `candidates` [batch, readings]. It returns a score for each candidate.
Readings of one class, such as verbs, share what they learn.
"""

import torch
from torch import Tensor, nn

from dfsmn_tts.models.network import Dropout


class ItemEmbedding(nn.Embedding):
    """An item is the sum of its features."""

    def __init__(self, features: int, size: int) -> None:
        super().__init__(features, size, padding_idx=0)
        nn.init.normal_(self.weight[1:], std=0.1)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).sum(dim=-2)


class _Memory(nn.Module):
    """Embeds the context. Neither published form can tell left from right, so each signed
    position has a gain and an offset of its own."""

    def __init__(self, items: ItemEmbedding, positions: int, dropout: float) -> None:
        super().__init__()
        self.items, self.dropout = items, Dropout(dropout)
        distance = (torch.arange(positions) - positions // 2).abs()[:, None]
        near = torch.randn(positions, items.embedding_dim) * (distance <= 2)
        self.gain = nn.Parameter(0.5 + near)
        self.offset = nn.Parameter(0.1 * torch.randn(positions, items.embedding_dim))

    def forward(self, context: Tensor) -> Tensor:
        return self.dropout(self.items(context)) * self.gain + self.offset


class _Answer(nn.Module):
    classes: Tensor

    def __init__(self, classes: Tensor, size: int) -> None:
        super().__init__()
        self.register_buffer("classes", classes)
        self.own = nn.Parameter(torch.zeros(len(classes), size))
        self.shared = nn.Parameter(0.1 * torch.randn(int(classes.max()) + 1, size))
        self.prior = nn.Parameter(torch.zeros(len(classes)))

    def forward(self, query: Tensor, candidates: Tensor) -> Tensor:
        weights = self.own[candidates] + self.shared[self.classes[candidates]]
        return (weights * query.unsqueeze(1)).sum(dim=-1) + self.prior[candidates]


def _attend(scores: Tensor, memory: Tensor, context: Tensor) -> Tensor:
    present = context.sum(dim=-1, keepdim=True) > 0
    return (torch.where(present, scores, -1e4).softmax(dim=1) * memory).sum(dim=1)


class AdditiveMemoryNetwork(nn.Module):
    """Tang, Qin and Liu (2016): `α = softmax tanh(W[m; u] + b)`, `u' = Σ α m + L u`."""

    location: Tensor

    def __init__(
        self, features: int, positions: int, classes: Tensor, size: int, hops: int, dropout: float
    ) -> None:
        super().__init__()
        self.hops = hops
        self.memory = _Memory(ItemEmbedding(features, size), positions, dropout)
        self.attention = nn.Linear(2 * size, 1)
        self.carry = nn.Linear(size, size)
        self.answer = _Answer(classes, size)
        distance = (torch.arange(positions) - positions // 2).abs()
        self.register_buffer("location", 1 - distance[:, None] / (positions // 2 + 2))

    def forward(self, context: Tensor, candidates: Tensor) -> Tensor:
        memory = self.memory(context) * self.location
        query = memory[:, len(self.location) // 2]
        for _ in range(self.hops):
            pairs = torch.cat([memory, query.unsqueeze(1).expand_as(memory)], dim=-1)
            query = _attend(self.attention(pairs).tanh(), memory, context) + self.carry(query)
        return self.answer(query, candidates)


class EndToEndMemoryNetwork(nn.Module):
    """Sukhbaatar et al. (2015): `p = softmax(u · A x)`, `u' = u + Σ p C x`.

    With `adjacent` tying, each hop's `A` is the last one's `C`. With layer-wise tying there is
    one `A` and one `C`, and `u' = H u + Σ p C x`.
    """

    def __init__(
        self,
        features: int,
        positions: int,
        classes: Tensor,
        size: int,
        hops: int,
        dropout: float,
        adjacent: bool,
    ) -> None:
        super().__init__()
        self.hops, self.adjacent, self.middle = hops, adjacent, positions // 2
        self.memories = nn.ModuleList(
            _Memory(ItemEmbedding(features, size), positions, dropout)
            for _ in range(hops + 1 if adjacent else 2)
        )
        self.carry = nn.Identity() if adjacent else nn.Linear(size, size, bias=False)
        self.answer = _Answer(classes, size)

    def forward(self, context: Tensor, candidates: Tensor) -> Tensor:
        memories = [memory(context) for memory in self.memories]
        query = memories[0][:, self.middle]
        for hop in range(self.hops):
            keys, values = memories[hop : hop + 2] if self.adjacent else memories
            scores = (keys * query.unsqueeze(1)).sum(dim=-1, keepdim=True)
            query = self.carry(query) + _attend(scores, values, context)
        return self.answer(query, candidates)


class LogisticRegression(nn.Module):
    """The baseline: a weight for each feature with each reading, and with each class.

    The two nearest items on each side count by position, and the rest as a bag. Weights are
    hashed into one table.
    """

    classes: Tensor
    slots: Tensor

    def __init__(self, positions: int, classes: Tensor, weights: int = 400_009) -> None:
        super().__init__()
        self.table = nn.Embedding(weights, 1, _weight=torch.zeros(weights, 1))
        self.prior = nn.Parameter(torch.zeros(len(classes)))
        self.register_buffer("classes", classes + len(classes))
        offsets = torch.arange(positions) - positions // 2
        self.register_buffer("slots", torch.where(offsets.abs() <= 2, offsets + 3, 0)[:, None])

    def forward(self, context: Tensor, candidates: Tensor) -> Tensor:
        placed = (context * 6 + self.slots).flatten(1).unsqueeze(1)
        strength = ((context > 0) * (0.5 + 0.5 * (self.slots > 0))).flatten(1).unsqueeze(1)
        scores = self.prior[candidates]
        for owner in (candidates, self.classes[candidates]):
            rows = (placed * 7919 + owner.unsqueeze(-1) * 104_729) % self.table.num_embeddings
            scores = scores + (self.table(rows).squeeze(-1) * strength).sum(dim=-1)
        return scores


class WideAndDeep(nn.Module):
    """Cheng et al. (2016): the regression remembers neighbours, and the network generalises."""

    def __init__(self, wide: LogisticRegression, deep: nn.Module) -> None:
        super().__init__()
        self.wide, self.deep = wide, deep

    def forward(self, context: Tensor, candidates: Tensor) -> Tensor:
        return self.wide(context, candidates) + self.deep(context, candidates)
