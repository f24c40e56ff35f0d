"""Align whole genomes, drafts and long reads with a reference: seed, chain and extend.

`Mapper(reference).map(genome)` gives `Blocks`. `mapper` chooses the seeds of each pass, `passes`
runs one, `selection` makes the result one-to-one and joins it across long gaps.
"""

from seqpat.alignment.mapping.blocks import LONG_GAP, Blocks
from seqpat.alignment.mapping.mapper import Mapper

__all__ = ["LONG_GAP", "Blocks", "Mapper"]
