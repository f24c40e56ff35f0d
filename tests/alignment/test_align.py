import re
import subprocess
import tracemalloc

import numpy as np
import pytest
from Bio import Align
from Bio.Seq import Seq

import seqpat
from benchmarks.datasets import DATA, packaged, program
from seqpat import DNA, PROTEIN, DataError, LimitError, OptionError, Sequence, align, align_score
from seqpat.alignment import ScoringOptions, align_all, choose_scoring
from seqpat.core import gather
from tests.alignment import naive


def random_dna(rng, length, **fields):
    return Sequence(rng.integers(4, size=length), DNA, **fields)


def rescored(found):
    a = found.a[found.a_start - found.a.offset : found.a_end - found.a.offset]
    a = a.reverse_complement() if found.strand == "-" else a
    b = np.tile(found.b.codes, 2)[found.b_start - found.b.offset : found.b_end - found.b.offset]
    return naive.rescore(a.codes, b, found.cigar, found.scoring)


def test_a_small_alignment_in_full():
    found = align("GATTACAgg", "CCCGAUACAGGT", mode="fit")
    assert (found.score, found.cigar, found.b_start, found.b_end) == (9, "2=1I6=", 3, 11)
    assert found.rows == ("GATTACAgg", "GA-UACAGG")
    assert (found.length, found.identical, found.gaps, found.identity) == (9, 8, 1, 8 / 9)
    assert str(found).splitlines() == [
        "A: a, 1-9 of 9",
        "B: b, 4-11 of 12",
        "Score 9 (fit; match +2, mismatch -3, gap open 7, extend 2)",
        "Identity 8/9 (88.9%), similarity 8/9 (88.9%), gaps 1/9 (11.1%)",
        "",
        "a  1 GATTACAgg 9",
        "     || ||||||",
        "b  4 GA-UACAGG 11",
    ]


@pytest.mark.parametrize("mode", naive.MODES)
@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
def test_every_kind_of_input_gives_the_same(rng, mode, alphabet):
    for _ in range(10):
        a = rng.integers(alphabet.definite, size=90).astype(np.uint8)
        b = naive.mutate(rng, a, 0.2, alphabet.definite)
        texts = alphabet.decode(a), alphabet.decode(b).lower()
        expected = naive.biopython(a, b, choose_scoring(alphabet), mode)
        cigars = set()
        for pair in (texts, [*map(Seq, texts)], [Sequence(a, alphabet), Sequence(b, alphabet)]):
            found = align(*pair, mode=mode)
            assert align_score(*pair, mode=mode) == found.score == rescored(found) == expected
            cigars.add(found.cigar)
        assert len(cigars) == 1


@pytest.mark.parametrize("preset", ["needle", "water"])
def test_presets_give_the_scores_of_emboss(rng, preset, tmp_path):
    globin = seqpat.read(DATA / "beta_globin.embl")[0]
    genes = [globin[start : start + 600] for start in (62100, 54750, 34480, 19500)]
    for records in (seqpat.read(DATA / "globins.fa"), seqpat.sequences(list(map(str, genes)))):
        seqpat.write(records[0], tmp_path / "a.fa")
        seqpat.write(records, tmp_path / "b.fa")
        words = [program(preset), "a.fa", "b.fa", "-auto", "-outfile", "out"]
        subprocess.run(words, cwd=tmp_path, check=True)
        theirs = list(map(float, re.findall(r"# Score: (.*)", (tmp_path / "out").read_text())))
        assert align_all(records[0], records, preset=preset).matches["score"].tolist() == theirs


@pytest.mark.parametrize("preset", ["blastp", "blastn"])
def test_presets_give_the_scores_of_blast(preset, tmp_path):
    globin, proteins = seqpat.read(DATA / "beta_globin.embl")[0], seqpat.read(DATA / "globins.fa")
    genes = globin[62100:62700], globin[54700:55400].reverse_complement()
    a, b = genes if preset == "blastn" else (proteins[0], proteins[2])
    seqpat.write(a, tmp_path / "a.fa")
    seqpat.write(b, tmp_path / "b.fa")
    plain = ["-task", "blastn", "-dust", "no"] if preset == "blastn" else ["-comp_based_stats", "0"]
    words = [program(preset), "-query", "a.fa", "-subject", "b.fa", "-outfmt", "6 score", *plain]
    theirs = subprocess.run(words, cwd=tmp_path, check=True, capture_output=True).stdout.split()
    assert align_score(a, b, preset=preset) == int(theirs[0])


@pytest.mark.parametrize("mode", naive.MODES)
def test_scores_past_16_bits_in_both_directions(mode):
    assert align_score("W" * 7000, "W" * 7000, mode=mode) == 77_000
    assert align("W" * 4000, "W" * 4000, mode=mode).score == 44_000
    apart = {"global": -36_000, "fit": -24_005}.get(mode, 0)
    assert align("A" * 12_000, "C" * 12_000, mode=mode).score == apart


def test_rare_letters_and_empty_sequences():
    blosum = Align.substitution_matrices.load("BLOSUM62")
    assert align_score("MKuojW*", "MKUOJW*") == sum(blosum[x][x] for x in "MKXXXW*")
    assert align("NNNN", "NNNN").cigar == "4X"
    assert align("ACGU", "acgt").cigar == "4="
    assert (align("", "ACGT").score, align("", "ACGT").cigar) == (-13, "4D")
    for mode in naive.MODES:
        assert align_score("", "", mode=mode) == align("", "", mode=mode).identity == 0
    assert "No symbols are aligned" in str(align("AAA", "CCC", mode="local"))


def test_words_and_alphabets_of_any_size(rng):
    found = align(["the", "quick", "brown", "fox"], ["the", "slow", "brown", "fox", "ran"])
    assert found.cigar == "1=1X2=1D"
    assert "a 1 the quick brown fox -   4" in str(found)
    assert found.to_biopython().coordinates.tolist() == [[0, 4, 4], [0, 4, 5]]
    words = [f"w{k}" for k in rng.permutation(70_000)]
    found = align(words, words[:30_000] + words[30_010:])
    assert (found.cigar, found.score) == ("30000=10I39990=", 69_990 - 11)


@pytest.mark.parametrize("length", [300, 20_000])
@pytest.mark.parametrize("mode", naive.MODES)
def test_the_better_strand_is_taken(rng, mode, length):
    b = random_dna(rng, length + 50)[50:]
    a = Sequence(naive.mutate(rng, b.codes, 0.05), DNA)
    forward = align(a, b, mode=mode, strand="both")
    found = align(a.reverse_complement(), b, mode=mode, strand="both")
    assert (forward.strand, found.strand, found.cigar) == ("+", "-", forward.cigar)
    assert (found.a_start, found.b_start) == (len(a) - forward.a_end, forward.b_start)
    assert found.score == rescored(found) == align_score(a, b, mode=mode, strand="both")
    assert found.rows == forward.rows == tuple(found.to_biopython())


def test_a_circle_is_rotated_if_it_says_so(rng):
    a = random_dna(rng, 3000)
    b = Sequence(np.roll(a.codes, 1000), DNA, circular=True)
    found = align(a, b)
    assert (found.cigar, found.b_start, found.b_end) == ("3000=", 1000, 4000)
    assert found.rows == tuple(found.to_biopython()) == (str(a), str(a))
    assert align_score(str(a), str(b), circular=True) == 6000 > align_score(a, b, circular=False)
    assert align(a[1900:2100], b, mode="fit").b_start == 2900
    assert align(str(a) * 2, b, mode="local").length == 3000
    mixed = align_all([a], [b, seqpat.sequence(b, circular=False)], mode="local")
    assert mixed.matches["score"].tolist() == [6000, 4000]


def test_the_n_best_are_each_optimal_and_share_no_pair(rng):
    scoring = choose_scoring(DNA, ScoringOptions(gap_open=4, gap_extend=1))
    for _ in range(6):
        unit = random_dna(rng, 15).codes
        a, b = (naive.mutate(rng, np.tile(unit, rng.integers(2, 5)), 0.1) for _ in range(2))
        banned = set()
        for found in align_all(Sequence(a, DNA), Sequence(b, DNA), best=4, matrix=scoring):
            assert found.score == rescored(found) == naive.score(a, b, scoring, "local", banned)
            kinds, i, j, _ = found.columns
            pairs = set(zip(i[kinds < 2], j[kinds < 2], strict=True))
            assert not pairs & banned
            banned |= pairs


def test_the_n_best_come_from_both_strands(rng):
    gene, spacer = str(random_dna(rng, 700)), str(random_dna(rng, 6000))
    b = spacer + gene + spacer + DNA.decode(DNA.reverse_complement(DNA.encode(gene[:600])))
    table = align_all(gene, b + gene[:500], best=3, strand="both").matches
    assert table["strand"].tolist() == ["+", "-", "+"]
    assert (table["score"] // 100).tolist() == [14, 12, 10]


def test_pairings():
    words = ["GATTACA", "GATACA", "CATTACA"]
    assert align_all(words).matches["b_name"].tolist() == ["a2", "a3", "a3"]
    assert len(align_all(words, words[:2])) == 6
    assert align_all(words, words, paired=True).matches["cigar"].tolist() == ["7=", "6=", "7="]


def test_long_real_sequences_equal_wfa():
    pywfa = pytest.importorskip("pywfa")
    a = seqpat.read(packaged("pylori_g27"))[0][:20_000]
    b = seqpat.read(packaged("pylori_sjm180"))[0][:20_000]
    peer = pywfa.WavefrontAligner(str(a), span="end-to-end", memory_mode="biwfa")
    found = align(a, b, match=0, mismatch=-4, gap_open=8, gap_extend=2)
    assert found.score == rescored(found) == peer.wavefront_align(str(b))


def test_50_kb_against_100_kb_takes_megabytes(rng):
    a, b = random_dna(rng, 50_000), random_dna(rng, 100_000)
    align(a[:7000], b[:7000])
    tracemalloc.start()
    found = align(a, b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.score == rescored(found)
    assert 1e6 < peak < 100e6


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"gap_open": 1, "gap_extend": 2}, OptionError, "cannot be below"),
        ({"gap_open": -5}, OptionError, "positive"),
        ({"mode": "semi"}, OptionError, "`mode` is one of"),
        ({"preset": "blastp"}, DataError, "is for protein"),
        ({"matrix": "EDNAFULL", "match": 1}, OptionError, "not both"),
        ({"alphabet": "protein", "strand": "reverse"}, OptionError, "no reverse strand"),
    ],
)
def test_refusals_name_the_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        align("ACGT", "ACGT", **options)


def test_other_refusals(rng):
    with pytest.raises(DataError, match="different alphabets"):
        align_score("ACGT" * 30, "MKWVTFISLLFLFSSAYS")
    with pytest.raises(DataError, match="align_all"):
        align(seqpat.read(DATA / "globins.fa"), "MKW")
    with pytest.raises(LimitError, match="`circular=False`"):
        align("A" * 10**6, "A" * 10**6, circular=True)


def test_the_quick_way_infers_alphabets_as_the_general_one(rng):
    def outcome(call, *inputs):
        try:
            found = call(*inputs)
        except DataError:
            return None
        return found.scoring.alphabet, found.score, found.cigar

    for _ in range(400):
        others = str(rng.choice(["E", "RY", "EFLx", "-", "7", "N", "é"]))
        a, b = (
            "".join(rng.choice(list("ACGTu" * 4 + others * int(rng.choice([0, 1, 3, 20]))), size))
            for size in rng.choice([0, 3, 70], 2)
        )
        assert outcome(align, a, b) == outcome(lambda x, y: align(*gather(x, y)), a, b)
