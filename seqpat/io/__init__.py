"""Files to and from core values."""

from seqpat.io.reader import read, read_batches
from seqpat.io.writer import write

__all__ = ["read", "read_batches", "write"]
