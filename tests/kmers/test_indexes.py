"""The two indexes against plain lists and matrices."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat import DNA
from seqpat.kmers import Coder, PositionIndex, RecordIndex, count_kmers
from seqpat.kmers.seeding import Seeding, index_positions
from tests.kmers import naive

pytestmark = pytest.mark.kernel

SEEDS, ALPHABETS = st.integers(0, 2**32), st.sampled_from(naive.ALPHABETS)


@given(SEEDS, ALPHABETS, st.integers(1, 20), st.integers(1, 25), st.booleans())
def test_each_kmer_is_in_one_bucket_with_its_equals(seed, alphabet, k, step, ambiguous):
    records = naive.random_set(np.random.default_rng(seed), alphabet)
    canonical = not ambiguous and seed % 2 == 0
    coder = Coder.of(alphabet, k, canonical=canonical, ambiguous=ambiguous)
    index = index_positions(records.codes, records.offsets, Seeding(coder, step))
    buckets, positions = index.hits(np.arange(len(index.starts) - 1))
    listed = naive.occurrences(records, k, canonical, ambiguous, circles=False)
    expected = {position: kmer for _, position, kmer in listed if position % step == 0}
    assert sorted(positions) == list(expected)
    assert (np.diff(positions)[np.diff(buckets) == 0] > 0).all()
    homes = defaultdict(set)
    for bucket, position in zip(buckets, positions, strict=True):
        homes[expected[position]].add(bucket)
    assert all(len(home) == 1 for home in homes.values())


def test_the_two_builders_agree(rng):
    codes, coder = rng.integers(4, size=500, dtype=np.uint8), Coder.of(DNA, 4)
    codes.flags.writeable = False
    compiled = index_positions(codes, np.array([0, 500]), Seeding(coder))
    plain = PositionIndex.of_keys(coder.keys(codes), np.arange(497), coder.kinds)
    assert (compiled.starts == plain.starts).all()
    assert (compiled.positions == plain.positions).all()


@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize("k", [2, 4, 9])
def test_products_are_those_of_the_matrix(rng, k, counted):
    texts = ["".join(rng.choice(list("ACGT"), rng.integers(60))) for _ in range(70)]
    counts = count_kmers(seqpat.sequences([*texts, "A" * 300], alphabet="dna"), k)
    rows = counts.rows if counted else counts.rows._replace(values=counts.counts[:0])
    matrix = counts.to_scipy().toarray().clip(0, None if counted else 1)
    chosen = np.array([70, 3, 3, 0])
    found = RecordIndex.of_rows(rows, len(counts.keys)).products(rows, chosen)
    assert (found[:, :71] == matrix[chosen] @ matrix.T).all()
    assert not found[:, 71:].any()


def test_an_index_grows_and_shrinks(rng):
    texts = ["".join(rng.choice(list("ACGT"), 40)) for _ in range(30)]
    counts = count_kmers(seqpat.sequences(texts), 3)
    rows, matrix, records = counts.rows, counts.to_scipy().toarray(), np.arange(30)
    index = RecordIndex.with_room_for(rows, len(counts.keys))
    index.add(rows, records[:10])
    index.add(rows, records[10:])
    index.undo(rows, records[10:])
    index.add(rows, records[20::2])
    held = np.isin(records, [*range(10), *range(20, 30, 2)])
    assert (index.products(rows, records)[:, :30] == matrix @ matrix.T * held).all()
