"""Results as matplotlib figures. The public names are listed in `__init__.pyi`."""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
