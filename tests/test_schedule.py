from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.training.data.schedule import Schedule


@given(
    st.lists(st.integers(20, 3000), min_size=1, max_size=80), st.integers(1, 3), st.integers(0, 9)
)
def test_each_epoch_has_every_sentence_in_batches_of_bounded_audio(lengths, processes, epoch):
    numbers = range(len(lengths))
    schedules = [Schedule(numbers, lengths, 2000, 0, (n, processes)) for n in range(processes)]
    shares = [schedule.epoch(epoch) for schedule in schedules]
    assert {len(share) for share in shares} == {len(schedules[0])}
    batches = {tuple(batch) for share in shares for batch in share}
    assert sorted(number for batch in batches for number in batch) == list(numbers)
    for batch in batches:  # as it will be padded
        assert len(batch) == 1 or len(batch) * max(lengths[n] for n in batch) <= 1.5 * 2000
