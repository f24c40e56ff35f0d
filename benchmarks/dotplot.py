"""Dot plots beside EMBOSS dotmatcher, FlexiDot, ModDotPlot and nucmer."""

import sys
from functools import cache

import numpy as np

import seqpat
from benchmarks.datasets import DATA, dataset, packaged, program, rearranged_genomes
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta, seconds

BLANK = "from matplotlib.figure import Figure; f = Figure(); f.subplots(); f.savefig('blank.png')"


@cache
def _dotmatcher(path, window, threshold):
    options = f"-windowsize {window} -threshold {threshold} -graph png -goutfile x -auto"
    return seconds(command(program("dotmatcher"), path, path, *options.split()))


def bench_in_process():
    """One strand against itself, to the table of runs; dotmatcher's time is its whole command.

    With EDNAFULL, 111 is 39 of 60. Following a run under a matrix costs a look-up for each cell.
    """
    globin, titin = plain_fasta(DATA / "beta_globin.embl"), plain_fasta(packaged("titin"))
    joined = SCRATCH / "joined.fa"
    seqpat.write(seqpat.sequence("".join(map(str, seqpat.read(packaged("swissprot"))))), joined)
    for job, path, threshold, options in (
        ("beta-globin, identity", globin, 111, {"window": 60, "stringency": 39}),
        ("beta-globin, EDNAFULL", globin, 111, {"window": 60, "threshold": 111}),
        ("100 proteins joined, BLOSUM62", joined, 50, {"window": 30, "threshold": 50}),
        ("titin (63,000 runs), BLOSUM62", titin, 60, {"window": 30, "threshold": 60}),
    ):
        a, peers = (
            seqpat.read(path),
            {"dotmatcher": _dotmatcher(path, options["window"], threshold)},
        )
        for threads in (1, 2):

            def ours(a=a, options=options | {"strand": "forward", "threads": threads}):
                return seqpat.dotplot(a, **options).matches

            compare(f"{job}, threads={threads}", ours, peers, budget=0.7)


def bench_small_commands():
    globin = plain_fasta(DATA / "beta_globin.embl")
    peers = {"dotmatcher, one strand": _dotmatcher(globin, 60, 111)}
    compare("beta-globin to PNG", command(SEQPAT, "dotplot", globin), peers)
    compare(
        "the same from EMBL, with tracks",
        command(SEQPAT, "dotplot", DATA / "beta_globin.embl"),
        peers,
    )
    peers = {"a blank figure": command(sys.executable, "-c", BLANK)}
    compare("paxillin to PNG", command(SEQPAT, "dotplot", DATA / "paxillin.fa"), peers)
    peers = {"import click": command(sys.executable, "-c", "import click")}
    compare("--help", command(SEQPAT, "--help"), peers, budget=0.5)


def bench_first_run():
    cold = command(
        "env", f"SEQPAT_CACHE_DIR={SCRATCH}/cold", SEQPAT, "dotplot", DATA / "beta_globin.embl"
    )
    print(f"beta-globin with an empty kernel cache | seqpat {seconds(cold, 1e-9):.1f} s")


def bench_flexidot():
    globin = plain_fasta(DATA / "beta_globin.embl")
    peer = command(program("flexidot"), "-i", globin, "-m", "0", "-k", "15", "-o", "flexi")
    ours = command(SEQPAT, "dotplot", globin, "-w", "15", "-s", "15")
    compare("beta-globin, exact 15-mers", ours, {"FlexiDot": peer})


def bench_genomes():
    a, b = (plain_fasta(packaged(key)) for key in ("mg1655", "dh1"))
    moddotplot = program("moddotplot"), "static", "-o", "peer", "-f"
    peers = {
        "ModDotPlot": seconds(command(*moddotplot, a, b, "--compare-only")),
        "nucmer": seconds(command(program("nucmer"), a, b)),
    }
    compare(
        "E. coli pair, exact at 100/90", command(SEQPAT, "dotplot", a, b, "-w100", "-s90"), peers
    )
    compare("E. coli pair, no settings", command(SEQPAT, "dotplot", a, b), peers)
    centromere = plain_fasta(dataset("chr8_centromere.fa.gz"))
    peers = {"ModDotPlot": command(*moddotplot, centromere)}
    compare("chr8 centromere", command(SEQPAT, "dotplot", centromere), peers)


def _with_memory(job, *words):
    run, peaks = command(SEQPAT, "dotplot", *words), []
    print(f"{job} | seqpat {seconds(lambda: peaks.append(run())):.2f} s, {max(peaks):,.0f} MB")


def bench_growth():
    for megabases in (1, 10, 100):
        for record in rearranged_genomes(megabases * 10**6, seed=11)[:2]:
            seqpat.write(record, SCRATCH / f"{record.name}.fa")
        _with_memory(f"{megabases} Mb pair", "genome.fa", "relative.fa")


def bench_each():
    reads = dataset("pacbio_reads.fa.gz")
    genome = plain_fasta(packaged("mg1655"))
    _with_memory("200 reads, each against E. coli", genome, reads, "--each", "-o", "each.pdf")
    _with_memory("200 reads, each against itself", reads, "--each", "-o", "each.pdf")


def bench_dense():
    seqpat.write(seqpat.read(packaged("dh1"))[0][:200_000], SCRATCH / "dense.fa")
    _with_memory("200 kb at -w 1 -s 1", "dense.fa", "-w1", "-s1")
    seqpat.write(seqpat.sequence("A" * 10**7), SCRATCH / "poly_a.fa")
    _with_memory("10 Mb of poly-A", "poly_a.fa")


def _recall(job, a, b=None):
    """Sampling against the exact engine at the same filter, off the main diagonal."""
    sampled = seqpat.dotplot(a, b, fast=True)
    rule = sampled.filter
    options = {"stringency": rule.cut} if rule.by_identity else {"threshold": rule.threshold}
    exact, shares = seqpat.dotplot(a, b, window=rule.window, **options), []
    for plot in (sampled, exact):
        runs = plot.matches
        dots = runs["a_end"] - runs["a_start"] - rule.window + 1
        dots = dots[(runs["a_start"] != runs["b_start"]) | (runs["a_name"] != runs["b_name"])]
        shares.append((len(dots), dots.sum(), np.isfinite(plot.pixels(1000, 1000)).sum()))
    runs, dots, pixels = np.divide(*shares)
    print(f"{job} | {rule} | runs {runs:.1%}, dots {dots:.1%}, pixels {pixels:.1%}")


def bench_recall():
    """`fast` against exact, in a picture of 1,000 pixels a side. It misses weak, short runs.

    The generated pairs have one indel to twenty substitutions.
    """
    a, b = (seqpat.read(packaged(key))[0][:600_000] for key in ("pylori_g27", "pylori_sjm180"))
    _recall("H. pylori pair, first 600 kb", a, b)
    for identity in (0.9, 0.8, 0.7):
        _recall(
            f"generated 500 kb pair at {identity:.0%}",
            *rearranged_genomes(500_000, identity, 12)[:2],
        )
    _recall("human MHC, first 400 kb", seqpat.read(f"{packaged('human_embl')}:BA000025:1-400000"))
    _recall("500 proteins", seqpat.read(packaged("protein_queries")))
    _recall(
        "chr8 centromere, 300 kb",
        seqpat.read(dataset("chr8_centromere.fa.gz"))[0][10**6 : 1_300_000],
    )


def bench_recall_at_scale():
    """A long B is indexed sparsely. The exact runs of a piece of A are still affordable."""
    for identity in (0.9, 0.8):
        a, b, _ = rearranged_genomes(100_000_000, identity, 13)
        _recall(f"generated 10 kb against 100 Mb at {identity:.0%}", a[:10_000], b)
