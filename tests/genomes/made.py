"""Small genomes with known differences."""

import numpy as np

from benchmarks.make_genomes import mutated
from seqpat import DNA, SequenceSet
from seqpat.core.arrays import offsets_of


def bases(rng, length):
    return rng.integers(0, 4, length, np.uint8)


def turned(codes):
    return DNA.reverse_complement(codes)


def worn(rng, codes, rate=0.01):
    return mutated(rng, codes, rate)[0]


def genome(*records, circular=False, source=""):
    """A record for each array, or list of arrays to be joined."""
    parts = [np.concatenate(each) if isinstance(each, list) else each for each in records]
    return SequenceSet(
        np.concatenate(parts),
        offsets_of(list(map(len, parts))),
        DNA,
        tuple(f"r{k}" for k in range(len(parts))),
        circular=[circular] * len(parts),
        source=source,
    )


def shuffled_relative(rng, codes, rate):
    """In contigs on either strand, with pieces lost, copied and put in, and some N."""
    cuts = np.sort(rng.integers(0, len(codes), 14))
    pieces = [worn(rng, piece, rate) for piece in np.split(codes, cuts) if len(piece) > 20]
    pieces += [max(pieces, key=len), bases(rng, 300), np.full(30, DNA.index["N"], np.uint8)]
    pieces = [pieces[k] for k in np.argsort(np.arange(len(pieces)) + rng.normal(0, 1, len(pieces)))]
    pieces = [turned(piece) if rng.random() < 0.3 else piece for piece in pieces[1:]]
    return genome(pieces[:5], pieces[5:6], pieces[6:])
