from collections import Counter

import numpy as np
import pytest

from seqpat import DNA, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.kmers import SampledIndex, Seed

pytestmark = pytest.mark.kernel


def made(rng, count, longest, symbols=4):
    sizes = rng.integers(0, longest, count)
    codes = rng.integers(0, symbols, sizes.sum())
    codes[rng.random(len(codes)) < 0.01] = DNA.index["N"]
    return SequenceSet(codes, offsets_of(sizes), DNA, ("x",) * count)


def naive_seeds(records, pattern, labels):
    care = np.array([{"#": 3, "@": 1, "-": 0}[letter] for letter in pattern])
    for record, start, label in zip(records, records.offsets, labels, strict=False):
        for k in range(len(record) - len(pattern) + 1):
            if (window := record.codes[k : k + len(pattern)]).max() < 4:
                yield start + k, (label, *window & care)


def cells(hits):
    return {(i + k, j + k) for i, j, length in hits for k in range(length)}


@pytest.mark.parametrize(
    ("pattern", "symbols"), [("####", 4), ("##@-#@#", 4), ("#" * 9, 2), ("#-" * 15 + "##", 1)]
)
@pytest.mark.parametrize("most", [2, 1000])
@pytest.mark.parametrize("labelled", [False, True])
def test_hits_equal_the_naive_ones(rng, pattern, symbols, most, labelled):
    a, b = made(rng, 6, 120, symbols), made(rng, 6, 120, symbols)
    labels = rng.integers(0, 1 + labelled, 6)
    held = list(naive_seeds(a, pattern, labels))
    counts = Counter(key for _, key in held)
    expected = [
        (i, j, len(pattern))
        for j, wanted in naive_seeds(b, pattern, labels)
        for i, key in held
        if key == wanted and counts[key] <= most
    ]
    labels = labels if labelled else None
    found = SampledIndex.of(a, Seed.of(pattern), labels=labels).hits(b, most=most, labels=labels)
    assert cells(found.tolist()) == cells(expected)
    assert len(found) <= len(expected)


@pytest.mark.parametrize("sample", [2, 10, 64])
def test_a_sample_is_the_same_in_every_sequence(rng, sample):
    codes = rng.integers(0, 4, 1_200_000)  # more than one task's
    a, b = (SequenceSet(part, [0, len(part)], DNA, ("x",)) for part in (codes, codes[7:]))
    index = SampledIndex.of(a, Seed.of("#" * 24, sample))
    assert len(index.entries) == pytest.approx(len(codes) / sample, rel=0.05)
    hits = index.hits(b, most=1)
    assert np.mean(hits[:, 0] - hits[:, 1] == 7) > 0.999
    kept = index.entries[:-8] & np.uint64((1 << len(codes).bit_length()) - 1)
    covered = np.zeros(len(codes), bool)
    for i, _, length in hits.tolist():
        covered[i : i + length] = True
    assert covered[kept[kept >= 7]].all()


def test_the_screen_counts_transitions_half(rng):
    codes = rng.integers(0, 4, 32 + 12 + 32)
    other = codes.copy()
    other[:10] ^= 2
    other[-5:] ^= 1
    other[[31, 44]] ^= 3
    a, b = (SequenceSet(part, [0, len(part)], DNA, ("x",)) for part in (codes, other))
    index = SampledIndex.of(a, Seed.of("#" * 12))
    likeness = 2 * 64 - 10 - 2 * 7
    assert [32, 32, 12] in index.hits(b, most=1, alike=likeness).tolist()
    assert [32, 32, 12] not in index.hits(b, most=1, alike=likeness + 1).tolist()
