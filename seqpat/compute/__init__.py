"""How work runs: compiled kernels, vectors, threads, progress and memory.

`jit` and `simd` load Numba, so kernels live in private modules that are imported on use.
"""

from seqpat.compute.cluster import Client, on_cluster
from seqpat.compute.machine import default_threads, require_memory
from seqpat.compute.progress import log, tracked
from seqpat.compute.tasks import public_call, run_tasks, split_by_cost

__all__ = [
    "Client",
    "default_threads",
    "log",
    "on_cluster",
    "public_call",
    "require_memory",
    "run_tasks",
    "split_by_cost",
    "tracked",
]
