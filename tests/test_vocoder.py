import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.audio import pitch, pulse_noise, sources, world
from dfsmn_tts.audio.parameters import ALL_PASS, FrameSpec
from dfsmn_tts.audio.pulse_noise import EnvelopeLayout, PulseNoiseSynthesizer
from dfsmn_tts.training.muon import Muon, orthogonalise
from dfsmn_tts.training.optimisers import Joined, muon_and_adamw, one_cycle
from dfsmn_tts.training.vocoder.adversary import Adversary
from dfsmn_tts.training.vocoder.pulse_timing import pulse_phases
from dfsmn_tts.training.vocoder.spectral_loss import phase_agreement, resolutions

SPEC, LAYOUT, OFF = FrameSpec.at(24000), EnvelopeLayout.standard(210, 0.95), -20


def envelopes(frames, pulse=OFF, noise=OFF, phase=0):
    values = np.zeros((frames, LAYOUT.size), np.float32)
    values[:, LAYOUT.pulse], values[:, LAYOUT.noise], values[:, LAYOUT.phase] = pulse, noise, phase
    return values


def synthesize(values, f0=210.0, voicing=0.0, spec=SPEC):
    constant = np.ones(len(values), np.float32)
    return PulseNoiseSynthesizer(LAYOUT, spec)(values, f0 * constant, voicing * constant)


def vowel():
    hz = np.array(LAYOUT.pulse_hz)
    return -2 - hz / 3000 + 2 * np.exp(-(((hz - 700) / 200) ** 2))


@pytest.mark.parametrize("rate", ALL_PASS)
@pytest.mark.parametrize(("source", "voicing"), [("pulse", 1), ("noise", 0), ("noise", 1)])
def test_a_level_envelope_gives_a_white_source_of_its_power(rate, source, voicing):
    samples = synthesize(envelopes(1100, **{source: -1}), 210, voicing, FrameSpec.at(rate))
    bands = np.array_split(np.abs(np.fft.rfft(samples, norm="ortho")) ** 2, 4)
    np.testing.assert_allclose([band.mean() for band in bands], np.exp(-2), rtol=0.15)


def test_each_harmonic_has_its_envelope_with_nothing_between_them():
    spectrum = np.abs(np.fft.rfft(synthesize(envelopes(220, vowel()), 230)[2400:])) ** 2
    harmonics = np.arange(230, 11000, 230)  # a bin is 1 Hz
    wanted = np.interp(harmonics, LAYOUT.pulse_hz, vowel())
    assert np.std(np.log(spectrum[harmonics]) / 2 - wanted) < 0.05
    assert spectrum[harmonics].sum() > 0.998 * spectrum.sum()


def test_voiced_noise_comes_in_bursts_after_the_pulses():
    def peak_over_mean(voicing):
        periods = synthesize(envelopes(400, noise=0), 125, voicing).reshape(-1, 192)
        power = (periods**2).mean(axis=0).reshape(8, -1).mean(axis=1)
        return power.max() / power.mean()

    assert peak_over_mean(1) > 3 > 1.2 > peak_over_mean(0)


@given(cuts=st.lists(st.integers(0, 300), max_size=8))
def test_the_synthesizer_gives_the_same_samples_in_any_pieces(cuts):
    random = np.random.default_rng(0)
    inputs = [random.normal(-2, 0.3, (300, LAYOUT.size)), random.uniform(90, 300, 300)]
    inputs = [part.astype(np.float32) for part in (*inputs, random.random(300))]
    synthesizer = PulseNoiseSynthesizer(LAYOUT, SPEC)
    pieces = zip(*(np.split(part, sorted(cuts)) for part in inputs), strict=True)
    joined = np.concatenate([synthesizer(*piece) for piece in pieces])
    np.testing.assert_allclose(joined, PulseNoiseSynthesizer(LAYOUT, SPEC)(*inputs), atol=2e-4)


def pulses_in_torch(values, f0=210.0):
    steps = np.full(values.shape[0], f0 / SPEC.sample_rate)
    train = sources.pulse_train(np.arange(len(steps)) * steps * SPEC.hop, steps, SPEC.hop)
    spectra = torch.from_numpy(pulse_noise.stretch_spectra(np.pad(train, ((1, 0), (0, 0))), LAYOUT))
    bases = pulse_noise.Bases(*map(torch.tensor, pulse_noise.bases(LAYOUT, SPEC)))
    filtered = spectra * pulse_noise.pulse_filters(torch, LAYOUT, bases, values)
    responses = pulse_noise.responses(torch, bases, filtered)
    return sources.overlap_add(torch, responses, SPEC.hop)[: len(steps) * SPEC.hop]


def test_torch_trains_through_the_synthesizer_that_speaks():
    values = envelopes(60, vowel(), phase=np.linspace(0, 2, len(LAYOUT.phase_hz)))
    np.testing.assert_allclose(pulses_in_torch(torch.tensor(values)), synthesize(values), atol=1e-4)


def compared(resolution, values, recorded):
    noise, ends = (2 * values[None, :, LAYOUT.noise]).exp(), torch.tensor([len(values)])
    return resolution.compare(pulses_in_torch(values)[None], noise, recorded[None], ends)


@pytest.mark.parametrize("truth", [(-8, -3), (-3, -5)], ids=["fricative", "vowel"])
def test_the_loss_finds_the_level_of_the_noise_and_puts_no_pulses_in_a_fricative(truth):
    recorded = torch.from_numpy(synthesize(envelopes(100, *truth)))
    gains = torch.tensor([-4.0, -4.0], requires_grad=True)
    spread = torch.tensor(np.stack([envelopes(1, 1, 0)[0], envelopes(1, 0, 1)[0]]))
    optimiser, scales = torch.optim.Adam([gains], 0.1), resolutions(SPEC, LAYOUT, 210)
    for _ in range(60):
        optimiser.zero_grad()
        values = (gains @ spread).expand(100, -1)
        sum(each.distance(compared(each, values, recorded)) for each in scales).backward()
        optimiser.step()
    pulse, noise = gains.tolist()
    assert noise == pytest.approx(truth[1], abs=0.15)
    if truth[0] < truth[1]:
        assert pulse < noise - 1.5
    else:
        assert pulse == pytest.approx(truth[0], abs=0.15)


def test_the_expected_noise_is_heard_when_the_synthesizer_makes_it():
    values = envelopes(1000, noise=np.where(np.arange(1000) % 10 == 4, 0, -5)[:, None])
    shortest = resolutions(SPEC, LAYOUT, 210)[-1]
    found = compared(shortest, torch.tensor(values), torch.from_numpy(synthesize(values)))
    made, heard = (
        part[0, :1980].mean(dim=1).view(-1, 20).mean(dim=0)
        for part in (found.made_power, found.recorded_power)
    )
    assert made.argmax() == heard.argmax()


def test_the_phase_agreement_is_the_turn_to_the_recording():
    longest = resolutions(SPEC, LAYOUT, 210)[0]
    recorded = torch.from_numpy(synthesize(envelopes(60, vowel(), phase=1)))
    found = compared(longest, torch.tensor(envelopes(60, vowel())), recorded)
    assert complex(phase_agreement(found, longest.hz)) == pytest.approx(np.exp(1j), abs=0.05)


@pytest.mark.parametrize("polarity", [1, -1])
def test_the_pulses_of_a_recording_are_found_though_its_f0_is_a_little_wrong(polarity):
    f0 = (180 + 40 * np.sin(np.arange(300) / 30)).astype(np.float32)
    samples = polarity * synthesize(envelopes(300, vowel(), -7), f0)[SPEC.hop :]
    frames = world.analyse(samples, SPEC, (100, 400), 1.015 * f0[:298].astype(float))
    true = (np.cumsum(f0, dtype=float) - f0)[:298] * SPEC.period_s
    errors = (pulse_phases(samples, frames, SPEC) - true + 0.5) % 1 - 0.5
    assert np.abs(errors[10:-10]).max() < 0.06


@pytest.mark.parametrize("semitones", [-12, 0, 7])
def test_the_tracker_follows_the_pitch_that_was_spoken(slt, semitones):
    audio = slt.synthesize("Nine judges, were they mowing a long lawn?", pitch=semitones)
    noisy = audio.samples + 0.005 * np.random.default_rng(0).standard_normal(len(audio.samples))
    f0_range = world.find_f0_range([noisy], 16000)
    found = world.find_f0(noisy, FrameSpec.at(16000), f0_range, "viterbi")
    voiced = audio.f0_hz > 0
    errors = np.abs(found[voiced] / audio.f0_hz[voiced] - 1)
    assert np.median(errors) < 0.01
    assert np.mean(errors > 0.2) < 0.02


def test_voicing_does_not_flicker_in_a_room_or_in_a_weak_stretch():
    noise, times_s = np.random.default_rng(0).standard_normal(48000), np.arange(48000) / 16000
    is_spoken = (times_s > 1) & (times_s < 2)
    buzz = (times_s * 200 % 1 - 0.5) * (np.abs(times_s - 1.5) > 0.025) * is_spoken
    found = pitch.track(buzz + 0.01 * noise, 16000, (100, 400), times_s[::80])
    assert found[is_spoken[::80]].all()
    assert np.count_nonzero(np.diff(found > 0)) <= 6


def test_digital_silence_has_no_pitch():
    assert not world.find_f0(np.zeros(4000), SPEC, (80, 400), "viterbi").any()


def test_a_known_contour_loses_its_slides_to_zero():
    known = np.array([0, 60, 130, 200, 204, 208, 150, 20, 0.0])
    times_s = np.arange(len(known)) / 80
    found = pitch.from_contour(times_s, known, 100, times_s)
    np.testing.assert_allclose(found, [0, 0, 0, 200, 204, 208, 0, 0, 0])


def test_the_discriminators_learn_to_tell_a_buzz_from_a_hiss():
    torch.manual_seed(0)
    adversary, random = Adversary(SPEC.hop, torch.device("cpu")), np.random.default_rng(0)
    buzz, hiss = (torch.from_numpy(synthesize(envelopes(120, *g)))[None] for g in ([-3], [OFF, -3]))
    losses = []
    for _ in range(25):
        losses.append(adversary.judge(buzz, hiss, [120], random)[1])
        losses[-1].backward()
        for optimiser in adversary.optimisers:
            optimiser.step()
            optimiser.zero_grad()
    assert losses[-1] < 0.25  # guessing gives 0.5


def test_muon_evens_out_singular_values_and_descends():
    torch.manual_seed(0)
    uneven = torch.randn(2, 20, 50) * torch.logspace(0, -1, 20)[:, None]
    assert (torch.linalg.svdvals(orthogonalise(uneven)) - 0.95).abs().max() < 0.3
    weight, target = torch.nn.Parameter(torch.zeros(300, 150)), torch.randn(300, 150)
    optimiser = Muon([weight], 0.2, 0)
    for _ in range(25):
        optimiser.zero_grad()
        (weight - target).square().sum().backward()
        optimiser.step()
    assert (weight - target).std() < 0.3


def test_joined_optimisers_step_as_their_parts_do_across_a_checkpoint():
    def learn(layer, optimisers, schedules):
        for _ in range(3):
            layer.zero_grad()
            layer(torch.eye(12)).sin().sum().backward()
            for each in (*optimisers, *schedules):
                each.step()

    apart = torch.nn.Linear(12, 12)
    together, saved = copy.deepcopy(apart), []
    parts = muon_and_adamw(apart, 0.1, 0.1)
    schedules = [one_cycle(part, 6) for part in parts]
    for _ in range(2):
        learn(apart, parts, schedules)
        joined = Joined(muon_and_adamw(together, 0.1, 0.1))
        schedule = one_cycle(joined, 6)
        for each, state in zip((joined, schedule), saved, strict=False):
            each.load_state_dict(state)
        learn(together, [joined], [schedule])
        saved = [joined.state_dict(), schedule.state_dict()]
    assert torch.equal(together.weight, apart.weight)
    assert torch.equal(together.bias, apart.bias)
