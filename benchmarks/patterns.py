"""Pattern search in E. coli, on both strands, beside sassy, seqkit and EMBOSS."""

from functools import partial

import numpy as np

import seqpat
from benchmarks.datasets import packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta, seconds
from seqpat.core import Motif


def _genome():
    return seqpat.read(packaged("dh1"))


def _primers(count, length):
    letters = str(_genome()[0])
    starts = np.random.default_rng(length).integers(len(letters) - length, size=count)
    return [letters[start : start + length] for start in starts]


def bench_edits():
    """One core. Each side holds the genome in its own form, except in the last row."""
    import sassy

    genome = _genome()
    letters, searcher = str(genome[0]), sassy.Searcher("iupac")  # its quicker alphabet here
    cases = [(genome, *case) for case in ((20, 3), (32, 3), (100, 3), (100, 10), (1000, 50))]
    for text, length, edits in [*cases, (letters, 20, 3)]:
        (pattern,) = _primers(1, length)
        ours = partial(seqpat.find, pattern, text, edits=edits, threads=1)
        peer = partial(searcher.search, pattern.encode(), letters.encode(), edits)
        job = f"{length} letters, {edits} edits" + ", from str" * (text is letters)
        compare(job, ours, {"sassy": peer}, budget=0.2)


def bench_primers():
    fasta, path, primers = plain_fasta(packaged("dh1")), SCRATCH / "primers.fa", _primers(1000, 20)
    path.write_text("".join(f">p{k}\n{primer}\n" for k, primer in enumerate(primers)))
    peer = {"seqkit": seconds(command(program("seqkit"), "locate", "-m", 2, "-f", path, fasta))}
    job = "1,000 primers, 2 mismatches"
    compare(f"{job}, command", command(SEQPAT, "find", path, fasta, "-m", 2), peer, budget=1)
    ours = partial(seqpat.find, primers, _genome(), mismatches=2, threads=1)
    compare(f"{job}, in process on one core", ours, peer, budget=0.5)


def bench_one_pattern():
    for tool, key, pattern, most, more in (
        ("fuzznuc", "dh1", _primers(1, 20)[0], 3, ["-complement"]),
        ("fuzznuc", "dh1", "TTGACAN(15,19)TATAAT", 2, ["-complement"]),
        ("fuzzpro", "proteins", "C-x(2,4)-C-x(3)-[LIVMFYWC]-x(8)-H-x(3,5)-H", 0, []),
    ):
        fasta = plain_fasta(packaged(key))
        words = "-pattern", pattern, "-pmismatch", most, *more, "-stdout", "-auto"
        peer = {tool: seconds(command(program(tool), fasta, *words), 0.5)}
        ours = command(SEQPAT, "find", pattern, fasta, "-m", most)
        compare(f"{pattern}, {most} mismatches, command", ours, peer, budget=0.5)
        ours = partial(seqpat.find, pattern, seqpat.read(fasta), mismatches=most, threads=1)
        compare("the same in process on one core", ours, budget=0.2)


def bench_matrices():
    from Bio import motifs

    rng, genome = np.random.default_rng(0), _genome()
    tables = [rng.multinomial(30, rng.dirichlet([0.3] * 4, 12)) for _ in range(100)]
    counts = dict(zip("ACGT", tables[0].T.tolist(), strict=True))
    scores = motifs.Motif(counts=counts).counts.normalize(0.025).log_odds()
    ours, letters = partial(seqpat.find, Motif(tables[0]), genome, threads=1), str(genome[0])
    least = ours()["score"].min()
    compare(
        "a matrix of 12",
        ours,
        {"Biopython": lambda: list(scores.search(letters, least))},
        budget=0.3,
    )
    compare(
        "100 of them", partial(seqpat.find, list(map(Motif, tables)), genome, threads=1), budget=0.3
    )


def bench_amplicons():
    """The V4 primers in every 16S gene, and in one genome. Both peers allow any mismatch."""
    pair = "GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT"
    (SCRATCH / "pairs").write_text("v4 {} {}\n".format(*pair))
    for key in ("16s", "dh1"):
        fasta = plain_fasta(packaged(key))
        peer = command(program("primersearch"), fasta, "pairs", 10, "-auto", "-outfile", "x")
        peers = {"primersearch": seconds(peer)}
        ours = command(SEQPAT, "find", "--primers", *pair, fasta)
        compare(f"{key}, command", ours, peers, budget=1)
        call = partial(seqpat.amplicons, *pair, seqpat.read(fasta), threads=1)
        compare(f"{key}, in process on one core", call, peers, budget=0.5)


def bench_digest():
    from Bio import Restriction
    from Bio.Seq import Seq

    genome, names = _genome(), ["EcoRI", "BamHI", "HindIII", "BsaI", "HinfI", "SfiI"]
    letters = Seq(str(genome[0]))

    def peer():  # a batch remembers its last answer
        Restriction.RestrictionBatch(names).search(letters)

    ours = partial(seqpat.find, names, genome, threads=1)
    compare("six enzymes, in process on one core", ours, {"Biopython": seconds(peer)}, budget=0.5)
