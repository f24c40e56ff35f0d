import itertools
import time

import pytest

import seqpat
from seqpat.compute import machine, require_memory, run_tasks, tracked
from seqpat.compute.progress import progress_bar


def nap(seen, task):
    seen.append(task)
    time.sleep(0.002 * (task % 3))
    return 6 // (task - 100)


@pytest.mark.parametrize("threads", [1, 4])
def test_results_keep_their_order_and_report_progress(threads):
    reports = []
    token = progress_bar.set(lambda steps, *about: reports.append(about) or steps)
    found = list(run_tasks(nap, [], range(90, 100), threads=threads, label="naps"))
    progress_bar.reset(token)
    assert (found, reports) == ([6 // k for k in range(-10, 0)], [(10, "naps")])


def test_closing_drops_the_tasks_not_yet_started():
    seen = []
    results = run_tasks(nap, seen, itertools.count(), threads=2)
    next(results)
    results.close()
    time.sleep(0.05)
    assert len(seen) <= 5


def test_closing_ends_a_long_task_at_its_next_step():
    steps = []

    def work(_, count):
        for step in tracked(range(count), count, ""):
            steps.append(step)
            time.sleep(0.005)

    results = run_tasks(work, None, [1, 1000], threads=2)
    next(results)
    results.close()
    time.sleep(0.05)
    taken = len(steps)
    time.sleep(0.05)
    assert len(steps) == taken


def test_an_error_reaches_the_caller_and_stops_the_rest():
    seen = []
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(nap, seen, range(98, 1000), threads=2))
    assert len(seen) < 10


def test_threads_follow_slurm_and_the_cgroup(monkeypatch, tmp_path):
    monkeypatch.setattr(machine.os, "cpu_count", lambda: 64)
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    count = machine.default_threads.__wrapped__
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert count() == 32
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "8")
    assert count() == 8
    (tmp_path / "cpu.max").write_text("250000 100000\n")
    assert count() == 3


def test_what_cannot_fit_is_refused():
    with pytest.raises(seqpat.LimitError, match=r"the matrix needs about .* use less"):
        require_memory(1e20, "the matrix", "use less")


def test_a_first_task_that_imports_ends_before_another_is_made():
    ended = []
    tasks = (len(ended) for _ in range(4))
    found = run_tasks(lambda _, seen: ended.append(1) or seen, None, tasks, threads=2, imports=True)
    assert [min(seen, 1) for seen in found] == [0, 1, 1, 1]
