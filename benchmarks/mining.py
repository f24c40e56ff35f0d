"""Clustering beside CD-HIT, and how well the other mining commands find what is known."""

import re
import time
from functools import partial

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta
from seqpat import DNA, Sequence, SequenceSet
from seqpat.evaluation import auc
from seqpat.mining import associate, cluster, deviations, discover, outliers, segment
from seqpat.mining.discovery.dataset import lay_out
from seqpat.mining.discovery.discover import seed_places
from seqpat.mining.discovery.genetic import Effort, MotifSearch, best_motif
from tests.mining import naive

_SETS = (("16s", 0.97, "cd-hit-est", 10), ("proteins", 0.7, "cd-hit", 5))


def bench_cluster_speed():
    """Whole commands on two cores, writing the representatives and the .clstr."""
    for key, identity, peer, word in _SETS:
        path = plain_fasta(packaged(key))
        ours = SEQPAT, "cluster", path, "--identity", identity, "-j2", "-o", "a.fa", "-o", "a.clstr"
        theirs = program(peer), "-i", path, "-o", "b", "-c", identity, "-n", word, "-T", 2, "-M", 0
        for title, own, other in (
            ("both records covered", (), ("-s", 0.8, "-aL", 0.8)),
            ("fragments join", ("--fragments",), ()),
        ):
            peers = {"CD-HIT": command(*theirs, *other)}
            compare(f"{key} at {identity}, {title}", command(*ours, *own), peers, budget=1.9)
            print(
                "  clusters:", *((SCRATCH / n).read_text().count("\n>") + 1 for n in ("a.fa", "b"))
            )


def bench_cluster_misses():
    """Every pair of representatives that coverage allows is aligned. Related records have like
    names or lengths, so the subsets are runs in those orders, which keeps the joins many."""
    genes, proteins = (seqpat.read(packaged(key)) for key in ("16s", "proteins"))
    by_taxon = np.argsort([text.rpartition("\t")[2] for text in genes.descriptions], kind="stable")
    for title, records, identity in (
        ("600 16S genes", genes.select(by_taxon[2000:2600]), 0.97),
        (
            "proteins of 30 to 79",
            proteins.select(np.flatnonzero(abs(proteins.lengths - 54.5) < 25)),
            0.7,
        ),
        (
            "proteins of 300 to 339",
            proteins.select(np.flatnonzero(abs(proteins.lengths - 319.5) < 20)),
            0.7,
        ),
    ):
        found = cluster(records, identity=identity)
        joins, missed = (
            len(records) - len(found.representatives),
            naive.missed_joins(records, found, identity),
        )
        print(f"{title}: {len(records):,} records, {joins} joins, {missed} missed", flush=True)


def bench_cluster_scaling():
    """Reads of 250 letters with 1% errors, from 500 of the 16S genes."""
    genes, rng = seqpat.read(packaged("16s")), np.random.default_rng(0)
    sources = [genes[k].codes[500:750] % 4 for k in range(0, 5000, 10)]
    for count in (20_000, 200_000):
        reads = naive.as_set(
            naive.mutated(sources[k], 0.01, 4, rng) for k in rng.integers(500, size=count)
        )
        compare(f"{count:,} reads", partial(cluster, reads, identity=0.97), budget=0.1)


def bench_cluster_amplicons():
    """Reads of 250 letters with 1% errors from 200 16S genes of lognormal abundance, beside
    vsearch, which is given them dereplicated."""
    genes, rng = seqpat.read(packaged("16s")), np.random.default_rng(1)
    sources = [genes[k].codes[500:750] % 4 for k in range(7, 5000, 25)]
    shares, truth = rng.lognormal(0, 1.5, 200), set(map(str, naive.as_set(sources)))
    drawn = rng.choice(200, 20_000, p=shares / shares.sum())
    reads = naive.as_set(naive.mutated(sources[k], 0.01, 4, rng) for k in drawn)
    seqpat.write(reads, path := SCRATCH / "reads.fa")
    vsearch = program("vsearch"), "--quiet", "--threads", 2
    command(*vsearch, "--derep_fulllength", path, "--sizeout", "--output", "unique.fa")()
    ours = command(SEQPAT, "cluster", "unique.fa", "--identity", 0.97, "-j2", "-o", "a.fa")
    theirs = "--cluster_size", "unique.fa", "--id", 0.97, "--strand", "both", "--centroids", "b.fa"
    compare("20,000 amplicon reads", ours, {"vsearch": command(*vsearch, *theirs)}, budget=0.1)
    for name in ("a.fa", "b.fa"):
        kept = [str(record).upper() for record in seqpat.read(SCRATCH / name)]
        print(f"  {name}: {len(kept)} clusters, {len(truth.intersection(kept))} led by a source")


def bench_intrusions():
    """ADFA-LD. The design was chosen on every other test trace; the rest are held out.

    Its normal test traces are no sample of its training traces, so p-values are also checked with
    as many examples drawn from both.
    """
    train, *tests = (
        seqpat.read(dataset(f"adfa/{name}.txt.gz"), symbols="words", per_line=True)
        for name in ("train", "normal", "attack")
    )
    found = outliers([*tests[0], *tests[1]], normal=train)
    attack = np.arange(len(found)) >= len(tests[0])
    held_out = np.concatenate([np.arange(len(part)) % 2 == 1 for part in tests])
    for title, rows in (("held out", held_out), ("all", slice(None))):
        print(f"ADFA-LD, {title}: AUC {auc(found['score'][rows], attack[rows]):.3f}")
    low = found["p_value"] < 0.05
    for title, rows in (("normal", ~attack), ("attacks", attack)):
        print(f"{title}: p < 0.05 {low[rows].mean():.1%}, {found['outlier'][rows].sum()} flagged")
    pool = seqpat.sequences([*train, *tests[0]])
    drawn = np.split(np.random.default_rng(2).permutation(len(pool)), [len(train)])
    mixed = outliers(pool.select(drawn[1]), normal=pool.select(drawn[0]))
    print(f"normal, with examples drawn at random: p < 0.05 {(mixed['p_value'] < 0.05).mean():.1%}")
    trend = np.corrcoef(found["score"], np.log(found["length"]))[0, 1]
    print(f"correlation with log length: {trend:.2f}")


def bench_prophages():
    """A window counts if half of it is prophage. The score was chosen on the first 1.8 Mb."""
    genome, known = (
        seqpat.read(packaged("mg1655")),
        seqpat.read_regions(dataset("mg1655_prophages.bed")),
    )
    found, inside = deviations(genome), np.zeros(len(genome.codes))
    for start, end in zip(known["start"], known["end"], strict=True):
        inside[start:end] = 1
    scores = found.track["score"].repeat(found.track["end"] - found.track["start"])
    for width in (5000, 10_000):
        truth, score = (
            v[: len(v) // width * width].reshape(-1, width).mean(axis=1) for v in (inside, scores)
        )
        whole, rest = (auc(score[k:], truth[k:] >= 0.5) for k in (0, 1_800_000 // width))
        print(f"windows of {width:,}: AUC {whole:.3f}; after 1.8 Mb {rest:.3f}")
    touched = (found["start"] < known["end"][:, None]) & (found["end"] > known["start"][:, None])
    share = (found["end"] - found["start"]).sum() / len(inside)
    print(f"{len(found)} regions, {share:.1%} of the genome, touch {touched.any(1).sum()} of 10")


def bench_planted_islands():
    """Ten pieces of 12 kb at random places, three times over, for each pair of species.

    The placements are fresh, but the species are those that the method was developed on.
    """
    folder, rng = packaged("mg1655").parents[2], np.random.default_rng(2)
    names = (
        "E.Coli/references/MG1655-K12",
        "H.Pylori/references/SJM180",
        "S.Aureus/references/N315",
        "V.Cholerae/references/H1",
    )
    genomes = {name.split("/")[0]: seqpat.read(folder / f"{name}.fasta.gz").codes for name in names}
    for host, donor in ((h, d) for h in genomes for d in genomes if h != d):
        errors = []
        for _ in range(3):
            codes, given = genomes[host].copy(), genomes[donor]
            stride = len(codes) // 10
            places = np.arange(10) * stride + rng.integers(stride - 40_000, size=10)
            for place, origin in zip(
                places, rng.integers(len(given) - 12_000, size=10), strict=True
            ):
                codes[place : place + 12_000] = given[origin : origin + 12_000]
            found = deviations(Sequence(codes, DNA))
            starts, ends = found["start"] - places[:, None], found["end"] - places[:, None] - 12_000
            errors += np.maximum(abs(starts), abs(ends)).min(axis=1).tolist()
        near = sum(error <= 1000 for error in errors)
        print(
            f"{donor} in {host}: {near} of 30 within 1 kb, median {np.median(errors):.0f} bp",
            flush=True,
        )


def bench_planted_motifs():
    problems = [naive.planted(np.random.default_rng(100 + seed)) for seed in range(20)]
    hits = sum(
        naive.recovered(discover(records, motifs=1), starts) for _, records, starts in problems
    )
    print(f"12 letters with 2 changes in 20 x 500: {hits} of 20 recovered")


def bench_genetic_search():
    """The same number of EM steps, all spent on restarts or partly on breeding."""
    for width, changes, length in ((12, 2, 500), (15, 4, 400), (18, 5, 800)):
        usual = Effort()
        restarts = Effort(usual.seeds + 3 * sum(usual.generations) // 2, ())
        for title, effort in (("genetic", usual), ("restarts", restarts)):
            hits, begin = 0, time.process_time()
            for seed in range(20):
                rng = np.random.default_rng(200 + seed)
                _, records, starts = naive.planted(rng, length=length, width=width, changes=changes)
                data = lay_out(records, True)
                search = MotifSearch(data, (5, 30))
                best = best_motif(search, seed_places(records, data, rng), effort, rng, None)
                hits += (abs(best.sites[0] // 2 - data.starts[:-1] - starts) <= 2).sum() >= 12
            each = (time.process_time() - begin) / 20
            print(
                f"({width}, {changes}) in 20 x {length}, {title}: {hits} of 20, {each:.2f} s",
                flush=True,
            )


def _upstream(genome):
    """The 25 letters before the first ATG of each open reading frame of 300 codons or more."""
    frame = re.compile(
        r"(?=(?:TAA|TAG|TGA)(?:(?!TAA|TAG|TGA|ATG)...)*+(ATG)(?:(?!TAA|TAG|TGA)...){300})"
    )
    return SequenceSet.of(
        strand[found.start(1) - 25 : found.start(1)]
        for strand in (genome, genome.reverse_complement())
        for found in frame.finditer(str(strand).upper(), 25)
    )


def bench_shine_dalgarno():
    """The rule that short records get a background of order at most 1 was chosen on this set."""
    upstream = _upstream(seqpat.read(packaged("mg1655"))[0])
    found = discover(upstream)
    for row in zip(*found.columns.values(), strict=True):
        print(f"{len(upstream):,} upstream regions:", *row)


def bench_shuffled():
    """Real records, each shuffled: how many of ten runs report anything."""
    genes, proteins, genome = (seqpat.read(packaged(k)) for k in ("16s", "proteins", "mg1655"))
    upstream, rng = _upstream(genome[0]), np.random.default_rng(0)
    for title, records, count in (
        ("16S", genes, 100),
        ("proteins", proteins, 300),
        ("upstream", upstream, 2000),
    ):
        tally = dict.fromkeys(
            ("cluster", "outliers", "discover", "together", "follows", "label"), 0
        )
        for _ in range(10):
            real = records.select(rng.choice(len(records), count, replace=False))
            mixed = naive.shuffled(real, rng)
            pooled = naive.as_set(
                np.split(rng.permutation(real.codes), real.offsets[1:-1]), real.alphabet
            )
            tally["cluster"] += len(cluster(mixed, identity=0.9).representatives) < count
            tally["outliers"] += bool(outliers(pooled)["outlier"].any())
            tally["discover"] += len(discover(mixed, effort=0.3)) > 0
            for by, labels in (
                ("together", None),
                ("follows", None),
                ("label", real.lengths > np.median(real.lengths)),
            ):
                tally[by] += len(associate(mixed, by=by, labels=labels)) > 0
        print(title, tally, flush=True)
    genomes = (naive.shuffled(genome, rng) for _ in range(10))
    counts = np.sum([(len(deviations(g)) > 0, len(segment(g)) > 1) for g in genomes], axis=0)
    print("MG1655: deviations {}, segment {}".format(*counts))


def bench_mining_commands():
    genes, proteins, genome = (plain_fasta(packaged(k)) for k in ("16s", "proteins", "mg1655"))
    seqpat.write(naive.planted(np.random.default_rng(0))[1], planted := SCRATCH / "planted.fa")
    for title, *words in (
        ("features, 16S, PCA", "features", genes, "--pca", 3),
        ("cluster, 16S, k-means", "cluster", genes, "--method", "kmeans", "--clusters", 10),
        ("outliers, 16S", "outliers", genes),
        ("outliers, proteins", "outliers", proteins),
        ("deviations, MG1655", "deviations", genome),
        ("segment, MG1655", "segment", genome),
        ("discover, 20 x 500", "discover", planted),
        ("associate, 16S", "associate", genes),
    ):
        compare(title, command(SEQPAT, *words), budget=0.1)
