"""What `check` and `train` make of a corpus: long recordings cut, and every clip checked."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dfsmn_tts.corpus.checks import Survey, is_long, survey
from dfsmn_tts.corpus.clip import Clip, Skipped
from dfsmn_tts.corpus.layouts import Choices, read_corpus
from dfsmn_tts.corpus.transcript_file import read_transcript
from dfsmn_tts.errors import CorpusError, DfsmnError
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.training.data.storage import fingerprint, read_json, write_json
from dfsmn_tts.training.matching.cutting import cut
from dfsmn_tts.training.matching.transcripts import TranscriptJudge

log = logging.getLogger(__name__)

_VERSION = 3  # of what is kept in the scratch folder
_LONG_TEXT = 100  # characters; a recording with fewer is not worth opening to see if it is long
_MOST_GUESSED, _FEWEST_WORDS = 0.3, 30


def review(
    root: Path, choices: Choices, front_end: FrontEnd, scratch: Path, listens: bool = True
) -> Survey:
    """`scratch` keeps the slow results. With `listens`, wrong transcripts are skipped too."""
    entries = read_corpus(root, choices)
    _refuse_another_language(root, [e.text for e in entries if isinstance(e, Clip)], front_end)
    scratch.mkdir(parents=True, exist_ok=True)
    kept = {passed := scratch / "passed.json"}
    parts = (part for entry in entries for part in _parts(entry, front_end, scratch, kept))
    found = survey(parts, front_end, passed)
    if listens and found.usable:
        readings = [
            (each.clip.id, each.digest, _phones(each.clip, front_end)) for each in found.usable
        ]
        kept.add(verdicts := scratch / f"{fingerprint(_VERSION, readings)}.json")
        if not verdicts.exists():
            judge = TranscriptJudge([each.clip for each in found.usable], front_end)
            write_json(verdicts, judge.wrong_clips())
        found.drop(read_json(verdicts))
    for stale in set(scratch.iterdir()) - kept:
        (shutil.rmtree if stale.is_dir() else Path.unlink)(stale)
    return found


def require_mostly_right(found: Survey, root: Path) -> None:
    """Where most are wrong, something is amiss with them all."""
    if len(wrong := found.mismatched) > len(found.usable):
        first = next((each for each in wrong if "slipped" in each.reason), wrong[0])
        raise CorpusError(
            f"{root}: {len(wrong)} of {len(wrong) + len(found.usable)} transcripts do not match "
            f"their audio, such as {first.id}: {first.reason}. Check the text's column and --lang"
        )


def _phones(clip: Clip, front_end: FrontEnd) -> str:
    tokens = front_end.transcript(clip.text, clip.reading, set())
    return "|".join(" ".join(token.phones) for token in tokens)


def _parts(
    entry: Clip | Skipped, front_end: FrontEnd, scratch: Path, kept: set[Path]
) -> Iterator[Clip | Skipped]:
    """A long recording's sentences, and any other entry as it is."""
    if isinstance(entry, Skipped) or not _needs_cutting(entry):
        yield entry
        return
    audio, source = Path(entry.audio), entry.transcript_file
    text = read_transcript(Path(source)) if source else entry.text
    kept.add(folder := scratch / fingerprint(_VERSION, audio, text, front_end.voice_name))
    try:
        if not (folder / "metadata.csv").exists():
            cut(audio, text, front_end, folder)
    except DfsmnError as error:
        yield Skipped(entry.id, str(error))
        return
    for part in read_corpus(folder):
        yield replace(part, id=f"{entry.id}/{part.id}") if isinstance(part, Clip) else part


def _needs_cutting(clip: Clip) -> bool:
    is_whole = (clip.start_s, clip.end_s, clip.channel) == (0, None, None)
    try:
        return is_whole and len(clip.text) > _LONG_TEXT and is_long(clip)
    except DfsmnError, OSError:  # the checks name it
        return False


def _refuse_another_language(root: Path, texts: list[str], front_end: FrontEnd) -> None:
    kinds = Counter[str]()
    for text in texts[:: 1 + len(texts) // 100]:
        for word in front_end.read(text[:2000], 0):
            if not word.tokens:
                kinds[f"are {front_end.name_unsaid(word.text)}"] += 1
            else:
                kinds["" if all(map(front_end.is_known, word.tokens)) else "are unknown"] += 1
    if (total := kinds.total()) >= _FEWEST_WORDS and total - kinds.pop(
        "", 0
    ) > _MOST_GUESSED * total:
        kind, count = kinds.most_common(1)[0]
        raise CorpusError(
            f"{root}: {count / total:.0%} of its words {kind}, for {front_end.voice_name}; "
            "give the language with --lang"
        )
