"""What the acoustic model minimises, and how its durations become frames."""

import numpy as np
import pytest
import torch

from dfsmn_tts.audio.parameters import LOG_F0, FrameSpec
from dfsmn_tts.evaluation.boundaries import boundary_agreement
from dfsmn_tts.runtime import prosody
from dfsmn_tts.training.acoustic.losses import duration_loss, frame_loss, frame_weights

SPEC = FrameSpec.at(16000)


def test_the_frame_loss_is_a_mean_over_real_frames_and_ignores_the_latent():
    target, latent = torch.zeros(2, 3, SPEC.size), 4
    predicted = torch.zeros(2, 3, SPEC.size + latent)
    predicted[..., LOG_F0 - latent : LOG_F0] = 9
    predicted[1, 1:] = 9
    predicted[0, 0, 1], predicted[1, 0, LOG_F0] = 2, -6
    assert frame_loss(predicted, target, torch.ones(SPEC.size), torch.tensor([3, 1])) == 2


def test_cepstra_share_one_weight_and_pitch_counts_in_deviations():
    std = torch.linspace(2, 0.1, SPEC.size)
    weights, wider = frame_weights(SPEC, std), frame_weights(SPEC, 2 * std)
    assert len(weights[SPEC.spectrum].unique()) == 1
    assert (weights * std)[SPEC.spectrum].sum() == pytest.approx(1)
    assert torch.allclose(wider, weights / 2)


def test_the_best_duration_is_the_mean_and_not_the_geometric_mean():
    target = torch.tensor([[[2.0] * 3, [18.0] * 3, [99.0] * 3]])

    def loss(frames):
        return duration_loss(torch.full_like(target, frames), target, torch.tensor([2]))

    assert min(range(1, 20), key=loss) == 10
    assert duration_loss(target, target, torch.tensor([3])) == 0


def test_stretching_widens_the_phones_and_keeps_their_total_and_the_pauses():
    lengths = np.array([[9.0, 9], [2, 2], [8, 8]])
    wider = prosody.stretch(lengths, np.array([True, False, False]), 1.5).sum(axis=1)
    assert wider == pytest.approx([18, 20 / 9, 160 / 9])


def test_rounding_does_not_drift_or_lose_a_phone():
    assert prosody.whole_frames(np.full((100, 3), 1.4)).sum() == 420
    assert prosody.whole_frames(np.full((100, 3), 0.1)).sum(axis=1).min() == 1


def test_boundaries_are_compared_only_between_the_same_phones():
    ours = [("a", 0.13), ("b", 0.2), ("c", 0.295), ("d", 0.4), ("e", 0.5)]
    theirs = [("a", 0.1), ("b", 0.9), ("x", 0.9), ("d", 0.405), ("e", 0.9)]
    scores = boundary_agreement([(ours, theirs)])
    assert (scores["compared_pct"], scores["within_10_ms_pct"]) == (50, 50)
    assert scores["mean_offset_ms"] == pytest.approx(12.5)
