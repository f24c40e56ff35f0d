"""The one task runner. Kernels release the GIL, so threads are enough.

Keep a task to a fraction of a second: that is how long Ctrl-C waits. Cut the work the same way
whatever the number of threads, or in a way that cannot change the result.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from threading import Event
from typing import Any, TypeVar

from seqpat.compute.cluster import Workers, current_client
from seqpat.compute.machine import default_threads
from seqpat.compute.progress import abandoned, tracked
from seqpat.errors import OptionError

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


def run_tasks(
    function: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Iterable[Task],
    *,
    threads: int | None = None,
    label: str = "",
    portable: bool = False,
) -> Iterator[Result]:
    """Yield `function(shared, task)` for each task, in the order of the tasks.

    Only two tasks a thread run ahead of the caller, so results stream in bounded memory.
    Closing the iterator, or an exception on either side, drops the tasks not yet started.
    `portable` tasks go to the cluster if there is one: they can be pickled, and they return
    their results rather than write them into `shared`.
    """
    if threads is not None and threads < 1:
        raise OptionError(f"threads must be at least 1, not {threads}")
    total = len(tasks) if isinstance(tasks, Sized) else None
    count = min(threads or default_threads(), 1024 if total is None else total)
    results: Iterator[Result]
    if portable and (client := current_client.get()) is not None:
        results = _in_order(partial(Workers, client, function, shared), tasks)
    elif count > 1:
        results = _in_order(partial(_Threads, count, function, shared), tasks)
    else:
        results = (function(shared, task) for task in tasks)
    return iter(tracked(results, total, label))


class _Threads:
    def __init__(self, count: int, function: Callable[..., Any], shared: object) -> None:
        self.count, self.call = count, partial(function, shared)
        self.closed = Event()
        self.pool = ThreadPoolExecutor(count, "seqpat", abandoned.set, (self.closed,))

    def start(self, task: object) -> Callable[[], Any]:
        return self.pool.submit(self.call, task).result

    def close(self) -> None:
        self.closed.set()
        self.pool.shutdown(wait=False, cancel_futures=True)


def _in_order(make_pool: Callable[[], _Threads | Workers], tasks: Iterable[Any]) -> Iterator[Any]:
    pending: deque[Callable[[], Any]] = deque()
    with closing(make_pool()) as pool:
        for task in tasks:
            pending.append(pool.start(task))
            if len(pending) > 2 * pool.count:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
