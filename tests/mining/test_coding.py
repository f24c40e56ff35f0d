import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import Seq

import seqpat
from benchmarks.datasets import DATA, program
from seqpat import DataError
from seqpat.io import reader

LAMBDA = DATA / "lambda.fa"


def emboss(name, *options):
    words = [program(name), "-sequence", LAMBDA, "-outseq", "theirs.fa", "-auto", *options]
    subprocess.run(list(map(str, words)), check=True)
    return seqpat.read("theirs.fa")


def ours(cli, *options):
    cli("convert", LAMBDA, *options, "-o", "ours.fa")
    return seqpat.read("ours.fa")


def spans(records):
    return [tuple(map(int, re.findall(r"\d+", about)[:2])) for about in records.descriptions]


@pytest.mark.parametrize("code", [1, 2])
def test_six_frames_are_those_of_transeq(cli, code):
    theirs = emboss("transeq", "-frame", 6, "-alternative", "-table", code)
    found = ours(cli, "--translate", "--frame", "all", "--genetic-code", code)
    assert [name[-3:] for name in found.names] == ["_f1", "_f2", "_f3", "_r1", "_r2", "_r3"]
    for own, other in zip(found, theirs, strict=True):  # it guesses at a last, partial codon
        assert str(own) in (str(other), str(other)[:-1])


@pytest.mark.parametrize(
    ("options", "same"),
    [
        ((), ("-find", 1)),
        (("--bases",), ("-find", 3)),
        (("--starts", "any"), ("-find", 0)),
        (("--starts", "table", "--genetic-code", 11), ("-find", 1, "-table", 11)),
    ],
)
def test_orfs_are_those_of_getorf(cli, options, same):
    theirs, found = emboss("getorf", "-minsize", 90, *same), ours(cli, "--orfs", *options)
    expected = zip(map(tuple, map(sorted, spans(theirs))), map(str, theirs), strict=True)
    assert sorted(zip(spans(found), map(str, found), strict=True)) == sorted(expected)


def naive_orfs(text, circular, least):
    """On a circle, those that start in the middle one of three laps."""
    stops, size = unambiguous_dna_by_id[1].stop_codons, len(text)
    for strand, letters in (("+", text), ("-", str(Seq(text).reverse_complement()))):
        line = letters * (3 if circular else 1)
        for shift in range(3):
            marks = "".join(
                "*" if line[k : k + 3] in stops else "M" if line[k : k + 3] == "ATG" else "x"
                for k in range(shift, len(line) - 2, 3)
            )
            for found in re.finditer(f"M[^*]{{{least - 1},}}", marks):
                low, high = (3 * at + shift for at in found.span())
                if not circular or size <= low < 2 * size:
                    start = (low if strand == "+" else -high) % size
                    yield start + 1, start + high - low, line[low:high]


@pytest.mark.parametrize("circular", [False, True])
def test_orfs_of_random_lines_and_circles(rng, circular):
    texts = ["".join(rng.choice(list("ACGT"), n)) for n in rng.integers(600, 700, 40)]
    records = replace(seqpat.sequences(texts), circular=np.full(len(texts), circular))
    found, proteins = (seqpat.orfs(records, min_length=4, bases=b) for b in (True, False))
    expected = [orf for text in texts for orf in naive_orfs(text, circular, 4)]
    rows = [(*span, str(orf)) for span, orf in zip(spans(found), found, strict=True)]
    assert sorted(rows) == sorted(expected)
    assert list(map(str, proteins)) == [str(Seq(str(orf)).translate()) for orf in found]


def test_case_rna_ambiguity_gaps_and_short_records(cli, file):
    path = file(">x one\nAUGgcNuaRAC\n>empty\n>y\nAUG---A-GUUU\n>z\nAC\n")
    assert cli("convert", path, "--translate").stdout.split()[:7] == (
        [">x", "one", "MA*", ">empty", ">y", "M-XF", ">z"]
    )
    turned = cli("convert", path, "--reverse-complement").stdout
    assert turned == ">x one\nGUYuaNgcCAU\n>empty\n>y\nAAAC-U---CAU\n>z\nGU\n"
    assert not cli("convert", path, "--orfs").stdout
    with pytest.raises(DataError, match="takes DNA"):
        seqpat.translate(DATA / "globins.fa")
    assert "--translate" in cli("convert", path, "--frame", 2, code=2).stderr


def test_names_pick_from_the_input_and_lengths_from_the_output(cli, file):
    path = file(f">x\nATG{'GCA' * 9}TAAATG{'TTT' * 3}\n>y\nATG{'GGG' * 9}\n")
    options = "--orfs", "--strand", "forward", "--name", "x", "--min-length", 2, "--max-length", 5
    assert cli("convert", path, *options).stdout == ">x_2 start=34 end=45 strand=+ frame=+1\nMFFF\n"


def test_batches_change_nothing(cli, file, rng, monkeypatch):
    path = file("".join(f">r{k}\n{''.join(rng.choice(list('ACGT'), 9000))}\n" for k in range(300)))
    expected = cli("convert", path, "--orfs", "--min-length", 100).stdout
    monkeypatch.setattr(reader, "_BATCH", 1)
    assert len(list(reader.read_batches(path))) > 1
    assert cli("convert", path, "--orfs", "--min-length", 100).stdout == expected
