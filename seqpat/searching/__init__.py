"""Search a database by sequence or by profile, with E-values."""

from seqpat.searching.domains import Domains
from seqpat.searching.hits import Hits
from seqpat.searching.members import IteratedHits
from seqpat.searching.search import search

__all__ = ["Domains", "Hits", "IteratedHits", "search"]
