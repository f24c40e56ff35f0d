"""What this process may use: cores and memory, under a scheduler's or a container's limits."""

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from seqpat.errors import LimitError

_CGROUPS = Path("/sys/fs/cgroup")
_USABLE = 0.8
"""The share of memory that one step may plan on. Python, Numba and the inputs need the rest."""


def _cgroup_numbers(*names: str) -> list[list[int]]:
    """The numbers in these files, for the process's control group and each one above it."""
    own = Path()
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().split(":")[-1].strip().lstrip("/"))
    found = []
    for group in (own, *own.parents):
        with suppress(OSError, ValueError):  # no such controller, or "max"
            words = " ".join((_CGROUPS / group / name).read_text() for name in names).split()
            found.append([int(word) for word in words])
    return [numbers for numbers in found if numbers[0] > 0]


@cache
def default_threads() -> int:
    """As many threads as affinity, the cgroup quota and SLURM all allow."""
    limits = [os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    if (slurm := os.environ.get("SLURM_CPUS_PER_TASK", "")).isdecimal():
        limits.append(int(slurm))
    quotas = _cgroup_numbers("cpu.max")
    quotas += _cgroup_numbers("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    limits += [math.ceil(quota / period) for quota, period in quotas]
    return max(1, min(limits))


@cache
def memory_limit() -> int:
    """The bytes of memory that the machine, the cgroup and `ulimit -v` all allow."""
    if sys.platform == "win32":
        import psutil

        limits = [int(psutil.virtual_memory().total)]
    else:
        import resource

        limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        limits += [numbers[0] for numbers in _cgroup_numbers(name)]
    return min(limit for limit in limits if limit > 0)


def require_memory(size: float, what: str, cure: str) -> None:
    """Refuse, before allocating, a job that needs more bytes than there are."""
    if size > (usable := _USABLE * memory_limit()):
        # Rounded apart, so that the need never looks like less than the room.
        need, room = math.ceil(size / 1e8) / 10, math.floor(usable / 1e8) / 10
        share = f"{room:,.1f} GB, {_USABLE:.0%} of the {memory_limit() / 1e9:,.1f} GB here"
        raise LimitError(f"{what} needs about {need:,.1f} GB of memory and may use {share}", cure)
