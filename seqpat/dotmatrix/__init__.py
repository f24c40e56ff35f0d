"""The dot matrix under a window/stringency filter.

`_follow` alone defines a dot and a run. The engines only point it at stretches of diagonals:
`_scan` by looking at every cell, and `_seeds` by looking up shared words.
"""

from seqpat.dotmatrix.api import dotplot
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.result import DotPlot

__all__ = ["DotPlot", "Filter", "dotplot"]
