"""What a pixel shows, and that a sample shows even repeats evenly."""

import numpy as np
import pytest

import seqpat
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement

pytestmark = pytest.mark.kernel


def longest_passing(flags):
    """The start and the length of the first longest stretch of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return max(((start, end - start) for start, end in edges), key=lambda stretch: stretch[1])


@pytest.mark.parametrize("options", [{"stringency": 35}, {"threshold": 110}])
@pytest.mark.parametrize("seed", range(4))
def test_a_pixel_scores_the_middle_of_its_longest_stretch(seed, options):
    rng = np.random.default_rng(seed)
    a = random_dna(rng, 1500)
    b = "".join(
        mutated(rng, a[k : k + 250], rng.choice([0.3, 0.9, 0.95])) for k in range(0, 1000, 250)
    )
    b += mutated(rng, a[1000:1300], 0.9) + random_dna(rng, 200)
    plot = seqpat.dotplot(a, b, window=50, strand="forward", **options)
    pairs = plot.filter.scoring.pairs(plot.a.codes, plot.b.codes)
    start, count = longest_passing(np.convolve(pairs, np.ones(50), "valid") >= plot.threshold)
    _, stretches = plot.plan.paint(1, 1, True, 1, None)
    assert stretches[0, 0, 0] >> 16 == count
    share = (stretches[0, 0, 0] & 0xFFFF) / 0xFFFF
    score = plot.threshold + share * (plot.plan.comparisons[0].perfect - plot.threshold)
    assert score == pytest.approx(50 * pairs[start + 37 :][: count - 25].mean(), abs=0.01)


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("identity", [0.85, 0.94, 0.99])
def test_a_line_has_its_identity_through_indels_and_stray_repeats(rng, identity, fast):
    pieces, same = [], []
    for _ in range(40):  # each with a perfect repeat and a poor one beside the line
        own, stray, poor = random_dna(rng, 800), random_dna(rng, 130), random_dna(rng, 130)
        other = mutated(rng, own, identity)
        same += [x == y for x, y in zip(own, other, strict=True)]
        pieces.append((own + stray + poor, other + "ACG" + mutated(rng, poor, 0.75) + stray))
    a, b = ("".join(side) for side in zip(*pieces, strict=True))
    plot = seqpat.dotplot(a, reverse_complement(b), window=100, stringency=60, fast=fast)
    shades, pixels = plot.shades(30, 30), plot.pixels(30, 30)
    assert np.array_equal(pixels[shades.places], shades.best)
    assert np.isfinite(pixels).sum() == len(shades.best)
    long = shades.scores[shades.lengths > 300]
    assert len(long) >= 30
    assert long.mean() == pytest.approx(100 * np.mean(same), abs=0.7)


def test_an_area_keeps_its_best_windows(rng):
    shades = seqpat.dotplot(mutated(rng, random_dna(rng, 171) * 60, 0.95)).shades(30, 30)
    _, y, x = shades.places
    inside = (np.minimum(x, y) > 3) & (np.maximum(x, y) < 26)
    assert inside.sum() == 22**2
    assert np.array_equal(shades.scores[inside], shades.best[inside])


def test_a_sample_of_even_repeats_has_no_stripes(rng):
    unit = random_dna(rng, 60)
    genome = "".join(mutated(rng, unit, 0.99) + random_dna(rng, 140) for _ in range(5000))
    plot = seqpat.dotplot(genome, window=100, stringency=60, strand="forward", fast=True)
    filled = np.isfinite(plot.pixels(1000, 1000)[0])
    assert 0.2 < filled.mean() < 0.9
    assert filled.mean(axis=0).std() < 2 * filled.mean(axis=1).std()
