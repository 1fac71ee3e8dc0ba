import asyncio
import contextlib
import time
from types import SimpleNamespace

import pytest

from dfsmn_tts.serve.limits import Refusal
from dfsmn_tts.serve.turns import Piece, Turns


def test_turns_go_by_work_done_and_the_largest_holder_gives_way():
    order, released = [], set()

    def pieces(name, count, held):
        try:
            for number in range(1, count + 1):
                order.append(name)
                sum(range(20_000))
                yield Piece(b"", held=held * number)
        finally:
            released.add(name)

    async def drain(turns, *arguments):
        return [data async for data in turns.share(pieces(*arguments), 1)]

    async def run():
        turns = Turns(workers=1, most_held=3000, grace_s=60)
        long = [
            asyncio.create_task(drain(turns, n, 120, held)) for n, held in (("a", 1), ("b", 30))
        ]
        while len(order) < 80:
            await asyncio.sleep(0)
        return await asyncio.gather(drain(turns, "short", 3, 1), *long, return_exceptions=True)

    short, small, large = asyncio.run(run())
    assert (short, small, large.status) == ([], [], 503)
    assert released == {"short", "a", "b"}  # though the error, with its traceback, is still held
    assert order[order.index("short") :][:5].count("short") == 3


@pytest.mark.parametrize(("takes_s", "pieces_sent"), [(1.9, 100), (3.1, 10)])
def test_a_client_may_be_as_slow_as_a_player_at_half_speed(monkeypatch, takes_s, pieces_sent):
    sent = []
    clock = SimpleNamespace(monotonic=lambda: takes_s * len(sent), thread_time=time.thread_time)
    monkeypatch.setattr("dfsmn_tts.serve.turns.time", clock)

    async def listen():
        with contextlib.suppress(Refusal):
            async for data in Turns(1, 0, grace_s=10).share(iter([Piece(b"a", 1)] * 100), 1):
                sent.append(data)

    asyncio.run(listen())
    assert len(sent) == pieces_sent
