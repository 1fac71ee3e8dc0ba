"""Stage 2: each recording's F0, and WORLD's parameters."""

import logging
from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dfsmn_tts.audio import world
from dfsmn_tts.audio.parameters import ALL_PASS, FrameSpec
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.pitch_file import pitch_file, read_pitch
from dfsmn_tts.training.data.clips import ClipRecord, read_clip_list
from dfsmn_tts.training.data.storage import (
    fingerprint,
    read_json,
    remove_others,
    write_array,
    write_json,
)
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage

log = logging.getLogger(__name__)

_PITCH_CLIPS = 48
_PITCH_TOLERANCE = 0.1


def extract_features(experiment: Experiment) -> None:
    """Files are named after their audio and settings, so only new clips are analysed."""
    config, listed = experiment.config.features, read_clip_list(experiment)
    reached = [rate for rate in ALL_PASS if rate <= listed.sample_rate]
    rate = config.sample_rate or max(reached, default=min(ALL_PASS))
    spec = FrameSpec.at(rate, config.cepstra)
    low, high = map(float, config.f0_range or _speaker_f0_range(experiment, listed.clips, rate))
    folder = experiment.data / "frames"
    folder.mkdir(exist_ok=True)

    def frames_file(record: ClipRecord) -> Path:
        f0_source = _known_pitch(record.clip) or config.f0_tracker
        settings = fingerprint(STAGE.version, spec, low, high, f0_source)
        return folder / f"{record.digest}-{settings}.npy"

    def analyse(path: Path) -> None:
        clip = clips[path]
        samples = clip.prepared(rate)
        if known := _known_pitch(clip):
            times_s, hz = read_pitch(known)
            f0 = world.known_f0(samples, spec, (low, high), (times_s - clip.start_s, hz))
        else:
            f0 = world.find_f0(samples, spec, (low, high), config.f0_tracker)
        write_array(path, world.analyse(samples, spec, (low, high), f0))

    files = {record.clip.id: frames_file(record) for record in listed.clips}
    clips = {files[record.clip.id]: record.clip for record in listed.clips}
    missing = [path for path in clips if not path.exists()]
    log.info("analysing %d clips at %d Hz, F0 from %.0f to %.0f Hz", len(missing), rate, low, high)
    with threadpool_limits(1), ThreadPool(experiment.jobs) as pool:  # WORLD releases the lock
        for _ in tqdm(pool.imap_unordered(analyse, missing), "analyse", len(missing), disable=None):
            pass
    names = {name: f"{folder.name}/{path.name}" for name, path in files.items()}
    write_json(experiment.features_file, {"spec": spec, "f0_range": [low, high], "files": names})
    remove_others(folder, set(clips))


def _known_pitch(clip: Clip) -> Path | None:
    return path if (path := pitch_file(clip.audio)).is_file() else None


def _speaker_f0_range(experiment: Experiment, clips: list[ClipRecord], rate: int) -> list[float]:
    training = sorted((row for row in clips if row.split == "train"), key=lambda row: row.digest)
    found = world.find_f0_range((row.clip.prepared(rate) for row in training[:_PITCH_CLIPS]), rate)
    if experiment.features_file.exists():
        # A few added clips move the estimate a little, which is no reason to analyse all again.
        earlier = read_json(experiment.features_file)["f0_range"]
        if np.allclose(earlier, found, rtol=_PITCH_TOLERANCE):
            return earlier
    return list(found)


STAGE: Stage = Stage(
    "features",
    version=3,
    run=extract_features,
    reads=lambda experiment: [experiment.config.features, experiment.clips_file],
    writes=lambda experiment: [experiment.features_file],
    always=True,
)
