import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import Seq

import seqpat
from benchmarks.datasets import DATA, program
from benchmarks.search import chance_hits
from seqpat import DNA, OptionError, Sequence, SequenceSet, search

GLOBINS, CLUSTER = DATA / "globins.fa", DATA / "beta_globin.embl"
PROTEIN = str(seqpat.read(GLOBINS)["MYG_PHYCA"])


def gene(protein):
    return "".join(map(unambiguous_dna_by_id[1].back_table.get, protein))


def bases(rng, count):
    return "".join(rng.choice(list("ACGT"), count))


def other_strand(text):
    return str(Seq(text).reverse_complement())


@pytest.mark.parametrize("side", "ab")
def test_a_gene_is_found_in_each_frame(rng, side):
    size = 3 * len(PROTEIN)
    lines = [bases(rng, 90 + shift) + gene(PROTEIN) + bases(rng, 50) for shift in range(3)]
    dna = seqpat.sequences([*lines, *map(other_strand, lines)])
    hits = search(*(dna, PROTEIN)[:: 1 if side == "a" else -1], evalue=1e-6)
    hits = hits[hits[f"{side}_record"].argsort()]
    assert hits["frame"].tolist() == [1, 2, 3, -1, -2, -3]
    assert hits[f"{side}_start"].tolist() == [90, 91, 92, 50, 50, 50]
    assert (hits[f"{side}_end"] - hits[f"{side}_start"] == size).all()
    assert set(hits["cigar"]) == {f"{len(PROTEIN)}="}


@pytest.mark.parametrize("turn", [str, other_strand])
def test_regions_and_circles_keep_their_coordinates(rng, turn, tmp_path):
    line = seqpat.sequence(bases(rng, 1001) + turn(gene(PROTEIN)) + bases(rng, 300))
    size, text = 3 * len(PROTEIN), str(line)
    (hit,) = search(PROTEIN, line[500:1600], evalue=1e-6)
    assert (hit["b_start"], hit["b_end"]) == (1001, 1001 + size)
    circle = replace(seqpat.sequence(text[1101:] + text[:1101]), circular=True)
    (hit,) = hits = search(PROTEIN, circle, evalue=1e-6)
    assert (hit["b_start"], hit["b_end"]) == (len(line) - 100, len(line) - 100 + size)
    seqpat.write(hits, tmp_path / "x.m8")
    pieces = seqpat.read_matches(tmp_path / "x.m8")
    assert sorted(pieces["b_end"] - pieces["b_start"]) == [100, size - 100]


def test_the_genetic_code_is_used():
    dna = "TGA".join(map(gene, PROTEIN.split("W")))
    assert search(PROTEIN, dna, genetic_code=4)[0]["identity"] == 1
    assert search(PROTEIN, dna)[0]["identity"] < 1
    with pytest.raises(OptionError, match="genetic_code"):
        search(PROTEIN, PROTEIN, genetic_code=4)


@pytest.mark.parametrize("peer", ["tblastn", "blastx"])
def test_the_hits_of_blast_are_found(cli, peer):
    cli("convert", CLUSTER, "-o", "dna.fa")
    query, subject = (GLOBINS, "dna.fa")[:: 1 if peer == "tblastn" else -1]
    options = "-outfmt 6 -comp_based_stats 0 -seg no -evalue 1e-10 -out theirs.m8".split()  # noqa: SIM905
    subprocess.run([program(peer), "-query", query, "-subject", subject, *options], check=True)
    cli("search", query, subject, "-o", "ours.m8")
    theirs, ours = (
        [line.split("\t") for line in Path(name).read_text().splitlines()]
        for name in ("theirs.m8", "ours.m8")
    )
    spans = {(*row[:2], *row[6:10]) for row in ours}
    assert np.mean([(*row[:2], *row[6:10]) in spans for row in theirs]) > 0.8
    side, found = "b" if peer == "tblastn" else "a", seqpat.read_matches("ours.m8")
    for hit in seqpat.read_matches("theirs.m8"):
        own = found[(found["a_name"] == hit["a_name"]) & (found["b_name"] == hit["b_name"])]
        middle = (hit[f"{side}_start"] + hit[f"{side}_end"]) // 2
        assert ((own[f"{side}_start"] < middle) & (middle < own[f"{side}_end"])).any()


@pytest.mark.parametrize("side", "ab")
def test_every_format_counts_bases(cli, file, rng, side):
    import pysam

    size, worn = 3 * len(PROTEIN), PROTEIN[:40] + PROTEIN[42:]
    dna = file(f">dna\n{bases(rng, 30)}{other_strand(gene(worn))}{bases(rng, 61)}\n", "dna.fa")
    inputs = (dna, file(f">protein\n{PROTEIN}\n"))[:: 1 if side == "a" else -1]
    forms = "tsv", "m8", "paf", "sam", "txt", "fa", "png"
    cli("search", *inputs, "-e", 1e-6, *(word for form in forms for word in ("-o", f"x.{form}")))
    for form in forms[:3]:
        (hit,) = seqpat.read_matches(f"x.{form}")
        assert (hit[f"{side}_start"], hit[f"{side}_end"], hit["strand"]) == (30, size + 24, "-")
    assert "cg:Z" not in Path("x.paf").read_text()
    assert f"dna, 31-{size + 24} of {size + 85}, frame -2" in Path("x.txt").read_text()
    assert f">dna 31-{size + 24} -" in Path("x.fa").read_text()
    with pysam.AlignmentFile("x.sam") as sam:
        (line,), (length,) = list(sam), sam.lengths
    rest = len(PROTEIN) - 42
    assert (line.is_reverse, line.get_tag("ZF")) == (True, -2)
    assert (length, line.reference_start, line.cigarstring) == {
        "a": (len(PROTEIN), 0, f"20H40=2D{rest}=10H"),
        "b": (size + 85, 30, f"{3 * rest}M6I120M"),
    }[side]


def test_e_values_of_random_dna_err_on_the_safe_side(rng):
    proteins = seqpat.read(DATA / "swissprot.fa")
    dna = SequenceSet.of([Sequence(rng.integers(4, size=40_000), DNA)])
    assert 0.03 < chance_hits(proteins, dna, (3,))[0] < 1
