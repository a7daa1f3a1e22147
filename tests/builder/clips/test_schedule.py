from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from childes_aligned.builder.clips.schedule import Schedule


@given(st.integers(30, 200), st.integers(1, 5), st.integers(1, 6), st.sampled_from([None, 0, 7]))
def test_ranks_take_equal_steps_and_the_remainder_takes_turns(count, ranks, batch, seed):
    durations, rested = np.arange(count) * 37 % 101, Counter()
    for epoch in range(7):
        shares = [Schedule(seed, rank, ranks, batch).order(durations, epoch).tolist() for rank in range(ranks)]
        seen = [index for share in shares for index in share]
        assert len({len(share) for share in shares}) == 1
        assert len(seen) == len(set(seen)) == count - Schedule(seed, 0, ranks, batch).remainder(count)
        rested.update(set(range(count)) - set(seen))
    assert max(rested.values(), default=0) - min(rested[index] for index in range(count)) <= 1


def test_bucketed_batches_pad_little_and_still_mix_recordings():
    durations = np.random.default_rng(0).integers(500, 15_000, 5000)
    batches = Schedule(0, batch_size=16).order(durations, 0)[:4992].reshape(-1, 16)
    assert durations[batches].sum() / (16 * durations[batches].max(axis=1).sum()) > 0.95
    assert np.mean([len(set(batch // 100)) for batch in batches]) > 12
