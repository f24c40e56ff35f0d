"""Each engine against the naive definition."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqpat
from seqpat.dotmatrix import lookup, plan, scan
from seqpat.dotmatrix.scan import Scan
from tests.dotmatrix import naive

pytestmark = pytest.mark.kernel

SEEDS = st.integers(0, 2**32)


def related(rng, symbols, longest=400):
    """Two sets whose records share damaged pieces, periodic stretches and nothing at all."""
    symbols = np.array(list(symbols), object)
    pool = rng.choice(symbols, longest)
    pool[longest // 2 :] = np.resize(pool[: rng.integers(1, 9)], longest - longest // 2)

    def record():
        start, end = np.sort(rng.integers(0, longest, 2)) if rng.random() < 0.6 else (0, longest)
        piece = pool[start:end].copy()
        damaged = rng.random(len(piece)) < rng.choice([0, 0.03, 0.2, 1])
        piece[damaged] = rng.choice(symbols, damaged.sum())
        return piece.tolist()

    return [
        {f"{side}{k}": record() for k in range(rng.integers(3))} | {side: [*record(), pool[0]]}
        for side in "ab"
    ]


def in_strips(plot, rng, engine=None):
    """The same plot, cut at random rows, and forced through one engine."""
    if not plot.plan.strips:
        return plot
    rows = plot.plan.strips[-1].last
    cuts = np.unique([0, rows, *rng.integers(0, rows, rng.integers(4))]).tolist()
    chosen = [(engine or Scan)(comparison) for comparison in plot.plan.comparisons]
    strips = [plan.Strip(*span, tuple(range(len(chosen)))) for span in zip(cuts, cuts[1:])]  # noqa: B905, RUF007
    vars(plot)["plan"] = replace(plot.plan, engines=chosen, strips=strips)
    return plot


def lossless(comparison):
    return lookup.Lookup.of(comparison, lookup.lossless_seeds(comparison))


def check(plot):
    assert sorted(naive.rows(plot.matches)) == naive.runs(plot)
    np.testing.assert_allclose(plot.pixels(10**6, 10**6), naive.dots(plot), rtol=1e-6)


@given(SEEDS, st.integers(1, 12) | st.integers(1, 330), st.floats(0, 1))
def test_scan_by_identity(seed, window, share):
    rng = np.random.default_rng(seed)
    a, b = related(rng, "ACGT" * 6 + "NR-")
    stringency = max(1, round(share * window))
    check(
        in_strips(seqpat.dotplot(a, b, window=window, stringency=stringency, alphabet="dna"), rng)
    )


@settings(max_examples=30)
@given(SEEDS, st.integers(1, 12) | st.integers(1, 241), st.floats(0.2, 1), st.booleans())
def test_scan_under_a_bound(seed, window, share, is_dna):
    rng = np.random.default_rng(seed)
    alphabet = "dna" if is_dna else seqpat.Alphabet("01?", unknown="?")
    a, b = related(rng, "ACGT" * 4 + "NNR-" if is_dna else "0101?")
    stringency = max(1, round(share * window))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "_FEWEST_BOUNDED_ROWS", 0)
        patch.setattr(scan, "_LOOSEST_BOUND", 2)
        plot = seqpat.dotplot(a, b, window=window, stringency=stringency, alphabet=alphabet)
        check(in_strips(plot, rng))
        assert all(engine._groups for engine in plot.plan.engines)


@given(SEEDS, st.integers(1, 12) | st.integers(1, 330), st.floats(-1.5, 5))
def test_scan_by_matrix(seed, window, mean):
    rng = np.random.default_rng(seed)
    a, b = related(rng, seqpat.PROTEIN.symbols)
    plot = seqpat.dotplot(a, b, window=window, threshold=round(mean * window), alphabet="protein")
    check(in_strips(plot, rng))


@given(SEEDS, st.integers(1, 12) | st.integers(1, 200), st.floats(0.6, 1))
def test_seeded_engine_loses_nothing(seed, window, share):
    rng = np.random.default_rng(seed)
    a, b = related(rng, "ACGT" * 20 + "NR")
    stringency = int(np.ceil(share * window))
    plot = seqpat.dotplot(a, b, window=window, stringency=stringency, alphabet="dna")
    check(in_strips(plot, rng, lossless))


@given(SEEDS, st.integers(4, 60), st.floats(0.5, 1))
def test_sampling_invents_nothing(seed, window, share):
    a, b = related(np.random.default_rng(seed), "ACGT" * 20 + "N")
    options = {"window": window, "stringency": round(share * window), "alphabet": "dna"}
    plot = seqpat.dotplot(a, b, fast=True, **options)
    assert set(naive.rows(plot.matches)) <= set(naive.runs(plot))
    pixels = plot.pixels(10**6, 10**6)
    np.testing.assert_array_equal(pixels[pixels > 0], naive.dots(plot)[pixels > 0])


@given(SEEDS, st.sampled_from([2, 255, 256, 100_000]), st.integers(1, 20))
def test_any_alphabet(seed, size, window):
    rng = np.random.default_rng(seed)
    alphabet = ALPHABETS[size]
    a, b = related(rng, [*rng.choice(alphabet.symbols[-300:], 9), *alphabet.symbols[-2:]], 150)
    plot = seqpat.dotplot(a, b, window=window, stringency=window - window // 4, alphabet=alphabet)
    check(in_strips(plot, rng, lossless if seed % 2 else None))


ALPHABETS = {
    size: seqpat.Alphabet(
        map(str, range(size)), unit="words", unknown=str(size - 1) if size > 2 else None
    )
    for size in (2, 255, 256, 100_000)
}


@given(SEEDS, st.integers(1, 40), st.integers(1, 40))
def test_a_pixel_holds_the_best_dot_in_it(seed, width, height):
    rng = np.random.default_rng(seed)
    a, b = naive.random_dna(rng, 401), naive.random_dna(rng, 307)
    plot = in_strips(seqpat.dotplot(a, b, window=12, stringency=8), rng)
    dots, expected = naive.dots(plot), np.full((2, height, width), np.nan)
    strand, y, x = np.nonzero(dots > 0)
    y = np.where(strand, 306 - y, y)
    rows = (2 * y + 1) * height // 614
    rows = np.where(strand, height - 1 - rows, rows)
    np.fmax.at(expected, (strand, rows, (2 * x + 1) * width // 802), dots[dots > 0])
    np.testing.assert_array_equal(plot.pixels(width, height), expected)
