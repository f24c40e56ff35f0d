"""`msa` with a profile."""

import subprocess
from functools import cache

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, packaged, program
from seqpat import DataError, OptionError
from seqpat.formats import ALIGNMENTS

GLOBINS = DATA / "globins.fa"
BETA = str(seqpat.read(GLOBINS)["HBB_HUMAN"])


@cache
def beta():
    return seqpat.hmm.build([BETA])


def states(found):
    """The match state of each letter, or -1."""
    return np.where(found.is_match, found.is_match.cumsum() - 1, -1)[found.columns]


def test_inserts_and_flanks_lie_outside_the_match_columns():
    rows = ["PPPP" + BETA + "GG", BETA[:60] + "WWW" + BETA[60:], BETA[30:90], ""]
    found = seqpat.msa(rows, profile=beta())
    assert [row.replace("-", "") for row in found] == rows
    assert found.is_match.sum() == len(BETA)
    core = [BETA, BETA, "-" * 30 + BETA[30:90] + "-" * (len(BETA) - 90), "-" * len(BETA)]
    assert list(seqpat.msa(rows, profile=beta(), trim=0)) == core


@pytest.mark.parametrize("form", ALIGNMENTS)
def test_every_format_holds_it(form, cli):
    cli("hmm", "build", GLOBINS, "-o", "x.hmm")
    expected = seqpat.msa(GLOBINS, profile="x.hmm")
    cli("msa", GLOBINS, "--profile", "x.hmm", "-o", f"x.{form}")
    found = seqpat.read_alignment(f"x.{form}")
    assert [row.upper() for row in found] == list(expected)
    if form in ("a3m", "stockholm"):
        np.testing.assert_array_equal(found.is_match, expected.is_match)
        cli("msa", f"x.{form}", "--keep", "-o", "again.sto")
        np.testing.assert_array_equal(seqpat.read_alignment("again.sto").is_match, found.is_match)


def test_letters_lie_where_hmmalign_puts_them(tmp_path):
    model, records = (packaged("hmmer_tutorial") / x for x in ("globins4.hmm", "globins45.fa"))
    subprocess.run([program("hmmalign"), "-o", tmp_path / "x.sto", model, records], check=True)
    ours, theirs = seqpat.msa(records, profile=model), seqpat.read_alignment(tmp_path / "x.sto")
    assert (states(ours) == states(theirs)).mean() > 0.999


def test_dna_is_turned_to_the_strand_of_the_profile(caplog):
    genome = seqpat.read(DATA / "lambda.fa")[0]
    gene, other = str(genome[:200]), str(genome[:200].reverse_complement())
    profile = seqpat.hmm.build([gene])
    rows = {"a": other, "b": other, "c": gene, "stranger": str(genome[5000:5200])}
    found = seqpat.msa(rows, profile=profile)
    assert found.flipped.tolist() == [True, True, False, False]
    assert found[0] == found[2]
    assert "chance (1): 'stranger'" in caplog.text
    assert not seqpat.msa(rows, profile=profile, strand="forward").flipped.any()


def test_genes_go_to_a_protein_profile_by_their_codons():
    from Bio.Data.CodonTable import standard_dna_table

    gene = "".join(standard_dna_table.back_table[letter] for letter in BETA)
    rows = [gene, gene[:150] + gene[156:]]
    with pytest.raises(DataError, match="codons"):
        seqpat.msa(rows, profile=beta())
    found = seqpat.msa(rows, profile=beta(), codons=True)
    assert list(found) == [gene, gene[:150] + "-" * 6 + gene[156:]]


def test_words_that_the_profile_lacks_are_kept():
    usual = "open stat read seek read write sync chmod close exit".split()  # noqa: SIM905
    profile = seqpat.hmm.build([usual, usual, usual[:4] + usual[5:]])
    found = seqpat.msa([usual, [*usual[:5], "fork", *usual[5:]]], profile=profile)
    assert found[1].split()[5] == "fork"
    assert np.flatnonzero(~found.is_match).tolist() == [5]


def test_what_does_not_go_with_it():
    for options in ({"keep": True}, {"add": GLOBINS}):
        with pytest.raises(OptionError, match="does not go with"):
            seqpat.msa(GLOBINS, profile=beta(), **options)
    with pytest.raises(DataError, match="pick one"):
        seqpat.msa(GLOBINS, profile=seqpat.hmm.build_all([BETA], [BETA[:50]]))
    with pytest.raises(DataError, match="protein"):
        seqpat.msa(GLOBINS, profile=seqpat.hmm.build(["ACGTTGCATGCATTGACC" * 4]))
