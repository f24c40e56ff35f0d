"""What a finder is given, and what it gives back.

A *finder* takes a `Batch` and gives a `Table` with a row for each window that may hold a hit:

| Column | |
|---|---|
| `query`, `target` | Record numbers in `batch.queries` and `batch.targets` |
| `start`, `end` | The window in that target, counted from its first symbol |
| `query_start`, `query_end` | Optional: the window in the query. By default, all of it |
| `score` | Optional: the window's best local score, or infinity if it is likely to pass |

Both sets are plain lines over the scoring's alphabet, and may have empty records. Other strands,
reading frames and the repeated beginnings of circles are already records or parts of them, so a
finder compares what it sees, forwards only.

Windows may come in any order, overlap, repeat and hold nothing. They are not joined: a hit is found
whole only if one window holds all of it. Each costs its area in time, a few times over if it holds
hits. All that follows is the same for every finder: exact alignment inside the windows, further
copies, credit, E-values and order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from seqpat.core import Array, Scoring, SequenceSet, Table
from seqpat.stats.karlin import KarlinAltschul

HIT_BYTES = 1000  # a hit's row, its path and its CIGAR
NO_WINDOWS = Table(
    dict.fromkeys(
        ("query", "target", "start", "end", "query_start", "query_end", "score"), np.empty(0, int)
    )
)


@dataclass(frozen=True)
class Chance:
    """What unrelated sequences would score in a database of some size."""

    statistics: KarlinAltschul
    evalue: float
    """The cut-off."""
    readings: int
    """The strands or frames in which each pair is tried."""
    by_length: bool
    """Whether the size counts symbols, since DNA is cut into records anywhere, or else records."""
    size: float = 0

    def _trials(self, n: Any) -> Any:
        """How many pairs with a record of this length the whole search is worth."""
        return self.readings * (self.size / n if self.by_length else self.size)

    def evalues(self, scores: Any, m: Any, n: Any) -> Array:
        """For queries of length m and records of length n."""
        return np.asarray(self.statistics.evalue(scores, m, n, self._trials(n)))

    def least(self, m: Any, n: Any) -> Array:
        """A hit scores more than this, in a record of length n or a longer one."""
        least = self.statistics.least_score(self.evalue, m, n, self._trials(n))
        return np.asarray(np.maximum(least, 0))


@dataclass(frozen=True, eq=False)
class Batch:
    """All the queries and a part of the database. It can be pickled."""

    queries: SequenceSet
    targets: SequenceSet
    scoring: Scoring
    chance: Chance
    """As if the database ended here. E-values can only rise."""
    query_lengths: Array
    target_lengths: Array
    """Those that statistics go by: a circle counts once round, and none is below 1."""
    threads: int | None

    def least(self, query: Array, target: Array) -> Array:
        """A hit of each of these pairs, which broadcast, scores more than this."""
        return self.chance.least(self.query_lengths[query], self.target_lengths[target])

    def passes(self, query: Array, target: Array, scores: Array) -> Array:
        """Whether each score would be reported, taken at face value."""
        lengths = self.query_lengths[query], self.target_lengths[target]
        return (self.chance.evalues(scores, *lengths) <= self.chance.evalue) & (scores > 0)


Finder: TypeAlias = Callable[[Batch], Table]
