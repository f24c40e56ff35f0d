import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqpat.alignment.chaining import Chains, chain_anchors

pytestmark = pytest.mark.kernel

_LOOK_BACK = 12  # anchors, all of which are tried


def anchor_lists(step):
    """Rows `(a, b, length, weight, group, max_gap)`, with places that are `step` apart."""
    places = st.integers(0, 40).map(lambda place: place * step)
    row = st.tuples(
        places, places, st.integers(1, 12), st.integers(1, 60), st.integers(0, 1), places
    )
    return st.lists(row, max_size=_LOOK_BACK + 1)


def gain(last, anchor, max_indel, opening):
    """What an anchor adds to a chain that ends in `last`, or None if it cannot follow."""
    (x, y, size, _, own, _), (a, b, length, weight, group, max_gap) = last, anchor
    indel, gap = abs((b - a) - (y - x)), min(a - x, b - y) - size
    if own != group or indel > max_indel or max(indel, gap) > max_gap or -gap > min(length, size):
        return None
    weight = int(weight * (1 + min(gap, 0) / length))
    cost = indel and opening + (indel**2).bit_length() * 3 // 4 + min(indel // 256, 80)
    return weight - cost - (max(gap, 0) // 256).bit_length()


def naive_chains(rows, *costs):
    """Each anchor tries every earlier one. Also whether two of those were ever equally good."""
    rows, scores, before, tied = sorted(rows, key=lambda row: row[0]), [], [], False
    for k, row in enumerate(rows):
        gains = [(gain(rows[last], row, *costs), last) for last in range(k)]
        offers = [(scores[last] + more, last) for more, last in gains if more is not None]
        score, last = max([(row[3], None), *offers], key=lambda offer: offer[0])
        tied |= last is not None and [offer for offer, _ in offers].count(score) > 1
        scores.append(score)
        before.append(last)

    def best_from(k):
        """The highest score among the anchors that follow one, and the way there."""
        ways = [best_from(heir) for heir in range(k + 1, len(rows)) if before[heir] == k]
        peak, way = max([*ways, (scores[k], [])], key=lambda way: way[0])
        return peak, [k, *way]

    chains, taken = [], set()
    for k in range(len(rows)):
        if k not in taken:
            peak, way = best_from(k)
            taken.update(way)
            ends = [[a + length, b + length] for a, b, length, *_ in (rows[n] for n in way)]
            chains.append((peak - scores[k] + rows[k][3], list(rows[k][:2]), ends))
    return chains, tied


def listed(chains):
    return [part.tolist() for part in np.split(chains.anchors, chains.offsets)[1:-1]]


@given(anchor_lists(1) | anchor_lists(30), st.integers(0, 600), st.integers(0, 8))
def test_equals_the_plain_recurrence_and_never_steps_back(rows, max_indel, opening):
    table = np.array(rows, np.int64).reshape(-1, 6)
    columns = dict(zip(("weights", "groups", "max_gap"), table.T[3:], strict=True))
    chains = chain_anchors(table[:, :3], max_indel=max_indel, opening=opening, **columns)
    ends = [[[a + length, b + length] for a, b, length in chain] for chain in listed(chains)]
    found = zip(chains.scores.tolist(), chains.starts.tolist(), ends, strict=True)
    wanted, tied = naive_chains(rows, max_indel, opening)
    assert tied or list(found) == wanted
    assert chains.scores.max(initial=0) == max((score for score, *_ in wanted), default=0)
    assert (chains.skipped() >= 0).all()
    assert (chains.anchors[:, 2] >= 0).all()


@pytest.mark.parametrize("indel", [0, 40, 5000])
def test_a_chain_goes_on_past_more_stray_anchors_than_are_tried(rng, indel):
    places = np.arange(0, 20_000, 1000)
    true = np.column_stack([places, places + indel * (places >= 10_000), np.full(20, 30)])
    strays = rng.integers([0, 10**6, 12], [20_000, 10**9, 13], (2000, 3))
    anchors = rng.permutation(np.vstack([true, strays]))
    chains = chain_anchors(anchors, max_gap=10_000, max_indel=10_000, opening=8)
    assert listed(chains)[chains.scores.argmax()] == true.tolist()


def test_selecting_cutting_and_shifting():
    anchors = np.array([[10, 10, 10], [22, 25, 10], [15, 90, 10]])
    chains = Chains(anchors, np.array([0, 2, 3]), np.array([16.0, 10.0]))
    assert listed(chains.select(np.array([1, 0]))) == listed(chains)[::-1]
    assert chains.skipped().tolist() == [[0, 0], [2, 5], [0, 0]]
    parts = chains.cut(np.array([7, 20]), np.array([12, 24]))
    assert listed(parts) == [[[17, 17, 3], [22, 25, 2]], [[15, 90, 4]]]
    assert parts.scores.tolist() == [4, 4]
    assert chains.shifted(np.array([[1, 2], [0, -9]])).ends.tolist() == [[33, 37], [25, 91]]
