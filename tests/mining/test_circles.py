"""Wherever a circle's file begins, the findings are the same but for the shift."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import seqpat
from seqpat import DNA
from seqpat.mining import associate, deviations, discover, segment
from seqpat.mining.circles import at_least_rotations
from tests.mining import naive, nulls

pytestmark = pytest.mark.kernel


def circles(rows, shift=0, alphabet=DNA):
    records = naive.as_set([np.roll(row, shift) for row in rows], alphabet)
    return replace(records, circular=np.ones(len(rows), bool))


def unshifted(found, shift):
    starts = (found["start"] - shift) % found["parent_length"]
    rest = (values for key, values in found.columns.items() if key not in ("start", "end"))
    return sorted(zip(starts, found["end"] - found["start"], *rest, strict=True))


def test_the_least_rotation_is_the_naive_one(rng):
    rows = [*(rng.integers(2, size=n) for n in range(1, 30)), [1, 0] * 9, [0] * 99 + [1, 0]]
    for row, turned in zip(rows, at_least_rotations(circles(rows))[0], strict=True):
        assert turned.codes.tolist() == min(np.roll(row, k).tolist() for k in range(len(row)))


@pytest.mark.parametrize("find", [deviations, segment])
def test_an_island_crosses_the_origin(find, rng, tmp_path):
    gc = np.full(80_000, 0.55)
    gc[20_000:26_000], gc[50_000:53_000] = 0.3, 0.8
    rows = [nulls.dna(rng, gc)]
    plain, across = find(circles(rows)), find(circles(rows, -23_000))
    assert unshifted(across, -23_000) == unshifted(plain, 0)
    assert len(plain) == (2 if find is deviations else 4)
    assert [across["start"][-1], across["end"][-1]] == pytest.approx([77_000, 83_000], abs=150)
    seqpat.write(across, tmp_path / "across.png")
    if find is deviations:
        track = across.track
        assert [*track["start"], 80_000] == [0, *track["end"]]
        assert track["score"][0] > 3 * np.median(track["score"])
    else:
        assert across["gc"][-1] == pytest.approx(0.3, abs=0.02)
        assert across["score"].min() > 100


def test_a_circle_has_as_many_cuts_as_segments(rng):
    even, halves = rng.integers(4, size=5000), nulls.dna(rng, np.repeat([0.3, 0.7, 0.3], 1000))
    records = circles([even, [], halves])
    for found in (segment(records), segment(records, segments=3)):
        assert found["start"] == pytest.approx([0, 1000, 2000], abs=40)
        assert found["end"] == pytest.approx([5000, 2000, 4000], abs=40)
        assert found["score"][0] == 0


@pytest.mark.parametrize("within", [1, 3])
def test_followers_are_counted_round_the_circle(within, rng):
    rows = rng.integers(2, 12, size=(40, 12))
    rows[:, -1], rows[:, within - 1] = 0, 1
    found = associate(circles(rows, alphabet=naive.events(12)), within=within, fdr=0.9)
    pairs = (zip(rows.flat, np.roll(rows, -1 - k, 1).flat, strict=True) for k in range(within))
    counts = Counter((f"e{a}", f"e{b}") for gap in pairs for a, b in gap)
    assert found["count"].tolist() == [counts[row["a"], row["b"]] for row in found]
    assert [found[0][key] for key in ("a", "b", "count", "confidence")] == ["e0", "e1", 40, 1]


def test_windows_do_not_depend_on_the_origin(rng):
    row = rng.integers(2, 60, size=3007)
    row[::30], row[2::30] = 0, 1
    one, other = (associate(circles([row], k, naive.events(60)), window=10) for k in (0, 9))
    assert list(one) == list(other)
    assert {one["a"][0], one["b"][0]} == {"e0", "e1"}


def test_sites_cross_the_origin(rng):
    rows = rng.integers(1, 4, size=(12, 70))
    rows[:, :14] = DNA.encode("GTCGTAAAACTGCC")  # the least rotation begins inside it
    plain, across = (discover(circles(rows, k), effort=0.1, strand="forward") for k in (0, -5))
    assert len(plain) == 1
    assert "GTCGTAAAACTGCC" in plain["consensus"][0]
    assert unshifted(across.sites, -5) == unshifted(plain.sites, 0)
    assert (across.sites["end"] > 70).sum() == 12


def test_outliers_do_not_depend_on_the_cut(rng):
    rows = [rng.integers(4, size=size) for size in range(200, 440, 20)]
    assert list(seqpat.outliers(circles(rows, 77))) == list(seqpat.outliers(circles(rows)))
