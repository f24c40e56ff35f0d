import re
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from Bio.Seq import reverse_complement

import seqpat
from benchmarks.datasets import DATA, packaged, program
from seqpat import OptionError, amplicons

LAMBDA = DATA / "lambda.fa"
F, R = "GATGAGTTCGTGTCCGTACAACT", "GGTTATCGAAATCAGCCACAGCG"


def binds(primer, site, most, firm):
    wrong = [a != b for a, b in zip(primer, site, strict=True)]
    return sum(wrong) <= most and not any(wrong[len(wrong) - firm :])


def naive(primers, letters, most, firm, longest, circular):
    """The start, end and text of each product, on the forward strand."""
    text, found = letters * (4 if circular else 1), []
    for start, a, b in product(range(len(letters)), primers, primers):
        gaps = range(min(len(letters), longest - len(a) - len(b) + 1))
        for end in (start + len(a) + gap + len(b) for gap in gaps):
            piece = text[start:end]
            if end <= len(text) and binds(a, piece[: len(a)], most, firm):
                found += [(start, end, piece)] * binds(
                    b, reverse_complement(piece[-len(b) :]), most, firm
                )
    return sorted(found)


@pytest.mark.parametrize("seed", range(24))
def test_equal_to_a_naive_pcr(seed):
    rng = np.random.default_rng(seed)
    letters, f, r = ("".join(rng.choice(list("ACGT"), size)) for size in (70, 3, 4))
    firm, longest, circular = seed % 3, (30, 200)[seed % 4 // 2], bool(seed % 2)
    found = amplicons(f, r, letters, mismatches=1, firm=firm, max_length=longest, circular=circular)
    turned = {"+": str, "-": reverse_complement}
    ours = [(x["start"], x["end"], turned[x["strand"]](x["sequence"])) for x in found]
    assert sorted(ours) == naive((f, r), letters, 1, firm, longest, circular)


def test_equal_to_primersearch(tmp_path):
    pair, genome = ("GTGYCAGCMGCCGCGGTAA", "GGACTACHVGGGTWTCTAAT"), packaged("pylori_g27")
    seqpat.write(seqpat.read(genome), tmp_path / "x.fa")
    (tmp_path / "pairs").write_text("v4 {} {}\n".format(*pair))
    words = program("primersearch"), "x.fa", "pairs", "0", "-auto", "-stdout"
    told = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    pairs = re.findall(r"forward strand at (\d+).*?length: (\d+)", told, re.DOTALL)
    theirs = sorted((int(start), int(size)) for start, size in pairs if int(size) <= 20_000)
    assert [(x["start"] + 1, x["length"]) for x in amplicons(*pair, genome)] == theirs != []


def test_the_command(cli):
    result = cli("find", "--primers", F, R, LAMBDA, "-o", "x.fa", "-o", "x.bed")
    assert "1 amplicon of 500 bp" in result.stderr
    assert str(seqpat.read("x.fa")[0]) == str(seqpat.read(LAMBDA)[0])[7130:7630]
    assert Path("x.bed").read_text().split("\t")[1:3] == ["7130", "7630"]


def test_primers_as_they_are_ordered():
    found = amplicons("5'-gat gag ttc gtg tcc ITA cRa ct-3'", R, LAMBDA, mismatches=0)
    assert found["length"].tolist() == [500]


def test_the_three_prime_end_is_firm():
    assert amplicons("CC" + F[2:], R, LAMBDA)["first_mismatches"].tolist() == [2]
    assert len(amplicons("C" + F[1:], R, LAMBDA, mismatches=0)) == 0
    assert len(amplicons(F[:-3] + "GCT", R, LAMBDA)) == 0
    assert len(amplicons(F[:-3] + "GCT", R, LAMBDA, firm=2)) == 1


def test_tails_are_part_of_the_product():
    middle = amplicons(F, R, LAMBDA)["sequence"][0]
    found = amplicons("CGCGAATTC" + F, "TTTGGATCC" + R, LAMBDA)
    assert found["sequence"].tolist() == ["CGCGAATTC" + middle + "GGATCCAAA"]
    assert found["length"].tolist() == [518]


def test_primers_back_to_back_copy_a_whole_circle():
    letters = str(seqpat.read(DATA / "mt_human.fa")[0])
    pair = letters[5000:5020], reverse_complement(letters[4980:5000])
    assert len(amplicons(*pair, letters)) == 0
    found = amplicons(*pair, letters, circular=True)
    assert found["sequence"].tolist() == [letters[5000:] + letters[:5000]]


def test_why_there_is_none(cli):
    assert "one strand" in cli("find", "--primers", F, reverse_complement(R), LAMBDA).stderr
    assert "R has 0 sites" in cli("find", "--primers", F, "ACGT" * 5, LAMBDA).stderr
    assert "within 499" in cli("find", "--primers", F, R, LAMBDA, "--max-length", 499).stderr


def test_mistakes(cli):
    with pytest.raises(OptionError, match="'E' is no base"):
        amplicons("EcoRI", R, LAMBDA)
    assert "--edits does not go" in cli("find", "--primers", F, R, LAMBDA, "-e1", code=2).stderr
    assert "--firm goes with" in cli("find", F, LAMBDA, "--firm", 2, code=2).stderr
