"""From a pile of sequences to findings: select, reduce, cluster, and find what stands out."""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
