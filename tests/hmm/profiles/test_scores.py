"""The profile kernels against the recurrences as the papers write them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat import DNA, PROTEIN, Profile, Profiles
from seqpat.alignment.paths import positions
from seqpat.hmm.profiles import calibrated
from seqpat.hmm.profiles.panels import PER_NAT
from seqpat.hmm.profiles.paths import align_to
from seqpat.hmm.profiles.profile import DD, DM, II, IM, MD, MI, MM
from seqpat.hmm.profiles.scores import Limits, best_segments, envelopes


def random_profile(rng, length, alphabet=PROTEIN):
    emissions = rng.dirichlet(np.full(alphabet.definite, 0.3), length) * 0.95
    moves = [rng.dirichlet(weights, length + 1) for weights in ([30, 1, 1], [3, 2], [3, 2])]
    return Profile("p", alphabet, emissions + 0.05 / alphabet.definite, np.hstack(moves))


def copies_in_noise(rng, profile, copies, flank):
    """Each copy lacks a few columns and has a few symbols more."""
    symbols = profile.alphabet.definite
    parts = [rng.integers(symbols, size=flank)]
    for _ in range(copies):
        copy = profile.consensus.codes[rng.random(len(profile)) < 0.95]
        copy = np.insert(copy, len(copy) // 2, rng.integers(symbols, size=3))
        parts += copy, rng.integers(symbols, size=flank)
    codes = np.concatenate(parts).astype(np.uint8)
    return seqpat.SequenceSet.of([seqpat.Sequence(codes, profile.alphabet)])


def naive_segment(profile, codes):
    scores = np.rint(PER_NAT * np.log(profile.emissions / profile.background))
    row, best = np.zeros(len(profile)), 0
    for code in codes:
        row = (np.append(0, row[:-1]) + scores[:, code]).clip(0, 255)
        best = max(best, row.max())
    return best


def naive_forward(profile, codes, again):
    moves, size, count = profile.transitions[1:].astype(np.longdouble), len(profile), len(codes)
    entry = profile.occupancy / (profile.occupancy @ np.arange(size, 0, -1))
    leave = (parts := 3 if again else 2) / (count + parts)
    match = insert = delete = np.zeros(size, np.longdouble)
    before, after = np.longdouble(1), 0
    for code in codes:
        onward = match * moves[:, MM] + insert * moves[:, IM] + delete * moves[:, DM]
        insert = match * moves[:, MI] + insert * moves[:, II]
        odds = profile.emissions[:, code] / profile.background[code]
        match = (np.append(0, onward[:-1]) + before * leave * entry) * odds
        delete = np.zeros_like(match)
        for k in range(1, size):
            delete[k] = match[k - 1] * moves[k - 1, MD] + delete[k - 1] * moves[k - 1, DD]
        ends = match.sum() + delete.sum()
        before = before * (1 - leave) + ends * again
        after = after * (1 - leave) + ends * (1 - again)
    return float(np.log(after * leave))


@given(st.integers(0, 999), st.lists(st.integers(1, 300), min_size=1, max_size=6), st.booleans())
def test_the_best_ungapped_segments_are_exact(seed, lengths, dna):
    rng = np.random.default_rng(seed)
    models = [random_profile(rng, length, DNA if dna else PROTEIN) for length in lengths]
    codes = copies_in_noise(rng, models[-1], seed % 2, 40).codes
    cut, first = len(codes) // 3, seed % len(models)
    stretches = np.array([[0, cut, 0, 0], [cut, len(codes), 0, 0]])
    chosen, least = slice(first, len(models)), np.zeros(len(models) - first)
    found = best_segments(Profiles.of(models), chosen, least, codes, stretches)
    parts = codes[:cut], codes[cut:]
    assert found.tolist() == [[naive_segment(m, part) for m in models[first:]] for part in parts]


@given(st.integers(0, 999), st.integers(1, 90), st.integers(0, 3))
def test_forward_scores_are_the_sums_over_all_paths(seed, length, copies):
    rng = np.random.default_rng(seed)
    profile = random_profile(rng, length)
    record = copies_in_noise(rng, profile, copies, 1 + seed % 20)
    codes, spans = record.codes, record.offsets[None]
    limits = Limits(0, 0, -np.inf, len(codes))
    scored, _ = envelopes(Profiles.of([profile]), np.zeros(1, int), codes, spans, limits)
    assert scored.nats[0] == pytest.approx(naive_forward(profile, codes, 0.5), abs=2e-3)
    _, alone = envelopes(Profiles.of([profile]), np.zeros(1, int), codes, spans, limits, whole=True)
    assert copies > 1 or alone.nats[0] == pytest.approx(naive_forward(profile, codes, 0), abs=2e-3)


@pytest.mark.parametrize("place", range(3))
def test_the_best_of_several_copies_is_aligned(rng, place):
    profile = random_profile(rng, 150)
    copies = [str(copies_in_noise(rng, profile, 1, 0)[0]) for _ in range(3)]
    copies[place] = str(profile.consensus)
    path = align_to(profile, seqpat.sequences(["".join(copies)]))
    assert (path.cigar(0), path.b_start[0]) == ("150=", len("".join(copies[:place])))


@pytest.mark.parametrize("flank", [1, 50])
@pytest.mark.parametrize("length", [30, 130, 700])
def test_each_planted_copy_is_a_domain_with_a_true_path(rng, length, flank):
    profile = random_profile(rng, length)
    record = copies_in_noise(rng, profile, 4, flank)
    found = seqpat.search(profile, record).alignments
    assert len(found) == 4
    assert (found.aligned.a_end - found.aligned.a_start > 0.8 * length).all()
    for one in found:
        kinds, i, j = positions(one.runs)
        assert (i[-1] + 1, j[-1] + 1) == (one.a_end - one.a_start, one.b_end - one.b_start)
        same = profile.consensus.codes[one.a_start + i] == record.codes[one.b_start + j]
        assert np.array_equal(same[kinds < 2], kinds[kinds < 2] == 0)


def test_calibrated_evalues_are_about_the_chance_hits(rng):
    models = [calibrated(random_profile(rng, length)) for length in (40, 100, 250)]
    codes = rng.choice(20, (1000, 200), p=models[0].background / models[0].background.sum())
    records = seqpat.SequenceSet.of(seqpat.Sequence(row, PROTEIN) for row in codes)
    hits = seqpat.search(models, records, evalue=20, max_per_record=1)
    assert 25 < len(hits) < 90
