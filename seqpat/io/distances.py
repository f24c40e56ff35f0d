"""Distance matrices as text: TSV with names down and across, and PHYLIP."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from seqpat.core import Array
from seqpat.errors import DataError
from seqpat.io.table_writers import quoted

_VALUES = 1 << 18
_TREE_SIGNS = str.maketrans(dict.fromkeys("():;,[]'", "_"))


def _lines(labels: list[str], matrix: Array, joint: str, form: str) -> Iterator[str]:
    """Distances repeat a great deal, so each distinct one of a block is formatted once."""
    step = max(1, _VALUES // max(1, matrix.shape[1]))
    for top in range(0, len(matrix), step):
        block = matrix[top : top + step]
        values, which = np.unique(block, return_inverse=True)
        cells = np.array([form % value for value in values.tolist()], object)
        rows = zip(
            labels[top : top + step], cells[which.reshape(block.shape)].tolist(), strict=True
        )
        yield "".join(f"{label}{joint}{joint.join(row)}\n" for label, row in rows)


def format_matrix(matrix: Array, rows: Sequence[str], columns: Sequence[str]) -> Iterator[str]:
    """TSV, headed by `name` and the columns' names."""
    yield "\t".join(["name", *map(quoted, columns)]) + "\n"
    yield from _lines(list(map(quoted, rows)), matrix, "\t", "%.10g")


def format_phylip(matrix: Array, names: Sequence[str]) -> Iterator[str]:
    """The square layout. Names are padded to ten characters and never cut.

    Spaces, and the signs that would break a tree's Newick text, become underscores.
    """
    labels = ["_".join(name.translate(_TREE_SIGNS).split()) or "_" for name in names]
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise DataError(f"PHYLIP needs distinct names, but {repeated[0]!r} repeats; rename them")
    if np.isnan(matrix.sum()):
        pair = " and ".join(repr(names[k]) for k in np.argwhere(np.isnan(matrix))[0])
        raise DataError(f"PHYLIP needs every distance, but {pair} have none; leave one out")
    yield f"{len(labels):5}\n"
    yield from _lines([label.ljust(10) for label in labels], matrix, " ", "%.8f")
