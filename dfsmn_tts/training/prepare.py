"""Stages 0 to 2: the corpus, its text and its vocoder parameters."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dfsmn_tts.audio import world
from dfsmn_tts.audio.parameters import ALL_PASS, FrameSpec
from dfsmn_tts.corpus.checks import survey
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.download import download
from dfsmn_tts.corpus.layouts import read_corpus, read_recordings
from dfsmn_tts.corpus.split import split_clips
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.text.words import Break, Syllable, Token
from dfsmn_tts.training.experiment import (
    Experiment,
    fingerprint,
    read_json,
    write_array,
    write_json,
    write_lines,
)

log = logging.getLogger(__name__)

_SKIPS_SHOWN = 50
_PITCH_CLIPS = 48
_PITCH_TOLERANCE = 0.1


class Listed(NamedTuple):
    """A usable clip, as stage 0 lists it."""

    clip: Clip
    digest: str
    split: str


def listed_clips(experiment: Experiment) -> list[Listed]:
    rows = read_json(experiment.clips_file)["clips"]
    return [Listed(Clip(**row["clip"]), row["digest"], row["split"]) for row in rows]


def prepare_corpus(experiment: Experiment) -> None:
    config, root = experiment.config.corpus, experiment.corpus
    if config.url and not root.exists():
        download(config.url, config.sha256 or "not set", root)
    if experiment.config.align.labels:
        found = survey(read_recordings(root.resolve()), None)
    else:
        found = survey(read_corpus(root.resolve()), experiment.front_end)
    for name, reason in found.skipped[:_SKIPS_SHOWN]:
        log.warning("skipped %s: %s", name, reason)
    if (more := len(found.skipped) - _SKIPS_SHOWN) > 0:
        log.warning("skipped %d more; `dfsmn-tts check` lists them all", more)
    minutes = found.seconds / 60
    if not found.usable or minutes < config.min_minutes:
        raise CorpusError(
            f"{root}: {minutes:.1f} minutes of usable audio in {len(found.usable)} clips; "
            f"training needs at least {config.min_minutes:g}"
        )
    usable = sorted(found.usable, key=lambda recording: recording.clip.id)
    splits = split_clips([recording.clip for recording in usable], config.valid, config.test)
    rows = [
        {"clip": asdict(clip), "digest": digest, "split": splits[clip.id]}
        for clip, _, _, digest in usable
    ]
    rate = found.sample_rates.most_common(1)[0][0]
    _refuse_another_corpus(experiment, {recording.digest for recording in usable})
    lexicon = {word: entry.reading for word, entry in experiment.lexicon.items()}
    facts = {"sample_rate": rate, "minutes": minutes, "lexicon": lexicon, "skipped": found.skipped}
    write_json(experiment.clips_file, {**facts, "clips": rows})
    write_text(experiment.data / "corpus_folder.txt", f"{root.resolve()}\n")
    log.info("%d clips, %.1f minutes; %d skipped", len(usable), minutes, len(found.skipped))


def _refuse_another_corpus(experiment: Experiment, digests: set[str]) -> None:
    """A corpus that has changed in its folder, or moved with its audio, is still the same."""
    record = experiment.data / "corpus_folder.txt"
    folder = str(experiment.corpus.resolve())
    if record.exists() and (earlier := read_text(record).rstrip("\n")) != folder:
        before = {row.digest for row in listed_clips(experiment)}
        if 2 * len(before & digests) < len(before):
            raise CorpusError(
                f"{experiment.out} holds the experiment of {earlier}; choose another --out"
            )


def prepare_text(experiment: Experiment) -> None:
    front_end, reported = experiment.front_end, set[str]()

    def rows() -> Iterator[dict[str, Any]]:
        for clip, _, _ in listed_clips(experiment):
            tokens = front_end.transcript(clip.text, clip.reading, reported)
            stored = [
                (t.spoken, t.pronunciations, t.is_function_word, t.break_after) for t in tokens
            ]
            yield {"id": clip.id, "tokens": stored}

    write_lines(experiment.text_file, () if experiment.config.align.labels else rows())


def stored_tokens(stored: list[Any]) -> list[Token]:
    """The tokens of a row that `prepare_text` wrote."""
    return [
        Token(
            spoken,
            tuple(tuple(Syllable(tuple(p), accent) for p, accent in way) for way in pronunciations),
            is_function_word,
            Break(break_after),
        )
        for spoken, pronunciations, is_function_word, break_after in stored
    ]


def extract_features(experiment: Experiment) -> None:
    """Files are named after their audio and settings, so only new clips are analysed."""
    config, clips = experiment.config.features, listed_clips(experiment)
    recorded = read_json(experiment.clips_file)["sample_rate"]
    rate = config.sample_rate or max([min(ALL_PASS), *(r for r in ALL_PASS if r <= recorded)])
    spec = FrameSpec.at(rate, config.cepstra)
    low, high = config.f0_range or _speaker_f0_range(experiment, clips, rate)
    folder = experiment.data / "frames"
    folder.mkdir(exist_ok=True)
    settings = fingerprint(spec, float(low), float(high), config.f0_tracker)
    files = {clip.id: folder / f"{digest}-{settings}.npy" for clip, digest, _ in clips}

    def analyse(clip: Clip) -> None:
        frames = world.analyse(clip.prepared(rate), spec, (low, high), config.f0_tracker)
        write_array(files[clip.id], frames)

    different = {digest: clip for clip, digest, _ in clips}.values()
    missing = [clip for clip in different if not files[clip.id].exists()]
    log.info("analysing %d clips at %d Hz, F0 from %.0f to %.0f Hz", len(missing), rate, low, high)
    with threadpool_limits(1), ThreadPool(experiment.jobs) as pool:  # WORLD releases the lock
        for _ in tqdm(pool.imap_unordered(analyse, missing), "analyse", len(missing), disable=None):
            pass
    names = {name: f"{folder.name}/{path.name}" for name, path in files.items()}
    write_json(
        experiment.features_file, {"spec": asdict(spec), "f0_range": [low, high], "files": names}
    )
    remove_others(folder, set(files.values()))


def _speaker_f0_range(experiment: Experiment, clips: list[Listed], rate: int) -> list[float]:
    training = sorted((row for row in clips if row.split == "train"), key=lambda row: row.digest)
    found = world.find_f0_range((row.clip.prepared(rate) for row in training[:_PITCH_CLIPS]), rate)
    if experiment.features_file.exists():
        # A few added clips move the estimate a little, which is no reason to analyse all again.
        earlier = read_json(experiment.features_file)["f0_range"]
        if np.allclose(earlier, found, rtol=_PITCH_TOLERANCE):
            return earlier
    return list(found)


def remove_others(folder: Path, keep: set[Path]) -> None:
    """Clears a folder of derived files of those that earlier settings left."""
    for path in set(folder.iterdir()) - keep:
        path.unlink()
