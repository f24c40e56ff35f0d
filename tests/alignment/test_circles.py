"""Circles have no seam: whichever input is one, and wherever its file cuts it."""

import numpy as np
import pytest

import seqpat
from seqpat import DNA, LimitError, Sequence, align, align_all, align_score
from seqpat.alignment import align_pairs, choose_scoring, circles, score_pairs
from seqpat.core import SequenceSet
from tests.alignment import naive

KINDS = [(False, True), (True, False), (True, True)]


def dna(codes, circular=False, turn=0):
    return Sequence(np.roll(codes, -turn * circular), DNA, circular=circular)


def rescored(found):
    a, b = (np.tile(record.codes, 2) for record in (found.a, found.b))
    a, b = a[found.a_start : found.a_end], b[found.b_start : found.b_end]
    return naive.rescore(
        DNA.reverse_complement(a) if found.reverse else a, b, found.cigar, found.scoring
    )


@pytest.mark.kernel
@pytest.mark.parametrize("mode", naive.MODES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_best_of_all_rotations_is_found(rng, mode, kind, monkeypatch):
    for k in range(25):
        monkeypatch.setattr(circles, "SHORT", k % 2 << 25)
        scoring = naive.random_scoring(rng, sizes=(2, 4))
        x, y = naive.random_pair(rng, scoring.alphabet, rng.choice([4, 16 if all(kind) else 90]))
        y = np.roll(y, rng.integers(50))
        both = SequenceSet.of(
            Sequence(codes, scoring.alphabet, circular=c)
            for codes, c in zip((x, y), kind, strict=True)
        )
        best = pytest.approx(naive.on_circles(x, y, scoring, mode, kind))
        assert score_pairs(both, both, (0, 1), scoring, mode=mode)[0] == best
        found = align_pairs(both, both, (0, 1), scoring, mode=mode, paths=True)
        parts = []
        for codes, start, end in (
            (x, found.a_start[0], found.a_end[0]),
            (y, found.b_start[0], found.b_end[0]),
        ):
            assert 0 <= start <= len(codes) and end - start <= len(codes)
            parts.append(np.tile(codes, 2)[start:end])
        assert naive.rescore(*parts, found.cigar(0), scoring) == best


@pytest.mark.parametrize("mode", naive.MODES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("strand", "+-")
def test_a_rotated_copy_is_identical(rng, mode, kind, strand):
    codes = rng.integers(4, size=700).astype(np.uint8)
    a, b = dna(codes, kind[0], 123), dna(codes, kind[1], 456)
    a = a.reverse_complement() if strand == "-" else a
    found, score = (call(a, b, mode=mode, strand="both") for call in (align, align_score))
    assert (found.cigar, found.strand, score) == ("700=", strand, 1400)
    assert found.rows[0] == found.rows[1] == found.to_biopython()[0]
    assert found.a_start == 0 or kind == (True, False)


@pytest.mark.parametrize("options", [{"mode": mode} for mode in naive.MODES] + [{"best": 3}])
@pytest.mark.parametrize("kind", KINDS)
def test_rotating_an_input_only_shifts_the_answer(rng, options, kind, monkeypatch):
    monkeypatch.setattr("seqpat.alignment._laps._WORK", 1 << 22)
    x = rng.integers(4, size=300).astype(np.uint8)
    y = DNA.reverse_complement(np.roll(naive.mutate(rng, x, 0.1), 70))
    answers = set()
    for i, j in rng.integers(250, size=(3, 2)):
        found = align_all(dna(x, kind[0], i), dna(y, kind[1], j), strand="both", **options)
        pairs = []
        for one in found:
            assert rescored(one) == one.score
            kinds, in_a, in_b, _ = one.columns
            in_a, in_b = (in_a + i * kind[0]) % len(x), (in_b + j * kind[1]) % len(y)
            pairs += [
                (one.strand, *pair) for pair in zip(in_a[kinds < 2], in_b[kinds < 2], strict=True)
            ]
        assert len(set(pairs)) == len(pairs)
        answers.add((tuple(found["score"]), tuple(found["identity"]), frozenset(pairs)))
    assert len(answers) == 1


def test_a_gap_across_either_origin_is_opened_once(rng):
    shared = rng.integers(1, 4, size=200)
    longer = np.concatenate([[0] * 10, shared, [0] * 10])
    for pair in ((longer, shared), (shared, longer)):
        found = align(*(dna(codes, True) for codes in pair))
        assert found.score == rescored(found) == 400 - 7 - 19 * 2
        assert found.cigar in ("20I200=", "200=20D", "20D200=")


def test_the_best_few_cross_both_origins(rng):
    gene, x, y = (rng.integers(4, size=size) for size in (200, 900, 700))
    a = dna(np.concatenate([gene, x]), True, 50)
    b = dna(np.concatenate([gene, y, gene[:120], y[::-1]]), True, 130)
    first, second = align_all(a, b, best=2)
    assert (first.score // 20, second.score // 20) == (20, 12)
    assert first.a_end > len(a) and first.b_end > len(b) and second.a_end > len(a)
    assert str(first).count("across the origin") == 2


def test_saying_circular_spares_a_piece(rng):
    ring = DNA.decode(rng.integers(4, size=500))
    piece = ring[-40:] + ring[:40]
    assert align(ring, piece, mode="local", circular=True).spans == (460, 540, 0, 80)
    assert align(piece, ring, mode="fit", circular=True).spans == (0, 80, 460, 540)
    assert align(ring[-80:-40] + ring[-120:-80], ring, mode="local", circular=True).length < 50


def test_lines_and_circles_keep_their_order(rng):
    codes = rng.integers(4, size=60)
    records = SequenceSet.of([dna(codes), dna(codes, True, 20), dna(np.roll(codes, 30))])
    every = np.arange(3)
    found = align_pairs(records, records, (every[:, None], every), choose_scoring(DNA), paths=True)
    assert [found.cigar(k) == "60=" for k in range(9)] == [k not in (2, 6) for k in range(9)]


def test_a_picture_has_each_part_of_the_path(rng):
    codes = rng.integers(4, size=400)
    ax = seqpat.plot.alignment(align(dna(codes, True, 100), dna(codes)))
    starts = {tuple(line[0] - 0.5) for line in ax.collections[-1].get_segments()}
    assert starts == {(300, 0), (-100, 0)}


@pytest.mark.parametrize(
    ("mode", "kind"),
    [*(("global", kind) for kind in KINDS), ("local", KINDS[2]), ("fit", KINDS[1])],
)
def test_too_many_rotations_are_refused(rng, mode, kind):
    with pytest.raises(LimitError, match="`circular=False`"):
        align(*(dna(rng.integers(4, size=250_000), circular) for circular in kind), mode=mode)
