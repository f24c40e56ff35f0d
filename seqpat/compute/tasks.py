"""The one task runner. Kernels release the GIL, so threads are enough.

Keep a task to a fraction of a second: that is how long Ctrl-C waits. Cut the work the same way
whatever the number of threads, or in a way that cannot change the result.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial, wraps
from numbers import Integral
from threading import Event
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from seqpat.compute.cluster import Workers, current_client, on_cluster
from seqpat.compute.machine import default_threads
from seqpat.compute.progress import abandoned, tracked
from seqpat.errors import OptionError

P = ParamSpec("P")
Shared = TypeVar("Shared")
Task = TypeVar("Task")
Value = TypeVar("Value")

_MOST_THREADS = 1024
"""More than any machine has cores, and few enough that a mistyped number does no harm."""


def public_call(function: Callable[P, Value]) -> Callable[P, Value]:
    """Give `threads`, `seed` and `client` the one meaning that they have in every call."""

    @wraps(function)
    def call(*args: P.args, **options: P.kwargs) -> Value:
        for key, least in (("threads", 1), ("seed", 0)):
            value = options.get(key)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise OptionError(f"`{key}` is a whole number from {least} up, not {value!r}")
        if (client := options.get("client")) is None:
            return function(*args, **options)
        with on_cluster(client):
            return function(*args, **options)

    return call


def split_by_cost(costs: ArrayLike, budget: float) -> list[slice]:
    """Cut items into consecutive tasks that cost about the budget, and at most twice that.

    An item that costs more than the budget is a task of its own.

    >>> [(task.start, task.stop) for task in split_by_cost([1, 1, 1, 9, 1], 2)]
    [(0, 2), (2, 3), (3, 4), (4, 5)]
    """
    each = np.asarray(costs, float)
    shares = (np.cumsum(each) - each) // budget
    starts = np.flatnonzero((np.diff(shares, prepend=-1) > 0) | (each > budget)).tolist()
    return list(map(slice, starts, [*starts[1:], len(each)]))


def run_tasks(
    function: Callable[[Shared, Task], Value],
    shared: Shared,
    tasks: Iterable[Task],
    *,
    threads: int | None = None,
    label: str = "",
    total: int | None = None,
    portable: bool = False,
    imports: bool = False,
) -> Iterator[Value]:
    """Yield `function(shared, task)` for each task, in the order of the tasks.

    Only two tasks a thread run ahead of the caller, so results stream in bounded memory.
    Closing the iterator, or an exception on either side, drops the tasks not yet started.
    `portable` tasks go to the cluster if there is one: they can be pickled, and they return
    their results rather than write them into `shared`. `total` counts tasks that are made as
    they are needed. If a task `imports` a library, the first runs alone: Python may fail when
    two threads are the first to import one package.
    """
    total = len(tasks) if isinstance(tasks, Sized) else total
    count = min(threads or default_threads(), _MOST_THREADS if total is None else total)
    results: Iterator[Value]
    if portable and (client := current_client.get()) is not None:
        results = _in_order(partial(Workers, client, function, shared), tasks)
    elif count > 1:
        results = _in_order(partial(_Threads, count, function, shared), tasks, imports)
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


def _in_order(
    make_pool: Callable[[], _Threads | Workers], tasks: Iterable[Any], first_alone: bool = False
) -> Iterator[Any]:
    pending: deque[Callable[[], Any]] = deque()
    with closing(make_pool()) as pool:
        for k, task in enumerate(tasks):
            pending.append(pool.start(task))
            if len(pending) > 2 * pool.count or (first_alone and not k):
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
