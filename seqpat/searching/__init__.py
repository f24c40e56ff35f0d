"""Search a database by sequence, with E-values."""

from seqpat.searching.hits import Hits
from seqpat.searching.search import search

__all__ = ["Hits", "search"]
