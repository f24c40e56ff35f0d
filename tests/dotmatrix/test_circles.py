"""A circle has no seam: its windows and runs cross the origin."""

from dataclasses import replace
from itertools import product
from math import lcm

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat.core.circles import rotated
from tests.dotmatrix import naive
from tests.dotmatrix.test_engines import SEEDS, in_strips, lossless, related

pytestmark = pytest.mark.kernel


def circles(records, which=True):
    records = seqpat.sequences(records, alphabet="dna")
    return replace(records, circular=np.broadcast_to(which, len(records)))


def by_definition(plot):
    """The rows with their identical pairs, and the dots, by walking round each diagonal."""
    window, rows, half = plot.window, [], (plot.window - 1) // 2
    dots = np.full((2, len(plot.b.codes), len(plot.a.codes)), np.nan)
    for x, y, strand in product(plot.a, plot.b, "+-"):
        if min(m := len(x), n := len(y)) < window:
            continue
        other = y.reverse_complement() if strand == "-" else y
        a, b = (np.resize(r.codes, len(r) + r.circular * (window - 1)) for r in (x, other))
        scores = naive.window_scores(a, b, plot.filter.scoring, window)
        passing = set(map(tuple, np.argwhere(scores >= plot.threshold).tolist()))
        left, bottom = plot.a.offsets[plot.a.index(x.name)], plot.b.offsets[plot.b.index(y.name)]
        for i, j in passing:
            down = n - 1 - (j + half) % n if strand == "-" else (j + half) % n
            dots[int(strand == "-"), bottom + down, left + (i + half) % m] = scores[i, j]

        def moved(cell, by, x=x, y=y):
            return tuple((k + by) % len(r) if r.circular else k + by for k, r in zip(cell, (x, y)))  # noqa: B905

        heads = [cell for cell in passing if moved(cell, -1) not in passing]
        for cell in heads + sorted(passing):
            run = []
            while (window_at := moved(cell, len(run))) in passing:
                passing.remove(window_at)
                run.append(scores[window_at])
            if run:
                closed = x.circular and y.circular and len(run) == lcm(m, n) and cell not in heads
                cells = np.arange(len(run) + (not closed) * (window - 1))
                pairs = x.codes[(cell[0] + cells) % m], other.codes[(cell[1] + cells) % n]
                same = plot.filter.scoring.pairs(*pairs).sum()
                i, j = cell[0], (n - cell[1] - len(cells)) % n if strand == "-" else cell[1]
                j = j % np.gcd(m, n) if closed else j
                span = x.name, i, i + len(cells), y.name, j, j + len(cells)
                rows.append((*span, strand, max(run), same))
    return sorted(rows), dots


def found(plot):
    rows, lengths = [], dict(zip(plot.a.names, plot.a.lengths, strict=True))
    for row, same in zip(naive.rows(plot.matches), plot.matches["identical"], strict=True):
        (a, start, end, b, j, _), n = row[:6], len(plot.b[row[3]])
        if plot.a[a].circular and plot.b[b].circular and (start, end) == (0, lcm(lengths[a], n)):
            j %= np.gcd(lengths[a], n)  # any lap of a closed run may come first
        rows.append((a, start, end, b, j, j + end - start, *row[6:], same))
    return sorted(rows)


@given(SEEDS, st.integers(1, 14), st.floats(0.5, 1))
def test_runs_and_dots_cross_the_origins(seed, window, share):
    rng = np.random.default_rng(seed)
    a, b = (circles(x, rng.random(len(x)) < 0.7) for x in related(rng, "ACGT" * 9 + "N", 40))
    plot = seqpat.dotplot(a, b, window=window, stringency=int(np.ceil(share * window)))
    plot = in_strips(plot, rng, lossless if seed % 2 and share > 0.7 else None)
    rows, dots = by_definition(plot)
    assert found(plot) == rows
    np.testing.assert_array_equal(plot.pixels(10**6, 10**6), dots)
    starts = plot.a.offsets[plot.matches["a_record"]] + plot.matches["a_start"]
    assert (np.diff(starts) >= 0).all()


def test_a_plasmid_and_its_rotation_are_one_run(rng):
    plasmid = circles([naive.random_dna(rng, 3000)])
    plot = seqpat.dotplot(plasmid, rotated(plasmid, np.array([1000])), window=30, stringency=30)
    assert [row[1:3] + row[4:6] for row in naive.rows(plot.matches)] == [(0, 3000, 2000, 5000)]


@pytest.mark.parametrize("length", [300, 301, 302])
@pytest.mark.parametrize("turned", [False, True])
def test_a_gene_across_the_origin_is_translated_whole(rng, length, turned):
    gene = "ATGAAATGGTGTCATCCGTTTGATGAACGTTATATTCAGAACGGTTGG"
    dna = gene + naive.random_dna(rng, length - len(gene))
    dna, start = (naive.reverse_complement(dna), length - len(gene)) if turned else (dna, 0)
    for cut in range(start + 1, start + len(gene), 4):
        ring = rotated(circles([dna]), np.array([cut]))
        options = {"translate": True, "window": 6, "stringency": 6}
        plot = seqpat.dotplot(ring, seqpat.sequence("MKWCHPFDERYIQNGW"), **options)
        (run,) = plot.matches
        begins = (start - cut) % length
        assert (run["a_start"], run["a_end"]) == (begins, begins + len(gene))
        assert (run["b_start"], run["b_end"], run["strand"]) == (0, 16, "+-"[turned])
        assert np.isfinite(plot.pixels(10**6, 10**6)).any(axis=(0, 2)).sum() == 11


def test_a_mask_reaches_round(rng):
    ring = circles(["acgt" + naive.random_dna(rng, 100)])
    plot = seqpat.dotplot(ring, window=20, stringency=20, mask="lower", strand="forward")
    assert [row[1:3] for row in naive.rows(plot.matches)] == [(4, 104)]
