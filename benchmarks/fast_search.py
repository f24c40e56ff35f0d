"""`search --fast` beside DIAMOND and BLAST, as whole commands on two cores.

Its thresholds were chosen on other queries (every 40th dolphin protein from the fourth on, the
example set of MMseqs2 and SCOP40) and on other genomes (H. pylori, S. aureus and human DNA).
"""

import re
from collections import defaultdict

import numpy as np

import seqpat
from benchmarks.datasets import packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta
from seqpat.core.translation import amino_acids, translations

_GENE = re.compile("(?=(ATG(?:(?!TAA|TAG|TGA)...){150,}))")


def genes(genome, count):
    """Long open reading frames, evenly spread over the forward strand of the first record."""
    text, starts = str(genome[0]), {}
    for found in _GENE.finditer(text):
        starts.setdefault(found.end(1), found.start())
    spans = list(starts.items())
    spans = [spans[k] for k in np.linspace(0, len(spans) - 1, count).astype(int)]
    return seqpat.sequences({f"gene{k}": text[i:j] for k, (j, i) in enumerate(spans)})


def products(dna):
    zeros = np.zeros(len(dna), int)
    return translations(
        dna, np.arange(len(dna)), zeros, dna.lengths // 3, zeros > 0, amino_acids(1)
    )


def rows_of(path, evalue=np.inf):
    """From an m8 file: the two names, and the span in the record."""
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return [(r[0], r[1], *sorted(map(int, r[8:10]))) for r in rows if float(r[10]) <= evalue]


def recall(wanted, found):
    """The share of hits of which one with the same names covers at least half."""
    spans = defaultdict(list)
    for query, record, *span in found:
        spans[query, record].append(span)
    return np.mean(
        [
            any(2 * (min(end, j) - max(start, i)) >= end - start for i, j in spans[query, record])
            for query, record, start, end in wanted
        ]
    )


def _search(queries, database, out, *options):
    return command(SEQPAT, "search", queries, database, "-j2", "-e", 1e-3, "-o", out, *options)


def _in_turn(*steps):
    return lambda: [step() for step in steps]


def bench_proteome():
    """The exhaustive search that tells what there is to find takes over a minute."""
    database, queries = plain_fasta(packaged("dolphin")), SCRATCH / "queries.fa"
    seqpat.write(seqpat.read(database).select(range(0, 16_000, 8)), queries)
    options = "-d db -k 0 -e 1e-3 --ultra-sensitive --masking 0 --motif-masking 0 -p 2 -o peer.m8"
    diamond = _in_turn(
        command(program("diamond"), "makedb", "--in", database, "-d", "db", "-p", 2),
        command(program("diamond"), "blastp", "-q", queries, *options.split()),
    )
    ours = _search(queries, database, "fast.m8", "--fast")
    compare("2,000 proteins against the dolphin proteome", ours, {"diamond": diamond})
    _search(queries, database, "all.m8")()
    for evalue in (1e-5, 1e-3):
        wanted = rows_of(SCRATCH / "all.m8", evalue)
        own, theirs = (recall(wanted, rows_of(SCRATCH / name)) for name in ("fast.m8", "peer.m8"))
        shares = f"seqpat {own:.2%} | diamond {theirs:.2%}"
        print(f"  {len(wanted):,} exhaustive hits at E <= {evalue:g} | {shares}", flush=True)


def _beside_blast(job, queries, genome, programs):
    seqpat.write(queries, SCRATCH / "queries.fa")
    prepare = command(program("makeblastdb"), "-in", genome, "-dbtype", "nucl", "-out", "db")
    options, peers = "-query queries.fa -db db -evalue 1e-3 -outfmt 6 -num_threads 2", {}
    for k, name in enumerate(programs):
        first, *rest = f"{name} {options} -out {k}.m8".split()
        peers[name] = _in_turn(prepare, command(program(first), *rest))
    compare(job, _search("queries.fa", genome, "fast.m8", "--fast"), peers)
    _search("queries.fa", genome, "face.m8", "--fast", "--no-composition")()
    for k, name in enumerate(peers):
        wanted = rows_of(SCRATCH / f"{k}.m8", 1e-10)
        own, face = (recall(wanted, rows_of(SCRATCH / out)) for out in ("fast.m8", "face.m8"))
        shares = f"seqpat {own:.2%} | with --no-composition {face:.2%}"
        print(f"  {len(wanted):,} hits of {name} at E <= 1e-10 | {shares}", flush=True)


def bench_genome():
    """Genes of another strain, which are all there, and of another family of bacteria."""
    genome = plain_fasta(packaged("mg1655"))
    for name, key in (("E. coli DH1", "dh1"), ("V. cholerae", "cholerae_biovar")):
        dna = genes(seqpat.read(packaged(key)), 1000)
        job = f"of {name} against MG1655"
        _beside_blast(f"1,000 genes {job}", dna, genome, ["blastn", "blastn -task blastn"])
        _beside_blast(f"1,000 proteins {job}", products(dna), genome, ["tblastn"])
