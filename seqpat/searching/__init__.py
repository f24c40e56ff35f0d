"""Search a database by sequence, with E-values."""

from seqpat.searching.search import Hits, search

__all__ = ["Hits", "search"]
