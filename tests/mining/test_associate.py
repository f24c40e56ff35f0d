import sys

import numpy as np
import pytest

from seqpat import DataError, OptionError
from seqpat.mining import associate
from tests.mining import naive


def first_row(found):
    return {key: values[0] for key, values in found.columns.items()}


def test_baskets_of_one_size_get_fishers_test(rng):
    from scipy.stats import fisher_exact

    rows = np.array([rng.choice(np.arange(2, 30), 5, replace=False) for _ in range(200)])
    rows[:40, 0], rows[10:70, 1] = 0, 1
    row = first_row(associate(naive.as_set(rows, naive.events(30))))
    assert [row[key] for key in ("a", "b", "count", "expected")] == [
        "e0",
        "e1",
        30,
        pytest.approx(12, 0.01),
    ]
    assert (row["support"], row["confidence"], row["lift"]) == (0.15, 0.75, 2.5)
    assert row["p_value"] == pytest.approx(fisher_exact([[30, 10], [30, 130]], "greater").pvalue)


def test_followers_are_counted_within_reach_and_within_records(rng):
    rows = rng.integers(2, 20, size=(30, 100))
    rows[:, 10], rows[:, 12], rows[:, 13], rows[:, -1], rows[:, 0] = 0, 1, 1, 0, 1
    records = naive.as_set(rows, naive.events(20))
    row = first_row(associate(records, within=3))
    assert [row[key] for key in ("a", "b", "count", "confidence")] == ["e0", "e1", 60, 0.5]
    adjacent = associate(records, by="follows")
    assert ("e0", "e1") not in zip(adjacent["a"], adjacent["b"], strict=True)


def test_words_that_go_with_a_label_or_with_each_other(rng):
    rows = rng.integers(4, size=(200, 150))
    rows[:50, 20:26], rows[:50, 90:96] = [0, 0, 1, 3, 2, 1], [3, 2, 2, 3, 0, 3]
    records, planted = naive.as_set(rows), {"AACTGC", "TGGTAT"}
    found = associate(records, labels=["x"] * 50 + ["y"] * 140 + [""] * 10, word=6)
    assert (set(found["a"][:2]), set(found["b"][:2])) == (planted, {"x"})
    row = first_row(associate(records, word=6))
    assert {row["a"], row["b"]} == planted


def test_length_and_composition_make_no_links(rng):
    shares = np.sort(rng.uniform(0.12, 0.38, 400))
    rows = [rng.choice(4, rng.integers(20, 600), p=[a, 0.5 - a, 0.5 - a, a]) for a in shares]
    records = naive.as_set(rows)
    for how in ({"word": 3}, {"word": 5}, {"within": 5}, {"labels": np.arange(400) // 200}):
        assert not len(associate(records, **how))
    logs = naive.as_set([rng.integers(60, size=len(row) // 4) for row in rows], naive.events(60))
    assert not len(associate(logs))
    assert not len(associate(naive.as_set([logs.codes], logs.alphabet), window=20))


@pytest.mark.parametrize("within", [1, 4])
def test_words_that_overlap_themselves_follow_nothing_in_random_text(within, rng):
    assert not len(associate(naive.as_set([rng.integers(4, size=400_000)]), within=within))


def test_refusals():
    with pytest.raises(DataError, match="`window`"):
        associate("ACGTACGT", by="together")
    with pytest.raises(OptionError, match="go together"):
        associate(["ACGT", "ACGA"], by="label")


@pytest.mark.parametrize("by", ["follows", "together", "label"])
def test_rare_linked_words_are_not_crowded_out(rng, monkeypatch, by):
    monkeypatch.setitem(sys.modules["seqpat.mining.associate"]._MOST_KMERS, by, 50)
    rows, labels = rng.integers(2, 200, (1500, 8)), np.arange(1500) < 30
    rows[:15, 3:5] = 0, 1
    records = naive.as_set(rows, naive.events(200))
    found = associate(records, by=by, labels=labels if by == "label" else None)
    pairs = {frozenset(pair) for pair in zip(found["a"], found["b"], strict=True)}
    wanted = [("e0", "True"), ("e1", "True")] if by == "label" else [("e0", "e1")]
    assert pairs == set(map(frozenset, wanted))
