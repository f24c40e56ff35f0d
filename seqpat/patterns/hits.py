"""The table that `find` gives, and the text of its rows."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import DNA, Alphabet, Array, Content, Regions, Sequence, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import Intervals
from seqpat.errors import OptionError
from seqpat.io import sequences

_BYTES_PER_SYMBOL = 40  # of matched text, while it is gathered


@dataclass(frozen=True, eq=False, repr=False)
class PatternHits(Regions):
    """What `seqpat.find` returns."""

    alphabet: Alphabet = field(kw_only=True)
    patterns: tuple[str, ...] = field(kw_only=True)
    """The names of all that were sought, by the column `pattern_number`."""

    figure = "logo"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        if "bedgraph" in formats and "score" not in self:
            raise OptionError("bedGraph holds scores, which only a matrix's hits have; write BED")
        return super().contents(formats)


def matched(text: SequenceSet, where: Intervals, reverse: Array, cure: str) -> Array:
    """The text of each interval, spelled as in the input and read on its own strand."""
    alphabet, found = text.alphabet, np.empty(len(reverse), object)
    require_memory(_BYTES_PER_SYMBOL * (where[2] - where[1]).sum(), "the matched text", cure)
    for backwards in (False, True):
        if not len(rows := np.flatnonzero(reverse == backwards)):
            continue
        records, starts, ends = (column[rows] for column in where)
        lengths = ends - starts
        places = ragged_indices(lengths)[1] + np.repeat(starts, lengths)
        if text.circular.any():
            places %= np.repeat(text.lengths[records], lengths)
        places += np.repeat(text.offsets[records], lengths)
        spelling = text.spelling and text.spelling.at(places)
        joined = Sequence(text.codes[places], alphabet, spelling=spelling)
        if backwards:
            joined, rows, lengths = joined.reverse_complement(), rows[::-1], lengths[::-1]
        cuts = pairwise([0, *np.cumsum(lengths).tolist()])
        if alphabet.separator:
            tokens = alphabet.tokens(joined.codes)
            found[rows] = [alphabet.separator.join(tokens[a:b]) for a, b in cuts]
        else:
            letters = str(joined)
            found[rows] = [letters[a:b] for a, b in cuts]
    return found


def as_records_of(regions: Regions, letters: Array) -> SequenceSet:
    """These rows' DNA, each named by its place as a selector would give it."""
    rows = zip(*(regions[key].tolist() for key in Regions.leading), strict=True)
    names = tuple(f"{name}:{start + 1}-{end}" for name, start, end in rows)
    return replace(sequences(dict(enumerate(letters)), alphabet=DNA), names=names)
