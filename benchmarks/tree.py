"""Neighbour joining on one core, beside QuickTree, scikit-bio and anjl."""

from functools import partial

import numpy as np

import seqpat
from benchmarks.datasets import program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare


def evolved(count, length, changes, alphabet=seqpat.DNA, *, star=False):
    """Rows from a random tree, or a star, with about so many changes on each branch."""
    rng = np.random.default_rng(0)
    codes = np.empty((count, length), np.uint8)
    codes[0] = rng.integers(alphabet.definite, size=length)
    for row in range(1, count):
        sister = 0 if star else rng.integers(row)
        codes[row] = codes[sister]
        for changed in [row] if star else [row, sister]:
            places = rng.integers(length, size=rng.poisson(changes))
            codes[changed, places] = rng.integers(alphabet.definite, size=len(places))
    names = tuple(f"s{k}" for k in range(count))
    return seqpat.SequenceSet(codes.ravel(), np.arange(count + 1) * length, alphabet, names)


def _families(count):
    yield "proteins", evolved(count, 300, 10, seqpat.PROTEIN)
    yield "genes, most of them copies", evolved(count, 1000, 0.1)
    yield "genes in a star", evolved(count, 1000, 3, star=True)


def bench_joining():
    """From a square matrix in memory. anjl works in single precision."""
    import anjl
    import skbio

    for count in 1000, 10_000:
        for kind, rows in _families(count):
            matrix = np.asarray(seqpat.distances(rows, metric="hamming"))
            single, named = matrix.astype(np.float32), skbio.DistanceMatrix(matrix, validate=False)
            peers = {"anjl": partial(anjl.dynamic_nj, single, parallel=False)}
            if count <= 1000:  # its time is cubic: two minutes for 10,000
                peers["anjl"]()  # compiles
                peers["scikit-bio"] = partial(skbio.tree.nj, named)
            compare(f"{count:,} {kind}", partial(seqpat.tree, matrix, threads=1), peers)


def bench_commands():
    """From an alignment's file to Newick. QuickTree would take minutes for each 10,000."""
    quicktree = program("quicktree")
    for count, replicates in (200, 100), (2000, 0), (10_000, 0):
        for kind, rows in _families(count):
            lines = "".join(f"{row.name} {row}\n" for row in rows)
            (SCRATCH / "rows.sto").write_text(f"# STOCKHOLM 1.0\n{lines}//\n")
            ours = command(SEQPAT, "tree", "rows.sto", "--bootstrap", replicates, "-j", 1)
            peer = command(
                quicktree, "-kimura", *["-boot", replicates] * bool(replicates), "rows.sto"
            )
            job = f"{count:,} {kind}" + f", {replicates} replicates" * bool(replicates)
            compare(
                job, ours, {"QuickTree": peer} if count < 10_000 else {}, note=f"{ours():.0f} MB"
            )
