"""Building profiles: counts against a naive reference, files against HMMER, and users' inputs."""

import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import dirichlet_multinomial

import seqpat
from benchmarks.datasets import DATA, packaged, program
from seqpat import DNA, PROTEIN, DataError, OptionError
from seqpat.hmm import build, build_all
from seqpat.hmm.profiles.estimation import Rows, information
from seqpat.hmm.profiles.files import read_profiles
from seqpat.hmm.profiles.priors import prior_for
from seqpat.hmm.profiles.profile import BACKGROUNDS

GLOBINS = DATA / "globins.fa"
MOVES = "MM", "MI", "MD", "IM", "II", "DM", "DD"
TWO = """# STOCKHOLM 1.0
#=GF ID first
#=GF AC PF00001.7
#=GF DE A family
#=GF DE in two lines
#=GF GA 21.50 20.10;
#=GF TC 22.00 22.00;
a MKVLAAGIWHEC
b MKVL..GIWHEC
c MRVL..GLWHDC
//
# STOCKHOLM 1.0
#=GF ID second
a       PEPTIDES
b       PEPT.DES
#=GC RF .xxx.xxx
//
"""


def rows_of(texts, is_match):
    found = seqpat.MultipleAlignment.of(seqpat.sequences(texts, alphabet="dna"))
    return Rows(found.sequences.codes, found.sequences.offsets, found.columns, DNA, is_match)


def naive_counts(texts, is_match, weights):
    symbols, moves = np.zeros((sum(is_match), len(DNA))), np.zeros((sum(is_match) + 1, 7))
    for text, weight in zip(texts, weights, strict=True):
        path, state = "", 0
        for letter, matches in zip(text, is_match, strict=True):
            if matches and letter != "-":
                symbols[state, DNA.index[letter]] += weight
            path += ("D" if letter == "-" else "M") if matches else "I" * (letter != "-")
            state += matches
        first, *between = path.split("M")
        node, path = first.count("D"), "M"
        for gap in between[:-1]:
            extra = gap.count("I") - gap.count("D")
            both = min(gap.count("I"), gap.count("D"))
            path += "I" * extra + "D" * -extra + "M" * (both + 1)
        for a, b in pairwise(path):
            node += a != "I"
            moves[node, MOVES.index(a + b)] += weight
    return symbols, moves


@given(st.data())
def test_counts_are_those_of_each_path(data):
    is_match = data.draw(st.lists(st.booleans(), min_size=1, max_size=12).filter(any))
    row = st.text("ACGN---", min_size=len(is_match), max_size=len(is_match))
    texts = data.draw(st.lists(row, min_size=1, max_size=5))
    weights = np.arange(1.0, len(texts) + 1)
    found = rows_of(texts, np.array(is_match)).counts(weights)
    for ours, expected in zip(found, naive_counts(texts, is_match, weights), strict=True):
        np.testing.assert_allclose(ours, expected)


def test_weights_are_those_of_henikoff():
    weights = rows_of(["AAC", "AAC", "AGT", "CGT"], np.ones(3, bool)).weights()
    np.testing.assert_allclose(weights / 4, np.array([2, 2, 2, 3]) / 9)


@pytest.mark.parametrize("alphabet", [DNA, PROTEIN])
def test_emissions_are_the_posterior_mean(alphabet, rng):
    prior = prior_for(alphabet, BACKGROUNDS[alphabet])
    counts = rng.poisson(0.4, (8, alphabet.definite))
    counts[:, 0] += 1
    for row, found in zip(counts, prior.emissions(counts.astype(float)), strict=True):
        parts = prior.shares * dirichlet_multinomial.pmf(row, prior.alphas, row.sum())
        means = (prior.alphas + row) / (prior.alphas + row).sum(axis=1, keepdims=True)
        np.testing.assert_allclose(found, parts @ means / parts.sum(), rtol=1e-6)


def test_copies_of_a_row_change_next_to_nothing():
    found = seqpat.msa(GLOBINS)
    plain, crowded = build(found), build(found[[*range(7), *[0] * 40]])
    assert abs(len(plain) - len(crowded)) <= 2
    bits = [information(each.emissions, each.background).mean() for each in (plain, crowded)]
    assert bits[0] == pytest.approx(bits[1], abs=0.03)


def test_fragments_do_not_thin_out_the_columns():
    whole = str(seqpat.read(GLOBINS)[0])[:120]
    pieces = ["-" * k + whole[k : k + 30] + "-" * (90 - k) for k in range(0, 91, 10)]
    assert str(build([whole, *pieces]).consensus) == whole


def test_a_stockholm_file_gives_each_family_with_its_markup(cli, file):
    for text in (TWO, TWO.replace("\n", "\r\n")):
        cli("hmm", "build", path := file(text, "two.sto"), "-o", "two.hmm")
        first, second = read_profiles("two.hmm")
        assert (first.name, first.accession, len(first)) == ("first", "PF00001.7", 10)
        assert (first.description, first.gathering) == ("A family in two lines", (21.5, 20.1))
        assert first.notes["TC"] == "22.00 22.00"
        assert (second.name, str(second.consensus), second.gathering) == ("second", "EPTDES", None)
    assert build(Path(f"{path}:PF00001")).name == "first"
    assert len(build(Path(f"{path}:second"), occupancy=0.1)) == 8
    with pytest.raises(DataError, match="2 alignments"):
        build(path)
    with pytest.raises(DataError, match="several alignments"):
        seqpat.read_alignment(path)
    assert cli("hmm", "build", "-", stdin=TWO).stdout == Path("two.hmm").read_text()


def test_a_file_cut_short_gives_nothing(cli, file):
    cli("hmm", "build", file(TWO[:-20], "cut.sto"), "-o", "x.hmm", code=1)
    assert not Path("x.hmm").exists()


@pytest.mark.parametrize("ending", ["afa", "aln", "sto", "phy", "nex"])
def test_every_format_and_the_bare_family_give_one_profile(ending, tmp_path):
    seqpat.write(seqpat.msa(GLOBINS), path := tmp_path / f"x.{ending}")
    np.testing.assert_array_equal(build(path).emissions, build(GLOBINS).emissions)


def test_names_stay_apart():
    assert build_all(GLOBINS, GLOBINS).names == ("globins", "globins-2")


@pytest.mark.parametrize("family", [[], [""], ["--", "--"]])
def test_nothing_is_refused(family):
    with pytest.raises(DataError):
        build(family)


def test_the_background_is_for_other_symbols():
    with pytest.raises(OptionError, match="`background`"):
        build(GLOBINS, background=GLOBINS)
    runs = [["open", "read", "close"], ["open", "read", "read", "close"]]
    profile = build(runs, background=[["read"] * 50 + ["open", "close", "seek"]])
    assert profile.alphabet.symbols[profile.background.argmax()] == "read"
    assert "seek" in profile.alphabet.index


def hmmer_hits(name, model, database, tmp_path):
    table = tmp_path / "hits.tbl"
    words = [program(name), "--tblout", table, "-E", "1e-5", model, database]
    subprocess.run(words, check=True, capture_output=True)
    return [line.split() for line in table.read_text().splitlines() if line[0] != "#"]


@pytest.mark.parametrize(
    ("search", "family", "database"),
    [("hmmsearch", "globins4.sto", "globins45.fa"), ("nhmmer", "MADE1.sto", "dna_target.fa")],
)
def test_hmmer_finds_as_much_with_ours_as_with_its_own(search, family, database, tmp_path):
    family, database = (packaged("hmmer_tutorial") / name for name in (family, database))
    seqpat.write(build(family), ours := tmp_path / "ours.hmm")
    words = [program("hmmbuild"), theirs := tmp_path / "theirs.hmm", family]
    subprocess.run(words, check=True, capture_output=True)
    found, expected = (hmmer_hits(search, each, database, tmp_path) for each in (ours, theirs))
    assert len(found) >= len(expected) > 2


def test_show_summarizes_draws_and_picks(cli, file):
    cli("hmm", "build", file(TWO, "two.sto"), "-o", "two.hmm")
    header, first, _ = (
        line.split("\t") for line in cli("hmm", "show", "two.hmm").stdout.splitlines()
    )
    row = dict(zip(header, first, strict=True))
    assert (row["name"], row["length"], row["gathering"]) == ("first", "10", "21.5")
    assert "FILE:first" in cli("hmm", "show", "two.hmm", "-o", "x.png", code=2).stderr
    cli("hmm", "show", "two.hmm:second", "-o", "x.png", "-o", "x.hmm", "-o", "x.fa")
    assert read_profiles("x.hmm").names == ("second",)
    assert str(seqpat.read("x.fa")[0]) == "EPTDES"
    assert "search" in cli("hmm", "decode", "two.hmm", GLOBINS, code=2).stderr


def test_a_stack_is_as_high_as_its_information():
    profile = build(GLOBINS)
    ax = seqpat.plot.profile(profile, columns=(10, 40))
    tops = np.zeros(30)
    for path in ax.collections[0].get_paths():
        box = path.get_extents()
        column = round((box.x0 + box.x1) / 2) - 1
        tops[column] = max(tops[column], box.y1)
    expected = information(profile.emissions, profile.background)[10:40]
    np.testing.assert_allclose(tops, expected, atol=0.15)
