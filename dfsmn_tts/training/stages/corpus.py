"""Stage 0: finds and checks the clips, and splits them."""

import logging
from pathlib import Path

from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.corpus.download import download
from dfsmn_tts.corpus.split import SPLITS, split_clips
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.training.data.clips import ClipList, ClipRecord, read_clip_list
from dfsmn_tts.training.data.labels import label_source
from dfsmn_tts.training.data.storage import write_json
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.stage import Stage

log = logging.getLogger(__name__)


def list_clips(experiment: Experiment) -> None:
    config, root = experiment.config.corpus, experiment.corpus
    if config.url and not root.exists():
        download(config.url, config.sha256 or "not set", root)
    found = label_source(experiment).survey()
    for name, reason in found.skipped:
        log.warning("skipped %s: %s", name, reason)
    if clipped := sum(recording.is_clipped for recording in found.usable):
        log.warning(
            "%d recordings are clipped, and will sound so; `dfsmn-tts check` names them", clipped
        )
    minutes = found.seconds / 60
    if len(found.usable) < len(SPLITS) or minutes < config.min_minutes:
        is_brief = minutes < config.min_minutes
        least = f"{config.min_minutes:g} minutes" if is_brief else f"{len(SPLITS)} clips"
        raise CorpusError(
            f"{root}: {minutes:.1f} minutes of usable audio in {len(found.usable)} clips; "
            f"training needs at least {least}"
        )
    usable = sorted(found.usable, key=lambda recording: recording.clip.id)
    splits = split_clips([recording.clip for recording in usable], config.valid, config.test)
    _refuse_another_corpus(experiment, {recording.digest for recording in usable})
    listed = ClipList(
        sample_rate=found.sample_rates.most_common(1)[0][0],
        minutes=minutes,
        lexicon={word: entry.reading for word, entry in experiment.lexicon.items()},
        skipped=list(found.skipped),
        clips=[ClipRecord(each.clip, each.digest, splits[each.clip.id]) for each in usable],
    )
    write_json(experiment.clips_file, listed)
    write_text(experiment.data / "corpus_folder.txt", f"{root.resolve()}\n")
    log.info("%d clips, %.1f minutes; %d skipped", len(usable), minutes, len(found.skipped))


def _refuse_another_corpus(experiment: Experiment, digests: set[str]) -> None:
    """A corpus that has changed in its folder, or moved with its audio, is still the same."""
    record = experiment.data / "corpus_folder.txt"
    folder = str(experiment.corpus.resolve())
    if record.exists() and (earlier := read_text(record).rstrip("\n")) != folder:
        before = {row.digest for row in read_clip_list(experiment).clips}
        if 2 * len(before & digests) < len(before):
            raise CorpusError(
                f"{experiment.out} holds the experiment of {earlier}; choose another --out"
            )


def _inputs(experiment: Experiment) -> list[object]:
    """Of the audio, only its size: to see more would take as long as the stage."""
    config, entries = experiment.config, label_source(experiment).listing()
    clips = [entry for entry in entries if isinstance(entry, Clip) and Path(entry.audio).is_file()]
    listed = [
        (c.id, c.text, c.reading, c.start_s, c.end_s, Path(c.audio).stat().st_size) for c in clips
    ]
    lexicon = {word: entry.reading for word, entry in experiment.lexicon.items()}
    return [config.corpus, config.align.drop_mismatches, lexicon, listed]


STAGE = Stage(
    "corpus",
    version=2,
    run=list_clips,
    reads=_inputs,
    writes=lambda experiment: [experiment.clips_file],
    always=True,
)
