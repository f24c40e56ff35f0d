"""K-mers over any alphabet: their keys, counts and indexes, and the choice of k.

| Wanted | See |
|---|---|
| What counts as a k-mer, and its key | `codes`; in a kernel, `rolling` |
| A length | `lengths` |
| All k-mers, or a sample, with positions and strands | `sampling` |
| The k-mer at each position | `track` |
| How often each record holds each k-mer | `counts` |
| From a k-mer to its positions, or its records | `indexes`; in a kernel, `seeding` or `postings` |
| The hits of a sample of seeds in a genome of any size | `spaced` and `sampled` |

The three modules for kernels load Numba, so they are imported by their own names. The names
below load it only when a kernel runs, and `Coder`, `kmer_track` and `PositionIndex` never do.
"""

from seqpat.kmers.codes import Coder
from seqpat.kmers.counts import KmerCounts, KmerRows, count_kmers, find_keys
from seqpat.kmers.indexes import PositionIndex, RecordIndex
from seqpat.kmers.lengths import distinctive_length, kmer_length, longest_kmer, standard_lengths
from seqpat.kmers.sampled import SampledIndex
from seqpat.kmers.sampling import KmerList, list_kmers
from seqpat.kmers.spaced import Seed
from seqpat.kmers.track import KmerTrack, kmer_track

__all__ = [
    "Coder",
    "KmerCounts",
    "KmerList",
    "KmerRows",
    "KmerTrack",
    "PositionIndex",
    "RecordIndex",
    "SampledIndex",
    "Seed",
    "count_kmers",
    "distinctive_length",
    "find_keys",
    "kmer_length",
    "kmer_track",
    "list_kmers",
    "longest_kmer",
    "standard_lengths",
]
