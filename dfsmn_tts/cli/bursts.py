"""Groups the lines of standard input by when they arrive."""

import queue
import threading
from collections.abc import Iterable, Iterator

_QUIET_S = 0.05
_WAITING_PIECES = 64


def bursts(pieces: Iterable[str]) -> Iterator[Iterator[str]]:
    """Lines that follow one another at once are one text, so a piped book reads like its file.

    A line after which nothing comes for a moment ends its text, and is spoken without waiting.
    """
    arrived: queue.Queue[str | Exception | None] = queue.Queue(_WAITING_PIECES)
    ended = False

    def read() -> None:
        try:
            for piece in pieces:
                arrived.put(piece)
            arrived.put(None)
        except Exception as error:  # raised again where the text is used
            arrived.put(error)

    def take(timeout: float | None) -> str | None:
        nonlocal ended
        try:
            piece = arrived.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(piece, Exception):
            raise piece
        ended = piece is None
        return piece

    def burst(piece: str | None) -> Iterator[str]:
        while piece is not None:
            yield piece
            piece = take(_QUIET_S if piece.endswith("\n") else None)

    threading.Thread(target=read, daemon=True).start()
    while not ended and (first := take(None)) is not None:
        yield burst(first)
