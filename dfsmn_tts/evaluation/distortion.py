"""Objective scores of predicted frames, as Merlin computes them."""

import math

import numpy as np

from dfsmn_tts.audio.parameters import LOG_F0, Frames, FrameSpec, is_voiced

_MCD_SCALE = 10 / math.log(10) * math.sqrt(2)


class Distortion:
    """Pools frames over a whole set. The caller leaves out silence."""

    def __init__(self, spec: FrameSpec) -> None:
        self._spec = spec
        self._frames = 0
        self._sums = np.zeros(3)
        self._f0: list[np.ndarray] = []

    def add(self, reference: Frames, predicted: Frames) -> None:
        filters = np.s_[:, : self._spec.aperiodicity.stop]
        error = (predicted[filters] - reference[filters]).astype(np.float64)
        self._frames += len(error)
        self._sums += (
            np.linalg.norm(error[:, 1 : self._spec.cepstra], axis=1).sum(),
            (error[:, self._spec.aperiodicity] ** 2).mean(axis=1).sum(),
            (is_voiced(reference) != is_voiced(predicted)).sum(),
        )
        both = is_voiced(reference) & is_voiced(predicted)
        self._f0.append(np.exp([reference[both, LOG_F0], predicted[both, LOG_F0]], dtype=float))

    def scores(self) -> dict[str, float]:
        """F0 is compared over the frames voiced in both. `bap_db` is a root mean square."""
        distance, band_power, voicing = (self._sums / self._frames).tolist()
        f0 = np.concatenate(self._f0, axis=1)
        varies = f0.size > 0 and f0.std(axis=1).all()
        return {
            "mcd_db": _MCD_SCALE * distance,
            "f0_rmse_hz": math.sqrt(np.mean((f0[0] - f0[1]) ** 2)) if f0.size else math.nan,
            "f0_corr": float(np.corrcoef(f0)[0, 1]) if varies else math.nan,
            "vuv_pct": 100 * voicing,
            "bap_db": math.sqrt(band_power),
        }
