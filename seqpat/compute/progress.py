"""Notices and progress. The library prints neither: the command line listens and shows them."""

import logging
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger("seqpat")
log.addHandler(logging.NullHandler())

progress_bar: ContextVar[Callable[[Iterable[Any], int | None, str], Iterable[Any]] | None] = (
    ContextVar("progress_bar", default=None)
)
"""Set to a function of (steps, total, label) that yields the steps, to watch long jobs."""


def tracked(steps: Iterable[T], total: int | None, label: str) -> Iterable[T]:
    """The steps, reported as they are taken if they have a label and anyone is watching."""
    watch = progress_bar.get()
    return watch(steps, total, label) if watch and label else steps
