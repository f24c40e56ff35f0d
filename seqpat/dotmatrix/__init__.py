"""The dot matrix under a window/stringency filter.

| Step | See |
|---|---|
| From the user's options to a `DotPlot` | `dotplot`, `result` |
| What is compared: strands, frames and masks | `cells`, made of `views` |
| The window and its threshold | `filters`, chosen by `chance` in `choice` |
| Strips of rows, each with its cheapest engine | `plan`, over each `comparison` |
| The engines: every cell, or shared k-mers | `scan`, `lookup` |
| The part that a page shows | `viewport`, whose cells are a `patch` |
| The letters and `windows` of a run, and its gapped alignment | `windows`, `traces` |
| Alignments, where dots would mislead | `aligned`, after `legibility` |
| B's records along A, and a plot for each | `order` and `each`, by `places` |

`_follow` alone defines a dot and a run. The engines only point it at stretches of diagonals.
"""

from seqpat.dotmatrix.dotplot import dotplot
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.result import DotPlot

__all__ = ["DotPlot", "Filter", "dotplot"]
