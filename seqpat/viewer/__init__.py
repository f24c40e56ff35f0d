"""The live dot plot: the page of `plot.web`, with Python behind it to compute each view.

A `session` answers the page's questions, from `dots` and `lines`. They reach it through a `server`,
or in a notebook through a `widget`.
"""

from seqpat.viewer.view import Viewer, view

__all__ = ["Viewer", "view"]
