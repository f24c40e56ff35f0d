"""Files to and from core values."""

from seqpat.io.annotations import read_regions
from seqpat.io.pairs import read_matches
from seqpat.io.reader import read, read_batches
from seqpat.io.writer import write

__all__ = ["read", "read_batches", "read_matches", "read_regions", "write"]
