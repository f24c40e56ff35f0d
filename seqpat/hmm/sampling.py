"""Draw states and symbols from a model."""

from collections.abc import Callable

import numpy as np

from seqpat.core import Array
from seqpat.hmm.contexts import Contexts
from seqpat.hmm.parameters import Parameters
from seqpat.hmm.stream import cut


def _running(rows: Array) -> Array:
    """Running sums that end at exactly 1, so that nothing impossible is ever drawn."""
    sums = np.ascontiguousarray(rows.cumsum(axis=-1))
    return sums / sums[..., -1:]  # type: ignore[no-any-return]


def draw(
    parameters: Parameters,
    contexts: Contexts,
    length: int,
    chances: Callable[[tuple[int, int]], Array],
    path: Array,
    codes: Array,
) -> None:
    """Fill the path and the codes with records of this length, from uniform `chances`."""
    from seqpat.hmm._walks import sample

    start, transitions, emissions = parameters
    tables = _running(np.vstack([transitions, start])), _running(emissions), contexts.successors
    cursor = np.array([length, 0, 0])
    for span in cut(slice(0, len(path)), 1 << 18):
        drawn = chances((span.stop - span.start, 2))
        sample(*tables, drawn, length, cursor, path[span], codes[span])
