"""Every form of a key against the naive definition, and against the others."""

import math
import subprocess
import sys
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat import DNA, PROTEIN, OptionError
from seqpat.kmers import (
    Coder,
    count_kmers,
    counts,
    distinctive_length,
    find_keys,
    kmer_length,
    kmer_track,
    list_kmers,
    longest_kmer,
    sampling,
    track,
)
from tests.kmers import naive

SEEDS, ALPHABETS = st.integers(0, 2**32), st.sampled_from(naive.ALPHABETS)
LENGTHS = st.integers(1, 9) | st.sampled_from([14, 15, 16, 30, 31, 32, 33, 64, 65])


@pytest.mark.kernel
@given(SEEDS, ALPHABETS, LENGTHS, st.booleans(), st.booleans())
def test_rolling_and_array_forms_give_the_naive_keys(seed, alphabet, k, canonical, ambiguous):
    records = naive.random_set(np.random.default_rng(seed), alphabet)
    coder = Coder.of(alphabet, k, canonical=canonical, ambiguous=ambiguous)
    expected = {}
    for _, position, kmer in naive.occurrences(records, k, ambiguous=ambiguous):
        strands = [kmer, alphabet.complement_codes[list(kmer[::-1])].tolist()]
        keys = [naive.key(strand, int(coder.base)) for strand in strands[: 1 + coder.canonical]]
        expected[position] = min(keys), min(keys) != keys[0]
    parts = [sampling.kmers_in(records, coder, 1, s) for s in sampling.stretches(records, 37)]
    rolled = [row for part in parts for row in zip(*(c.tolist() for c in part), strict=True)]
    assert rolled == [(key, position, reverse) for position, (key, reverse) in expected.items()]
    for record, first in zip(records, records.offsets, strict=False):
        starts = range(first, first + len(record) - k + 1)
        whole = coder.whole(record.codes)
        assert whole.tolist() == [start in expected for start in starts]
        keys = [expected[start][0] for start in starts if start in expected]
        assert coder.keys(record.codes)[whole].tolist() == keys


@pytest.mark.kernel
@given(SEEDS, ALPHABETS, LENGTHS, st.booleans())
def test_counts_are_the_naive_ones(seed, alphabet, k, canonical):
    records = naive.random_set(np.random.default_rng(seed), alphabet)
    canonical = canonical and bool(alphabet.complement)
    with patch.object(counts, "_STEP", 37):
        found = count_kmers(records, k, canonical=canonical)
    table, names = found.to_scipy().tocoo(), found.spelled()
    cells = zip(table.row, table.col, table.data, strict=True)
    listed = naive.occurrences(records, k, canonical)
    expected = Counter((record, alphabet.decode(np.array(kmer))) for record, _, kmer in listed)
    assert {(row, names[column]): count for row, column, count in cells} == expected


@given(SEEDS, ALPHABETS, st.integers(1, 6), st.booleans())
def test_a_track_has_the_naive_kmer_at_each_position(seed, alphabet, k, canonical):
    records = naive.random_set(np.random.default_rng(seed), alphabet)
    expected = {position: kmer for _, position, kmer in naive.occurrences(records, k, canonical)}
    if not expected:
        with pytest.raises(seqpat.DataError, match="no record holds"):
            kmer_track(records, k, canonical=canonical)
        return
    with patch.object(track, "_STRETCH", 37):
        found = kmer_track(records, k, canonical=canonical)
    kmers = [*map(tuple, found.letters(np.arange(len(found.counts))).tolist()), None]
    assert [kmers[n] for n in found.numbers] == list(map(expected.get, range(len(records.codes))))
    assert found.counts.tolist() == sorted(Counter(expected.values()).values(), reverse=True)


@pytest.mark.parametrize(("circular", "total"), [(True, 10), (False, 7)])
def test_all_forms_agree_on_a_circle(circular, total):
    records = seqpat.sequences([seqpat.sequence("GATTACACCG", circular=circular)])
    assert count_kmers(records, 4).counts.sum() == total
    assert kmer_track(records, 4).counts.sum() == total
    assert len(list_kmers(records, 4).keys) == total


@pytest.mark.parametrize("k", [11, 32, 40])
def test_a_sample_is_its_share_and_the_same_on_both_strands(rng, k):
    genome = seqpat.Sequence(rng.integers(4, size=100_000), DNA)
    forward, backward = (
        list_kmers(seqpat.sequences([strand]), k, canonical=True, sample=20)
        for strand in (genome, genome.reverse_complement())
    )
    assert len(forward.keys) == pytest.approx(5000, rel=0.06)
    assert (forward.keys == backward.keys[::-1]).all()
    assert (forward.positions == len(genome) - k - backward.positions[::-1]).all()
    assert (forward.reverse != backward.reverse[::-1]).all()
    assert not len(list_kmers(seqpat.sequences(["A" * 99]), k, sample=20).keys)


@pytest.mark.kernel
@pytest.mark.parametrize("size", [0, 1, 2, 1000])
def test_keys_are_found(size):
    keys = np.arange(size + 5, dtype=np.uint64) << np.uint64(50)
    assert find_keys(keys[:size], keys).tolist() == [*range(size), *[-1] * 5]


@given(st.integers(1, 10**12), st.floats(0.01, 0.9), st.floats(0.001, 100))
def test_k_is_the_shortest_that_meets_its_target(size, collision, hits):
    k = kmer_length(size, collision, hits)
    assert size * collision**k <= hits * 1.000001
    assert k == 1 or size * collision ** (k - 1) > hits


def test_exact_powers_and_the_usual_lengths():
    assert kmer_length(125, 1 / 5, 1) == kmer_length(125, 1 / 5, 1, rounding=math.floor) == 3
    assert (longest_kmer(PROTEIN, 8000), longest_kmer(DNA, 10**9)) == (3, 8)
    assert distinctive_length(DNA, 1500) == 9


def test_refusals():
    records = seqpat.sequences(["ACGT"])
    for call in (count_kmers, list_kmers, kmer_track):
        with pytest.raises(OptionError, match="`word` is from 1"):
            call(records, 0)
    with pytest.raises(OptionError, match="out of range"):
        kmer_track(records, 31)
    with pytest.raises(OptionError, match="sample"):
        list_kmers(records, 2, sample=0)


def test_the_array_form_does_not_load_numba():
    script = (
        "import sys, seqpat, seqpat.kmers, seqpat.patterns.kmer_filter\n"
        "seqpat.kmers.kmer_track(seqpat.sequences(['ACGT']), 2)\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
