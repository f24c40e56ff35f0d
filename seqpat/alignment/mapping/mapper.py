"""Which seeds to try, pass by pass, so that no input needs a preset.

1. A sparse sample of k-mers that are rare in the reference. Repeats cost nothing here: the band
   crosses them between anchors.
2. For what is left of B, the same sample with its common k-mers.
3. If much is still left, as between species, weak seeds with similar flanks.
4. Between neighbouring alignments, every k-mer of a length that suits the gap.
5. Once they are one-to-one, the first two again, between long stretches that are left over.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.extension import Extension
from seqpat.alignment.mapping.blocks import Blocks
from seqpat.alignment.mapping.circles import as_lines, folded
from seqpat.alignment.mapping.leftovers import left_by, second_places
from seqpat.alignment.mapping.passes import NO_CHAINS, Pass, against_all, within
from seqpat.alignment.mapping.scorings import CLOSE, DISTANT, NOISY, Costs, suited_to
from seqpat.alignment.mapping.seeds import COMMON, Reference
from seqpat.alignment.mapping.selection import gaps_between, joined, one_to_one
from seqpat.core import Array, SequenceSet
from seqpat.kmers import SampledIndex

_RARE = 4  # copies of a k-mer in the reference
_CHANCES = 0.01  # of one alignment by chance between two genomes
_TRIALS, _TRIAL_BASES = 24, 2000  # stretches that pick the scoring: a millisecond's work
_MUCH_LEFT = 0.15  # of B; strains of one species mostly differ by less
_SMALL = 1e10  # cells, for which the third pass takes no time worth saving
_DIVERGED = 0.85  # identity beside a gap, that marks an island of another ancestry
_ROUNDS = 32  # of seeking second places: each settles one more of a set of identical copies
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
        spans = left_by(found.b, found.in_b) if spans is None else spans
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

    def _seeded(self, genome: SequenceSet, costs: Costs, copies: int) -> Blocks:
        """What the first two passes find."""
        found = self._nothing(genome)
        for most in (_RARE * copies, max(COMMON, 2 * _RARE * copies)):
            found = self._with_pass(found, self._lines.sparse, costs, copies, most)
        return found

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
            found = self._seeded(nothing.b, costs, copies)

        left = int(np.diff(left_by(found.b, found.in_b)).sum())
        wanted = left > (0 if small else _MUCH_LEFT * size)
        if wanted and (dense := lines.dense(left, spaced=lenient is DISTANT)):
            index, *limits = dense
            if left > size / 2 and costs is DISTANT:
                found = nothing  # the little that was found has no better claim than the rest
            costs = lenient if left > size / 2 else costs
            found = self._with_pass(found, index, lenient, max(copies, _DENSE_COPIES), *limits)

        codes, (gaps, beside) = (found.a.codes, found.b.codes), gaps_between(found)
        for own, rows in ((costs, beside >= _DIVERGED), (lenient, beside < _DIVERGED)):
            found = _adding(found, within(*codes, gaps[rows], own, lines.collision, self.threads))
        chosen = self._chosen(
            *folded(found, self.reference, genome), costs, _ROUNDS * (copies == 1)
        )
        return joined(chosen, costs.extension(lines.collision)).left_aligned()

    def _chosen(self, found: Blocks, wrapped: Array, costs: Costs, rounds: int) -> Blocks:
        """`one_to_one`, and again with the second places of the losers, while that adds to it."""
        chosen = one_to_one(found, wrapped)
        for _ in range(rounds):
            more = second_places(chosen, lambda a, b: Mapper(a, self.threads)._seeded(b, costs, 1))
            if not len(more):
                break
            found, wrapped = _adding(found, more), np.pad(wrapped, (0, len(more)))
            before, chosen = chosen, one_to_one(found, wrapped)
            if chosen.chains.pairs @ chosen.primary <= before.chains.pairs @ before.primary:
                break
        return chosen


def _adding(blocks: Blocks, more: Chains) -> Blocks:
    chains = Chains.joined([blocks.chains, more])
    return replace(blocks, chains=chains, primary=np.zeros(len(chains), bool))
