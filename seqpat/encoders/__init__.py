"""Pictures as sequences and feature rows, for the same matchers as any other input.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that one encoder
does not pay for another's libraries.
"""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
