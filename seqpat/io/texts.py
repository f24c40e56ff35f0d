"""Texts whose symbols fold or drop some of them, as a set that remembers what stood there."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.alphabet import Unit
from seqpat.core.arrays import frozen, offsets_of
from seqpat.core.traces import Trace

ANY_NAME = "<name>"
"""The symbol of every identifier, where those are ignored."""


class Cut(NamedTuple):
    """A text, and its symbols as they are spelled there."""

    text: str
    spans: Array
    pieces: list[str]
    which: Array | slice = slice(None)
    """The piece of each symbol, if they are not simply one for each."""
    are_names: Array | None = None
    """Which of them are identifiers, if those are to be ignored."""


def _lines(text: str, starts: Array) -> Array:
    breaks = np.frombuffer(text.encode("ascii", "replace"), np.uint8) == ord("\n")
    firsts = starts.searchsorted(np.flatnonzero(breaks), "right")
    counts = np.diff(firsts, prepend=0, append=len(starts))
    return np.arange(1, len(counts) + 1, dtype=np.uint32).repeat(counts)


def gathered(
    cuts: Iterable[tuple[str, Cut]], fold: Callable[[str], str], unit: Unit
) -> SequenceSet:
    """A record for each named text. Each spelling is folded only once."""
    numbers: defaultdict[str, int] = defaultdict(count(1).__next__)
    rows, traces = [np.empty(0, np.uint32)], {}
    for name, (text, spans, pieces, which, are_names) in cuts:
        row = np.fromiter(map(numbers.__getitem__, pieces), np.uint32, len(pieces))[which]
        names = None if are_names is None else row * are_names
        traces[name] = Trace(_lines(text, spans[:, 0]), text=text, spans=spans, names=names)
        rows.append(row if are_names is None else row * ~are_names)
    spellings = np.concatenate(rows)
    used = np.flatnonzero(np.bincount(spellings)).tolist()
    spelled = ["", *numbers]
    folded = [fold(spelled[k]) if k else ANY_NAME for k in used]
    alphabet = Alphabet(sorted(set(folded)), unit=unit)
    codes = np.zeros(len(spelled), alphabet.dtype)
    codes[used] = alphabet.encode(folded)
    offsets = offsets_of([len(row) for row in rows[1:]])
    return SequenceSet(frozen(codes[spellings]), offsets, alphabet, tuple(traces), traces=traces)
