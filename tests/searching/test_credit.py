from dataclasses import replace

import numpy as np
import pytest

import seqpat
from seqpat import DNA, PROTEIN, SequenceSet, search
from seqpat.alignment import choose_scoring
from seqpat.core.arrays import frozen
from seqpat.core.circles import rotated
from seqpat.searching import _credit
from seqpat.searching.credit import Credit
from seqpat.stats.karlin import usual_composition
from tests.searching import naive

AMINO = "ACDEFGHIKLMNPQRSTVWY"


def drawn(rng, length, letters="ACGT"):
    return "".join(rng.choice(list(letters), length))


def mutated(rng, text, rate, letters="ACGT"):
    return "".join(drawn(rng, 1, letters) if rng.random() < rate else x for x in text)


@pytest.mark.kernel
@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
def test_expected_odds_are_the_naive_ones(alphabet, rng):
    scoring = choose_scoring(alphabet)
    credit = Credit(scoring, usual_composition(SequenceSet.of([], alphabet)))
    null, odds = credit._nulls[1], np.exp(credit._lambda * scoring.table)
    for length in (1, 20, 150):
        record = np.resize(rng.integers(4, size=rng.integers(1, 20)), length + 9)
        noise = rng.integers(len(alphabet), size=len(record))
        record = frozen(np.where(rng.random(len(record)) < 0.2, noise, record).astype(np.uint8))
        span = record[4:-5]
        partners = np.where(rng.random(length) < 0.7, span, noise[:length] - 1).astype(np.int32)
        found = _credit.expected_odds(null, record, span, partners)
        expected = naive.expected_odds(null, odds, record, span, partners)
        assert found == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("rate", [0, 0.1])
@pytest.mark.parametrize(
    "unit", ["A", "AT", "CAG", "GATA", "TTAGGG", "GGGCAGGANG", "Q", "GPP", "PS"]
)
def test_a_shared_repeat_is_no_hit(unit, rate, rng):
    letters = "ACGT" if set(unit) <= set("ACGTN") else AMINO

    def record():
        repeat = mutated(
            rng, (unit.replace("N", "T") * 200)[: rng.integers(40, 200)], rate, letters
        )
        return drawn(rng, 100, letters) + repeat + drawn(rng, 100, letters)

    query, database = record(), [record() for _ in range(30)]
    assert len(search(query, database, composition=False)) >= 30
    assert not len(search(query, database, evalue=0.001))


@pytest.mark.parametrize(
    "places",
    [
        ["G", "PPPEALK", "PPPRKAQ"],
        ["LIVN", "EKAQ", "EKRD", "LLLA", "EKQ", "KARS", "EKR"],
        ["QQQSSPPA"],
    ],
)
def test_collagen_coiled_coils_and_rich_runs_are_no_hits(places, rng):
    def record():
        run = "".join(drawn(rng, 1, places[k % len(places)]) for k in range(rng.integers(50, 300)))
        return drawn(rng, 50, AMINO) + run + drawn(rng, 50, AMINO)

    query, database = record(), [record() for _ in range(30)]
    assert len(search(query, database, composition=False)) > 25
    hits = search(query, [*database, mutated(rng, query, 0.3, query)], evalue=0.001)
    assert hits["b_record"].tolist() == [30]


@pytest.mark.parametrize(("letters", "unit"), [("ACGT", "CA"), (AMINO, "Q"), (AMINO, "GPP")])
def test_true_likeness_beside_repeats_is_found(letters, unit, rng):
    left, right, run = drawn(rng, 50, letters), drawn(rng, 50, letters), (unit * 300)[:300]
    like = [mutated(rng, part, 0.1, letters) for part in (left, right)]
    database = {"through": like[0] + run + like[1], "swapped": run + like[0], "only": run[:250]}
    hits = search(left + run + right, database, evalue=1e-5)
    assert hits["b_name"].tolist() == ["through", "swapped"]
    assert hits["a_end"][0] - hits["a_start"][0] > 380
    assert hits["b_start"][1] >= 295
    assert hits["a_end"][1] <= 55
    assert len(search(run, [run, run + left], alphabet=DNA if unit == "CA" else PROTEIN)) == 1


def test_dna_evalues_do_not_depend_on_how_the_database_is_cut(rng):
    genome = drawn(rng, 100_000)
    query, pieces = (
        genome[30_000:30_024],
        [genome[k : k + 200] for k in range(50_000, 100_000, 200)],
    )
    cuts = (
        [genome],
        [genome[:50_000], *pieces],
        [genome[:29_000], genome[29_000:31_000], genome[31_000:]],
    )
    evalues = [search(query, database, evalue=1e-4)["evalue"].item() for database in cuts]
    assert evalues == pytest.approx([evalues[0]] * 3, rel=0.1)


def circle(text):
    return replace(seqpat.sequences([text]), circular=np.array([True]))


@pytest.mark.parametrize("reverse", [False, True])
def test_a_hit_across_an_origin_is_whole(reverse, rng):
    ring = drawn(rng, 900)
    part = mutated(rng, ring[100:200] + ring[210:300], 0.05)
    line = seqpat.sequence(drawn(rng, 30) + part + drawn(rng, 30))
    line = line.reverse_complement() if reverse else line
    for side in "ab":
        rows = []
        for cut in (0, 110, 205, 290):
            turned = rotated(circle(ring), np.array([cut]))
            (row,) = hits = search(*(turned, line)[:: 1 if side == "a" else -1], evalue=1e-5)
            start, end = row[f"{side}_start"], row[f"{side}_end"]
            assert start < 900
            assert str(hits.alignments[0])
            rows.append(((start + cut) % 900, end - start, row["cigar"], row["evalue"]))
        assert rows == rows[:1] * 4
        assert rows[0][1] > 190


def test_a_circle_meets_itself_in_one_lap(rng):
    ring = circle(drawn(rng, 500))
    (row,) = search(ring, rotated(ring, np.array([100])), evalue=1e-5)
    assert (row["a_start"], row["a_end"], row["b_start"], row["b_end"]) == (0, 500, 400, 900)


def test_a_matrix_over_many_symbols(rng):
    letters = AMINO + "0123456789!$%&()+,/:"
    database = [drawn(rng, 200, letters) for _ in range(40)]
    hits = search(database[3][20:60], database, matrix=7 * np.eye(40) - 2, alphabet=letters)
    assert hits["b_record"].tolist() == [3]
