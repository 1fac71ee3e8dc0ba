"""A Gaussian for each half of each phone. They start as a bundled voice's, and adapt."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.files import ASSETS, read_text
from dfsmn_tts.runtime import Voice
from dfsmn_tts.runtime.catalogue import BUNDLED
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.text.words import PAUSE
from dfsmn_tts.training.matching.hearing import PERIOD_S, Observations, observe

STATES = 2

_SEED_SENTENCES = 50
_RARE_SOUNDS = {
    "en": "The boy's usual joy is to measure oil at the beige church.",
    "zh": "老翁的儿女用波浪形的熊猫云朵画，抓住了怪鸟的翅膀。",
}
_SEED_FRAMES, _SEED_SCATTER_FRAMES = 8, 300  # how much of a speaker the start is worth
_MOST_FRAMES = 50  # that one state counts for, in the change of all


class Tally(NamedTuple):
    """Of the frames that were aligned to each state."""

    counts: NDArray
    sums: NDArray
    products: NDArray
    """Of all frames with themselves: [size, size]."""

    @classmethod
    def of(cls, observations: Observations, states: NDArray, count: int) -> Tally:
        members = np.eye(count, dtype=np.float32)[states].T
        return cls(members.sum(axis=1), members @ observations, observations.T @ observations)

    @classmethod
    def total(cls, tallies: Iterable[Tally]) -> Tally:
        return cls(*(np.sum(parts, axis=0, dtype=float) for parts in zip(*tallies, strict=True)))

    def scatter(self, means: NDArray) -> NDArray:
        cross = means.T @ self.sums
        return self.products - cross - cross.T + (means.T * self.counts) @ means


class PhoneModels:
    """States `0` and `1` are the pause's. All share one full covariance."""

    def __init__(self, phones: Iterable[str], front_end: FrontEnd) -> None:
        self.numbers = {phone: n for n, phone in enumerate([PAUSE, *sorted(set(phones))])}
        self.count = STATES * len(self.numbers)
        known, self._seed_covariance = _seed(front_end.seed_voice)
        halves = [(PAUSE, PAUSE), *map(front_end.seed_phones, list(self.numbers)[1:])]
        means = [known[half][state] for pair in halves for state, half in enumerate(pair)]
        self._seed_means = self._prior_means = np.array(means)
        self._counts, self._sums = np.zeros(self.count), np.zeros_like(self._seed_means)
        self._precision = np.linalg.inv(self._seed_covariance)

    def adapt(self, tallies: Sequence[Tally]) -> None:
        if tallies:
            total = Tally.total(tallies)
            self._counts, self._sums = total.counts, total.sums
            self._prior_means = self._seed_means_for(total)
            scatter = total.scatter(self._means()) + _SEED_SCATTER_FRAMES * self._seed_covariance
            self._precision = np.linalg.inv(scatter / (total.counts.sum() + _SEED_SCATTER_FRAMES))

    def shortfalls(self, observations: Observations, without: Tally | None = None) -> NDArray:
        """[frames, states]: each log likelihood, less that of the frame's best state.

        A clip that the models have adapted to would fit any words, so it is left out of them.
        """
        means = self._means(without)
        weights = means @ self._precision
        scores = observations @ weights.T.astype(np.float32)
        scores -= 0.5 * (weights * means).sum(axis=1)
        return scores - scores.max(axis=1, keepdims=True)

    def _seed_means_for(self, total: Tally) -> NDArray:
        """Scaled and shifted in each dimension to the speaker's. Otherwise the phones that have
        been heard would fit every sound better than those that have not."""
        seed, weights = (
            self._seed_means[STATES:],
            total.counts[STATES:, None].clip(max=_MOST_FRAMES),
        )
        heard = total.sums[STATES:] / total.counts[STATES:, None].clip(1)
        their_centre, our_centre = (
            (weights * m).sum(axis=0) / weights.sum() for m in (seed, heard)
        )
        seed, heard = seed - their_centre, heard - our_centre
        prior = _SEED_SCATTER_FRAMES * seed.var(axis=0)
        slopes = ((weights * seed * heard).sum(axis=0) + prior) / (
            (weights * seed**2).sum(axis=0) + prior
        )
        return np.vstack([self._seed_means[:STATES], our_centre + slopes * seed])

    def _means(self, without: Tally | None = None) -> NDArray:
        counts = self._counts - (without.counts if without else 0)
        sums = self._sums - (without.sums if without else 0)
        return (sums + _SEED_FRAMES * self._prior_means) / (counts + _SEED_FRAMES)[:, None]


@cache
def _seed(name: str) -> tuple[dict[str, NDArray], NDArray]:
    """Each of that voice's phones' means [states, size], and their covariance."""
    voice, tallies = Voice.load(BUNDLED[name]), []
    numbers = {phone: n for n, phone in enumerate([PAUSE, *voice.front_end.phone_classes()])}
    prompts = read_text(ASSETS / voice.language / "prompts.txt").splitlines()[:_SEED_SENTENCES]
    for text in [*prompts, _RARE_SOUNDS[voice.language]]:
        audio = voice.synthesize(text)
        observations = observe(audio.samples, audio.sample_rate)
        states = np.arange(len(observations)) % STATES
        for phone, start_s, end_s in (each for word in audio.words for each in word.timed_phones):
            own = states[round(start_s / PERIOD_S) : round(end_s / PERIOD_S)]
            own[:] = STATES * numbers[phone] + np.linspace(0, STATES, len(own), endpoint=False)
        tallies.append(Tally.of(observations, states, STATES * len(numbers)))
    total = Tally.total(tallies)
    means = total.sums / total.counts.clip(1)[:, None]
    by_phone = dict(zip(numbers, means.reshape(len(numbers), STATES, -1), strict=True))
    return by_phone, total.scatter(means) / total.counts.sum()
