"""Cuts a long recording into a corpus of sentences, and lists what it leaves out."""

import logging
import statistics
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from dfsmn_tts.audio import decoding, io
from dfsmn_tts.errors import CorpusError
from dfsmn_tts.files import write_text
from dfsmn_tts.text import FrontEnd
from dfsmn_tts.training.matching.following import LEAST_PAUSE_S, Follower, Reading
from dfsmn_tts.training.matching.passages import Passage, passages_of

log = logging.getLogger(__name__)

LEFT_OUT = "left_out.txt"
_BEFORE_S, _AFTER_S = 0.15, 0.25
_LONGEST_S, _UNUSED_S, _NEAR_S = 30, 1.0, 0.5


class _Piece(NamedTuple):
    start_s: float
    end_s: float
    passages: range


def cut(audio: Path, text: str, front_end: FrontEnd, out: Path) -> None:
    """Writes `metadata.csv` last, with the clips in `wavs/`."""
    if not (passages := passages_of(text, front_end)):
        raise CorpusError(f"the text of {audio} has no words")
    with decoding.seekable(audio) as readable:
        follower = Follower(readable, passages, front_end)
        readings = _last_takes(follower) if follower.learn_the_speaker() else []
        if not (pieces := list(_pieces(readings, follower.seconds))):
            raise CorpusError(f"{audio} does not seem to say its text; check the two, and --lang")
        (out / "wavs").mkdir(parents=True, exist_ok=True)
        rows = []
        for piece in pieces:
            name = f"{round(1000 * piece.start_s):09}"  # its place, in milliseconds
            samples, rate = io.read(readable, piece.start_s, piece.end_s)
            io.write(out / "wavs" / f"{name}.wav", [samples], rate)
            rows.append(f"{name}|{' '.join(passages[n].text for n in piece.passages)}\n")
    write_text(out / LEFT_OUT, "".join(_left_out(pieces, passages, follower.seconds)))
    write_text(out / "metadata.csv", "".join(rows))
    kept_s = sum(piece.end_s - piece.start_s for piece in pieces)
    kept = sum(len(piece.passages) for piece in pieces)
    log.info(
        "%s: %d clips, with %.1f of its %.1f minutes and %d of the text's %d sentences",
        *(audio, len(pieces), kept_s / 60, follower.seconds / 60, kept, len(passages)),
    )


def _last_takes(follower: Follower) -> list[Reading]:
    takes = {}
    with tqdm(desc="cut", total=round(follower.seconds), unit="s", disable=None) as bar:
        for reading in follower.readings():
            takes[reading.passage] = reading._replace(observations=reading.observations[:0].copy())
            bar.update(round(reading.end_s) - bar.n)
    return sorted(takes.values(), key=lambda reading: reading.start_s)


def _pieces(readings: Sequence[Reading], seconds: float) -> Iterator[_Piece]:
    """A clip starts and ends in a pause. Sentences with none between them stay together."""
    runs: list[list[Reading]] = []
    for reading in readings:
        last = runs[-1][-1] if runs else None
        is_next = last and last.passage + 1 == reading.passage
        if last and is_next and reading.start_s - last.end_s < LEAST_PAUSE_S:
            runs[-1].append(reading)
        else:
            runs.append([reading])
    usual_s = statistics.median([run[-1].quiet_after_s for run in runs] or [0])

    def parts(quiet_s: float, to_neighbour_s: float) -> bool:
        """A brief pause before sound that no text accounts for may lie inside the sentence."""
        return quiet_s >= LEAST_PAUSE_S and (quiet_s >= usual_s / 2 or to_neighbour_s < _NEAR_S)

    spans = [(run[0].start_s, run[-1].end_s) for run in runs]
    gaps = pairwise(end_s - start_s for start_s, end_s in _gaps(spans, seconds))
    for run, (before_s, after_s) in zip(runs, gaps, strict=True):
        first, last = run[0], run[-1]
        has_pauses = parts(first.quiet_before_s, before_s) and parts(last.quiet_after_s, after_s)
        if has_pauses and last.end_s - first.start_s <= _LONGEST_S:
            start_s = first.start_s - min(_BEFORE_S, first.quiet_before_s / 2)
            end_s = last.end_s + min(_AFTER_S, last.quiet_after_s / 2)
            yield _Piece(max(0, start_s), end_s, range(first.passage, last.passage + 1))


def _left_out(
    pieces: Sequence[_Piece], passages: Sequence[Passage], seconds: float
) -> Iterator[str]:
    for start_s, end_s in _gaps([(piece.start_s, piece.end_s) for piece in pieces], seconds):
        if end_s - start_s > _UNUSED_S:
            yield f"audio {_clock(start_s)} to {_clock(end_s)}\n"
    used = {number for piece in pieces for number in piece.passages}
    yield from (f"text  {each.text}\n" for n, each in enumerate(passages) if n not in used)


def _gaps(spans: Sequence[tuple[float, float]], seconds: float) -> list[tuple[float, float]]:
    """Before, between and after the spans of a recording."""
    edges = [0, *chain.from_iterable(spans), seconds]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _clock(seconds: float) -> str:
    return f"{seconds // 3600:.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:04.1f}"
