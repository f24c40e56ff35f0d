"""Profiles that seqpat builds, beside HMMER's: what they find, their E-values, and iteration.

Building has no tuned settings. Those of iteration were chosen on queries from SCOP40's folds of odd
number, and its figures are from the even ones.
"""

import tarfile
from collections import Counter
from functools import cache

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta, seconds
from benchmarks.search import rearranged


@cache
def _scop():
    return seqpat.read(dataset("scop40.fa.gz"))


def _class(name, depth):
    """2 for the fold, 3 for the superfamily and 4 for the family."""
    return tuple(name.split("/")[1].split(".")[:depth])


def _seeds():
    """The five of Pfam, in one file."""
    with tarfile.open(dataset("pfam.tar.xz")) as archive:
        texts = [archive.extractfile(x).read() for x in archive if x.name.endswith(".sto")]
    (path := SCRATCH / "seeds.sto").write_bytes(b"".join(texts))
    return path


def _table(path):
    """The query, the target and the E-value of each row of HMMER's table of sequences."""
    rows = (line.split() for line in (SCRATCH / path).read_text().splitlines() if line[0] != "#")
    return [(row[2], row[0], float(row[4])) for row in rows]


def _hits_of_both(alignments, database):
    """By builder. hmmsearch does all the searching."""
    command(SEQPAT, "hmm", "build", alignments, "-o", "seqpat.hmm")()
    command(program("hmmbuild"), "hmmbuild.hmm", alignments)()
    for name in ("seqpat", "hmmbuild"):
        command(program("hmmsearch"), "--tblout", "x", f"{name}.hmm", plain_fasta(database))()
        yield name, _table("x")


def bench_seeds():
    for key in ("dolphin", "proteins"):
        found = dict(_hits_of_both(_seeds(), packaged(key)))
        ours, theirs = ({row[:2] for row in rows if row[2] <= 0.01} for rows in found.values())
        counts = f"seqpat {len(ours)} | hmmbuild {len(theirs)} | both {len(ours & theirs)}"
        print(f"five seeds, hits in {key} at E <= 0.01 | {counts}", flush=True)
    ours = command(SEQPAT, "hmm", "build", _seeds(), "-j1", "-o", "x.hmm")
    theirs = command(program("hmmbuild"), "--cpu", 0, "x.hmm", _seeds())
    compare("building five seeds", ours, {"hmmbuild": theirs})


def bench_families():
    """A profile of each SCOP family of five or more looks for the rest of its superfamily."""
    families, texts = {}, []
    for k, name in enumerate(_scop().names):
        families.setdefault("/" + ".".join(_class(name, 4)), []).append(k)
    for family, members in families.items():
        if len(members) >= 5:
            found = seqpat.msa(_scop().select(members), confidence=False)
            seqpat.write(found, path := SCRATCH / "families.sto")
            texts.append(path.read_text().replace("\n", f"\n#=GF ID {family}\n", 1))
    path.write_text("".join(texts))
    for name, rows in _hits_of_both(path, dataset("scop40.fa.gz")):
        sure = [(a, b) for a, b, e in rows if e <= 0.01 and _class(a, 4) != _class(b, 4)]
        true, false = (sum(_class(a, k) == _class(b, k) for a, b in sure) for k in (3, 2))
        counts = f"{true} in the superfamily, {len(sure) - false} in other folds"
        print(f"{name} | {len(texts)} families, other hits at E <= 0.01: {counts}", flush=True)
    ours = command(SEQPAT, "hmm", "build", path, "-j1", "-o", "x.hmm")
    theirs = command(program("hmmbuild"), "--cpu", 0, "x.hmm", path)
    compare(f"building {len(texts)} families", ours, {"hmmbuild": theirs})


def bench_evalues():
    """Hits under each E-value over that E-value, in 20 shuffles. Honest ones give 1."""
    rng, cuts = np.random.default_rng(0), (10, 1, 0.1)
    command(program("hmmbuild"), "hmmbuild.hmm", _seeds())()
    theirs = seqpat.read_profiles(SCRATCH / "hmmbuild.hmm")
    builders = {"seqpat": seqpat.hmm.build_all(_seeds()), "hmmbuild": theirs}
    shuffles = [rearranged(_scop(), rng.permutation) for _ in range(20)]
    for name, profiles in builders.items():
        found = (seqpat.search(profiles, x, evalue=max(cuts), max_per_record=1) for x in shuffles)
        evalues = np.concatenate([hits["sequence_evalue"] for hits in found])
        ratios = ((evalues <= cut).sum() / cut / len(profiles) / len(shuffles) for cut in cuts)
        print(f"{name} | at E = {cuts}: {', '.join(f'{r:.2f}' for r in ratios)}", flush=True)


def _sensitivity(queries, rows):
    """The share of superfamily pairs above the point of one hit a query outside the superfamily."""
    rows = sorted((row for row in rows if row[0] != row[1]), key=lambda row: row[2])
    true = np.array([_class(a, 3) == _class(b, 3) for a, b, _ in rows])
    sizes = Counter(_class(name, 3) for name in _scop().names)
    pairs = sum(sizes[_class(name, 3)] - 1 for name in queries)
    return true[np.cumsum(~true) <= len(queries)].sum() / pairs


def bench_iterations():
    """Five rounds on one core."""
    even = [k for k, name in enumerate(_scop().names) if int(_class(name, 2)[1]) % 2 == 0]
    seqpat.write(queries := _scop().select(even[::14]), SCRATCH / "queries.fa")
    names = queries.names
    inputs = "queries.fa", plain_fasta(dataset("scop40.fa.gz"))
    ours = command(SEQPAT, "search", *inputs, "--iterations", 5, "-j1", "-e1", "--tblout", "ours")
    options = "--cpu", 0, "-N", 5, "-E", 10, "--noali", "--tblout", "theirs"
    peers = {"jackhmmer": seconds(command(program("jackhmmer"), *options, *inputs))}
    compare(f"{len(names)} queries in SCOP40", ours, peers)
    for name, path in (("seqpat", "ours"), ("jackhmmer", "theirs")):
        print(f"{name} | {_sensitivity(names, _table(path)):.1%} of superfamily pairs", flush=True)


def bench_aligning():
    seqpat.write(seqpat.hmm.build(packaged("hmmer_tutorial") / "Pkinase.sto"), SCRATCH / "x.hmm")
    hits = seqpat.search(SCRATCH / "x.hmm", packaged("dolphin"))
    records = seqpat.read(packaged("dolphin"))
    domains = [records[row["b_name"]][row["envelope_start"] : row["envelope_end"]] for row in hits]
    many = {str(k): str(domain) for k, domain in enumerate(domains * 20)}
    seqpat.write(seqpat.sequences(many), SCRATCH / "x.fa")
    ours = command(SEQPAT, "msa", "x.fa", "--profile", "x.hmm", "-j1", "-o", "x.sto")
    theirs = command(program("hmmalign"), "-o", "y.sto", "x.hmm", "x.fa")
    compare(f"{len(many):,} kinase domains", ours, {"hmmalign": theirs})
