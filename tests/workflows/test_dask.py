"""A real scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest

import fewlabel as fl
from fewlabel.features.embeddings import embed_texts
from fewlabel.features.encoders import find_encoder
from fewlabel.tables.workers import Workers, connect

pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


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
        yield json.loads(found.read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def parts(customers, tmp_path):
    (tmp_path / "parts").mkdir()
    for number, part in enumerate(
        [*customers.drop("truth").iter_slices(8), customers.drop("truth").clear()]
    ):
        part.write_parquet(tmp_path / "parts" / f"{number:02}.parquet")
    return "parts"


def contents(folder):
    return {path.name: pl.read_parquet(path).rows() for path in Path(folder).iterdir()}


def test_a_cluster_equals_the_local_run_even_if_a_worker_dies(cli, fill, parts, cluster):
    address, (_, *workers) = cluster
    local = fill(parts, "--max-unlabeled", "90", "--save", "m.fewlabel")
    remote = fill(parts, "--max-unlabeled", "90", "--out", "remote", "--scheduler", address)
    assert (remote["accuracy"], remote["filled"]) == (local["accuracy"], 180)
    assert contents("remote") == contents("parts.filled")

    words = f"compare {parts} --label status --method lda --method logistic --no-report".split()
    assert [r["score"] for r in cli(*words, "--scheduler", address)["ranking"]] == [
        r["score"] for r in cli(*words)["ranking"]
    ]

    def kill_halfway():
        for _ in range(60_000):
            if 4 <= len(list(Path().glob(".fewlabel-*/[0-9]*.parquet"))) < 27:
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

    cli("predict", "m.fewlabel", "parts/00.parquet", "--out", "one.parquet", "--scheduler", address)
    assert pl.read_parquet("one.parquet").rows() == contents("here")["00.parquet"]
    assert not list(Path().glob(".fewlabel-*"))


@pytest.mark.parametrize("lost", [slice(0, 1), slice(1, None)], ids=["scheduler", "workers"])
def test_a_lost_cluster_ends_the_run_and_leaves_nothing(
    lost, parts, cluster, monkeypatch, tmp_path
):
    address, processes = cluster
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fewlabel.tables.workers.PATIENCE", 2)

    def kill_while_writing(stage, share):
        for process in processes[lost] if stage == "Writing the rows" else ():
            process.kill()

    with pytest.raises(fl.InputError, match="lost its scheduler or all its workers"):
        fl.fill(parts, "status", scheduler=address, progress=kill_while_writing)
    assert [path.name for path in tmp_path.iterdir() if path.name != "scheduler.json"] == [parts]


@pytest.mark.parametrize("name", ["parts", "parts/00.parquet"])
def test_a_worker_that_outlives_the_run_leaves_nothing(name, parts, customers, cli, monkeypatch):
    def map_then_lose(workers, function, shared, tasks):
        if function.__name__ == "_write_part":
            late_tasks.append(partial(function, shared, tasks[0]))
            raise workers.loss()
        return (function(shared, task) for task in tasks)

    late_tasks = []
    customers.drop("truth").write_parquet("parts/00.parquet")
    before = set(Path().rglob("*"))
    monkeypatch.setattr("fewlabel.tables.workers._client", lambda address: Mock())
    monkeypatch.setattr(Workers, "map", map_then_lose)
    assert "lost its" in cli("fill", name, "--label", "status", "--scheduler", "mock", fails=True)
    with pytest.raises(FileNotFoundError):
        late_tasks[0]()
    assert set(Path().rglob("*")) == before


def test_texts_are_encoded_on_the_workers(encoder_folder, cluster, monkeypatch):
    encoder, texts = find_encoder(str(encoder_folder)), [f"ticket {n}" for n in range(70)]
    expected = encoder.encode(texts[:3], 1)
    monkeypatch.setattr(type(encoder), "encode", None)  # here, and not in their processes
    with connect(cluster[0]):
        np.testing.assert_allclose(embed_texts(encoder, texts, 1)[:3], expected, atol=1e-5)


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
