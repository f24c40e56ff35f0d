"""Reading FASTA, beside Biopython's two readers.

seqpat also infers the alphabet, checks and encodes the letters, and splits the headers, whereas
`SimpleFastaParser` only yields strings.
"""

from Bio import SeqIO
from Bio.SeqIO.FastaIO import SimpleFastaParser

import seqpat
from benchmarks.datasets import packaged
from benchmarks.harness import SCRATCH, compare, plain_fasta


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
