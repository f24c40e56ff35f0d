"""Which seeds to try, pass by pass, so that no input needs a preset.

1. A sparse sample of k-mers that are rare in the reference. Repeats cost nothing here: the band
   crosses them between anchors.
2. For what is left of B, the same sample with its common k-mers.
3. If much is still left, as between species, short k-mers with similar flanks.
4. Between neighbouring alignments, every k-mer of a length that suits the gap.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.extension import Extension
from seqpat.alignment.mapping.blocks import Blocks
from seqpat.alignment.mapping.passes import NO_CHAINS, Seeds, against_all, within
from seqpat.alignment.mapping.scorings import CLOSE, DISTANT, NOISY, least_score, suited_to
from seqpat.alignment.mapping.selection import gaps_between, joined, one_to_one
from seqpat.core import DNA, Array, SequenceSet
from seqpat.core.intervals import merged
from seqpat.kmers import SampledIndex, distinctive_length, kmer_length

_RARE, _COMMON = 4, 64  # copies of a k-mer in the reference, for the first pass and the second
_SPARSEST = 64  # one k-mer in so many: some twenty anchors in 100 kb at 80% identity
_CHANCES = 0.01  # of one alignment by chance between two genomes
_TRIALS, _TRIAL_BASES = 24, 2000  # stretches that pick the scoring: a millisecond's work
_SHORTEST = 20  # stretch of B that a later pass looks at
_MUCH_LEFT = 0.15  # of B; strains of one species mostly differ by less
_SMALL = 1e10  # cells, for which the third pass takes no time worth saving
_DENSE_ENTRIES = 1 << 24  # 128 MB
_DENSE_HITS, _DENSE_HITS_A_BASE, _SHORTEST_SEED = 3e8, 50, 8
"""What chance may bring to the screen: in all, which is a few seconds, and for each base of B."""
_EXTENSIONS, _EXTENSIONS_A_BASE = 5000, 1 / 40  # that chance may bring past the screen
_DENSE_COPIES = 4  # weak seeds do not tell which copy of a gene will align best
_FLANKS = 64


@dataclass(frozen=True, eq=False)
class Mapper:
    """A DNA reference with its indexes, each built when first needed."""

    reference: SequenceSet
    threads: int | None = None

    @cached_property
    def _lines(self) -> SequenceSet:
        whole = self.reference
        return SequenceSet(whole.codes, whole.offsets, DNA, whole.names)

    @cached_property
    def _collision(self) -> float:
        """The chance that two bases are the same, from a few thousand of them."""
        codes = self.reference.codes
        counts = np.bincount(codes[:: len(codes) >> 13 | 1], minlength=4)[:4] + 8
        return float((((counts + counts[::-1]) / counts.sum() / 2) ** 2).sum())

    @cached_property
    def sparse(self) -> SampledIndex:
        size = len(self.reference.codes)
        sample = int(np.clip(size ** (1 / 3) / 14, 1, _SPARSEST))
        k = max(distinctive_length(DNA, size), _SHORTEST_SEED)
        return SampledIndex.of(self._lines, k, sample, threads=self.threads)

    @cached_property
    def _dense(self) -> dict[int, SampledIndex]:
        return {}

    def _dense_seeds(self, extension: Extension, left: int, copies: int) -> Seeds | None:
        """As short as the search of so many bases can afford, if that beats the sparse ones."""
        size = len(self.reference.codes)
        sample = -(-size // _DENSE_ENTRIES)
        affordable = min(_DENSE_HITS_A_BASE, max(_DENSE_HITS / left, 1))
        k = max(kmer_length(2 * size / sample, 1 / 4, affordable), _SHORTEST_SEED)
        if sample > self.sparse.sample:
            return None
        if k not in self._dense:
            self._dense[k] = SampledIndex.of(self._lines, k, sample, threads=self.threads)
        usual = size * self._collision**k
        passing = (_EXTENSIONS + _EXTENSIONS_A_BASE * left) / (2 * left * usual / sample)
        most, alike = int(_COMMON + 8 * usual), _unlikely(self._collision, passing)
        seeds = self._seeds(self._dense[k], extension, left, max(copies, _DENSE_COPIES))
        return seeds._replace(most=most, alike=alike)

    def _seeds(self, index: SampledIndex, extension: Extension, size: int, copies: int) -> Seeds:
        cells = 2.0 * len(self.reference.codes) * size
        least = least_score(extension, cells, self._collision, _CHANCES)
        return Seeds(index, extension, _RARE * copies, copies, least)

    def _blocks(self, genome: SequenceSet, *parts: Chains) -> Blocks:
        chains = Chains.joined(parts)
        return Blocks(self.reference, genome, chains, np.zeros(len(chains), bool))

    def trial(self, genome: SequenceSet) -> Extension:
        """The scoring that suits some stretches from all over B."""
        size = len(genome.codes)
        starts = np.arange(0, size, max(size // _TRIALS, _TRIAL_BASES))
        ends = np.minimum(starts + _TRIAL_BASES, genome.offsets[genome.records_at(starts) + 1])
        seeds = self._seeds(self.sparse, NOISY, size, 1)
        found = against_all(seeds, genome.codes, np.column_stack([starts, ends]), 1)
        return suited_to(self._blocks(genome, found))

    def sources(self, genome: SequenceSet, spans: Array) -> Blocks:
        """The two best places in the reference for each part of these rows `(start, end)` of B."""
        seeds = self._seeds(self.sparse, self.trial(genome), len(genome.codes), 2)
        found = against_all(seeds._replace(most=_COMMON), genome.codes, spans, self.threads)
        return self._blocks(genome, found)

    def map(self, genome: SequenceSet, *, copies: int = 1) -> Blocks:
        """The one-to-one blocks in the order of A, and then the other alignments.

        Each place in B is given its best `copies` alignments, or a few more.
        """
        a, b, threads = self.reference.codes, genome.codes, self.threads
        extension, small = self.trial(genome), len(a) * len(b) < _SMALL
        # The best copy tells nothing of the others, so a small input has them all sought well.
        found = self._blocks(genome, NO_CHAINS)
        for most in () if small and copies > 1 else (_RARE, _COMMON):
            seeds = self._seeds(self.sparse, extension, len(b), copies)._replace(most=most * copies)
            more = against_all(seeds, b, _unaligned(found), threads)
            found = self._blocks(genome, found.chains, more)
        spans = _unaligned(found)
        left, lenient = int(np.diff(spans).sum()), DISTANT if extension is CLOSE else extension
        if small and copies > 1:
            lenient = NOISY
        if left > _MUCH_LEFT * len(b) or (left and small):
            extension = lenient if left > len(b) / 2 else extension
            if dense := self._dense_seeds(lenient, left, copies):
                found = self._blocks(genome, found.chains, against_all(dense, b, spans, threads))
        fills = within(a, b, gaps_between(found), extension, self._collision, threads)
        return joined(one_to_one(self._blocks(genome, found.chains, fills)), extension)


def _unaligned(blocks: Blocks) -> Array:
    """Rows `(start, end)` of what no block covers in each record of B."""
    borders = blocks.b.offsets
    starts, ends = merged(*(np.concatenate([borders, side]) for side in blocks.in_b))
    spans = np.column_stack([ends[:-1], starts[1:]])
    return np.asarray(spans[spans[:, 1] - spans[:, 0] >= _SHORTEST])


def _unlikely(chance: float, share: float) -> int:
    """How many identical pairs at most this share of random flanks have."""
    tail = 0.0
    for same in range(_FLANKS, -1, -1):
        tail += math.comb(_FLANKS, same) * chance**same * (1 - chance) ** (_FLANKS - same)
        if tail > share:
            return same + 1
    return 0
