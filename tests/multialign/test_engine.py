"""The aligner's kernels against naive ones, and its answers against true ones and peers'."""

import subprocess
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqpat
from benchmarks.datasets import DATA, program
from benchmarks.evolved import accuracy, evolve
from seqpat.core.arrays import frozen
from seqpat.multialign import _progressive, consistency, guide
from seqpat.multialign._consistency import Sparse, join
from seqpat.multialign.evolution import evolution_of
from seqpat.multialign.family import Family
from seqpat.multialign.groups import group_of, pin
from seqpat.multialign.models import Model
from seqpat.multialign.progressive import rules_for
from seqpat.multialign.scaffolds import Placement
from tests.dotmatrix.naive import mutated, random_dna

SEEDS = st.integers(0, 2**32)
BASES = evolution_of(seqpat.sequences(["ACGT"], alphabet="dna"))


def naive_posteriors(model, codes):
    """Each pair leads to every later one, with the weight of the gap between them."""
    own, shape = model.evolution, (len(codes), len(model))

    def step(i, k, j, m):
        if j - i > 1 and m - k > 1:
            return 0
        long = own.long_share * own.long_extension ** (j - i + m - k - 2)
        if j - i > 1:
            return model.inserts[k] * (own.extension ** (j - i - 1) + long)
        if m - k > 1:
            return model.leaves[k] * model.enters[m - 1] * (model.skips[k + 1 : m].prod() + long)
        return 1

    ends = np.full(shape, own.local)
    ends[0] += own.overhang
    ends[:, 0] += own.overhang
    ends[0, 0] += 1
    odds, before, after = model.odds[codes], ends.copy(), ends[::-1, ::-1].copy()
    cells = list(np.ndindex(shape))
    for j, m in cells:
        earlier = {(j - 1, k) for k in range(m) if j} | {(i, m - 1) for i in range(j) if m}
        before[j, m] += sum(before[c] * odds[c] * step(*c, j, m) for c in earlier)
    total = (before * odds * after).sum()
    for j, m in cells[::-1]:
        earlier = {(j - 1, k) for k in range(m) if j} | {(i, m - 1) for i in range(j) if m}
        for c in earlier:
            after[c] += after[j, m] * odds[j, m] * step(*c, j, m)
    return before * odds * after / total


@pytest.mark.kernel
@settings(max_examples=30)
@given(SEEDS, st.integers(1, 14), st.integers(1, 45))
def test_posteriors_sum_every_path(seed, letters, columns):
    rng = np.random.default_rng(seed)
    own = rng.integers(5, size=columns).astype(np.uint8)
    codes = frozen(np.sort(rng.choice(columns, letters)).astype(np.uint8))
    codes = frozen(own[codes])
    gaps = {key: rng.random(columns - 1) / 3 for key in ("inserts", "leaves", "enters")}
    model = replace(Model.of_sequence(own, BASES), skips=rng.random(columns), **gaps)
    found, expected = np.zeros((letters, columns)), naive_posteriors(model, codes)
    rows, places, chances = model.posteriors(codes, np.array([[0, letters]]), 0.04)
    found[rows, places] = chances
    clear = abs(expected - 0.04) > 1e-4
    np.testing.assert_allclose(found[clear], (expected * (expected > 0.04))[clear], atol=1e-4)


def random_pairs(rng, borders):
    owners = np.arange(len(borders) - 1).repeat(np.diff(borders))
    chances = rng.uniform(0.04, 1, (len(owners),) * 2).astype(np.float32)
    upper = chances * (rng.random(chances.shape) < 0.2) * (owners[:, None] < owners)
    rows, places = (each.astype(np.int32) for each in np.nonzero(upper))
    matrix = consistency._mirrored([Sparse(rows, places, upper[rows, places])], len(owners))
    return upper + upper.T, matrix, rng.random(len(borders) - 1).astype(np.float32)[owners]


@pytest.mark.kernel
@settings(max_examples=20)
@given(SEEDS)
def test_consistency_is_a_masked_product(seed):
    rng = np.random.default_rng(seed)
    borders = 8 * np.cumsum([0, *rng.integers(1, 4, 4)])
    dense, matrix, weights = random_pairs(rng, borders)
    expected = (dense * weights @ dense + dense * (weights[:, None] + weights)) * (dense > 0)
    starts, places, chances = consistency._consistent(matrix, weights, borders, 1)
    found = np.zeros_like(dense)
    found[np.arange(len(dense)).repeat(np.diff(starts)), places] = chances
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=0.008)


def test_a_second_pairing_is_the_mean_of_two_profiles(rng):
    borders = [0, 16, 24, 48]
    dense, matrix, _ = random_pairs(rng, borders)
    codes, says = frozen(rng.integers(5, size=48).astype(np.uint8)), rng.random((3, 3))
    family, expected = Family(codes, np.array(borders), BASES, 1), np.zeros((48, 48))
    counts = (dense + np.eye(48)) * says[family.owners][:, family.owners] @ np.eye(5)[codes]
    mixtures = counts / counts.sum(axis=1, keepdims=True)
    for own, other in permutations([slice(*span) for span in pairwise(borders)], 2):
        model = Model.of_sequence(codes[own], BASES, mixtures[own])
        model = replace(model, odds=model.odds**consistency._SHARPNESS)
        expected[other, own] = naive_posteriors(model, codes[other])
    numbers, found = np.arange(48, dtype=np.int32), np.zeros((48, 48))
    starts, places, chances = consistency._paired_again(family, numbers, matrix, says)
    found[numbers.repeat(np.diff(starts)), places] = chances
    np.testing.assert_allclose(found, (expected + expected.T) / 2, atol=0.0101)


@pytest.mark.kernel
@settings(max_examples=20)
@given(SEEDS)
def test_a_join_keeps_the_most_chance(seed):
    dense, matrix, _ = random_pairs(np.random.default_rng(seed), [0, 16, 40])
    best = np.zeros((17, 25))
    for i, j in np.ndindex(16, 24):
        best[i + 1, j + 1] = max(best[i, j] + dense[i, 16 + j], best[i, j + 1], best[i + 1, j])
    letters, columns = np.arange(40, dtype=np.int32), np.r_[:16, :24].astype(np.int32)
    sides, room = (letters[:16], letters[16:]), np.zeros((17, 25), np.float32)
    join(matrix, np.ones(40, np.float32), *sides, columns, room, np.zeros(40, np.int32))
    assert dense[columns[:, None] == columns].sum() / 2 == pytest.approx(best[-1, -1], rel=1e-5)


def every_path(n, m):
    if not (n or m):
        yield ()
    for a, b in ((1, 1), (1, 0), (0, 1)):
        if a <= n and b <= m:
            yield from ((*path, (a, b)) for path in every_path(n - a, m - b))


def path_score(path, a, b, rules):
    """Gaps are weighed by how full the columns on both sides are."""
    full = [np.r_[0, group[:, _progressive.FILLED]] for group in (a, b)]
    ends = rules.at_ends
    crossing = [np.r_[ends * f[1], (f[1:-1] + f[2:]) / 2, ends * f[-1]] for f in full]
    at, score = np.zeros(2, int), 0
    for before, step, after in zip([None, *path], path, [*path[1:], None], strict=False):
        at += step
        if step == (1, 1):
            x, y = a[at[0] - 1], b[at[1] - 1]
            is_hinted = x[_progressive.FIRST] == y[_progressive.FIRST]
            score += (
                x[:5] @ rules.scores[:, :5] @ y[:5] + rules.hint * is_hinted * x[8:16] @ y[8:16]
            )
        else:
            side, edges = step[1], (step != before) + (step != after)
            share = full[side][at[side]] * crossing[1 - side][at[1 - side]]
            score -= share * (rules.extension + edges * rules.opening / 2)
    return score


@pytest.mark.kernel
@settings(max_examples=20)
@given(SEEDS, st.integers(1, 4), st.integers(1, 5))
def test_a_merge_takes_a_best_path(seed, n, m):
    rng, groups = np.random.default_rng(seed), []
    for width in (n, m):
        codes = rng.integers(5, size=2 * width).astype(np.uint8)
        family = Family(codes, np.array([0, width, 2 * width]), BASES, 1)
        groups.append(group_of(family, np.r_[:width, :width], width, rng.uniform(0.3, 0.5, 2)))
        pin(groups[-1], np.arange(width), np.sort(rng.choice(6, width, replace=False)))
    rules = rules_for(Placement.empty(family, 6, 10.0))._replace(opening=1.0)
    joined, *columns = _progressive.merge(*groups, (7 / 3) ** 2, rules)
    path = [tuple(int(k in own) for own in columns) for k in range(len(joined))]
    best = max(path_score(each, *groups, rules) for each in every_path(n, m))
    assert path_score(path, *groups, rules) == pytest.approx(best, abs=1e-4)
    expected = 0.3 * groups[0][:, :5].sum(axis=0) + 0.7 * groups[1][:, :5].sum(axis=0)
    np.testing.assert_allclose(joined[:, :5].sum(axis=0), expected, rtol=1e-5)


@pytest.mark.parametrize("starts", [(0, 500), (500, 0)])
def test_groups_that_lie_far_apart_share_no_column(starts):
    family = Family(np.zeros(9, np.uint8), np.array([0, 9]), BASES, 1)
    groups = [group_of(family, np.arange(9), 9, np.ones(1)) for _ in starts]
    for group, start in zip(groups, starts, strict=True):
        pin(group, np.arange(9), start + np.arange(9))
    rules = rules_for(Placement.empty(family, 600, 3.0))
    assert len(_progressive.merge(*groups, 1.0, rules)[0]) == 18


def aligned(texts, **options):
    found = seqpat.msa(texts, alphabet="dna", strand="forward", **options)
    for start, end in pairwise(found.sequences.offsets):
        assert (np.diff(found.columns[start:end]) > 0).all()
    assert len(np.unique(found.columns)) == found.width
    return found


SIZES = [(6, 200, 0.2), (60, 200, 0.2), (300, 80, 0.1), (8, 2500, 0.01), (8, 2500, 0.15)]


@pytest.mark.parametrize("size", SIZES)
def test_each_method_is_right_whatever_the_order_and_the_threads(rng, monkeypatch, size):
    monkeypatch.setattr(guide, "_LARGEST_PART", 100)
    texts, truth = evolve(rng, *size)
    found, order = aligned(texts, threads=1), rng.permutation(len(texts))
    assert accuracy(found.columns, truth)[0] > 0.9
    other = aligned([texts[k] for k in order], threads=3)
    assert (other.codes() == found.codes()[order]).all()
    assert (other.confidence == found.confidence).all()


@pytest.mark.parametrize("size", SIZES)
def test_fragments_and_long_ends_do_no_harm(rng, size):
    texts, truth = evolve(rng, *size)
    length, whole = len(texts[0]), sum(map(len, texts))
    spans = [(start, start + length // 2) for start in (0, length // 4, length // 2)]
    tails = [random_dna(rng, length) + texts[0], texts[0] + random_dna(rng, length)]
    found = aligned(texts + [texts[0][a:b] for a, b in spans] + tails)
    assert accuracy(found.columns[:whole], truth)[0] > 0.9
    first, *rest = np.split(found.columns, found.sequences.offsets[1:-1])
    expected = np.concatenate([*(first[a:b] for a, b in spans), first, first])
    got = np.concatenate([*rest[-5:-2], rest[-2][length:], rest[-1][:length]])
    assert (got == expected).mean() > 0.95


def test_the_ragged_ends_of_amplicons_stay_with_their_rows(rng):
    texts, _ = evolve(rng, 100, 900, 0.1)
    cuts = [text[300 + rng.integers(30) : 550 + rng.integers(30)] for text in texts[6:]]
    found = aligned(texts[:6] + cuts)
    for columns in np.split(found.columns, found.sequences.offsets[1:-1])[6:]:
        assert np.diff(columns[:4]).max() < 100 and np.diff(columns[-4:]).max() < 100


@pytest.mark.parametrize("length", [1900, 12_000])
@pytest.mark.parametrize("is_added", [False, True])
def test_pieces_of_different_parts_find_their_places(rng, length, is_added):
    whole = random_dna(rng, length)
    starts = [*range(0, length - 150, length // 11)] * 5
    pieces = {f"piece{k}": whole[at + k // 12 : at + 150] for k, at in enumerate(starts)}
    if is_added:
        found = seqpat.msa(pieces, add=aligned({"whole": whole}))
    else:
        found = aligned({"whole": whole} | pieces)
    assert found["whole"] == whole
    for name, piece in pieces.items():
        assert found[name].find(piece) == whole.find(piece)


@pytest.mark.parametrize(("wholes", "pieces", "changed"), [(3, 30, 0.1), (10, 100, 0.3)])
def test_peptides_find_their_places_among_a_few_proteins(rng, wholes, pieces, changed):
    root, letters = rng.integers(20, size=500), np.array(seqpat.PROTEIN.symbols)
    places = [np.arange(500)] * wholes + [k + np.arange(90) for k in rng.integers(410, size=pieces)]
    codes = [np.where(rng.random(500) < changed, rng.permutation(root), root)[k] for k in places]
    found = seqpat.msa(["".join(letters[each]) for each in codes])
    assert accuracy(found.columns, np.concatenate(places))[0] > 0.97


@pytest.mark.parametrize("size", SIZES[1:])
def test_added_members_find_their_columns(rng, size):
    texts, truth = evolve(rng, *size)
    texts = {str(k): text for k, text in enumerate(texts)}
    old, new = dict(list(texts.items())[:-3]), dict(list(texts.items())[-3:])
    found = seqpat.msa(new, add=aligned(old))
    assert found.names == tuple(texts) and accuracy(found.columns, truth)[0] > 0.9


@pytest.mark.parametrize("length", [1, 3, 70, 2100])
@pytest.mark.parametrize("count", [2, 55])
def test_odd_families_keep_their_letters(rng, length, count):
    texts = ["N" * length, "A" * length, *(random_dna(rng, 1 + k % 3) for k in range(count - 2))]
    assert [str(each) for each in aligned(texts).sequences] == texts
    texts = ["AT" * (length + k) for k in range(min(count, 4))] + [random_dna(rng, length)]
    assert [str(each) for each in aligned(texts).sequences] == texts


@pytest.mark.parametrize("length", [700, 6000])
def test_a_long_insertion_is_one_gap(rng, length):
    a, extra = random_dna(rng, length), random_dna(rng, length // 2)
    cut = length // 3
    found = aligned([a, a[:cut] + extra + a[cut:], mutated(rng, a, 0.98)])
    assert found.width == length + len(extra)
    assert (np.diff(found.columns[:length]) > 1).sum() == 1


def test_the_first_and_last_letters_stay_with_their_rows():
    row = seqpat.msa(DATA / "globins.fa")["HBB_HUMAN"].strip("-")
    assert row.startswith("VHLTPE") and row.endswith("KYH")


@pytest.mark.parametrize("odd", [[], ["W", "XXXX", "P" * 300]])
def test_proteins_do_not_depend_on_the_order_or_the_threads(odd):
    texts = [str(each) for each in seqpat.msa(DATA / "globins.fa").sequences] + odd
    found, other = seqpat.msa(texts, threads=1), seqpat.msa(texts[::-1], threads=3)
    assert (found.codes() == other.codes()[::-1]).all()


def test_words_do_not_depend_on_the_order_either(rng):
    verse = [f"w{k}" for k in rng.integers(400, size=300)]
    verses = [
        [w if rng.random() < 0.8 else f"x{rng.integers(99)}" for w in verse if rng.random() < 0.9]
        for _ in range(7)
    ]
    found, other = (seqpat.msa(seqpat.sequences(each)) for each in (verses, verses[::-1]))
    rows = [np.split(each.columns, each.sequences.offsets[1:-1]) for each in (found, other)]
    assert found.width < 320 and all(map(np.array_equal, rows[0], rows[1][::-1]))


def test_confidence_tells_right_columns_from_wrong_ones(rng):
    texts, truth = evolve(rng, 12, 900, 0.25)
    found = aligned(texts)
    pure = np.array([len(set(truth[found.columns == k])) == 1 for k in range(found.width)])
    full = np.bincount(found.columns) >= 10
    sure = found.confidence > np.median(found.confidence[full])
    assert pure[full & sure].mean() > pure[full & ~sure].mean() + 0.1
    assert aligned([texts[0]] * 3).confidence.min() > 0.9


@pytest.mark.parametrize(
    "peer", [["mafft", "--quiet"], ["muscle", "-output", "/dev/stdout", "-align"]]
)
def test_globins_agree_with_a_peer(peer, file):
    path = DATA / "globins.fa"
    done = subprocess.run([program(peer[0]), *peer[1:], path], capture_output=True, check=True)
    theirs, ours = seqpat.read_alignment(file(done.stdout.decode())), seqpat.msa(path)
    family = Family.of(theirs.sequences, evolution_of(theirs.sequences), 1)
    letters = family.letters_of(np.array([theirs.names.index(name) for name in ours.names]))
    assert accuracy(ours.columns, theirs.columns[letters])[0] > 0.85
