import os
import shutil
import signal
import subprocess
import time

import pytest

from childes_aligned import ChildesAlignedError, Workers, curate, rebuild
from childes_aligned.builder.parallel.pool import run_each
from childes_aligned.builder.parallel.workers import Workload
from childes_aligned.metadata.errors import InputError
from tests.making import CLI, rough_streams, run, tree


@pytest.fixture
def jobs(sample):
    """Each command as a function of its output folder and its workers."""
    streams = rough_streams(sample / "streams")
    return {
        "rebuild": lambda out, workers: rebuild(sample / "release", sample / "media", sample / out, jobs=workers),
        "curate": lambda out, workers: curate(
            sample / "transcripts", sample / "media", sample / out, streams=streams, configs=["general"], jobs=workers
        ),
    }


def test_a_failure_or_a_dead_worker_costs_only_its_own_item():
    def work(item):
        if item == "dies":
            os.kill(os.getpid(), signal.SIGKILL)
        if item == "bad":
            raise InputError("bad")
        return item.upper()

    outcomes = dict(run_each(work, ["a", "dies", "b", "bad", None, "c"], Workers(2), Workload(), label=""))
    assert {item: str(outcome)[:10] for item, outcome in outcomes.items()} == {
        "a": "A",
        "b": "B",
        "c": "C",
        "bad": "bad",
        "dies": "its worker",
        None: "unexpected",
    }


def test_a_worker_that_holds_a_large_model_is_not_replaced():
    def work(item):
        time.sleep(0.4)
        if item >= 2 and not hasattr(os, "model"):
            os.model = b"x" * (400 << 20)
        return os.getpid()

    assert len({pid for _, pid in run_each(work, range(16), Workers(2), Workload(), label="")}) == 2


@pytest.mark.parametrize("command", ["rebuild", "curate"])
def test_a_pool_and_shards_give_the_output_of_one_process(sample, jobs, command):
    jobs[command]("one", 1)
    jobs[command]("pool", 2)
    for shard in ("0/3", "2/3"):
        assert jobs[command]("shards", Workers(shard=shard)) is None
    with pytest.raises(ChildesAlignedError, match="no shard 1/3"):
        jobs[command]("shards", Workers(finish=True))
    assert tree(sample / "shards") == {}
    jobs[command]("shards", Workers(shard="1/3"))
    jobs[command]("shards", Workers(finish=True))
    assert tree(sample / "one") == tree(sample / "pool") == tree(sample / "shards") != {}


def test_ray_gives_the_same_output_and_survives_a_dead_node(sample, jobs, monkeypatch):
    for name in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"):  # the second keeps it on loopback
        monkeypatch.setenv(name, "0")
    utilities = pytest.importorskip("ray.cluster_utils")
    node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
    cluster = utilities.Cluster(True, head_node_args={**node, "include_dashboard": False})
    try:
        second = cluster.add_node(**node)
        cluster.wait_for_nodes()
        cluster.connect()
        for command, job in jobs.items():
            job(f"{command}-one", 1)
            job(f"{command}-ray", Workers(ray=cluster.address))
            assert tree(sample / f"{command}-ray") == tree(sample / f"{command}-one")

        def where(item):
            import ray

            time.sleep(0.3)
            return ray.get_runtime_context().get_node_id()

        def fatal_for_one(item):
            return os._exit(1) if item == "dies" else item

        outcomes = dict(run_each(fatal_for_one, ["a", "dies", "b"], Workers(ray=cluster.address), Workload(), label=""))
        assert (outcomes["a"], outcomes["b"], "kept dying" in str(outcomes["dies"])) == ("a", "b", True)

        nodes = {}
        for item, node_id in run_each(where, range(30), Workers(ray=cluster.address), Workload(), label=""):
            nodes[item] = node_id
            if second and len(set(nodes.values())) == 2:
                second = cluster.remove_node(second, allow_graceful=False)
        assert second is None
        assert sorted(nodes) == list(range(30))
        assert all(isinstance(node_id, str) for node_id in nodes.values())
    finally:
        utilities.ray.shutdown()
        cluster.shutdown()


def test_a_killed_rebuild_never_shows_half_and_a_second_run_finishes(made):
    command = [CLI, "rebuild", made / "release", "--media-root", made / "media", "--shard-hours", "0.001", "--out"]
    run(*command, made / "whole")
    for marker in ("parts/[!.]*", "done/[!.]*"):
        shutil.rmtree(made / "out", ignore_errors=True)
        with subprocess.Popen([*command, made / "out"], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not any((made / "out/.childes-aligned").glob(marker)):
                time.sleep(0.001)
            process.kill()
        shown = tree(made / "out")
        assert not shown or "README.md" in shown
        run(*command, made / "out")
        assert tree(made / "out") == tree(made / "whole")
