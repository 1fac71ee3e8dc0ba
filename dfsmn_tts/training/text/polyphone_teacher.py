"""Labels polyphones in plain text with a pretrained encoder, which is far too large to ship.

Labelled sentences are chosen for their rare readings. Plain text shows how common each one is.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import batched, groupby

import numpy as np
import torch
from numpy.typing import NDArray

from dfsmn_tts.training.text.everyday import Marked

Place = tuple[str, int]
"""A sentence, and the offset of a character in it."""

_ENCODER, _LAYERS = "google-bert/bert-base-chinese", 8
_BATCH = 32
_RIDGE, _LEAST_MARGIN = 0.3, 0.4


@torch.inference_mode()
def encode(sentences: Iterable[str], characters: Collection[str]) -> dict[Place, NDArray]:
    """The encoder's state wherever one of `characters` stands, shortest sentences first."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(_ENCODER)
    encoder = transformers.AutoModel.from_pretrained(_ENCODER, num_hidden_layers=_LAYERS).eval()
    states: dict[Place, NDArray] = {}
    for _, alike in groupby(sorted(set(sentences), key=lambda text: (len(text), text)), len):
        for batch in batched(alike, _BATCH, strict=False):
            tokens = [tokenizer.convert_tokens_to_ids(["[CLS]", *text, "[SEP]"]) for text in batch]
            rows = encoder(torch.tensor(tokens)).last_hidden_state[:, 1:].numpy()
            for text, row in zip(batch, rows, strict=True):
                states |= {(text, n): row[n].copy() for n, c in enumerate(text) if c in characters}
    return states


def label(
    states: Mapping[Place, NDArray], taught: Iterable[Marked], held_out: Collection[str] = ()
) -> Iterator[Marked]:
    """The other places, where a ridge regression for their character is sure of the reading."""
    known = {(each.text, each.start): each.reading for each in taught}
    by_character = defaultdict(list)
    for text, offset in states:
        if text not in held_out:
            by_character[text[offset]].append((text, offset))
    for places in by_character.values():
        is_known = np.array([place in known for place in places])
        names, answers = np.unique([known[p] for p in places if p in known], return_inverse=True)
        if len(names) < 2:
            continue
        inputs = np.array([states[place] for place in places])
        scores = _regress(inputs, is_known, np.eye(len(names))[answers])
        second, first = np.sort(scores)[:, -2:].T
        for n in np.flatnonzero((first - second > _LEAST_MARGIN) & ~is_known):
            text, offset = places[n]
            yield Marked(text, offset, offset + 1, str(names[scores[n].argmax()]))


def _regress(inputs: NDArray, is_known: NDArray, answers: NDArray) -> NDArray:
    """In the dual form, since there are fewer examples than dimensions."""
    inputs, prior = inputs - inputs[is_known].mean(axis=0), answers.mean(axis=0)
    kernel = inputs @ inputs[is_known].T
    own = kernel[is_known]
    ridge = _RIDGE * own.diagonal().mean() * np.eye(len(own))
    return kernel @ np.linalg.solve(own + ridge, answers - prior) + prior
