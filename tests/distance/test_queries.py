import pickle

import numpy as np
import pytest

import seqpat
from seqpat import Features, LimitError, OptionError, close_pairs, distances, nearest
from seqpat.distance import Metric, MetricOptions, choose_metric, queries
from tests.distance.naive import random_text

CASES = {
    "edit": ({}, (0, 12), 3),
    "hamming": ({}, (3, 4), 0.5),
    "jaccard": ({"word": 2}, (1, 12), 0.6),
    "cost": ({"mode": "fit"}, (1, 9), 8),
}


def rows_of(found):
    return list(
        zip(*(found[key].tolist() for key in ("a_record", "distance", "b_record")), strict=True)
    )


@pytest.mark.parametrize("within", [True, False])
@pytest.mark.parametrize(
    "metric", [pytest.param("edit", marks=pytest.mark.kernel), *list(CASES)[1:]]
)
def test_small_tiles_answer_as_one_table_does(rng, monkeypatch, metric, within):
    options, lengths, cutoff = CASES[metric]
    options = {"metric": metric, **options}
    a, b = ([random_text(rng, rng.integers(*lengths), "ACGTN") for _ in range(n)] for n in (75, 41))
    b = None if within else b
    chosen = choose_metric(a, b or a, MetricOptions(**options), "dna")
    whole = chosen.between(np.arange(75), np.arange(len(b or a)))
    options["alphabet"] = "dna"
    monkeypatch.setattr(queries, "_TASK_VALUES", 200)
    monkeypatch.setattr(Metric, "widths", (8, 16))
    if within:
        np.fill_diagonal(whole, 0)
    np.testing.assert_array_equal(distances(a, b, threads=3, **options), whole)

    cells = [(i, d, j) for (i, j), d in np.ndenumerate(whole) if d >= 0 and not (within and i == j)]
    once = within and metric != "cost"
    close = [(i, d, j) for i, d, j in cells if d <= cutoff and (i < j or not once)]
    assert rows_of(close_pairs(a, b, cutoff=cutoff, **options)) == close
    for k, limit in ((1, None), (4, cutoff), (500, None)):
        near = [cell for cell in sorted(cells) if limit is None or cell[1] <= limit]
        expected = [c for i in range(75) for c in [cell for cell in near if cell[0] == i][:k]]
        assert rows_of(nearest(a, b, k=k, cutoff=limit, threads=2, **options)) == expected


@pytest.mark.parametrize("metric", ["edit", "hamming", "identity", "cost", "mash"])
def test_no_records_one_record_and_empty_records(metric):
    none = seqpat.sequences(["ACGT"]).select([])
    assert distances(none, ["ACGT"], metric=metric).shape == (0, 1)
    assert distances(["ACGT"], none, metric=metric).shape == (1, 0)
    assert distances("ACGT", metric=metric).tolist() == [[0]]
    assert (
        len(nearest("ACGT", metric=metric)) == len(close_pairs(none, cutoff=1, metric=metric)) == 0
    )
    expected = np.nan if metric in ("hamming", "mash") else 0
    np.testing.assert_array_equal(distances([""], [""], metric=metric), [[expected]])


def test_a_metric_can_be_sent_to_another_process():
    metric = pickle.loads(
        pickle.dumps(
            choose_metric(["ACGTAC", "ACGTTT"], options=MetricOptions(metric="jaccard", word=4))
        )
    )
    assert metric.between([0], [1]).tolist() == [[0.8]]


def test_refusals(monkeypatch):
    with pytest.raises(OptionError, match="at least 1"):
        nearest(["A", "C"], k=0)
    with pytest.raises(OptionError, match="`cutoff`"):
        close_pairs(["A", "C"], cutoff=float("nan"))
    monkeypatch.setattr("seqpat.compute.machine.memory_limit", lambda: 10**6)
    with pytest.raises(LimitError, match="`nearest`"):
        distances(["A"] * 1000)
    with pytest.raises(LimitError, match=r"counting words[^`]*`word_sample`"):
        distances(["ACGT" * 10_000] * 2, metric="mash", word=21)


@pytest.mark.parametrize("within", [True, False])
@pytest.mark.parametrize("levels", [2, 3, 1000])
def test_a_tree_gives_the_neighbours_and_ties_of_the_whole_table(rng, monkeypatch, levels, within):
    def table(count):
        values = np.column_stack([rng.permutation(np.arange(count) % levels) for _ in "xy"])
        values[rng.random(count) < 0.3 * (levels == 1000)] = 0
        return Features(list(map(str, range(count))), "xy", values)

    a, b = table(120), None if within else table(240)
    for k, cutoff in ((1, None), (5, 0.1), (50, None), (999, None)):
        expected = nearest(a, b, k=k, cutoff=cutoff)
        with monkeypatch.context() as patch:
            patch.setattr("seqpat.distance.euclidean._TREE_ABOVE", 0)
            assert (metric := choose_metric(a, b)).tree_pays
            assert metric.tree is not None
            assert rows_of(nearest(a, b, k=k, cutoff=cutoff)) == rows_of(expected)
