"""Search a database by sequence, with E-values."""

from seqpat.searching.search import search

__all__ = ["search"]
