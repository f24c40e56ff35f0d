import numpy as np
import pytest

from seqpat import DNA, PROTEIN
from seqpat.mining import associate, discover
from seqpat.mining.relatives import families
from tests.mining import naive, nulls

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
def test_a_family_alone_makes_no_finding(alphabet, rng):
    records = nulls.with_a_family(rng, alphabet, 0.1)
    leaders = families(records, False, 1)
    assert (len(set(leaders[:15])), leaders[15:].tolist()) == (1, list(range(15, 45)))
    assert not len(discover(records, effort=0.1))
    for how in ({}, {"by": "follows"}, {"labels": np.arange(45) < 15}):
        assert not len(associate(records, **how))
    assert not len(associate(records[:15]))


def test_either_strand_makes_a_relative_and_one_shared_repeat_does_not(rng):
    rows = list(rng.integers(4, size=(3, 3000)))
    rows[1][1300:1700] = rows[0][200:600]
    rows.append(3 - naive.mutated(rows[2], 0.2, 4, rng)[:50:-1])
    assert families(naive.as_set(rows), True, 1).tolist() == [0, 1, 2, 2]
    assert families(naive.as_set(rows), False, 1).tolist() == [0, 1, 2, 3]


def test_relatives_get_their_sites_but_add_no_evidence(rng):
    _, records, starts = naive.planted(rng, count=12, length=100, changes=0)
    rows = [record.codes for record in records]
    twins = [row[:-3] for row, start in zip(rows, starts, strict=True) if start < 80]
    alone, both = (discover(naive.as_set(each), effort=0.1) for each in (rows, rows + twins))
    assert both["score"] == pytest.approx(alone["score"], abs=3)
    assert naive.recovered(both, np.append(starts, starts[starts < 80]))
    assert both["sites"].tolist() == [12 + len(twins)]


def test_labels_within_one_family_are_compared(rng):
    rows = np.tile(rng.permutation(np.arange(80) % 20), (40, 1))
    rows[range(40), rng.integers(40, 80, 40)] = rng.integers(20, size=40)
    rows[:20, 10:13] = PROTEIN.encode("WCW")
    found = associate(naive.as_set(rows, PROTEIN), labels=np.arange(40) < 20, word=3)
    assert found[found["a"] == "WCW"]["count"].tolist() == [20]
