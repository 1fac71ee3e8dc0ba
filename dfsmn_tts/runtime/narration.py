"""A document's blocks as marked text: its emphasis, its pauses and its chapters."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from dfsmn_tts.documents.blocks import Block, Kind, Run
from dfsmn_tts.runtime.marked_text import MarkedText, MarkedWord, PlacedMark, Settings
from dfsmn_tts.runtime.ssml_values import with_emphasis
from dfsmn_tts.text import FrontEnd

# In seconds, at normal speed. A paragraph's own is the timeline's.
_BEFORE_S = {Kind.HEADING: 2.0, Kind.SCENE_BREAK: 2.0}
_AFTER_S = {Kind.HEADING: 1.3, Kind.ITEM: 0.55}
_LONGEST_EMPHASIS = 40  # characters; more is a letter or a poem in italics


class _Placed(NamedTuple):
    """A run, with its offset in the text that the front end is given."""

    first: int
    run: Run
    block: Block


def narrate(blocks: Iterable[Block], front_end: FrontEnd, settings: Settings) -> MarkedText:
    """Words get their offsets in the source. A mark with its title starts each chapter."""
    runs, emphatic = deque[_Placed](), with_emphasis(settings, {}).held_in_range()

    def pieces() -> Iterator[str]:
        offset = 0
        for block in blocks:
            ending = [] if block.kind is Kind.FRAGMENT else [Run("\n\n", 0, 0)]
            for run in (*block.runs, *ending):
                runs.append(_Placed(offset, run, block))
                offset += len(run.text)
                yield run.text

    def advance(offset: int) -> list[Block]:
        """To the run that holds `offset`. Returns the blocks that were entered."""
        entered = []
        while len(runs) > 1 and runs[1].first <= offset:
            if runs.popleft().block is not runs[0].block:
                entered.append(runs[0].block)
        return entered

    def words() -> Iterator[MarkedWord]:
        entered = None
        for word, following in pairwise(chain(front_end.words(pieces()), [None])):
            assert word
            entered = [runs[0].block, *advance(word.start)] if entered is None else entered
            titles = [block.chapter for block in entered if block.chapter is not None]
            run, block, start = runs[0].run, runs[0].block, _in_source(runs[0], word.start)
            advance(word.end - 1)
            word.start, word.end = start, _in_source(runs[0], word.end)
            entered = advance(following.start) if following else []
            is_stressed = run.is_emphasised and len(run.text.strip()) <= _LONGEST_EMPHASIS
            pause_s = _pause_s(block, entered)
            yield MarkedWord(
                word,
                emphatic if is_stressed and block.kind is not Kind.HEADING else settings,
                pause_s and pause_s / settings.speed,
                [PlacedMark(title, None) for title in titles[-1:]],
            )

    return MarkedText(words())


def _in_source(placed: _Placed, offset: int) -> int:
    run, within = placed.run, offset - placed.first
    return run.end if within >= len(run.text) else min(run.start + within, run.end)


def _pause_s(block: Block, entered: list[Block]) -> float | None:
    if not entered:
        return None
    before_s = max(_BEFORE_S.get(each.kind, 0) for each in entered)
    return (
        _AFTER_S[Kind.HEADING]
        if block.kind is Kind.HEADING
        else before_s or _AFTER_S.get(block.kind)
    )
