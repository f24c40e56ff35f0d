"""Multiple alignment, and trees."""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
