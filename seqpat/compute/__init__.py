"""How work runs: compiled kernels, vectors, threads, progress and memory.

`jit` and `simd` load Numba, so kernels live in private modules that are imported on use.
"""

from seqpat.compute.cluster import Client, on_cluster, spreading
from seqpat.compute.machine import default_threads, require_memory
from seqpat.compute.progress import log, tracked
from seqpat.compute.tasks import run_tasks

__all__ = [
    "Client",
    "default_threads",
    "log",
    "on_cluster",
    "require_memory",
    "run_tasks",
    "spreading",
    "tracked",
]
