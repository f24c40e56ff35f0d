import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqpat.alignment.chaining import chain_anchors

pytestmark = pytest.mark.kernel

ANCHORS = st.lists(
    st.tuples(st.integers(0, 60), st.integers(0, 60), st.integers(0, 12), st.integers(0, 1)),
    max_size=40,
    unique_by=lambda row: row[:2],
)


def naive_chains(rows, max_gap, max_indel):
    """Each anchor tries the end of every chain, unless a later anchor has come into its band."""

    def band(a, b, _):
        return (b - a) // max(max_indel, 1)

    chains, placed = [], []
    for a, b, length, group in sorted(rows):
        offers = []
        for own, chain in chains:
            last = x, y, size = chain[-1]
            indel, gap = abs((b - a) - (y - x)), min(a - x, b - y) - size
            is_latest = [one for one in placed if band(*one) == band(*last)][-1] is last
            if own == group and is_latest and indel <= min(max_indel, max_gap) and gap <= max_gap:
                offers.append((4 * indel + max(gap, 0), band(*last), max(-gap, 0), chain))
        *_, overlap, chain = min(offers, default=(0, []))
        if overlap <= length:
            placed.append([a + overlap, b + overlap, length - overlap])
            chain.append(placed[-1])
            if not offers:
                chains.append((group, chain))
    return [chain for _, chain in chains]


def listed(chains):
    return [part.tolist() for part in np.split(chains.anchors, chains.offsets)[1:-1]]


@given(ANCHORS, st.integers(0, 20), st.integers(0, 10))
def test_equals_the_naive_chains_and_never_steps_back(rows, max_gap, max_indel):
    table = np.array(rows, np.int64).reshape(-1, 4)
    chains = chain_anchors(table[:, :3], max_gap=max_gap, max_indel=max_indel, groups=table[:, 3])
    assert listed(chains) == naive_chains(rows, max_gap, max_indel)
    gaps = chains.gaps()
    assert (gaps[:, ::2] <= gaps[:, 1::2]).all()


def test_ends_gaps_and_selection():
    anchors = np.array([[22, 25, 10], [15, 90, 10], [10, 10, 10]])
    chains = chain_anchors(anchors, max_gap=[5, 0, 0], max_indel=8)
    assert listed(chains.select(np.array([1, 0]))) == [[[15, 90, 10]], [[10, 10, 10], [22, 25, 10]]]
    longer = chains.extended(chains.starts - 1, chains.ends + 2)
    assert longer.gaps().tolist() == [
        *([9, 10, 9, 10], [20, 22, 20, 25], [32, 34, 35, 37]),
        *([14, 15, 89, 90], [25, 27, 100, 102]),
    ]
