"""Tasks on a Dask cluster. Dask is imported only once there is a client."""

import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, TypeAlias

from seqpat.errors import ClusterError

Client: TypeAlias = Any
"""A `dask.distributed.Client`."""

PATIENCE = 10.0
"""Seconds to wait for a scheduler, or for a worker while there is none.

That is long enough for a worker that died to be restarted, and short enough to sit through.
"""

current_client: ContextVar[Client | None] = ContextVar("current_client", default=None)


@contextmanager
def on_cluster(client: Client | None) -> Iterator[None]:
    """Inside, portable tasks run through this client. None changes nothing."""
    token = current_client.set(client or current_client.get())
    try:
        yield
    finally:
        current_client.reset(token)


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at this address, whose workers are ready for seqpat."""
    try:
        import distributed
    except ImportError:
        raise ClusterError("`client` needs Dask; install seqpat's extra named cluster") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        cure = "check the address, and that `dask scheduler` runs there"
        raise ClusterError(f"no scheduler answers at {address} ({error}); {cure}") from None
    with client:
        check_workers(client)
        yield client


def _threads(client: Client) -> int:
    """The cluster's threads, once it has any."""
    deadline = time.monotonic() + PATIENCE
    while not (count := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            cure = f"start some with `dask worker {client.scheduler.address}`"
            raise ClusterError(f"the scheduler has had no workers for {PATIENCE:g} s; {cure}")
        time.sleep(0.2)
    return int(count)


def check_workers(client: Client) -> int:
    """The cluster's threads, if every worker has this version of seqpat."""
    count, version = _threads(client), import_module("seqpat").__version__
    # A built-in and a string, because a worker without seqpat could not load a function of ours.
    answers = client.run(eval, "__import__('seqpat').__version__", {}, on_error="return")
    for worker, answer in answers.items():
        if answer != version and not isinstance(answer, OSError):  # that one has left
            found = f"seqpat {answer}" if isinstance(answer, str) else "no seqpat"
            cure = f"install seqpat {version} there"
            raise ClusterError(f"the worker {worker} has {found}; {cure}")
    return count


@dataclass
class _Parcel:
    """What all tasks share. It travels as bytes, and each worker opens it once."""

    packed: bytes

    @cached_property
    def content(self) -> Any:
        return pickle.loads(self.packed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self.packed,)


def _run(parcel: _Parcel, task: bytes) -> Any:
    function, shared = parcel.content
    return function(shared, pickle.loads(task))


class Workers:
    """Starts tasks on the cluster and waits for them, as a pool of threads would."""

    def __init__(self, client: Client, function: Callable[..., Any], shared: object) -> None:
        self.client, self.count = client, check_workers(client)
        parcel = _Parcel(pickle.dumps((function, shared), protocol=5))
        # Every worker gets a copy, so that the job outlives any of them.
        self.parcel = client.scatter(parcel, broadcast=True, hash=False)

    def start(self, task: object) -> Callable[[], Any]:
        future = self.client.submit(_run, self.parcel, pickle.dumps(task, protocol=5), pure=False)
        return lambda: self._result(future)

    def _result(self, future: Any) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            while True:
                try:
                    return future.result(timeout=1)
                except TimeoutError:
                    _threads(self.client)
        except (CancelledError, KilledWorker, OSError) as error:
            cure = "look at the scheduler's log, then run it again"
            raise ClusterError(f"the cluster lost the job ({error!r}); {cure}") from None

    def close(self) -> None:
        self.parcel.cancel()  # and with it every task that waits for it
