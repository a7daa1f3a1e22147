import json
import sys
from itertools import islice

import pytest

from childes_aligned import ChildesAlignedWarning, load_dataset
from childes_aligned.metadata.errors import UsageError
from tests.making import put, run


def stream(made, **options):
    return load_dataset(made / "release", media_root=made / "media", split="all", streaming=True, **options)


def ids(rows):
    return [row["clip_id"] for row in rows]


def test_each_epoch_has_its_own_order_and_resumes_exactly(made):
    rows, resumed = stream(made, seed=1), stream(made, seed=1)
    first = ids(rows)
    for dataset in (rows, resumed):
        dataset.set_epoch(3)
    whole = ids(rows)
    assert whole != first
    assert sorted(whole) == sorted(first)
    before = ids(islice(rows, 11))
    resumed.load_state_dict(json.loads(json.dumps(rows.state_dict())))
    assert before + ids(resumed) == whole


def test_a_state_of_another_stream_is_refused(made):
    rows, other = stream(made, seed=1), stream(made, seed=2)
    next(iter(rows))
    other.load_state_dict(rows.state_dict())
    with pytest.raises(UsageError, match="other clips, seed"):
        next(iter(other))


def test_the_remainder_is_stated(made):
    with pytest.warns(ChildesAlignedWarning, match="2 of 30"):
        assert len(ids(stream(made, seed=0, world_size=4))) == 7


TRAINER = """
import json, os, signal, sys, torch, torch.distributed as dist
from pathlib import Path
from torchdata.stateful_dataloader import StatefulDataLoader
from childes_aligned import load_dataset

dist.init_process_group("gloo")
rank, saved = dist.get_rank(), Path(f"{sys.argv[1]}-{dist.get_rank()}.pt")
rows = load_dataset("release", media_root="media", split="all", streaming=True, seed=5, rank=rank, world_size=2, bucket_batch_size=2)
loader = StatefulDataLoader(rows, 2, num_workers=2, collate_fn=lambda batch: [row["clip_id"] for row in batch])
first, seen, state = torch.load(saved) if saved.exists() else (0, [], None)
if state:
    loader.load_state_dict(state)
for epoch in range(first, 2):
    rows.set_epoch(epoch)
    for batch in loader:
        seen += batch
        torch.save((epoch, seen, loader.state_dict()), saved)
        dist.barrier()
        if len(seen) == int(sys.argv[2]):
            os.kill(os.getpid(), signal.SIGKILL)
Path(f"{sys.argv[1]}-{rank}.json").write_text(json.dumps(seen))
"""


def test_two_ranks_with_two_workers_each_are_killed_and_see_the_same_clips(made):
    pytest.importorskip("torchdata")
    launch = (
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
        put(made / "train.py", TRAINER),
    )
    for name, dies_at, status in (("whole", 0, 0), ("broken", 20, 1), ("broken", 0, 0)):
        run(
            *launch,
            name,
            dies_at,
            cwd=made,
            status=status,
            env={"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {},
        )
    whole, broken = (
        [json.loads((made / f"{name}-{rank}.json").read_text()) for rank in (0, 1)] for name in ("whole", "broken")
    )
    assert broken == whole
    assert len(set(whole[0][:14] + whole[1][:14])) == len(set(whole[0][14:] + whole[1][14:])) == 28
