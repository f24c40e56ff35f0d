import numpy as np
import pytest

from benchmarks.datasets import dataset
from seqpat import DNA, align, read
from seqpat.alignment import paths
from seqpat.alignment.mapping import Mapper, passes
from seqpat.alignment.scheme import ONLY_A, SAME
from seqpat.core.intervals import covered
from tests.genomes.made import bases, genome, shuffled_relative, turned, worn

pytestmark = pytest.mark.kernel


def share(blocks):
    return covered(*blocks.split().in_b) / len(blocks.b.codes)


def noisy(rng, codes, rate):
    """As a raw long read: mostly bases put in or left out."""
    copies = rng.choice([0, 1, 2], len(codes), p=[rate * 0.35, 1 - rate * 0.9, rate * 0.55])
    codes = codes.repeat(copies)
    wrong = (np.diff(np.arange(len(copies)).repeat(copies), prepend=-1) == 0) | (
        rng.random(len(codes)) < rate * 0.1
    )
    return np.where(wrong, bases(rng, len(codes)), codes)


@pytest.mark.parametrize("rate", [0, 0.02, 0.15])
@pytest.mark.parametrize("seed", range(4))
def test_blocks_are_one_to_one_and_their_paths_are_true(seed, rate):
    rng = np.random.default_rng(seed)
    codes = bases(rng, 30_000)
    a, b = genome(codes[:11_000], codes[11_000:]), shuffled_relative(rng, codes, rate)
    blocks = Mapper(a).map(b)
    primary, axis = blocks.select(blocks.primary), b.with_other_strands().codes
    for starts, ends in (primary.in_a, primary.in_b):
        assert covered(starts, ends) == (ends - starts).sum()
    assert (a.records_at(blocks.in_a[1] - 1) == blocks.a_records).all()
    assert (b.records_at(blocks.in_b[1] - 1) == blocks.b_records).all()
    assert share(blocks) > 0.95
    runs, offsets = blocks.paths()
    for k, (i, j) in enumerate(blocks.chains.starts):
        kinds, in_a, in_b = paths.positions(runs[offsets[k] : offsets[k + 1]])
        x, y = a.codes[i + in_a[kinds < ONLY_A]], axis[j + in_b[kinds < ONLY_A]]
        assert ((x == y) == (kinds[kinds < ONLY_A] == SAME)).all()
        assert [i + in_a[-1] + 1, j + in_b[-1] + 1] == blocks.chains.ends[k].tolist()
        assert blocks.identical[k] == (x == y).sum()


def test_the_path_is_as_good_as_the_optimal_one(rng):
    codes = bases(rng, 6000)
    a, b = genome(codes), genome([codes[:40], worn(rng, codes[40:-40], 0.05), codes[-40:]])
    runs, _ = Mapper(a).map(b).paths()
    kinds, lengths = runs & 3, runs >> 2
    score = np.choose(kinds, [2 * lengths, -5 * lengths, -6 - 3 * lengths, -6 - 3 * lengths]).sum()
    best = align(a[0], b[0], match=2, mismatch=-5, gap_open=9, gap_extend=3).score
    assert best - 10 <= score <= best


def test_neither_threads_nor_tasks_show(rng, monkeypatch):
    codes = bases(rng, 150_000)
    a, b = genome(codes), genome(turned(worn(rng, codes, 0.03)))
    whole = Mapper(a).map(b)
    monkeypatch.setattr(passes, "_TASK", 4000)
    one, two = (Mapper(a, threads).map(b) for threads in (1, 2))
    assert np.array_equal(one.chains.anchors, two.chains.anchors)
    assert len(one) == len(whole) == 1
    assert one.identical == pytest.approx(whole.identical, abs=15)


@pytest.mark.parametrize("rate", [0.25, 0.3])
def test_distant_species_need_no_preset(rng, rate):
    codes = bases(rng, 200_000)
    parts = [worn(rng, part, rate) for part in np.split(codes, 100)]
    blocks = Mapper(genome(codes)).map(genome([parts[k] for k in rng.permutation(100)]))
    assert share(blocks) > 0.97


def test_a_noisy_read_is_one_block_across_its_deletion(rng):
    codes = bases(rng, 300_000)
    part = np.concatenate([codes[50_000:53_000], codes[56_000:59_000]])
    blocks = Mapper(genome(codes)).map(genome(turned(noisy(rng, part, 0.15))))
    assert len(blocks) == 1
    assert np.column_stack(blocks.split().in_a).ravel() == pytest.approx(
        [50_000, 53_000, 56_000, 59_000], abs=30
    )


def test_a_read_against_itself_shows_its_palindrome_once(rng):
    arm = bases(rng, 2400)
    read = genome([bases(rng, 3000), noisy(rng, arm, 0.15), turned(noisy(rng, arm, 0.15))])
    blocks = Mapper(read).map(read, copies=16)
    assert blocks.reverse.tolist() == [False, True]
    assert blocks.in_a[0][1] == pytest.approx(3000, abs=50)
    assert blocks.in_a[1][1] == pytest.approx(len(read.codes), abs=50)


def test_the_copy_in_its_place_wins_over_a_better_one(rng):
    unit, flanks = bases(rng, 2000), [bases(rng, 5000) for _ in range(3)]
    other = worn(rng, unit, 0.03)
    a = genome([flanks[0], unit, flanks[1], other, flanks[2]])
    b = genome([flanks[0], other, flanks[1], unit, flanks[2]])
    blocks = Mapper(a).map(b, copies=4)
    assert blocks.primary.tolist() == [True, False, False]
    assert blocks.identity[1:].min() > 0.999


def test_identical_copies_each_get_a_place(rng, monkeypatch):
    monkeypatch.setattr(passes, "_TASK", 20_000)
    unit, contig = bases(rng, 300_000), bases(rng, 3000)
    whole = genome([bases(rng, 9000), unit, unit, bases(rng, 9000)], *[contig] * 5)
    blocks = Mapper(whole).map(whole)
    primary = blocks.select(blocks.primary).chains
    assert (
        primary.anchors.tolist()
        == np.column_stack([*[whole.offsets[:-1]] * 2, whole.lengths]).tolist()
    )


def test_a_diverged_island_is_aligned_through(rng):
    codes = bases(rng, 400_000)
    other = [worn(rng, codes[:200_000]), worn(rng, codes[200_000:240_000], 0.27), codes[240_000:]]
    assert share(Mapper(genome(codes)).map(genome(other))) > 0.997


@pytest.mark.parametrize("strong", [0.5, 0.2])
def test_unrelated_genomes_share_nothing(rng, strong):
    shares = np.array([1 - strong, strong, strong, 1 - strong]) / 2
    a, b = (genome(rng.choice(4, 200_000, p=shares)) for _ in "ab")
    assert not len(Mapper(a).map(b))


@pytest.mark.parametrize("codes", [[0], [0] * 5000, [DNA.index["N"]] * 500, [0, 1] * 3000])
def test_the_plainest_inputs_end(codes):
    one = genome(np.array(codes, np.uint8), np.empty(0, np.uint8))
    blocks = Mapper(one).map(one)
    assert not blocks.mismatches.any()


@pytest.mark.dataset
def test_a_deletion_in_a_satellite_is_in_its_place(rng):
    whole = read(dataset("chr8_centromere.fa.gz"))
    codes = worn(rng, np.delete(whole.codes, slice(1_000_000, 1_030_000)), 0.002)
    blocks = Mapper(whole).map(genome(codes))
    starts, ends = blocks.select(blocks.primary).split().in_a
    assert (ends[0], starts[1]) == pytest.approx((1_000_000, 1_030_000), abs=500)
    assert len(starts) == 2
