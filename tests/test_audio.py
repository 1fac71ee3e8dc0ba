import numpy as np
import pytest
import pyworld
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.audio import cepstrum, io, level, mp3, source_filter, sources, world
from dfsmn_tts.audio.io import resample
from dfsmn_tts.audio.parameters import ALL_PASS, FrameSpec, f0_hz, is_voiced
from dfsmn_tts.evaluation.distortion import Distortion
from dfsmn_tts.numerics import TiledMatrix

SPEC = FrameSpec.at(16000)
RANGE = (100, 400)


def analyse(samples, spec):
    return world.analyse(samples, spec, RANGE, world.find_f0(samples, spec, RANGE, "dio"))


@pytest.fixture(scope="module")
def speech(slt):
    return slt.synthesize("Many small voices were singing softly.").samples


@pytest.fixture(scope="module")
def frames(speech):
    return analyse(speech, SPEC)


def test_mel_cepstrum_of_a_known_filter():
    """For H = 1 / (1 - a·z), with z the warped delay, c[m] = a^m / m."""
    delay = np.exp(-1j * np.linspace(0, np.pi, 513))
    response = 1 / (1 - 0.7 * (delay - SPEC.all_pass) / (1 - SPEC.all_pass * delay))
    cepstra = np.log(np.abs(response)) @ cepstrum.analysis_basis(SPEC, 513)
    np.testing.assert_allclose(cepstra, [0, *(0.7**m / m for m in range(1, 60))], atol=1e-9)
    np.testing.assert_allclose(
        cepstra @ cepstrum.phase_basis(SPEC, 513), np.angle(response), atol=1e-5
    )


def test_post_filter_widens_the_cepstra_about_the_speakers_mean(frames):
    sharp = cepstrum.post_filter(frames, frames[:, :60].mean(axis=0), 1.3)
    np.testing.assert_allclose(sharp.mean(axis=0), frames.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(
        sharp.std(axis=0) / frames.std(axis=0), [1] + [1.3] * 59 + [1] * 3, rtol=1e-4
    )


def test_post_filter_takes_a_strength_for_each_cepstrum(frames):
    strengths = np.linspace(1, 2, 59)
    sharp = cepstrum.post_filter(frames, frames[:, :60].mean(axis=0), strengths)
    np.testing.assert_allclose((sharp.std(axis=0) / frames.std(axis=0))[1:60], strengths, rtol=1e-4)


def test_the_noise_is_white_and_of_unit_power_in_any_pieces():
    flat = np.zeros((sources.NOISE_FRAMES + 100, SPEC.size), np.float32)
    whole, synthesizer = source_filter.synthesize(flat, SPEC), source_filter.WorldSynthesizer(SPEC)
    pieces = [synthesizer(piece) for piece in np.array_split(flat, 7)]
    np.testing.assert_allclose(np.concatenate(pieces), whole, atol=1e-5)
    bands = (np.abs(np.fft.rfft(whole, norm="ortho")[1:]) ** 2).reshape(8, -1).mean(axis=1)
    np.testing.assert_allclose(bands, 1, rtol=0.06)


@pytest.mark.parametrize("rate", ALL_PASS)
def test_the_synthesizer_matches_pyworld_at_every_rate(speech, rate):
    spec, samples = FrameSpec.at(rate), resample(speech, 16000, rate)
    samples += 1e-4 * np.random.default_rng(0).standard_normal(len(samples))
    frames = analyse(samples, spec)
    assert spec.bands == pyworld.get_num_aperiodicities(rate)
    assert abs(len(frames) * spec.hop - len(samples)) <= spec.hop
    ours, theirs = source_filter.synthesize(frames, spec), world.synthesize(frames, spec)
    assert ours.std() == pytest.approx(theirs.std(), rel=0.06)
    again = analyse(ours, spec)[: len(frames)]
    both = is_voiced(frames) & is_voiced(again)
    assert np.median(np.abs(f0_hz(again)[both] / f0_hz(frames)[both] - 1)) < 0.01
    distortion = Distortion(spec)
    distortion.add(frames[both], again[both])
    assert distortion.scores()["mcd_db"] < 4


@given(cuts=st.lists(st.integers(0, 400), max_size=12))
def test_the_synthesizer_gives_the_same_samples_in_any_pieces(frames, cuts):
    synthesizer, whole = (
        source_filter.WorldSynthesizer(SPEC),
        source_filter.synthesize(frames, SPEC),
    )
    pieces = np.concatenate([synthesizer(piece) for piece in np.split(frames, sorted(cuts))])
    assert np.linalg.norm(pieces - whole) < 1e-3 * np.linalg.norm(whole)


@pytest.mark.parametrize("semitones", [-12, 0, 7])
def test_the_pitch_range_follows_the_speaker(slt, semitones):
    audio = slt.synthesize("Nine men were mowing a long lawn.", pitch=semitones)
    low, high = world.find_f0_range([audio.samples], 16000)
    voiced = audio.f0_hz[audio.f0_hz > 0]
    assert low < voiced.min() < voiced.max() < high < 5 * low


def test_the_limiter_leaves_quiet_samples_and_keeps_the_order_of_loud_ones():
    samples = np.linspace(-3, 3, 601, dtype=np.float32)
    limited = level.limit(samples.copy())
    assert np.abs(limited).max() < 1
    assert (np.diff(limited) >= 0).all()
    np.testing.assert_array_equal(limited[np.abs(samples) < 0.8], samples[np.abs(samples) < 0.8])


def test_the_level_of_speech_ignores_silence(speech):
    padded = np.pad(speech, 160000)
    assert level.speech_rms(padded, 16000) == pytest.approx(
        level.speech_rms(speech, 16000), rel=0.05
    )


def test_distortion_is_merlins():
    reference = np.zeros((4, SPEC.size), np.float32)
    reference[:, -2:] = [[np.log(hz), 1] for hz in (100, 200, 300, 400)]
    predicted = reference.copy()
    predicted[:, [0, 1, 2, 60]] = 9, 0.3, 0.4, 2  # c0 does not count
    predicted[:, -2:] = [[np.log(hz), hz < 400] for hz in (110, 210, 310, 999)]
    distortion = Distortion(SPEC)
    distortion.add(reference[:1], predicted[:1])
    distortion.add(reference[1:], predicted[1:])
    expected = {"mcd_db": 6.14185 * 0.5, "f0_rmse_hz": 10, "f0_corr": 1, "vuv_pct": 25, "bap_db": 2}
    assert distortion.scores() == pytest.approx(expected, rel=1e-4)


@given(st.integers(1, 70), st.integers(1, 150), st.integers(0, 99))
def test_a_tiled_product_is_the_product(rows, columns, seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(9, columns)) * (random.random((9, columns)) < seed / 2000)
    values = random.normal(size=(rows, 9))
    np.testing.assert_allclose(values @ TiledMatrix(matrix), values @ matrix, atol=1e-12)


@pytest.mark.parametrize("rate", mp3.RATES)
@pytest.mark.parametrize("length", [300, 5760, 40_001])
def test_an_mp3_is_as_long_as_its_samples_and_in_time_with_them(tmp_path, rate, length):
    sweep = (0.3 * np.sin(0.05 * np.arange(length) ** 1.1)).astype(np.float32)
    io.write(tmp_path / "a.mp3", np.array_split(sweep, 3), rate)
    read, read_rate = io.read(tmp_path / "a.mp3")
    assert (len(read), read_rate) == (length, rate)
    assert np.corrcoef(read, sweep)[0, 1] > 0.99
