"""`compare` beside minimap2, dnadiff and lastz, as whole commands."""

import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import seqpat
from benchmarks.datasets import packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta
from benchmarks.score_paf import recall
from seqpat.core.intervals import flags

STRAINS = [
    ("mg1655", "dh1"),
    ("aureus_col", "aureus_usa300"),
    ("aureus_col", "aureus_n315"),
    ("pylori_g27", "pylori_gambia94"),
]


@cache
def generated(megabases, divergence):
    """The prefix of the files of `make_genomes`."""
    prefix, script = SCRATCH / f"made{megabases}", Path(__file__).with_name("make_genomes.py")
    command(sys.executable, script, prefix, "--megabases", megabases, "--divergence", divergence)()
    return prefix


def _minimap2(a, b, preset):
    return command(program("minimap2"), "-t", 2, "-c", "-x", preset, a, b, "-o", "peer.paf")


def structure_scores(found, truth):
    """The shares of true differences found, and of those found that are true, within 100 bases."""
    pairs = found.reset_index().merge(
        truth.reset_index(), left_on=["name", "kind"], right_on=["a_name", "kind"]
    )
    near = pairs[
        ((pairs.start - pairs.a_start).abs() <= 100) & ((pairs.end - pairs.a_end).abs() <= 100)
    ]
    return near.index_y.nunique() / len(truth), near.index_x.nunique() / len(found)


def bench_generated():
    """Half of each genome is transposons. Recall is of true pairs of positions, within 5 bases."""
    for megabases, divergence, preset in ((20, 0.15, "asm20"), (100, 0.02, "asm10")):
        prefix = generated(megabases, divergence)
        a, b = Path(f"{prefix}.a.fa"), Path(f"{prefix}.b.fa")
        ours = command(SEQPAT, "compare", a, b, "-o", "ours.paf")
        job = f"{megabases} Mb at {divergence:.0%}"
        compare(job, ours, {"minimap2": _minimap2(a, b, preset)}, note=f"{ours():.0f} MB", budget=8)
        shares = (recall(f"{prefix}.probes.tsv", SCRATCH / f"{n}.paf") for n in ("ours", "peer"))
        print("  recall {:.4f}, and minimap2's {:.4f}".format(*shares))
        command(SEQPAT, "compare", a, b, "--report", "structure", "-o", "ours.tsv")()
        found, truth = (
            pd.read_csv(p, sep="\t") for p in (SCRATCH / "ours.tsv", f"{prefix}.truth.tsv")
        )
        print("  structure: {:.1%} found, {:.1%} right".format(*structure_scores(found, truth)))
        draw = command(SEQPAT, "dotplot", a, b, "-o", "dots.png")
        compare("  the default dot plot", draw, note=f"{draw():.0f} MB")


def dnadiff_answers(prefix):
    """Its one-to-one identity, and the reference's position of each SNP."""
    identity = re.search(r"AvgIdentity\s+(\S+)", Path(f"{prefix}.report").read_text())[1]
    rows = [line.split() for line in Path(f"{prefix}.snps").read_text().splitlines()]
    return float(identity) / 100, {int(r[0]) for r in rows if r[1] in "ACGT" and r[2] in "ACGT"}


def snp_positions(found):
    single = [
        len(old + new) == 2
        for old, new in zip(found["reference"], found["alternative"], strict=True)
    ]
    return set(found["end"][single].tolist())


def bench_strains():
    for names in STRAINS:
        a, b = (plain_fasta(packaged(name)) for name in names)
        peers = {"minimap2": _minimap2(a, b, "asm20"), "dnadiff": command(program("dnadiff"), a, b)}
        compare(
            " and ".join(names), command(SEQPAT, "compare", a, b, "-o", "x.paf"), peers, budget=4
        )
        found, (identity, snps) = seqpat.compare(a, b), dnadiff_answers(SCRATCH / "out")
        own = snp_positions(found.variants)
        print(
            f"  identity {found.summary['identity'][0]:.2%} and dnadiff's {identity:.2%}; "
            f"{len(own):,} SNPs, with {len(own & snps) / len(snps):.1%} of its {len(snps):,}"
        )


def bench_species():
    """The share of the bases of E. coli in lastz's alignments that are in seqpat's blocks too."""
    a, b = (plain_fasta(packaged(name)) for name in ("mg1655", "cholerae_biovar"))
    options = "--ambiguous=iupac", "--format=general-:zstart1,end1", "--output=lastz.tsv"
    peers = {"lastz": command(program("lastz"), a, b, *options)}
    compare("E. coli and V. cholerae", command(SEQPAT, "compare", a, b, "-o", "x.paf"), peers)
    size = len(seqpat.read(a).codes)
    theirs = flags(size, *np.loadtxt(SCRATCH / "lastz.tsv", int).T)
    for name, every in (("one to one", False), ("--all", True)):
        (blocks,) = seqpat.compare(a, b, all=every).alignments
        spans, paired = (
            flags(size, *each.in_a)[theirs].mean() for each in (blocks, blocks.split())
        )
        print(f"  {name}: {spans:.1%} of {theirs.sum():,}; {paired:.1%} without long gaps")
