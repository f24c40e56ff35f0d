"""Tandem repeats beside TRF, exact pairs beside vmatch, and phrases in a large log."""

import subprocess

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta
from seqpat.repeats.places import flags, in_buffer

TRF_OPTIONS = (2, 7, 7, 80, 10, 50, 500, "-h", "-ngs")
IDENTITIES = (0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0)


def trf_bases(sequences):
    """Whether TRF calls each base."""
    seqpat.write(sequences, path := SCRATCH / "trf.fa")
    words = map(str, (program("trf"), path, *TRF_OPTIONS))
    lines = subprocess.run(list(words), capture_output=True, text=True).stdout.splitlines()
    called, offset = np.zeros(len(sequences.codes), bool), 0
    for cells in map(str.split, lines):
        if cells[0].startswith("@"):
            offset = sequences.offsets[sequences.index(cells[0][1:])]
        else:
            called[offset + int(cells[0]) - 1 : offset + int(cells[1])] = True
    return called


def own_bases(sequences):
    found = seqpat.tandem_repeats(sequences)
    return flags(len(sequences.codes), *in_buffer(sequences, found))


def as_dna(codes):
    return seqpat.sequences({"made": seqpat.DNA.decode(np.asarray(codes, np.uint8))})


def mutated(rng, codes, identity):
    """A copy in which four changes in five are substitutions, and the rest indels of one base."""
    draws = rng.random(len(codes)) / max(1 - identity, 1e-12)
    copy = np.where(draws < 0.8, (codes + rng.integers(1, 4, len(codes))) % 4, codes)
    times = 1 - ((draws >= 0.8) & (draws < 0.9)) + ((draws >= 0.9) & (draws < 1))
    copy = np.repeat(copy, times)
    inserted = np.cumsum(times)[times == 2] - 1
    copy[inserted] = rng.integers(0, 4, len(inserted))
    return copy


def planted(rng, identity, count):
    """Random DNA with arrays of periods 1 to 500, and rows of their start, end and period."""
    parts, rows, length = [], [], 0
    for _ in range(count):
        period = int(np.exp(rng.uniform(0, np.log(500))))
        size = max(int(period * np.exp(rng.uniform(np.log(2), np.log(20)))), rng.integers(30, 120))
        array = mutated(rng, np.resize(rng.integers(0, 4, period), size), identity)
        parts += [rng.integers(0, 4, 1000), array]
        rows.append((length + 1000, length := length + 1000 + len(array), period))
    return as_dna(np.concatenate([*parts, rng.integers(0, 4, 1000)])), np.array(rows)


def recall(called, rows):
    """The share of the arrays that have at least half of their bases called."""
    return np.mean([called[start:end].mean() >= 0.5 for start, end, _ in rows])
