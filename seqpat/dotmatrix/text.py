"""The dot plot in a terminal: A runs to the right and B down."""

from collections.abc import Iterator

import numpy as np

from seqpat.core import SequenceSet
from seqpat.dotmatrix.result import DotPlot

_MARKS = np.array(list(".\\/X"))
_MOST_COLUMNS = 60
_LONGEST_SYMBOL = 12


def _labels(sequences: SequenceSet, cells: int) -> list[str]:
    """The symbols if each has a cell, and otherwise the position of every tenth cell."""
    if cells == len(sequences.codes):
        symbols = sequences.alphabet.tokens(sequences.codes)
        written = sequences.spelling.decode().upper() if sequences.spelling else symbols
        return [
            "".join(c if c.isprintable() else " " for c in s[:_LONGEST_SYMBOL]) for s in written
        ]
    _, positions = sequences.locate(np.arange(cells) * len(sequences.codes) // cells)
    return [f"{position + 1}" * (k % 10 == 0) for k, position in enumerate(positions.tolist())]


def format_text(plot: DotPlot) -> Iterator[str]:
    """`\\` is a forward dot, `/` a reverse one and `X` both. Long inputs are scaled down."""
    lengths = len(plot.a.codes), len(plot.b.codes)
    dots = ~np.isnan(
        plot.pixels(*(-(-n * _MOST_COLUMNS // max(*lengths, _MOST_COLUMNS)) for n in lengths))
    )
    across, down = _labels(plot.a, dots.shape[2]), _labels(plot.b, dots.shape[1])
    height, indent = max(map(len, across)), max(map(len, down))
    for row in zip(*(label.rjust(height) for label in across), strict=True):
        yield f"{'':{indent}} {' '.join(row)}".rstrip() + "\n"
    for label, marks in zip(down, _MARKS[dots[0] + 2 * dots[1]], strict=True):
        yield f"{label:>{indent}} {' '.join(marks)}\n"
    key = {"+": "\\ forward", "-": "/ reverse"}
    yield f"{plot.describe()}: {', '.join(key[strand] for strand in plot.strands)}\n"
