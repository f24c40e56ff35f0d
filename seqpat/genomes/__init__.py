"""Compare genomes: their blocks, variants and structural differences."""

from seqpat.genomes.compare import compare
from seqpat.genomes.comparison import Comparison

__all__ = ["Comparison", "compare"]
