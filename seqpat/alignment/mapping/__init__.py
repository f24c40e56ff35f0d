"""Align whole genomes, drafts and long reads with a reference: seed, chain and extend.

`Mapper(reference).map(genome)` gives `Blocks`. `mapper` chooses `seeds` and `scorings` for each
of the `passes`, and `selection` makes the result one-to-one and joins it across long gaps.
"""

from seqpat.alignment.mapping.blocks import LONG_GAP, Blocks
from seqpat.alignment.mapping.mapper import Mapper
from seqpat.alignment.mapping.selection import LONGEST_COPY, with_secondary

__all__ = ["LONGEST_COPY", "LONG_GAP", "Blocks", "Mapper", "with_secondary"]
