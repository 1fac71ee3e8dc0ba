import hashlib
import json
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dfsmn_tts import Voice
from dfsmn_tts.errors import VoiceError
from dfsmn_tts.runtime.catalogue import BUNDLED
from dfsmn_tts.runtime.voice_file import VoiceFile

# What the first release, commit 465a092, said with its bundled voice.
RELEASED = json.loads((Path(__file__).parent / "released" / "slt_format_1.json").read_bytes())
RELEASED_SHA256 = "a6b312280b7143d77fbb42b958be2c548ceb5e5950f4873609567d1fa99dec4c"


def members(name):
    with zipfile.ZipFile(BUNDLED[name]) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def pack(path, contents, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def edited(path, name, changes):
    """`changes` maps dotted keys to their new values, or to `...` to delete them."""
    contents = members(name)
    manifest = json.loads(contents["voice.json"])
    for dotted, value in changes.items():
        *parents, key = dotted.split(".")
        holder = manifest
        for parent in parents:
            holder = holder[parent]
        if value is ...:
            del holder[key]
        else:
            holder[key] = value
    return pack(path, contents | {"voice.json": json.dumps(manifest)})


def refusal(path):
    with pytest.raises(VoiceError) as caught:
        Voice.load(path)
    message = str(caught.value)
    assert str(path) in message
    assert "\n" not in message
    return message


def test_the_frozen_voice_is_the_released_file():
    assert hashlib.sha256(BUNDLED["slt"].read_bytes()).hexdigest() == RELEASED_SHA256
    assert VoiceFile.read(BUNDLED["slt"]).format_version == 1


@pytest.mark.parametrize("said", RELEASED, ids=lambda said: said["text"][:10])
def test_a_format_1_voice_speaks_as_it_did_when_it_was_released(slt, said):
    """In levels and not in samples, since a processor's rounding can move the pulses' phase."""
    audio = slt.synthesize(said["text"], **said["settings"])
    assert len(audio.samples) == said["samples"]
    assert [word.end_s for word in audio.words] == said["word_ends_s"]
    assert np.percentile(np.abs(audio.f0_hz[::10] - said["f0_hz"]), 95) < 1
    blocks = audio.samples[: len(audio.samples) // 800 * 800].reshape(-1, 800)
    powers = np.abs(np.fft.rfft(blocks * np.hanning(800))[:, :400]) ** 2
    levels = 10 * np.log10(powers.reshape(len(blocks), 4, -1).mean(axis=2) + 1e-5)
    assert np.abs(levels - said["levels_db"]).mean() < 0.2


def test_an_upgraded_voice_can_be_stored_and_says_the_same(slt, tmp_path):
    (tmp_path / "new.dfsmn").write_bytes(VoiceFile.read(BUNDLED["slt"]).to_bytes())
    assert VoiceFile.read(tmp_path / "new.dfsmn").format_version == 2
    again = Voice.load(tmp_path / "new.dfsmn").synthesize("Is it, then?")
    np.testing.assert_array_equal(again.samples, slt.synthesize("Is it, then?").samples)


def test_a_format_1_voice_without_its_optional_parts_speaks(slt, tmp_path):
    changes = {"log_gain": ..., "speech.cepstra_spread": ..., "refiner": None}
    plain = Voice.load(edited(tmp_path / "plain.dfsmn", "slt", changes)).synthesize("A long road.")
    assert plain.words == slt.synthesize("A long road.").words
    assert 0.03 < plain.samples.std() < 0.15


def test_the_frame_positions_are_those_that_the_file_gives(voice, tmp_path):
    other = Voice.load(edited(tmp_path / "other.dfsmn", "heart", {"positions.phone_scale": 40}))
    assert np.abs(other.synthesize("Hi.").samples - voice.synthesize("Hi.").samples).max() > 0.01


@pytest.mark.parametrize(
    ("name", "key", "value", "cause"),
    [
        ("slt", "frames.hop", 0, "frames.hop"),
        ("slt", "frames.sample_rate", 0, "frames.sample_rate"),
        ("slt", "log_gain", float("nan"), "log_gain"),
        ("slt", "inputs.layout", None, "layout"),
        ("slt", "speech", ..., "lacks 'speech'"),
        ("slt", "speech.cepstra_spread", [1, 2], "damaged"),
        ("slt", "frames.cepstra", 59, "damaged"),
        ("slt", "refiner.state.state_0", [1, 2, 32], "refiner.onnx"),
        ("heart", "format_version", 3, "upgrade dfsmn-tts"),
        ("heart", "decoder.state.state_0", [1, 8, 64], "decoder.onnx"),
        ("heart", "decoder.state.state_0", [1, 7, 128], "decoder.onnx"),
        ("heart", "decoder.state.state_0", [1, 10**9, 128], "decoder.state"),
        ("heart", "decoder.state.state_0", ..., "state_0"),
        ("heart", "decoder.frames_per_step", 0, "frames_per_step"),
        ("heart", "positions.states", 4, "decoder.onnx"),
        ("heart", "speaker.log_f0", float("inf"), "log_f0"),
        ("heart", "text.layout.phone_window", 10**6, "phone_window"),
        ("heart", "text.layout.columns", [["colour", 1, False]], "colour"),
        ("heart", "text.layout.class_window", 1, "encoder.onnx"),
        ("heart", "text.pause_weights", {"moon": 1}, "moon"),
        ("heart", "text.language", "Klingon", "'Klingon'"),
        ("heart", "vocoder.kind", "neural", "kind"),
        ("heart", "vocoder.layout.pulse_hz", [5, 1], "must rise"),
        ("heart", "vocoder.layout.noise_hz", list(range(99)), "damaged"),
    ],
)
def test_a_bad_manifest_is_refused_as_it_is_opened(tmp_path, name, key, value, cause):
    assert cause in refusal(edited(tmp_path / "bad.dfsmn", name, {key: value}))


@pytest.mark.parametrize("pair", [("encoder", "decoder"), ("decoder", "envelopes")])
def test_swapped_graphs_are_refused(cli, tmp_path, pair):
    contents, (one, other) = members("heart"), (f"{name}.onnx" for name in pair)
    path = pack(tmp_path / "bad.dfsmn", contents | {one: contents[other], other: contents[one]})
    assert one in refusal(path)
    assert cli("info", path)[0] == 1


def test_weights_that_are_not_finite_are_refused(tmp_path):
    contents = members("heart")
    graph = onnx.load_from_string(contents["decoder.onnx"])
    mean = next(weight for weight in graph.graph.initializer if weight.name == "frame_mean")
    mean.raw_data = np.full(mean.dims, np.nan, np.float32).tobytes()
    path = pack(tmp_path / "bad.dfsmn", contents | {"decoder.onnx": graph.SerializeToString()})
    assert "not finite" in refusal(path)


def test_a_graph_may_not_read_weights_from_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contents = members("heart")
    graph = onnx.load_from_string(contents["encoder.onnx"])
    onnx.save(graph, "encoder.onnx", save_as_external_data=True, location="private")
    contents["encoder.onnx"] = Path("encoder.onnx").read_bytes()
    assert "other files" in refusal(pack(tmp_path / "bad.dfsmn", contents))


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("claimed", [None, 100])
def test_a_zip_bomb_is_refused_in_little_memory(tmp_path, method, claimed):
    path = pack(tmp_path / "bomb.dfsmn", {"voice.json": bytes(30_000_000)}, method)
    if claimed:
        size, lie = struct.pack("<I", 30_000_000), struct.pack("<I", claimed)
        path.write_bytes(path.read_bytes().replace(size, lie))
    tracemalloc.start()
    try:
        refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_a_voice_that_was_zipped_again_opens(voice, tmp_path):
    path = pack(tmp_path / "small.dfsmn", members("heart"), zipfile.ZIP_DEFLATED)
    again = Voice.load(path).synthesize("Hi.")
    np.testing.assert_array_equal(again.samples, voice.synthesize("Hi.").samples)


@settings(max_examples=30)
@given(place=st.floats(0, 1, exclude_max=True), truncate=st.booleans())
def test_a_damaged_voice_is_refused_or_unharmed(voice, tmp_path_factory, place, truncate):
    data = bytearray(BUNDLED["heart"].read_bytes())
    path, offset = tmp_path_factory.getbasetemp() / "bad.dfsmn", int(place * len(data))
    data[offset] ^= 0xFF
    path.write_bytes(data[:offset] if truncate else data)
    try:
        outcome = np.array_equal(
            Voice.load(path).synthesize("Hi.").samples, voice.synthesize("Hi.").samples
        )
    except VoiceError as error:
        outcome = "bad.dfsmn" in str(error) and "\n" not in str(error)
    assert outcome


def test_a_voice_is_found_by_its_name_its_folder_or_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slt").mkdir()  # a corpus, say
    assert (Voice.load("slt").sample_rate, Voice.load("heart").sample_rate) == (16000, 24000)
    (tmp_path / "slt" / "voice.dfsmn").write_bytes(BUNDLED["heart"].read_bytes())
    assert Voice.load("slt").sample_rate == 24000
    assert "the bundled voices are heart, michael" in refusal("hart")
