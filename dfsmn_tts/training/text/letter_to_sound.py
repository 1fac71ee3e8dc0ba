"""Trains the English letter-to-sound network on the dictionary, with CTC."""

import logging
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dfsmn_tts.files import write_bytes
from dfsmn_tts.models import LetterToSound
from dfsmn_tts.text.en import letter_to_sound as runtime
from dfsmn_tts.training import checkpoints
from dfsmn_tts.training.graphs import to_int8, to_onnx
from dfsmn_tts.training.muon import Muon
from dfsmn_tts.training.optimisers import adamw, has_fast_bf16, one_cycle

log = logging.getLogger(__name__)

Entries = dict[str, list[list[str]]]

_BATCH_WORDS = 384
_ENDINGS = ("'s", "'", "s", "es", "ed", "ing", "er", "est", "ly", "ness")


def stem(word: str, known: Collection[str]) -> str:
    """The shortest known word that `word` inflects."""
    for ending in _ENDINGS:
        base = word.removesuffix(ending)
        if base != word and len(base) >= 3:
            for form in (base, base + "e", re.sub(r"(.)\1$", r"\1", base), re.sub("i$", "y", base)):
                if form in known and len(form) < len(word):
                    return stem(form, known)
    return word


def split_by_stem(entries: Entries) -> dict[str, Entries]:
    """A tenth of the stems test and a fiftieth validate, each with all its inflections."""
    splits: dict[str, Entries] = {"train": {}, "valid": {}, "test": {}}
    for word, readings in entries.items():
        if re.fullmatch("[a-z']*[a-z][a-z']*", word):
            share = zlib.crc32(stem(word, entries).encode()) % 50
            splits["test" if share < 5 else "valid" if share == 5 else "train"][word] = readings
    return splits


def word_errors(entries: Entries, guess: Callable[[str], list[str]]) -> tuple[float, float]:
    """The percentage of guesses that match none of a word's readings: stress aside, and with it."""

    def plain(phones: list[str]) -> list[str]:
        return [phone.rstrip("012") for phone in phones]

    guesses = [(guess(word), readings) for word, readings in entries.items()]
    wrong = [(plain(one) not in map(plain, right), one not in right) for one, right in guesses]
    aside, stressed = 100 * np.mean(wrong, axis=0)
    return float(aside), float(stressed)


def train(splits: dict[str, Entries], epochs: int, checkpoint: Path) -> LetterToSound:
    torch.manual_seed(0)
    model = LetterToSound(len(runtime.LETTERS), len(runtime.LABELS))
    inner = [w for block in model.network.blocks for w in block.parameters() if w.ndim == 2]
    outer = [weight for weight in model.parameters() if all(weight is not w for w in inner)]
    optimisers = [
        Muon(inner, 5e-3, 0.1),
        adamw(outer, 5e-3, 0.1),
    ]
    groups = _by_length(splits["train"])
    steps = epochs * sum(-(-len(letters) // _BATCH_WORDS) for letters, _ in groups)
    schedules = [one_cycle(optimiser, steps) for optimiser in optimisers]
    parts: list[checkpoints.Stateful] = [model, *optimisers, *schedules]
    for epoch in range(checkpoints.load(checkpoint, parts) or 0, epochs):
        model.train()
        for letters, labels in _batches(groups, epoch):
            with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bf16("cpu")):
                scores = model(letters).transpose(0, 1)
            lengths = torch.full([len(labels)], len(scores)), labels.count_nonzero(dim=1)
            loss = torch.nn.functional.ctc_loss(scores, labels, *lengths, 0, "sum", True)
            model.zero_grad()
            (loss / _BATCH_WORDS).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
        checkpoints.save(checkpoint, parts, epoch + 1)
        if (epoch + 1) % 5 == 0:
            wrong = word_errors(splits["valid"], _guesser(model.eval()))[0]
            log.info(
                "letter to sound, epoch %d: %.1f%% of validation words wrong", epoch + 1, wrong
            )
    return model.eval()


def export(model: LetterToSound, entries: Entries, path: Path) -> None:
    example = torch.tensor([runtime.encode("example")])
    graph = to_onnx(model, LetterToSound.forward, {"letters": (example, [1])}, ["scores"])
    words = random.Random(0).sample(list(entries), min(500, len(entries)))
    to_int8(graph, ({"letters": np.array([runtime.encode(word)])} for word in words))
    write_bytes(path, graph.SerializeToString())


def _guesser(model: LetterToSound) -> Callable[[str], list[str]]:
    return lambda word: runtime.decode(
        model(torch.tensor([runtime.encode(word)]))[0].detach().numpy()
    )


def _by_length(entries: Entries) -> list[tuple[Tensor, Tensor]]:
    """Words of one length need no padding. Their labels are padded with the blank."""
    groups = defaultdict(list)
    for word, readings in entries.items():
        for phones in readings:
            labels = torch.tensor([runtime.LABELS.index(phone) for phone in phones])
            groups[len(word)].append((runtime.encode(word), labels))
    return [
        (
            torch.tensor([letters for letters, _ in group]),
            torch.nn.utils.rnn.pad_sequence([labels for _, labels in group], batch_first=True),
        )
        for group in groups.values()
    ]


def _batches(groups: list[tuple[Tensor, Tensor]], epoch: int) -> Iterator[tuple[Tensor, Tensor]]:
    torch.manual_seed(epoch)
    batches = [
        (letters[rows], labels[rows])
        for letters, labels in groups
        for rows in torch.randperm(len(letters)).tensor_split(-(-len(letters) // _BATCH_WORDS))
    ]
    return (batches[number] for number in torch.randperm(len(batches)))
