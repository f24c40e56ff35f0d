"""A circle has no seam: wherever it is cut, the answer is the same but for the shift."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from benchmarks.repeats import mutated
from seqpat import repeat_pairs, repeated_phrases, tandem_repeats
from seqpat.repeats import family_copies, mask_repeats, pair_batches, summarize_repeats
from tests.repeats import naive
from tests.repeats.test_pairs import listed, turned
from tests.repeats.test_tandem import rows

pytestmark = pytest.mark.kernel

RECORDS = st.lists(
    st.tuples(st.text("AACGTTN", max_size=16), st.booleans()), min_size=1, max_size=3
)


def circles(*records, circular=True):
    texts = [r if isinstance(r, str) else seqpat.DNA.decode(r.astype(np.uint8)) for r in records]
    sequences = seqpat.sequences(texts, alphabet="dna")
    return replace(sequences, circular=np.broadcast_to(circular, len(texts)))


def apart(rng, *parts, between=1500):
    return np.concatenate([p for part in parts for p in (part, rng.integers(0, 4, between))])


def unshifted(pairs, shift, length):
    def copies(side):
        spans = rows(pairs, f"{side}_start", f"{side}_end")
        return [((start + shift) % length, end - start) for start, end in spans]

    both = map(sorted, zip(copies("a"), copies("b"), strict=True))
    return sorted(zip(both, rows(pairs, "strand", "score", "identity", "family"), strict=True))


def test_arrays_are_whole_wherever_the_origin_is(rng):
    units = rng.integers(0, 4, 37), np.zeros(1, int), rng.integers(0, 4, 700)
    arrays = [
        mutated(rng, np.resize(unit, n), 0.95)
        for unit, n in zip(units, (400, 40, 1500), strict=True)
    ]
    codes, answers = apart(rng, *arrays, between=300), []
    for shift in (0, 3, 200, 720, 1750, len(codes) - 1):
        circle = circles(np.roll(codes, -shift))
        found = tandem_repeats(circle)
        assert (found["start"] < len(codes)).all()
        masked = np.roll(mask_repeats(circle, found, hard=True).codes, shift)
        starts = ((found["start"] + shift) % len(codes)).tolist()
        calls = sorted(zip(starts, rows(found, "period", "score", "consensus"), strict=True))
        answers.append((calls, masked.tolist()))
        assert sorted(found["period"]) == pytest.approx([1, 37, 700], rel=0.01)
    assert all(answer == answers[0] for answer in answers)


def test_a_circle_that_is_one_array(rng):
    found = tandem_repeats(circles("CAG" * 30, "GATTACAGGC" + "A" * 30, circular=[True, False]))
    assert rows(found, "start", "end", "consensus") == [(0, 90, "CAG"), (10, 40, "A")]
    for copies in (2, 2.5, 30):
        codes = mutated(rng, np.resize(rng.integers(0, 4, 170), int(170 * copies)), 0.97)
        found = tandem_repeats(circles(codes))
        assert found["period"] == pytest.approx([170], abs=3)
        assert 0.95 * len(codes) < found["end"][0] - found["start"][0] <= len(codes)


def test_a_circle_is_no_repeat_of_itself(rng):
    for length in (0, 1, 300, 5000):
        assert summarize_repeats(circles(rng.integers(0, 4, length))).share == 0


def test_an_array_longer_than_the_stretch_that_is_searched_for_a_cut(rng):
    codes = apart(rng, np.resize(np.append([0] * 12, rng.integers(0, 4, 50)), 30_000))
    found = tandem_repeats(circles(np.roll(codes, 9000)), max_period=100)
    assert found["end"] - found["start"] == pytest.approx([30_000], abs=10)


@given(RECORDS, st.integers(1, 5), st.none() | st.integers(0, 4))
def test_exact_pairs_are_the_maximal_ones(records, length, gap):
    texts, circular = zip(*records, strict=True)
    wanted = naive.pairs_on_circles(texts, circular, length)
    if wanted is None:
        return
    if gap is not None:
        wanted = {
            (a, b, strand)
            for a, b, strand in wanted
            if a[0] == b[0]
            and (b[1] - a[2] <= gap or (circular[a[0]] and a[1] + len(texts[a[0]]) - b[2] <= gap))
        }
    options = {"min_length": length, "min_identity": 1, "max_gap": gap}
    found = listed(repeat_pairs(sequences := circles(*texts, circular=circular), **options))
    assert sorted(found) == sorted(wanted)
    assert listed(seqpat.Matches.concatenate(list(pair_batches(sequences, **options)))) == found


@pytest.mark.parametrize("identity", [1, None])
def test_two_cuts_of_one_circle_are_one_pair(rng, identity):
    codes = rng.integers(0, 4, 3000)
    for other in (codes, turned(codes), mutated(rng, codes, 1 if identity else 0.95)):
        found = repeat_pairs(circles(codes, np.roll(other, 700)), min_identity=identity)
        assert found["a_end"] - found["a_start"] == pytest.approx([3000], abs=10)
        assert found["b_end"][0] - found["b_start"][0] <= len(other)


def test_approximate_pairs_and_families_are_whole_wherever_the_origin_is(rng):
    long, short = rng.integers(0, 4, 9000), rng.integers(0, 4, 400)
    long[3000:3012] = 0  # the canonical start
    worn = turned(mutated(rng, long, 0.9))
    codes = apart(rng, long, short, worn, mutated(rng, short, 0.9), short)
    answers = []
    for shift in (0, 20, 5000, 10_700, 15_000):
        found = repeat_pairs(circle := circles(np.roll(codes, -shift)))
        copies = family_copies(circle, found)
        assert sorted(copies["end"] - copies["start"]) == pytest.approx(
            [400] * 3 + [9000] * 2, abs=60
        )
        assert (found["a_start"] < found["b_start"]).all()
        answers.append((unshifted(found, shift, len(codes)), summarize_repeats(circle).share))
    assert len(answers[0][0]) == 4
    assert all(answer == answers[0] for answer in answers)


@pytest.mark.parametrize("identity", [1, None])
@pytest.mark.parametrize(("arm", "rest"), [(60, 500), (60, 80_000), (3000, 80_000)])
def test_a_gap_is_measured_round_the_circle(rng, identity, arm, rest):
    codes = np.append(rng.integers(0, 4, arm), [0] * 14)  # the canonical start is in the loop
    codes = np.concatenate([codes, turned(codes[:arm]), rng.integers(0, 4, rest)])
    for shift in (arm // 2, arm + 7):
        options = {"strand": "reverse", "min_length": 40, "min_identity": identity}
        found = repeat_pairs(circle := circles(np.roll(codes, -shift)), max_gap=30, **options)
        assert found["a_end"] - found["a_start"] == pytest.approx([arm], abs=15)
        assert not identity or not len(repeat_pairs(circle, max_gap=5, **options))


@given(RECORDS, st.integers(1, 3))
def test_phrases_are_the_maximal_ones(records, length):
    texts, circular = zip(*records, strict=True)
    if naive.pairs_on_circles(texts, circular, 1, "+") is None:
        return
    phrases = repeated_phrases(circles(*texts, circular=circular), min_length=length, top=None)
    found = {phrase: [] for phrase in phrases["phrase"]}
    for phrase, *place in rows(phrases.occurrences(), "phrase", "record", "start"):
        found[phrase].append(tuple(place))
    assert found == naive.maximal_repeats(texts, length, circular)


def test_a_long_phrase_and_a_whole_circle(rng):
    unit = np.append(rng.integers(0, 4, 100), np.append([0] * 14, rng.integers(0, 4, 9000)))
    codes = apart(rng, unit, unit)
    tops = [repeated_phrases(circles(np.roll(codes, shift)), top=20) for shift in (0, -5000)]
    assert rows(tops[0], "phrase", "count", "score") == rows(tops[1], "phrase", "count", "score")
    assert tops[0]["length"][0] == pytest.approx(len(unit), abs=10)
    found = repeated_phrases(circles(unit, np.roll(unit, 50)), min_length=30)
    assert rows(found, "length", "count") == [(len(unit), 2)]
