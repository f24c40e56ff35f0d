"""A real scheduler and two worker processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.compute import cluster, on_cluster, run_tasks
from tests.compute.tasks import count_openings
from tests.dotmatrix.naive import rows

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")

GLOBIN, PROTEINS = DATA / "beta_globin.embl", DATA / "swissprot.fa"
KNOWN = DATA / "classify/known.fa"


@contextmanager
def dask(*words, folder):
    """Workers start in an empty folder: they share no input with the client."""
    command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    settings = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(command, cwd=folder, env=settings, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def scheduler(folder):
    with dask("scheduler", "--port", "0", "--scheduler-file", "at.json", folder=folder) as process:
        while not (folder / "at.json").exists() or not (folder / "at.json").read_text().endswith(
            "}"
        ):
            assert process.poll() is None
            time.sleep(0.1)
        yield json.loads((folder / "at.json").read_text())["address"]


def worker(address, folder):
    return dask("worker", address, "--nthreads", "1", "--no-nanny", folder=folder)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        address = stack.enter_context(scheduler(folder))
        for _ in range(2):
            stack.enter_context(worker(address, folder))
        found = stack.enter_context(distributed.Client(address, set_as_default=False))
        found.wait_for_workers(2, timeout=120)
        yield found


@pytest.mark.parametrize(
    "words",
    [
        ["dotplot", GLOBIN, "--format", "tsv"],
        ["dotplot", GLOBIN, "--fast", "--format", "png", "--dpi", "60"],
        ["compare", DATA / "mt_human.fa", DATA / "mt_orangutan.fa", "--format", "paf"],
        ["compare", DATA / "mt_human.fa", *[DATA / "mt_orangutan.fa"] * 4, "--format", "vcf"],
        ["search", DATA / "globins.fa", PROTEINS],
        ["search", DATA / "globins.fa", PROTEINS, "--fast"],
        ["search", DATA / "globins.fa", GLOBIN, "--format", "m8"],
        ["distance", PROTEINS, "--metric", "edit"],
        ["classify", DATA / "classify/unknown.fa", "--train", KNOWN],
        ["regress", KNOWN, "--train", KNOWN, "--label-field", "gc", "--method", "knn"],
        ["evaluate", "classifiers", KNOWN, "--method", "knn", "--folds", "2"],
        ["evaluate", "matcher", KNOWN, "--metric", "edit"],
        ["cluster", PROTEINS, "--clusters", "3", "--metric", "edit"],
        ["outliers", PROTEINS],
        ["repeats", "tandem", GLOBIN],
        ["repeats", "pairs", GLOBIN],
        ["hmm", "train", DATA / "lambda.fa", "--restarts", "3", "--iterations", "20"],
    ],
    ids=lambda words: " ".join(word for word in words if isinstance(word, str)),
)
def test_output_equals_the_local_run(cli, client, words):
    with distributed.get_task_stream(client) as stream:
        remote = cli(*words, "--scheduler", client.scheduler.address).stdout_bytes
    assert stream.data
    assert remote == cli(*words).stdout_bytes != b""


@pytest.mark.parametrize("database", [PROTEINS, GLOBIN])
def test_profiles_search_on_the_cluster(cli, client, database):
    cli("hmm", "build", DATA / "globins.fa", "-o", "globin.hmm")
    test_output_equals_the_local_run(cli, client, ["search", "globin.hmm", database])


def test_shared_data_is_opened_once_on_each_worker(client):
    with on_cluster(client):
        found = list(run_tasks(count_openings, [], range(40), portable=True))
    for process in {process for process, _ in found}:
        counts = [count for each, count in found if each == process]
        assert process != os.getpid()
        assert sorted(counts) == list(range(1, len(counts) + 1))


def test_a_worker_killed_mid_run(client, tmp_path):
    a, options = seqpat.read(GLOBIN), {"window": 30, "stringency": 22}
    with worker(client.scheduler.address, tmp_path) as doomed:
        client.wait_for_workers(3, timeout=120)
        batches = seqpat.dotplot(a, client=client, **options).batches()
        found = [next(batches), next(batches)]
        doomed.kill()
        found += batches
    assert len(found) > 10
    assert rows(seqpat.Matches.concatenate(found)) == rows(seqpat.dotplot(a, **options).matches)


def test_another_version_on_the_workers(cli, client, monkeypatch):
    monkeypatch.setattr(seqpat, "__version__", "99")
    result = cli("dotplot", GLOBIN, "--scheduler", client.scheduler.address, code=1)
    assert "install seqpat 99 there" in result.stderr


def test_no_workers_and_no_scheduler(cli, tmp_path, monkeypatch):
    with scheduler(tmp_path) as address:
        monkeypatch.setattr(cluster, "PATIENCE", 2)
        assert "no workers" in cli("dotplot", GLOBIN, "--scheduler", address, code=1).stderr
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        assert (
            "no scheduler answers" in cli("dotplot", GLOBIN, "--scheduler", address, code=1).stderr
        )
