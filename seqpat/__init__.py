"""Dot plots and pattern matching for DNA, protein and any other stream of symbols.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

from seqpat.lazy import attach

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = attach(__name__, __file__)
