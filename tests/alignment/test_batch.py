import numpy as np
import pytest

from seqpat.alignment import _long, align_pairs, align_ranges, ranges, score_pairs, score_ranges
from seqpat.core import DNA, Scoring, Sequence, SequenceSet
from seqpat.errors import DataError, OptionError
from tests.alignment import naive


def check(a, b, scoring, mode):
    whole = [0, len(a), 0, len(b)]
    expected = pytest.approx(naive.biopython(a, b, scoring, mode))
    assert score_ranges(a, b, whole, scoring, mode=mode)[0] == expected
    found = align_ranges(a, b, whole, scoring, mode=mode)
    spans = found.a_start[0], found.a_end[0], found.b_start[0], found.b_end[0]
    assert found.score[0] == expected
    assert naive.spans_suit(mode, spans, len(a), len(b))
    x, y = a[spans[0] : spans[1]], b[spans[2] : spans[3]]
    assert naive.rescore(x, y, found.cigar(0), scoring) == expected


@pytest.mark.kernel
@pytest.mark.parametrize("mode", naive.MODES)
@pytest.mark.parametrize(("longest", "rounds"), [(3, 100), (80, 200), (1500, 30)])
def test_scores_equal_biopythons_and_paths_rescore(rng, mode, longest, rounds):
    for _ in range(rounds):
        scoring = naive.random_scoring(rng, rng.choice([1, 1, 3]))
        check(*naive.random_pair(rng, scoring.alphabet, longest), scoring, mode)


@pytest.mark.kernel
@pytest.mark.parametrize("mode", naive.MODES)
def test_bands_and_checkpoints_lose_nothing(rng, mode, monkeypatch):
    monkeypatch.setattr(ranges, "SHORT", 0)
    small = {"_FIRST_BAND": 2, "_SPACING": 256, "_BLOCK_BYTES": 20_000, "_CHECKPOINT_BYTES": 9000}
    for name, value in small.items():
        monkeypatch.setattr(_long, name, value)
    for longest in [2, 40] * 20 + [2000] * 40:
        scoring = naive.random_scoring(rng)
        check(*naive.random_pair(rng, scoring.alphabet, longest), scoring, mode)


@pytest.mark.parametrize("mode", naive.MODES)
def test_large_scores_take_wider_cells(rng, mode):
    for factor in (100, 1000.002) * 8:
        scoring = naive.random_scoring(rng, factor)
        check(*naive.random_pair(rng, scoring.alphabet, 700), scoring, mode)


def test_pairs_broadcast_and_keep_their_order_on_any_threads(rng):
    scoring = Scoring(DNA, match=2, mismatch=-3, gap_open=7, gap_extend=2)
    lengths = [0, 7000, 6000, *rng.integers(900, size=20)]
    records = SequenceSet.of(Sequence(rng.integers(4, size=n), DNA) for n in lengths)
    every = np.arange(len(records))
    scores = score_pairs(records, records, (every[:, None], every), scoring, threads=2)
    found = align_pairs(records, records, (every[:, None], every), scoring, threads=1)
    assert scores.tolist() == found.score.tolist()
    assert found.identical[:: len(records) + 1].tolist() == lengths
    assert found.columns[: len(records)].tolist() == lengths
    for circular in (False, True):
        assert not len(align_pairs(records, records, ([], []), scoring, circular=circular))


def test_bad_ranges_and_costs_are_refused():
    codes = DNA.encode("ACGT")
    with pytest.raises(DataError, match="outside"):
        score_ranges(codes, codes, [0, 5, 0, 4], Scoring(DNA))
    with pytest.raises(OptionError, match="cannot be below"):
        score_ranges(codes, codes, [0, 4, 0, 4], Scoring(DNA, gap_open=1, gap_extend=2))
