"""The dot plot in a terminal: A runs to the right and B down."""

from collections.abc import Callable, Iterator

import numpy as np

from seqpat.core import Array, SequenceSet

_MARKS = np.array(list(".\\/X"))
_MOST_COLUMNS, _LONGEST_SYMBOL = 60, 12  # with their spaces, they fill a wide terminal


def _labels(sequences: SequenceSet, cells: int) -> list[str]:
    """The symbols if each has a cell, and otherwise the position of every tenth cell."""
    if cells == len(sequences.codes):
        symbols = sequences.alphabet.tokens(sequences.codes)
        written = sequences.letters().decode().upper() if sequences.spelling else symbols
        return [
            "".join(c if c.isprintable() else " " for c in s[:_LONGEST_SYMBOL]) for s in written
        ]
    _, positions = sequences.locate(np.arange(cells) * len(sequences.codes) // cells)
    return [f"{position + 1}" * (k % 10 == 0) for k, position in enumerate(positions.tolist())]


def format_text(
    a: SequenceSet,
    b: SequenceSet,
    pixels: Callable[[int, int], Array],
    strands: list[str],
    title: str,
) -> Iterator[str]:
    """`\\` is a forward dot, `/` a reverse one and `X` both. Long inputs are scaled down."""
    lengths = len(a.codes), len(b.codes)
    longest = max(*lengths, _MOST_COLUMNS)
    dots = ~np.isnan(pixels(*(-(-n * _MOST_COLUMNS // longest) for n in lengths)))
    across, down = _labels(a, dots.shape[2]), _labels(b, dots.shape[1])
    height, indent = max(map(len, across)), max(map(len, down))
    for row in zip(*(label.rjust(height) for label in across), strict=True):
        yield f"{'':{indent}} {' '.join(row)}".rstrip() + "\n"
    for label, marks in zip(down, _MARKS[dots[0] + 2 * dots[1]], strict=True):
        yield f"{label:>{indent}} {' '.join(marks)}\n"
    key = {"+": "\\ forward", "-": "/ reverse"}
    yield f"{title}: {', '.join(key[strand] for strand in strands)}\n"
