"""The one task runner. Kernels release the GIL, so threads are enough.

Keep a task to a fraction of a second: that is how long Ctrl-C waits. Cut the work the same way
whatever the number of threads, or in a way that cannot change the result.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from seqpat.compute.machine import default_threads
from seqpat.compute.progress import tracked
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
) -> Iterator[Result]:
    """Yield `function(shared, task)` for each task, in the order of the tasks.

    Only two tasks a thread run ahead of the caller, so results stream in bounded memory.
    Closing the iterator, or an exception on either side, drops the tasks not yet started.
    """
    if threads is not None and threads < 1:
        raise OptionError(f"threads must be at least 1, not {threads}")
    total = len(tasks) if isinstance(tasks, Sized) else None
    count = min(threads or default_threads(), 1024 if total is None else total)
    if count <= 1:
        results: Iterator[Result] = (function(shared, task) for task in tasks)
    else:
        results = _on_threads(function, shared, tasks, count)
    return iter(tracked(results, total, label))


def _on_threads(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task], count: int
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(count, thread_name_prefix="seqpat")
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(function, shared, task))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
