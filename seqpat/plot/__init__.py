"""Results as matplotlib figures. The public names are listed in `__init__.pyi`.

Each function takes a result, then `ax`, `title`, `size` (inches) and `dpi`, and returns one Axes:
the caller's own if they were given. A figure of several panels takes the place of those axes.
"""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
