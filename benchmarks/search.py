"""Database search: speed beside pyopal and ssearch36, honest E-values, and sensitivity."""

import subprocess
from dataclasses import replace

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta


def rearranged(records, change):
    """The set with each record's codes shuffled or reversed."""
    codes = np.concatenate([change(record.codes) for record in records])
    return replace(records, codes=codes, spelling=None)


def chance_hits(queries, database, cuts, **options):
    """The hits per query under each E-value, over that E-value. Honest ones give 1."""
    evalues = seqpat.search(queries, database, evalue=max(cuts), **options)["evalue"]
    return [(evalues <= cut).sum() / len(queries) / cut for cut in cuts]


def _seqpat_hits(queries, domains):
    hits = seqpat.search(queries, domains, evalue=5)
    return hits["a_name"], hits["b_name"], hits["evalue"]


def _blastp_hits(queries, domains):
    seqpat.write(queries, SCRATCH / "queries.fa")
    seqpat.write(domains, SCRATCH / "scop.fa")
    command(program("makeblastdb"), "-in", "scop.fa", "-dbtype", "prot")()
    options = "-query queries.fa -db scop.fa -evalue 5 -max_hsps 1 -num_threads 2 -outfmt 6"
    words = options.split()
    text = subprocess.check_output([program("blastp"), *words], cwd=SCRATCH, text=True)
    rows = np.array([line.split("\t") for line in text.splitlines()])
    return rows[:, 0], rows[:, 1], rows[:, 10].astype(float)


def scop_sensitivity(step, find=_seqpat_hits):
    """The share of superfamily pairs that rank above the point of one false positive a query.

    A false positive is any hit outside the query's superfamily.
    """
    domains = seqpat.read(dataset("scop40.fa.gz"))
    queries = domains.select(range(0, len(domains), step))
    family = {name: name.split("/")[1].rsplit(".", 1)[0] for name in domains.names}
    sizes = dict(zip(*np.unique(list(family.values()), return_counts=True), strict=True))
    a, b, evalues = find(queries, domains)
    true = np.array([family[x] == family[y] for x, y in zip(a, b, strict=True)])
    true = true[a != b][np.argsort(evalues[a != b], kind="stable")]
    found = true[np.cumsum(~true) <= len(queries)].sum()
    return found / sum(sizes[family[name]] - 1 for name in queries.names)


def bench_one_query():
    """One core. Our time includes E-values and the hits' paths; the peers give scores only."""
    import parasail
    import pyopal

    queries, database = (seqpat.read(packaged(key)) for key in ("protein_queries", "proteins"))
    texts = [str(record).translate(str.maketrans("UOJ", "XXX")) for record in database]
    theirs, aligner = pyopal.Database(texts), pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)

    def striped(text):
        profile = parasail.profile_create_sat(text, parasail.blosum62)
        return [parasail.sw_striped_profile_sat(profile, target, 12, 1).score for target in texts]

    for length in (100, 350, 1000):
        query = queries[int(np.abs(queries.lengths - length).argmin())]
        peers = {
            "pyopal": lambda q=str(query): aligner.align(q, theirs, algorithm="sw"),
            "parasail": lambda q=str(query): striped(q),
        }
        job = f"{len(query)} residues against 20,000 proteins"
        compare(job, lambda q=query: seqpat.search(q, database, threads=1), peers, budget=0.3)


def bench_command():
    queries, database = SCRATCH / "fifty.fa", plain_fasta(packaged("proteins"))
    seqpat.write(seqpat.read(packaged("protein_queries")).select(range(50)), queries)
    ours = command(SEQPAT, "search", queries, database, "-j2", "-e", 0.001, "--format", "m8")
    options = ["-q", "-T2", "-s", "BP62", "-f", "-11", "-g", "-1", "-m8", "-E", "0.001"]
    peer = command(program("ssearch36"), *options, queries, database)
    compare("50 proteins against 20,000, two cores", ours, {"ssearch36": peer})


def _share_found(theirs, ours):
    """Of the hits in one m8 file at E <= 1e-10, those that one in the other overlaps."""
    evalues = np.loadtxt(theirs, usecols=10, ndmin=1)
    theirs, ours, count = (
        seqpat.read_matches(theirs)[evalues <= 1e-10],
        seqpat.read_matches(ours),
        0,
    )
    for hit in theirs:
        same = np.ones(len(ours), bool)
        for side in "ab":
            same &= ours[f"{side}_name"] == hit[f"{side}_name"]
            same &= ours[f"{side}_start"] < hit[f"{side}_end"]
            same &= ours[f"{side}_end"] > hit[f"{side}_start"]
        count += same.any()
    return f"{count} of {len(theirs)}"


def bench_genome():
    """Exhaustive search beside BLAST, whose database is made beforehand. Two cores."""
    genome = plain_fasta(packaged("mg1655"))
    orfs = seqpat.orfs(packaged("pylori_g27"), min_length=200)
    seqpat.write(orfs, SCRATCH / "orfs.fa")
    seqpat.write(orfs[::20], SCRATCH / "some.fa")
    seqpat.write(seqpat.read(genome)[0][223_770:225_312], SCRATCH / "16s.fa")
    seqpat.write(seqpat.read(genome)[0][:200_000], SCRATCH / "contig.fa")
    for job, peer, query, database, kind in (
        ("A 16S gene against E. coli", "blastn", "16s.fa", genome, "nucl"),
        ("50 proteins against E. coli", "tblastn", "some.fa", genome, "nucl"),
        ("200 kb against 1,000 proteins", "blastx", "contig.fa", "orfs.fa", "prot"),
    ):
        command(program("makeblastdb"), "-in", database, "-dbtype", kind, "-out", "db")()
        options = "-db db -evalue 0.05 -num_threads 2 -outfmt 6 -out theirs.m8"
        theirs = command(program(peer), "-query", query, *options.split())
        ours = command(SEQPAT, "search", query, database, "-j2", "-o", "ours.m8")
        compare(job, ours, {peer: theirs})
        files = SCRATCH / "theirs.m8", SCRATCH / "ours.m8"
        shares = _share_found(*files), _share_found(*files[::-1])
        print(f"{job} | we find {shares[0]} of its hits, and it {shares[1]} of ours", flush=True)


def bench_convert():
    genome = plain_fasta(packaged("mg1655"))
    for flags, peer, options in (
        ("--translate --frame all", "transeq", "-frame 6"),
        ("--orfs", "getorf", "-find 1 -minsize 90"),
        ("--reverse-complement", "revseq", ""),
    ):
        ours = command(SEQPAT, "convert", genome, *flags.split(), "-o", "ours.fa")
        theirs = command(program(peer), genome, "theirs.fa", "-auto", *options.split())
        compare(f"convert {flags}, E. coli", ours, {peer: theirs})


def bench_evalues():
    """The allowance for composition and repeats was tuned on other queries and records.

    Reversed records keep their low-complexity stretches and repeats, which shuffled ones lose.
    """
    queries, database = (seqpat.read(packaged(key)) for key in ("protein_queries", "proteins"))
    queries, database = queries.select(range(250)), database.select(range(3, len(database), 4))
    shuffled = rearranged(database, np.random.default_rng(0).permutation)
    backwards, cuts = rearranged(database, np.flip), (10, 1, 0.1, 0.01)
    for job, targets, options in (
        ("shuffled", shuffled, {}),
        ("shuffled, fitted constants", shuffled, {"gap_open": 14, "gap_extend": 0.5}),
        ("reversed", backwards, {}),
        ("reversed, --no-composition", backwards, {"composition": False}),
    ):
        ratios = ", ".join(f"{r:.2f}" for r in chance_hits(queries, targets, cuts, **options))
        print(f"{job} | hits over E at E = {cuts}: {ratios}", flush=True)


def bench_scop40():
    """Every second domain is a query, and none of those was used in tuning."""
    for name, find in (("seqpat", _seqpat_hits), ("blastp", _blastp_hits)):
        share = scop_sensitivity(2, find)
        print(f"{name} | {share:.1%} of superfamily pairs", flush=True)
