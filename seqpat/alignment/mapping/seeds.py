"""The seeds that suit a reference of a given size and composition."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from seqpat.core import DNA, SequenceSet
from seqpat.kmers import SampledIndex, Seed, distinctive_length, kmer_length
from seqpat.stats.distribution import Distribution

COMMON = 64  # copies of a seed in the reference, past which it is never used

_SPARSEST = 64  # one k-mer in so many: some twenty anchors in 100 kb at 80% identity
_SHORTEST = 8
_SPACED = "##@##-##@#-#@##-##@##-###"
"""Every third base of a gene changes most, and by transitions, but the pattern must not repeat."""
_DENSE_ENTRIES = 1 << 24  # 128 MB
_DENSE_HITS, _DENSE_HITS_A_BASE = 3e8, 50
"""What chance may bring to the screen: in all, which is a few seconds, and for each base of B."""
_EXTENSIONS, _EXTENSIONS_A_BASE = 5000, 1 / 40  # that chance may bring past the screen
_FLANKS = 64


def _spaced(k: int) -> str:
    """The start of the pattern that chance matches no more often than a k-mer."""
    weights = np.cumsum([{"#": 1, "@": 0.5, "-": 0}[letter] for letter in _SPACED])
    return _SPACED[: weights.searchsorted(k) + 1]


@dataclass(frozen=True, eq=False)
class Reference:
    """Linear DNA with its indexes, each built when first needed."""

    sequences: SequenceSet
    threads: int | None
    _dense: dict[str, SampledIndex] = field(default_factory=dict)

    @cached_property
    def _shares(self) -> tuple[float, float]:
        """Of A and of C on either strand, from a few thousand bases."""
        codes = self.sequences.codes
        counts = np.bincount(codes[:: len(codes) >> 13 | 1], minlength=4)[:4] + 50
        weak, strong = ((counts + counts[::-1]) / counts.sum() / 2)[:2].tolist()
        return weak, strong

    @property
    def collision(self) -> float:
        """The chance that two bases are the same."""
        return 2 * sum(share**2 for share in self._shares)

    @property
    def _sample(self) -> int:
        return int(np.clip(len(self.sequences.codes) ** (1 / 3) / 14, 1, _SPARSEST))

    @cached_property
    def sparse(self) -> SampledIndex:
        """A sample of k-mers that chance seldom matches."""
        k = max(distinctive_length(DNA, len(self.sequences.codes)), _SHORTEST)
        return SampledIndex.of(self.sequences, Seed.of("#" * k, self._sample), threads=self.threads)

    def dense(self, bases: int, *, spaced: bool) -> tuple[SampledIndex, int, int] | None:
        """The weakest seeds that a search of so many bases can afford, unless those are no better.

        With them come the `most` and the `alike` for their hits.
        """
        size = len(self.sequences.codes)
        if (sample := -(-size // _DENSE_ENTRIES)) > self._sample:
            return None
        affordable = min(_DENSE_HITS_A_BASE, max(_DENSE_HITS / bases, 1))
        k = max(kmer_length(2 * size / sample, self.collision, affordable), _SHORTEST)
        if (pattern := _spaced(k) if spaced else "#" * k) not in self._dense:
            seed = Seed.of(pattern, sample)
            self._dense[pattern] = SampledIndex.of(self.sequences, seed, threads=self.threads)
        usual = size * self.collision**k
        passing = (_EXTENSIONS + _EXTENSIONS_A_BASE * bases) / (2 * bases * usual / sample)
        transition = 4 * self._shares[0] * self._shares[1]
        pair = np.array([1 - self.collision - transition, transition, self.collision])
        flanks = Distribution(0, 1, pair) * _FLANKS
        alike = int(flanks.scores[flanks.tail <= passing][0]) if passing < 1 else 0
        return self._dense[pattern], int(COMMON + 8 * usual), alike
