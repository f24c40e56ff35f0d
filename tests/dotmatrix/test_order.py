"""Ordering drafts of other alphabets, and rotating circles."""

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.plot.dots.pairs import place_matches
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement


def test_proteins_are_ordered_by_their_runs():
    protein = str(seqpat.read(DATA / "paxillin.fa")[0])
    parts = {f"p{k}": protein[k * 140 : k * 140 + 140] for k in (3, 0, 2, 1)}
    plot = seqpat.dotplot(protein, {"stray": "W" * 40} | parts, order=True)
    assert plot.b.names == ("p0", "p1", "p2", "p3", "stray")


def test_a_stated_filter_places_what_is_too_short_to_align(rng):
    a = random_dna(rng, 30_000)
    draft = {"z": a[3000:9000], "y": a[2000:2016], "x": a[:1000]}
    assert seqpat.dotplot(a, draft, order=True, window=14, stringency=14).b.names == ("x", "y", "z")


def test_translated_contigs_are_ordered_and_flipped(rng):
    a = random_dna(rng, 1800)
    draft = {"z": a[1200:], "y": reverse_complement(a[600:1200]), "x": a[:600]}
    plot = seqpat.dotplot(a, draft, order=True, translate=True)
    assert "".join(map(str, plot.b)) == a
    assert plot.flipped.tolist() == [0, 1, 0]


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("start", [100, 7000, 19_900])
def test_a_whole_circle_is_rotated_with_its_annotations(rng, flipped, start):
    a = random_dna(rng, 20_000)
    b = a[start:] + a[:start]
    b = seqpat.sequence(reverse_complement(b) if flipped else b, name="b")
    plot = seqpat.dotplot({"a": a}, b, order=True, window=40, stringency=40)
    cut = start if flipped else len(a) - start
    assert str(plot.b[0]) == a
    assert plot.b.descriptions == (f"rotated={cut}" + " flipped=true" * flipped,)

    genes = {"name": ["b", "b"], "start": [3000, cut - 30], "end": [3500, cut + 50]}
    placed = plot.layouts[1].place(seqpat.Regions(genes))
    found = [a[row["start"] : row["end"]] for row in placed]
    found = list(map(reverse_complement, found)) if flipped else found
    assert found == [str(b)[3000:3500], str(b)[cut - 30 : cut], str(b)[cut : cut + 50]]

    given = seqpat.dotplot({"a": a}, b, window=40, stringency=40).matches
    lines = place_matches(given, plot.layouts, (plot.a, plot.b))
    assert (lines.ends[..., 0] == lines.ends[..., 1]).all()
    assert np.ptp(lines.ends[..., 0], axis=1).sum() == len(a)


def test_only_circles_are_rotated(rng):
    a, extra = random_dna(rng, 20_000), random_dna(rng, 9000)

    def cut(b, **flags):
        return seqpat.dotplot(a, seqpat.sequence(b, **flags), order=True).cells.rotations[0]

    assert cut(extra[:500] + mutated(rng, a, 0.98)) == 0  # a longer end
    assert cut(a[17_000:] + a[:3000]) == 0  # a contig across the origin
    assert cut(a[17_000:] + extra[:3000] + a[:17_000]) == 0  # the ends of A are apart in it
    assert cut(a[12_000:] + a[:12_000] + extra) == 0
    assert cut(a[12_000:] + a[:12_000] + extra, circular=True) == 8000
    assert cut(extra + a[5000:6000], circular=True) == 0  # a plasmid that shares a transposon
