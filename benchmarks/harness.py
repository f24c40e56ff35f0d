"""Time calls and commands side by side, and print the ratios.

A ratio is the peer's time over seqpat's. A time is the best of repeated runs with a warm kernel
cache, and varies by some 10%. Never compare times from different runs.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import seqpat

SEQPAT = str(Path(sys.executable).with_name("seqpat"))

_scratch = tempfile.TemporaryDirectory(prefix="seqpat-benchmark-")
SCRATCH = Path(_scratch.name)


@cache
def plain_fasta(source):
    """The source as an uncompressed FASTA file, which every peer can read."""
    path = SCRATCH / f"input{plain_fasta.cache_info().misses}.fa"
    seqpat.write(seqpat.read(source), path)
    return path


def command(*words, ok=(0,)):
    """A call that runs a program in the scratch folder, and returns its peak memory in MB."""

    def run():
        with tempfile.TemporaryFile() as errors:
            child = subprocess.Popen(
                list(map(str, words)), cwd=SCRATCH, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            if ok and child.returncode not in ok:
                errors.seek(0)
                raise RuntimeError(f"{words} failed: {errors.read().decode()[-500:]}")
        return usage.ru_maxrss / 1024

    return run


def seconds(call, budget=2.0):
    """The best time of as many runs as fit the budget. A quick call gets at least three."""
    times = []
    while sum(times) < budget or (len(times) < 3 and min(times) < budget):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if len(times) >= 10_000:
            break
    return min(times)


def show(duration):
    for factor, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if duration >= factor or unit == "µs":
            return f"{duration / factor:.3g} {unit}"
    return None


def compare(job, ours, peers=None, *, note="", budget=2.0):
    """Print our time, then each peer's and its ratio to ours. A peer is a call or a time."""
    ours()  # compiles, and warms the file cache
    own = seconds(ours, budget)
    cells = [job, f"seqpat {show(own)}"]
    for name, peer in (peers or {}).items():
        theirs = seconds(peer, budget) if callable(peer) else peer
        cells.append(f"{name} {show(theirs)} ({theirs / own:.2f}x)")
    print(" | ".join(filter(None, [*cells, note])), flush=True)
    return own
