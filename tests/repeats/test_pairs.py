import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from benchmarks.datasets import DATA, packaged, program
from benchmarks.repeats import as_dna, mutated
from seqpat import repeat_pairs
from seqpat.repeats import family_copies, pair_batches
from seqpat.repeats.pairs.rows import told_once
from tests.repeats import naive

pytestmark = pytest.mark.kernel


def listed(table):
    keys = [f"{side}_{key}" for side in "ab" for key in ("record", "start", "end")]
    rows = zip(*(table[key].tolist() for key in (*keys, "strand")), strict=True)
    return [(row[:3], row[3:6], row[6]) for row in rows]


def turned(codes):
    return 3 - codes[::-1]


def spaced(rng, *parts):
    """The parts with 1,000 random bases around each, and where each starts."""
    pieces = [piece for part in parts for piece in (rng.integers(0, 4, 1000), part)]
    starts = np.cumsum(list(map(len, pieces)))[::2]
    return as_dna(np.concatenate([*pieces, rng.integers(0, 4, 1000)])), starts


@given(
    st.lists(st.text("AACGTTN", max_size=30), min_size=1, max_size=3),
    st.integers(1, 5),
    st.none() | st.integers(0, 6),
)
def test_exact_pairs_are_the_maximal_ones(records, length, gap):
    sequences = seqpat.sequences(records, alphabet="dna")
    found = listed(repeat_pairs(sequences, min_length=length, min_identity=1, max_gap=gap))
    wanted = naive.exact_pairs(records, length)
    if gap is not None:
        wanted = {(a, b, s) for a, b, s in wanted if a[0] == b[0] and b[1] - a[2] <= gap}
    assert sorted(found) == sorted(wanted)


def test_tiles_lose_no_close_pair(rng):
    arm = rng.integers(0, 4, 3000)
    parts = [arm, turned(arm), rng.integers(0, 4, 20_000), arm, arm, np.tile(arm[:7], 100)]
    codes = np.concatenate([rng.integers(0, 4, 20_000), *parts])
    sequences = seqpat.sequences([as_dna(part)[0] for part in np.split(codes, [9000])])
    every = repeat_pairs(sequences, min_length=7, min_identity=1)
    close = (every["b_start"] - every["a_end"] <= 30) & (every["a_record"] == every["b_record"])
    found = repeat_pairs(sequences, min_length=7, min_identity=1, max_gap=30)
    assert listed(found) == listed(every[close])


def test_equals_vmatch_on_e_coli(tmp_path):
    genome = seqpat.read(packaged("mg1655"))
    seqpat.write(genome, tmp_path / "a.fa")
    options = {"cwd": tmp_path, "check": True, "capture_output": True, "text": True}
    subprocess.run([program("mkvtree"), "-db", "a.fa", "-dna", "-pl", "-allout"], **options)
    text = subprocess.run([program("vmatch"), "-l", "30", "-d", "-p", "a.fa"], **options).stdout
    rows = [line.split() for line in text.splitlines() if not line.startswith("#")]
    wanted = [
        (*sorted((0, int(row[k]), int(row[k]) + int(row[0])) for k in (2, 6)), "+-"[row[3] == "P"])
        for row in rows
    ]
    assert len(wanted) == 4911
    assert sorted(listed(repeat_pairs(genome, min_length=30, min_identity=1))) == sorted(wanted)


@pytest.mark.parametrize("identity", [0.8, 0.9, 0.99])
def test_copies_are_aligned_end_to_end_and_form_families(rng, identity):
    long, short = rng.integers(0, 4, 3000), rng.integers(0, 4, 300)
    copies = [long, turned(mutated(rng, long, identity)), short, mutated(rng, short, identity)]
    sequences, starts = spaced(rng, *copies)
    found = repeat_pairs(sequences)
    assert found["strand"].tolist() == ["-", "+"]
    assert found["family"].tolist() == [1, 2]
    assert found["identity"] == pytest.approx(identity, abs=0.05)
    places = family_copies(sequences, found)
    assert places["start"] == pytest.approx(starts, abs=30)
    assert places["end"] == pytest.approx(starts + list(map(len, copies)), abs=30)


@pytest.mark.parametrize("indel", [10, 40, 64])
def test_a_chain_crosses_an_indel_and_counts_it(rng, indel):
    unit = rng.integers(0, 4, 1000)
    found = repeat_pairs(spaced(rng, unit, np.delete(unit, range(480, 480 + indel)))[0])
    assert found["identity"] == pytest.approx([1 - indel / 1000], abs=0.005)


def test_a_long_and_worn_copy_is_one_pair(rng):
    unit = rng.integers(0, 4, 20_000)
    found = repeat_pairs(spaced(rng, unit, mutated(rng, unit, 0.75))[0])
    assert found["a_end"] - found["a_start"] == pytest.approx([len(unit)], abs=60)


def test_a_matrix_does_not_lower_the_identity_of_dna(rng):
    unit = rng.integers(0, 4, 500)
    sequences, _ = spaced(rng, unit, mutated(rng, unit, 0.9))
    found = repeat_pairs(sequences, matrix="NUC.4.4")
    assert max(found["score"]) > 430
    assert min(found["identity"]) >= 0.7


def test_no_pair_lies_within_another_on_its_diagonal(rng):
    unit = np.concatenate([np.append(rng.integers(0, 4, 90), [0, 1] * 7) for _ in range(20)])
    copies = [mutated(rng, unit, 0.87) for _ in range(8)]
    found = repeat_pairs(spaced(rng, *copies[:4], *map(turned, copies[4:]))[0], min_length=72)
    a, b = (np.array([found[f"{side}_start"], found[f"{side}_end"]]) for side in "ab")
    inside = [(s[0] <= s[0, :, None]) & (s[1] >= s[1, :, None]) for s in (a, b)]
    assert np.count_nonzero(inside[0] & inside[1]) == len(found) >= 28


def test_of_two_alignments_of_one_pair_the_better_stays(rng):
    rows = [[10, 500, 2000, 2490, same, 520, 1] for same in (474, 478)]
    rows += [[100, 300, 2195, 2395, 200, 200, 1], [100, 300, 2000, 2200, 200, 200, 1]]
    kept = told_once(as_dna(rng.integers(0, 4, 3000)), np.array(rows))
    assert kept.tolist() == [rows[1], rows[3]]


@pytest.mark.parametrize(("period", "length"), [(2, 3000), (150, 3000), (5, 20_000)])
def test_a_pair_goes_on_through_an_array(rng, period, length):
    left, right = rng.integers(0, 4, (2, 800))
    unit = np.concatenate([left, np.resize(rng.permutation(period) % 4, length), right])
    for copy in (unit, turned(unit)):
        between = rng.integers(0, 4, length + 2000)
        found = repeat_pairs(spaced(rng, unit, between, mutated(rng, copy, 0.97))[0])
        assert max(found["a_end"] - found["a_start"]) == pytest.approx(len(unit), abs=20)
        assert len(found) <= 3


def test_a_lone_copy_of_an_arrays_unit_pairs_with_it(rng):
    unit = rng.integers(0, 4, 300)
    sequences, starts = spaced(rng, np.tile(unit, 20), unit)
    found = repeat_pairs(sequences)
    assert 1 <= len(found) <= 2
    assert found["b_start"] == pytest.approx([starts[1]] * len(found), abs=20)


def test_a_pure_core_is_kept_when_its_flanks_fall_short(rng):
    left, core, right = rng.integers(0, 4, (3, 400))
    worn = np.concatenate([mutated(rng, left, 0.8), core, mutated(rng, right, 0.8)])
    sequences, starts = spaced(rng, np.concatenate([left, core, right]), worn)
    found = repeat_pairs(sequences, min_identity=0.97)
    assert found["a_start"] == pytest.approx([starts[0] + 400], abs=30)
    assert found["identity"][0] >= 0.97


def test_a_pure_core_that_is_too_short_takes_in_a_flank(rng):
    unit = rng.integers(0, 4, 600)
    differs = np.arange(600) % 6 == 0
    differs[270:330] = False
    found = repeat_pairs(spaced(rng, unit, unit ^ differs)[0], min_length=100, min_identity=0.9)
    assert len(found) == 1
    assert found["identity"][0] >= 0.9


def test_a_percentage_and_a_path():
    path = DATA / "beta_globin.embl"
    found = repeat_pairs(path, min_identity=97)
    assert listed(found) == listed(repeat_pairs(path, min_identity=0.97))
    assert set(family_copies(path, found)["family"]) == set(found["family"]) != set()


def test_exact_pairs_come_in_batches(rng):
    sequences = as_dna(rng.integers(0, 4, 20_000))
    batches = list(pair_batches(sequences, min_length=10, min_identity=1))
    whole = repeat_pairs(sequences, min_length=10, min_identity=1)
    assert len(batches) > 1
    assert listed(seqpat.Matches.concatenate(batches)) == listed(whole) != []


def test_a_hairpin_has_two_arms(rng):
    arm = rng.integers(0, 4, 60)
    hairpin = np.concatenate([arm, [0] * 8, turned(mutated(rng, arm, 0.92))])
    sequences, starts = spaced(rng, hairpin, rng.integers(0, 4, 80_000))
    found = repeat_pairs(sequences, strand="reverse", max_gap=20)
    assert found["a_start"] == pytest.approx([starts[0]], abs=10)
    assert 0 <= found["b_start"][0] - found["a_end"][0] <= 20


def test_pairs_stay_inside_their_records(rng):
    unit = str(as_dna(rng.integers(0, 4, 300))[0])
    found = repeat_pairs({"x": unit, "y": unit, "z": naive.reverse_complement(unit)})
    spans = [(record, 0, 300) for record in range(3)]
    assert listed(found) == [(*spans[:2], "+"), (*spans[::2], "-"), (*spans[1:], "-")]


@pytest.mark.parametrize("text", ["", "A", "N" * 3000, "A" * 3000, "CA" * 3000])
def test_plain_input_has_no_approximate_pairs(text):
    assert not len(repeat_pairs(text))


def test_chance_makes_no_pairs(rng):
    assert not len(repeat_pairs(as_dna(rng.integers(0, 4, 100_000))))
    assert not len(repeat_pairs(seqpat.Sequence(rng.integers(0, 20, 5000), seqpat.PROTEIN)))
    assert not len(repeat_pairs(seqpat.Sequence(rng.integers(0, 2, 5000), seqpat.BITS)))


def test_an_edited_passage(rng):
    words = list(map(str, rng.integers(0, 200, 500)))
    found = repeat_pairs(
        [*words, "again", *words[100:130], "new", *words[130:145], *words[147:180]]
    )
    assert listed(found) == [((0, 100, 180), (0, 501, 580), "+")]


def test_the_alus_of_beta_globin_are_one_family():
    cluster = seqpat.read(DATA / "beta_globin.embl")
    copies = family_copies(cluster, repeat_pairs(cluster))
    alu = "GGCCGGGCGCGGTGGCTCACGCCTGTAATCCCAGCACTTTGGGAGGCCGAGGCGGGCGGATCACCTGAGGTCAGGAGTTCGAGACC"
    hit = seqpat.align(alu, cluster[0], mode="local", strand="both").b_start + 40
    holding = copies[(copies["start"] <= hit) & (copies["end"] > hit)]
    assert max(np.count_nonzero(copies["family"] == family) for family in holding["family"]) >= 8


def test_fragments_join_the_family_of_their_whole(rng):
    unit = rng.integers(0, 4, 2000)
    assert set(repeat_pairs(spaced(rng, unit, unit, unit, unit[100:400])[0])["family"]) == {1}


def test_the_rrna_operons_and_insertion_sequences_of_e_coli():
    genome = seqpat.read(packaged("mg1655"))
    pairs = repeat_pairs(genome)
    copies = family_copies(genome, pairs)
    lengths = copies["end"] - copies["start"]
    assert "sampled" in pairs
    assert np.bincount(copies["family"][lengths > 4800]).max() == 7
    assert np.bincount(copies["family"][abs(lengths - 1200) < 30]).max() >= 10  # IS5


@pytest.mark.parametrize(
    "options", [{"min_length": 0}, {"min_identity": 0}, {"max_gap": -1}, {"strand": "reverse"}]
)
def test_bad_options(options):
    with pytest.raises(seqpat.SeqpatError, match="`"):
        repeat_pairs("MKVLEFMKVLEF", **options)
