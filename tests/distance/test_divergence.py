"""The default means the same at any length, on either strand, and beside any other record."""

import subprocess

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import packaged, program
from seqpat import DNA, LimitError, Sequence, close_pairs, distances
from seqpat.distance.metrics import METRICS
from tests.distance import naive


def random_dna(rng, length, at=0.5):
    shares = np.array([at, 1 - at, 1 - at, at]) / 2
    return rng.choice(4, length, p=shares).astype(np.uint8)


def changed(rng, codes, rate):
    places = rng.choice(len(codes), round(rate * len(codes)), replace=False)
    codes = codes.copy()
    codes[places] = (codes[places] + rng.integers(1, 4, len(places))) % 4
    return codes


def between(*rows, circular=None, **options):
    return distances([Sequence(codes, DNA) for codes in rows], circular=circular, **options)


@pytest.mark.parametrize("length", [300, 2000, 5000, 5001, 60_000])
@pytest.mark.parametrize("circular", [False, True])
def test_one_meaning_at_every_length(rng, length, circular):
    root = random_dna(rng, length)
    rates = [0, 0.01, 0.05, 0.15]
    copies = [DNA.reverse_complement(changed(rng, root, rate)) for rate in rates]
    moved, piece = np.roll(root, length // 3), root[: length // 2]
    found = between(root, *copies, moved, piece, random_dna(rng, length), circular=circular)[0]
    assert found[1:5] == pytest.approx(rates, rel=0.15)
    assert found[5:] == pytest.approx([0, 0, 1], abs=0.01)
    assert between(root, copies[0], strand="forward")[0, 1] == 1


def test_short_relatives_get_their_edits(rng):
    root = naive.random_text(rng, 200)
    for text in (naive.mutated(rng, root, 8) for _ in range(8)):
        edits, overhang = naive.edit(root, text), max(abs(len(text) - 200) - 1, 0)
        found = distances([root], [text])[0, 0] * max(200, len(text))
        assert edits - overhang <= round(found, 9) <= edits
    assert distances(["GATTACA"], ["GATACA", "TGTAATC", "CCCCCCC", ""])[0].tolist() == [
        1 / 7,
        0,
        1,
        1,
    ]
    assert distances(["A" * 30, "A" * 29 + "C"])[0, 1] == 1 / 30


@pytest.mark.parametrize("cut", [1, 5, 20, 21, 100])
def test_a_missing_end_is_about_one_change(rng, cut):
    root = random_dna(rng, 250)
    assert between(root, root[:-cut])[0, 1] == pytest.approx(1 / 250, rel=0.1)
    assert 0 < between(root[cut:], root[:-cut])[0, 1] < 0.002 * (cut + 4)


def test_only_a_copy_is_at_zero(rng):
    root = random_dna(rng, 6000)
    twice = np.tile(root, 2)
    rows = root, twice, changed(rng, twice, 1 / len(twice)), root[:5500], root[:40]
    assert np.count_nonzero(between(*rows) == 0) == len(rows)
    assert distances(["CAG" * 20], ["CAG" * 60])[0, 0] > 0


@pytest.mark.parametrize("circular", [False, True])
def test_an_oligo_is_found_in_a_genome(rng, circular):
    root = random_dna(rng, 30_000)
    genome = Sequence(np.roll(root, -110 * circular), DNA, circular=circular)
    probe = DNA.reverse_complement(changed(rng, root[100:140], 0.1))
    oligos = [
        Sequence(codes, DNA) for codes in (root[100:120], probe, random_dna(rng, 20), root[:8])
    ]
    found = distances(oligos, [genome])[:, 0].tolist()
    assert found == pytest.approx([1 / 30_000, 0.1, 1, 1], rel=0.3)
    assert distances([genome], oligos)[0].tolist() == found


@pytest.mark.parametrize("metric", [None, "mash"])
@pytest.mark.parametrize("at", [0.5, 0.7, 0.9])
def test_chance_is_far(rng, metric, at):
    rows = [random_dna(rng, n, at) for n in (150, 150, 900, 900, 4000, 9000, 9000, 200_000)]
    assert (between(*rows, metric=metric) == 1 - np.eye(len(rows))).all()


def test_chance_is_taken_off_a_short_word(rng):
    root = random_dna(rng, 100_000)
    found = between(root, changed(rng, root, 0.1), random_dna(rng, 100_000), word=10)
    assert found[0].tolist() == [0, pytest.approx(-np.log(0.9), rel=0.05), 1]


@pytest.mark.parametrize("metric", [None, "mash"])
def test_other_records_have_no_say(rng, metric):
    root = random_dna(rng, 30_000)
    rows = [changed(rng, root[:n], 0.04) for n in (30_000, 100, 100, 3000, 20_000, 3000, 250)]
    records = [Sequence(codes, DNA, circular=len(codes) == 250) for codes in rows]
    together = distances(records, metric=metric)
    for i, j in zip(*np.triu_indices(len(rows), 1), strict=True):
        assert together[i, j] == pytest.approx(
            distances([records[j]], [records[i]], metric=metric)[0, 0]
        )
    near = close_pairs(records, cutoff=0.08, metric=metric)["distance"]
    assert near.tolist() == together[np.triu(together <= 0.08, 1)].tolist()


def test_an_alignment_is_compared_on_both_strands(rng):
    row = naive.random_text(rng, 80) + "---"
    assert distances([row, naive.reverse_complement(row)])[0, 1] == 0
    assert distances([row, naive.reverse_complement(row)], metric="hamming")[0, 1] > 0.5


@pytest.mark.parametrize("metric", sorted(set(METRICS) - {"outline"}))
def test_circles_have_no_seam(rng, metric):
    x = random_dna(rng, 120)
    y = changed(rng, x, 0.05)

    def turned(turn):
        circles = [
            Sequence(np.roll(codes, k * turn), DNA, circular=True) for k, codes in ((1, x), (2, y))
        ]
        return distances(
            [circles[0], Sequence(y, DNA), circles[1], Sequence(x, DNA)], metric=metric
        )

    np.testing.assert_allclose(turned(37), turned(0))
    if metric in ("edit", "hamming"):
        assert (
            turned(50)[0].tolist()
            == (np.array([0, 6, 6, 0]) / (1 if metric == "edit" else 120)).tolist()
        )


@pytest.mark.parametrize("metric", ["edit", "hamming", "identity", "cost"])
def test_large_circles_are_refused(rng, metric):
    with pytest.raises(LimitError, match="rotations"):
        between(*(random_dna(rng, 250_000) for _ in range(2)), circular=True, metric=metric)


def test_real_strains_are_as_far_as_mash_says(tmp_path):
    strains = [seqpat.read(packaged(name))[0][:300_000] for name in ("pylori_g27", "pylori_sjm180")]
    for name, strain in zip("ab", strains, strict=True):
        seqpat.write(strain, tmp_path / f"{name}.fa")
    words = [program("mash"), "dist", "-s", "100000", "a.fa", "b.fa"]
    theirs = float(
        subprocess.run(words, cwd=tmp_path, check=True, capture_output=True).stdout.split()[2]
    )
    assert distances(strains, metric="mash")[0, 1] == pytest.approx(theirs, rel=0.02)
    assert distances(strains)[0, 1] == pytest.approx(theirs, rel=0.05)
