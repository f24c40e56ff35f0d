"""Reading FASTA, beside Biopython's two readers; and a region of one, beside samtools.

seqpat also infers the alphabet, checks and encodes the letters, and splits the headers, whereas
`SimpleFastaParser` only yields strings.
"""

from Bio import SeqIO
from Bio.SeqIO.FastaIO import SimpleFastaParser

import seqpat
from benchmarks.datasets import packaged, program
from benchmarks.harness import SCRATCH, command, compare, plain_fasta


def _compare(job, path):
    def simple():
        with path.open() as file:
            return list(SimpleFastaParser(file))

    peers = {"SeqIO.parse": lambda: list(SeqIO.parse(path, "fasta")), "SimpleFastaParser": simple}
    compare(job, lambda: seqpat.read(path), peers, budget=1)


def bench_fasta():
    genome = plain_fasta(packaged("mg1655"))
    _compare("E. coli, 4.6 Mb", genome)
    _compare("20,000 proteins", plain_fasta(packaged("proteins")))
    letters, reads = str(seqpat.read(genome)[0]), SCRATCH / "reads.fa"
    reads.write_text("".join(f">r{k} x\n{letters[4 * k : 4 * k + 100]}\n" for k in range(10**6)))
    _compare("a million reads", reads)
    chromosome = SCRATCH / "chromosome.fa"
    seqpat.write(seqpat.sequence(letters * 22), chromosome)
    _compare("one record, 102 Mb", chromosome)


def bench_region():
    """Without an index, samtools has to write one first."""
    letters = str(seqpat.read(packaged("mg1655"))[0])
    masked = "".join(
        letters[k : k + 300].lower() + letters[k + 300 : k + 600]
        for k in range(0, len(letters), 600)
    )
    genome = seqpat.sequences({f"chr{k}": masked * 11 for k in (1, 2, 3)})
    region = "chr2:40000001-40100000"
    for name in ("genome.fa", "genome.fa.bgz"):
        seqpat.write(genome, path := SCRATCH / name)
        faidx = [program("samtools"), "faidx", path]

        def ours(path=path):
            return seqpat.read(f"{path}:{region}")

        index = command(*faidx, "--fai-idx", "aside.fai", "--gzi-idx", "aside.gzi")
        compare(f"100 kb of 153 Mb, {name}", ours, {"samtools faidx": index})
        command(*faidx)()
        compare("the same, indexed", ours, {"samtools faidx": command(*faidx, region)})
