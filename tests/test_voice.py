import dataclasses
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, pairwise, repeat

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from dfsmn_tts import Audio, DfsmnError, Voice
from dfsmn_tts.audio import level, world
from dfsmn_tts.errors import TextError
from dfsmn_tts.runtime.marked_text import Settings

TEXT = "We were all away on a long, lonely road in 1984. Did you see it?"


@pytest.fixture(scope="module", params=["heart", "michael", "slt"])
def voice(request):
    """Each kind of vocoder, and a low voice."""
    return Voice.load(request.param)


def difference_db(one, other):
    assert len(one) == len(other)
    return 10 * np.log10(np.sum((one - other) ** 2) / np.sum(other**2) + 1e-20)


def heard_pitch(audio):
    return world.pitch_percentiles([audio.samples], audio.sample_rate, [50])[0]


def test_speech_is_mono_float32_at_a_healthy_level_and_repeatable(voice):
    audio = voice.synthesize(TEXT)
    assert (audio.samples.dtype, audio.samples.ndim, audio.sample_rate) == (
        np.float32,
        1,
        voice.sample_rate,
    )
    assert 3.5 < audio.duration_s < 8
    assert 0.03 < audio.samples.std() < 0.15
    np.testing.assert_array_equal(audio.samples, voice.synthesize(TEXT).samples)


@settings(max_examples=20)
@given(
    sizes=st.lists(st.integers(1, 300), min_size=1, max_size=5), speed=st.sampled_from([0.5, 1, 4])
)
def test_streamed_audio_equals_whole_audio_for_any_chunking(voice, sizes, speed):
    marked = voice.read(TEXT, Settings(speed=speed))
    streamed = Audio.join(voice.speak(marked, chunk_sizes=cycle(sizes)))
    whole = voice.synthesize(TEXT, speed=speed)
    assert difference_db(streamed.samples, whole.samples) < -40
    assert streamed.words == whole.words


def test_a_stream_starts_inside_the_sentence_and_gives_each_word_where_it_starts(voice):
    chunks, position_s = list(voice.stream(TEXT)), 0
    assert 0 < chunks[0].duration_s < 0.5
    for chunk in chunks:
        assert all(
            position_s - 1e-9 <= word.start_s < position_s + chunk.duration_s
            for word in chunk.words
        )
        position_s += chunk.duration_s
    assert difference_db(Audio.join(chunks).samples, voice.synthesize(TEXT).samples) < -40


def test_words_and_phones_have_ordered_times_and_their_offsets(voice):
    audio = voice.synthesize(TEXT)
    assert [TEXT[word.start : word.end] for word in audio.words] == [
        w.strip(",.?") for w in TEXT.split()
    ]
    phones = [phone for word in audio.words for phone in word.timed_phones]
    assert len(phones) == sum(len(word.phones) for word in audio.words)
    assert all(a.start_s < a.end_s <= b.start_s for a, b in pairwise(phones))
    assert phones[-1].end_s == audio.words[-1].end_s < audio.duration_s


def test_results_cannot_be_changed(voice):
    audio = voice.synthesize("Hello.")
    for result, name in ((audio, "words"), (audio.words[0], "text")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(result, name, None)


def test_a_word_longer_than_an_utterance_is_given_once(voice):
    (word,) = (audio := voice.synthesize("7" * 99)).words
    assert word.end_s - word.start_s > audio.duration_s - 0.5


@pytest.mark.parametrize("speed", [0.25, 2, 4])
def test_speed_changes_length_and_not_pitch(voice, speed):
    usual, changed = voice.synthesize(TEXT), voice.synthesize(TEXT, speed=speed)
    assert changed.duration_s == pytest.approx(usual.duration_s / speed, rel=0.03)
    tolerance = 0.12 if speed == 4 else 0.06  # the tracker misses the shortest vowels
    assert heard_pitch(changed) == pytest.approx(heard_pitch(usual), rel=tolerance)


def test_pitch_and_volume(voice):
    usual = voice.synthesize(TEXT)
    high, low = (
        world.find_f0(audio.samples, voice.renderer.spec, (60, 500), "dio")
        for audio in (usual, voice.synthesize(TEXT, pitch=-7))
    )
    both = (high > 0) & (low > 0)
    assert np.median(high[both] / low[both]) == pytest.approx(1.498, rel=0.01)
    assert voice.synthesize(TEXT, volume=0.5).samples.std() == pytest.approx(
        usual.samples.std() / 2, rel=0.02
    )
    assert not voice.synthesize(TEXT, volume=0).samples.any()


@pytest.mark.parametrize("pitch", [-12, 0, 12])
@pytest.mark.parametrize("speed", [0.25, 1, 4])
def test_output_never_clips_and_sentences_join_without_a_click(voice, pitch, speed):
    audio = voice.synthesize("Wow! Ah, a loud war.", volume=4, pitch=pitch, speed=speed)
    assert np.abs(audio.samples).max() < 1
    silent = np.convolve(audio.samples == 0, np.ones(40), "same") >= 20
    edges = np.flatnonzero(np.diff(silent))
    assert len(edges) == 2
    assert all(np.abs(np.diff(audio.samples[edge - 2 : edge + 3])).max() < 0.01 for edge in edges)
    assert audio.samples[-1] == 0


def test_only_a_yes_no_question_rises(voice):
    def final_slope(text):
        f0 = voice.synthesize(text).f0_hz
        return np.median(f0[f0 > 0][-12:]) / np.median(f0[f0 > 0])

    assert final_slope("Are you going home?") > 1.2 > 1.02 > final_slope("You are going home.")
    assert final_slope("Why are you going home?") < 1.02


def test_paragraphs_pause_longer_than_sentences(voice):
    words = voice.synthesize("One. Two.\n\nThree.").words
    assert [b.start_s - a.end_s for a, b in pairwise(words)] == pytest.approx([0.48, 0.9])


def test_live_text_is_spoken_from_its_first_phrase_and_stops_with_its_consumer(voice):
    taken = []

    def tokens():
        for token in [
            "Well",
            " then",
            ",",
            " pi",
            " is",
            " 3",
            ".",
            "14",
            ".",
            " More",
            *[" more"] * 999,
        ]:
            taken.append(token)
            yield token

    stream = voice.stream(tokens())
    assert next(stream).words[0].text == "Well"
    assert len(taken) == 4
    spoken = (word.spoken for chunk in stream for word in chunk.words)
    assert "three point one four" in islice(spoken, 4)
    assert len(taken) < 13


@pytest.mark.parametrize("unit", ["This is a sentence. ", "and no punctuation "])
def test_endless_text_streams_in_constant_memory(voice, unit):
    stream = voice.stream(repeat(unit))
    tracemalloc.start()
    try:
        peaks = []
        for _ in range(2):
            tracemalloc.reset_peak()
            assert sum(1 for _ in islice(stream, 100)) == 100
            peaks.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_threads_share_one_voice(voice):
    texts = [f"They record {n} blicks." for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for text, audio in zip(texts, pool.map(voice.synthesize, texts), strict=True):
            np.testing.assert_array_equal(audio.samples, voice.synthesize(text).samples)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
def test_save(voice, tmp_path, suffix):
    audio = voice.synthesize(TEXT)
    audio.save(tmp_path / f"speech.{suffix}")
    info = soundfile.info(tmp_path / f"speech.{suffix}")
    assert (info.format, info.samplerate, info.frames) == (
        suffix.upper(),
        voice.sample_rate,
        len(audio.samples),
    )


@pytest.mark.parametrize("text", ["", " \n", "?!", "🎉"])
def test_nothing_to_say(voice, text):
    with pytest.raises(TextError, match="nothing to say"):
        voice.synthesize(text)


@pytest.mark.parametrize(
    "setting", [{"speed": 0}, {"speed": float("nan")}, {"pitch": 13}, {"volume": -1}]
)
def test_a_setting_out_of_range_is_refused_at_the_call(voice, setting):
    with pytest.raises(DfsmnError, match=next(iter(setting))):
        voice.stream("Hello.", **setting)


def test_speech_is_as_loud_as_the_recordings_were_made(voice):
    heard = level.speech_rms(voice.synthesize(TEXT).samples, voice.sample_rate)
    assert heard == pytest.approx(level.SPEECH_RMS, rel=0.25)


def test_speaking_imports_nothing_heavy():
    program = (
        "import sys, dfsmn_tts; dfsmn_tts.Voice.load().synthesize('They record 3 blicks.');"
        "print({'torch', 'scipy', 'onnx', 'hydra', 'pyworld'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_a_lone_character_is_called_out_unless_it_asks(voice):
    called, stated, asked = (voice.synthesize(text).samples for text in ("E!", "E.", "E?"))
    np.testing.assert_array_equal(stated, called)
    assert not np.array_equal(asked, called)
