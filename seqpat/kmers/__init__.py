"""K-mers over any alphabet: their codes, counts and indexes, and the choice of k."""

from seqpat.kmers.counts import KmerCounts, KmerRows, count_kmers
from seqpat.kmers.lengths import distinctive_length, kmer_length, longest_kmer
from seqpat.kmers.record_index import RecordIndex

__all__ = [
    "KmerCounts",
    "KmerRows",
    "RecordIndex",
    "count_kmers",
    "distinctive_length",
    "kmer_length",
    "longest_kmer",
]
