"""Notices and progress. The library prints neither: the command line listens and shows them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger("seqpat")
log.addHandler(logging.NullHandler())

progress_bar: ContextVar[Callable[[Iterable[Any], int | None, str], Iterable[Any]] | None] = (
    ContextVar("progress_bar", default=None)
)
"""Set to a function of (steps, total, label) that yields the steps, to watch long jobs."""


abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
"""In a worker thread, the event that is set once nobody waits for its result."""


def tracked(steps: Iterable[T], total: int | None, label: str) -> Iterable[T]:
    """The steps, reported as they are taken if they have a label and anyone is watching.

    A long task that steps through this ends at its next step when its job is cancelled.
    """
    if (event := abandoned.get()) is not None:
        return _until(event, steps)
    watch = progress_bar.get()
    return watch(steps, total, label) if watch and label else steps


def _until(event: Event, steps: Iterable[T]) -> Iterator[T]:
    for step in steps:
        if event.is_set():
            raise CancelledError
        yield step
