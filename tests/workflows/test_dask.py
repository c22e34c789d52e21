"""A real scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    def launch(*words):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *common, "--scheduler-file", found]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    from distributed import Client

    found = tmp_path / "scheduler.json"
    processes = [launch("scheduler", "--port", "0")]
    processes += [launch("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with Client(scheduler_file=found, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(found.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def parts(customers, tmp_path):
    (tmp_path / "parts").mkdir()
    for number, part in enumerate(
        [*customers.drop("truth").iter_slices(4), customers.drop("truth").clear()]
    ):
        part.write_parquet(tmp_path / "parts" / f"{number:02}.parquet")
    return "parts"


def contents(folder):
    return {path.name: pl.read_parquet(path).rows() for path in Path(folder).iterdir()}


def test_a_cluster_equals_the_local_run_even_if_a_worker_dies(cli, fill, parts, cluster):
    address, workers = cluster
    local = fill(parts, "--max-unlabeled", "90", "--save", "m.fewlabel")
    remote = fill(parts, "--max-unlabeled", "90", "--out", "remote", "--scheduler", address)
    assert (remote["accuracy"], remote["filled"]) == (local["accuracy"], 180)
    assert contents("remote") == contents("parts.filled")

    words = [
        "compare",
        parts,
        "--label",
        "status",
        "--method",
        "lda",
        "--method",
        "logistic",
        "--no-report",
    ]
    assert [r["score"] for r in cli(*words, "--scheduler", address)["ranking"]] == [
        r["score"] for r in cli(*words)["ranking"]
    ]

    def kill_halfway():
        for _ in range(60_000):
            if 10 <= len(list(Path().glob(".fewlabel-*/[0-9]*.parquet"))) < 55:
                workers[0].kill()
                return True
            time.sleep(0.001)
        return False

    cli("predict", "m.fewlabel", parts, "--out", "here")
    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_halfway)
        assert (
            cli("predict", "m.fewlabel", parts, "--out", "there", "--scheduler", address)["filled"]
            == 180
        )
    assert killed.result()
    assert contents("there") == contents("here")


def test_an_unreachable_scheduler_is_named(fill, parts):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in fill(
            parts, "--scheduler", address, fails=True
        )


def test_a_folder_is_replaced_only_if_it_holds_nothing_else(fill, parts):
    assert fill(parts)["output"] == fill(parts)["output"] == "parts.filled"
    Path("parts.filled/notes.txt").write_text("mine")
    assert "holds other files" in fill(parts, fails=True)
    assert "would change the input" in fill(parts, "--out", "parts/inside", fails=True)
