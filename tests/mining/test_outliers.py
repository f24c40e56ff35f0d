import numpy as np
import pytest

from seqpat import DataError
from seqpat.mining import outliers
from seqpat.stats.p_values import q_values
from seqpat.stats.tails import tail_chances
from tests.mining import naive, nulls

pytestmark = pytest.mark.kernel


def contigs(rng, count, shares=None):
    lengths = np.exp(rng.uniform(5, 8, count)).astype(int)
    return [rng.choice(4, length, p=shares) for length in lengths]


def test_q_values_are_scipys(rng):
    from scipy.stats import false_discovery_control

    p_values = rng.random(50) ** 3
    assert q_values(p_values) == pytest.approx(false_discovery_control(p_values))


@pytest.mark.parametrize("shape", [0.1, 0.5])
def test_tail_chances_are_calibrated_past_the_reference(shape, rng):
    tries = rng.pareto(1 / shape, (100, 2100))
    chances = np.array([tail_chances(t[100:], t[:100], clean=True, finest=0) for t in tries])
    for level in (0.01, 0.1, 0.5):
        assert level / 2 < (chances <= level).mean() < 1.3 * level
    assert 0 < (chances <= 0.001).mean() < 0.0015


@pytest.mark.parametrize("kind", nulls.TABLES)
def test_skewed_tables_have_few_calls_and_no_tiny_p_values(kind, rng):
    halves = [np.split(nulls.TABLES[kind](rng, (400, 4)), 2) for _ in range(8)]
    runs = [outliers(rows, normal=known) for rows, normal in halves for known in (None, normal)]
    assert sum(found["outlier"].any() for found in runs) <= 3
    assert min(found["p_value"].min() for found in runs) > 1e-7


@pytest.mark.parametrize("count", [1, 12])
def test_gross_strangers_hide_neither_in_a_skewed_column_nor_behind_each_other(count, rng):
    rows, normal = rng.lognormal(size=(2, 300, 30))
    rows[:count, 0] = np.geomspace(3000, 1e6, count)
    for known in (None, normal):
        assert outliers(rows, normal=known)["outlier"][:count].all()


def test_a_column_that_is_constant_in_the_examples_counts(rng):
    rows = np.column_stack([rng.normal(size=(205, 2)), np.arange(205) == 0])
    assert outliers(rows[:5], normal=rows[5:])["outlier"].tolist() == [True] + [False] * 4


def test_contaminants_are_flagged_and_scores_do_not_follow_length(rng):
    contaminants = [rng.choice(4, 1200, p=[0.35, 0.15, 0.15, 0.35]) for _ in range(6)]
    found = outliers(naive.as_set(contigs(rng, 150) + contaminants))
    assert np.flatnonzero(found["outlier"]).tolist() == list(range(150, 156))
    assert abs(np.corrcoef(found["score"][:150], np.log(found["length"][:150]))[0, 1]) < 0.25
    assert not set(found["words"][-1]) - set("AT, ")


def test_ordinary_records_are_not_flagged_even_if_shorter_than_any_example(rng):
    normal = naive.as_set(rng.integers(4, size=(150, 2000)))
    found = outliers(naive.as_set([row[:2000] for row in contigs(rng, 200)]), normal=normal)
    assert not found["outlier"].any()
    assert 0.3 < (found["p_value"] < 0.5).mean() < 0.7


def test_an_odd_run_in_a_log_is_found_with_its_reason():
    normal = [["open", *["read", "write"] * (5 + k % 7), "close"] for k in range(60)]
    found = outliers([normal[3], ["open", *["read", "erase"] * 6, "close"]], normal=normal)
    assert found["outlier"].tolist() == [False, True]
    assert "erase" in found["words"][1]


def test_input_order_changes_no_score_and_blank_records_have_none(rng):
    records = naive.as_set([*contigs(rng, 20), [], [14] * 9])
    order = rng.permutation(len(records))
    scores = outliers(records)["score"]
    np.testing.assert_allclose(outliers(records.select(order))["score"], scores[order])
    assert np.flatnonzero(np.isnan(scores)).tolist() == [20, 21]
    assert not outliers(["ACGTACGT"] * 12)["outlier"].any()


def test_rows_of_a_table(rng):
    rows = rng.normal(size=(200, 3)) * [1, 1000, 0.001]
    rows[7, 2] = 0.02
    found = outliers(rows)
    assert np.flatnonzero(found["outlier"]).tolist() == [7]
    assert found["columns"][7].startswith("x3")
    with pytest.raises(DataError, match="two of one kind"):
        outliers(rows, normal=["ACGT"] * 9)


def test_examples_that_show_too_little_of_a_heavy_tail_make_no_calls(rng):
    rows, normal = rng.lognormal(size=(2, 500, 5))
    rows[[0, 1, 2], [4, 1, 0]] = 55, 37, 28  # as one sample in some tens has
    found = outliers(rows, normal=normal.clip(max=24) - rng.random(normal.shape) / 100)
    assert not found["outlier"].any()


def test_a_normal_table_needs_no_gross_stranger(rng):
    rows, normal = rng.normal(size=(2, 300, 5))
    rows[:3] += 4 * rng.choice([-1, 1], (3, 5))
    for examples in (None, normal):
        assert np.flatnonzero(outliers(rows, normal=examples)["outlier"]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("with_examples", [True, False])
def test_sessions_cut_short_or_with_one_event_more_or_less(with_examples):
    def session(k):
        return ["open", *["ask"] * (1 + k % 4), *["answer"] * (1 + k % 4), "pay", "close"]

    usual = [session(k) for k in range(200)] + [["open", "retry", *session(0)[1:]]] * 15
    odd = [session(1)[:-1], [*session(2), "close"], ["open", *["ask"] * 4, *session(1)[3:]]]
    found = outliers(odd + usual, normal=usual if with_examples else None)
    assert np.flatnonzero(found["outlier"]).tolist() == [0, 1, 2]
    assert found["difference"][:2].tolist() == ["lacks 1: close", "extra 1: close"]
