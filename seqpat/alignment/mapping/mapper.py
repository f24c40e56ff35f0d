"""Which seeds to try, pass by pass, so that no input needs a preset.

1. A sparse sample of k-mers that are rare in the reference. Repeats cost nothing here: the band
   crosses them between anchors.
2. For what is left of B, the same sample with its common k-mers.
3. If much is still left, as between species, weak seeds with similar flanks.
4. Between neighbouring alignments, every k-mer of a length that suits the gap.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.extension import Extension
from seqpat.alignment.mapping.blocks import Blocks
from seqpat.alignment.mapping.circles import as_lines, folded
from seqpat.alignment.mapping.passes import NO_CHAINS, Pass, against_all, within
from seqpat.alignment.mapping.scorings import CLOSE, DISTANT, NOISY, Costs, suited_to
from seqpat.alignment.mapping.seeds import COMMON, Reference
from seqpat.alignment.mapping.selection import gaps_between, joined, one_to_one
from seqpat.core import Array, SequenceSet
from seqpat.core.intervals import merged
from seqpat.kmers import SampledIndex

_RARE = 4  # copies of a k-mer in the reference
_CHANCES = 0.01  # of one alignment by chance between two genomes
_TRIALS, _TRIAL_BASES = 24, 2000  # stretches that pick the scoring: a millisecond's work
_SHORTEST = 20  # stretch of B that a later pass looks at
_MUCH_LEFT = 0.15  # of B; strains of one species mostly differ by less
_SMALL = 1e10  # cells, for which the third pass takes no time worth saving
_DENSE_COPIES = 8  # weak seeds do not tell which copy of a gene will align best


@dataclass(frozen=True, eq=False)
class Mapper:
    """A DNA reference, which keeps its indexes from one genome to the next."""

    reference: SequenceSet
    threads: int | None = None

    @cached_property
    def _lines(self) -> Reference:
        return Reference(as_lines(self.reference), self.threads)

    def _nothing(self, genome: SequenceSet) -> Blocks:
        return Blocks(self._lines.sequences, genome, NO_CHAINS, np.zeros(0, bool))

    def _with_pass(
        self,
        found: Blocks,
        index: SampledIndex,
        costs: Costs,
        *limits: int,
        spans: Array | None = None,
    ) -> Blocks:
        """With the blocks of a pass over `spans`, or all that is left. `Pass` names the limits."""
        spans = _unaligned(found) if spans is None else spans
        least = costs.least_score(2.0 * len(found.a.codes) * len(found.b.codes), _CHANCES)
        job = Pass(index, costs.extension(self._lines.collision), least, *limits)
        return _adding(found, against_all(job, found.b.codes, spans, self.threads))

    def _costs(self, genome: SequenceSet) -> Costs:
        """The scoring that suits some stretches from all over B."""
        size = len(genome.codes)
        starts = np.arange(0, size, max(size // _TRIALS, _TRIAL_BASES))
        ends = np.minimum(starts + _TRIAL_BASES, genome.offsets[genome.records_at(starts) + 1])
        spans, index = np.column_stack([starts, ends]), self._lines.sparse
        return suited_to(
            self._with_pass(self._nothing(genome), index, NOISY, 1, _RARE, spans=spans)
        )

    def extension(self, genome: SequenceSet) -> Extension:
        """How alignments with this genome are scored."""
        return self._costs(genome).extension(self._lines.collision)

    def sources(self, genome: SequenceSet, spans: Array) -> Blocks:
        """The two best places in the reference for each part of these rows `(start, end)` of B."""
        index, costs = self._lines.sparse, self._costs(genome)
        found = self._with_pass(self._nothing(genome), index, costs, 2, COMMON, spans=spans)
        found, moved = folded(found, self.reference, genome)
        return found.select(~moved)

    def map(self, genome: SequenceSet, *, copies: int = 1) -> Blocks:
        """The one-to-one blocks in the order of A, and then the other alignments.

        Each place in B is given its best `copies` alignments, or a few more.
        """
        lines, costs, nothing = self._lines, self._costs(genome), self._nothing(as_lines(genome))
        found, size = nothing, len(nothing.b.codes)
        small, lenient = len(found.a.codes) * size < _SMALL, DISTANT if costs is CLOSE else costs
        if small and copies > 1:  # the best copy tells nothing of the others, as in a read itself
            lenient = costs if costs is DISTANT else NOISY
        else:
            for most in (_RARE * copies, COMMON * copies):
                found = self._with_pass(found, lines.sparse, costs, copies, most)

        left = int(np.diff(_unaligned(found)).sum())
        wanted = left > (0 if small else _MUCH_LEFT * size)
        if wanted and (dense := lines.dense(left, spaced=lenient is DISTANT)):
            index, *limits = dense
            if left > size / 2:  # the little that was found has no better claim than the rest
                found, costs = nothing if costs is DISTANT else found, lenient
            found = self._with_pass(found, index, lenient, max(copies, _DENSE_COPIES), *limits)

        codes, gaps = (found.a.codes, found.b.codes), gaps_between(found)
        found = _adding(found, within(*codes, gaps, costs, lines.collision, self.threads))
        found = one_to_one(*folded(found, self.reference, genome))
        return joined(found, costs.extension(lines.collision)).left_aligned()


def _adding(blocks: Blocks, more: Chains) -> Blocks:
    chains = Chains.joined([blocks.chains, more])
    return replace(blocks, chains=chains, primary=np.zeros(len(chains), bool))


def _unaligned(blocks: Blocks) -> Array:
    """Rows `(start, end)` of what no block covers in each record of B."""
    borders = blocks.b.offsets
    starts, ends = merged(*(np.concatenate([borders, side]) for side in blocks.in_b))
    spans = np.column_stack([ends[:-1], starts[1:]])
    return np.asarray(spans[spans[:, 1] - spans[:, 0] >= _SHORTEST])
