"""The part of a hit's score that biased composition and tandem repeats do not explain.

As with HMMER's null2, nothing is masked and only hits are corrected. A column's odds are divided by
those that its two symbols' surroundings lead one to expect, so the copies of a repeat count once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from seqpat.alignment import Aligned, align_pairs, align_ranges, score_pairs
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Alphabet, Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.circles import unrolled
from seqpat.stats.karlin import pair_scores, ungapped_lambda

if TYPE_CHECKING:
    from seqpat.searching._credit import Null

_PERIOD_DECAY = 0.93  # each period is so much rarer than the one before
_SHORT_PERIODS = 16  # these are also seen looking ahead, so that not even the first copy counts
_WEAK_PERIODS = 21  # three heptads; a leucine-rich repeat or a zinc finger is longer
_NEARNESS_DECAY = 1 - 1 / 16  # the local composition is of about 16 symbols on each side
_PRIOR = 16.0  # symbols; a larger alphabet takes as many as it has common ones
_FORGIVEN = 0.4  # nats: about what chance alone takes from a hit of shuffled proteins
_MASKED = 1 / 3  # a symbol is masked if its surroundings explain this share of its own score
_MARGIN = 256  # symbols from a circle's other end, in which its cut is forgotten
_WORTH_MORE = 1.25  # another path replaces the highest-scoring one if it has so much more credit
_TASK_COLUMNS = 1 << 19  # a tenth of a second

Pairs: TypeAlias = Array
"""Two rows: the records of a, and those of b."""


def _in_buffers(
    a: SequenceSet, b: SequenceSet, pairs: Pairs, found: Aligned
) -> tuple[tuple[Array, Array], Array, Array]:
    """Buffers with circles unrolled, and in them the paths' spans and a lap of each record."""
    x, y = unrolled(a, found.columns.max()), unrolled(b, found.columns.max())
    starts = np.column_stack([x.offsets[pairs[0]], y.offsets[pairs[1]]]).repeat(2, axis=1)
    spans = starts + np.column_stack([found.a_start, found.a_end, found.b_start, found.b_end])
    starts[:, 1::2] += np.column_stack([a.lengths[pairs[0]], b.lengths[pairs[1]]])
    return (x.codes, y.codes), spans, starts


@dataclass(frozen=True, eq=False)
class Credit:
    scoring: Scoring
    shares: Array
    """The usual composition."""

    @cached_property
    def _lambda(self) -> float:
        return ungapped_lambda(*pair_scores(self.scoring, self.shares))

    @cached_property
    def _nulls(self) -> "tuple[Null, Null]":
        from seqpat.searching._credit import MOST_ALIKE, PERIODS, Null

        scoring, shares = self.scoring, frozen(self.shares)
        ahead = np.repeat([False, True], PERIODS)
        distances = np.append(np.arange(PERIODS, 0, -1), np.arange(1, PERIODS + 1))
        periods = _PERIOD_DECAY ** (distances - 1) * (1 - _PERIOD_DECAY)
        periods[ahead & (distances > _SHORT_PERIODS)] = 0
        lanes = np.array(
            [_NEARNESS_DECAY ** (distances - 1), distances <= _WEAK_PERIODS, periods], "f4"
        )
        odds = np.empty((0, 0)) if scoring.matrix is None else np.exp(self._lambda * scoring.matrix)
        match, mismatch = np.exp(self._lambda * np.array([scoring.match, scoring.mismatch]))
        scores, chances = pair_scores(scoring, shares)
        capped = np.minimum(np.exp(self._lambda * scores), MOST_ALIKE)
        alike = float(chances @ capped), float(np.cov(capped, aweights=chances, ddof=0)) ** 0.5
        prior = max(_PRIOR, 1 / float(shares @ shares))
        of_b = Null(odds, match, mismatch, scoring.alphabet.known, shares, prior, alike, *lanes)
        return of_b._replace(odds=odds.T.copy()), of_b

    def _scores(
        self, a: SequenceSet, b: SequenceSet, pairs: Pairs, found: Aligned, threads: int | None
    ) -> Array:
        """The credit of each path. That of one whole sequence with its copy is its score."""
        from seqpat.searching._credit import credits

        sizes = np.column_stack([a.lengths[pairs[0]], b.lengths[pairs[1]], found.columns])
        codes, spans, records = _in_buffers(a, b, pairs, found)
        gaps = self._lambda * self.scoring.gap_open, self._lambda * self.scoring.gap_extend
        runs, offsets = frozen(found.runs), frozen(found.run_offsets)

        def task(nulls: "tuple[Null, Null]", rows: slice) -> Array:
            paths = runs, offsets[rows.start : rows.stop + 1]
            return credits(*nulls, gaps, *codes, records[rows], spans[rows], *paths)

        tasks = split_by_cost(found.columns, _TASK_COLUMNS)
        nats = np.concatenate(list(run_tasks(task, self._nulls, tasks, threads=threads)))
        copies = (sizes == found.identical[:, None]).all(axis=1)
        return np.minimum(np.where(copies, np.inf, (nats + _FORGIVEN) / self._lambda), found.score)

    def _masked(self, queries: SequenceSet, chosen: Array) -> tuple[SequenceSet, Scoring]:
        """With the unknown symbol for the low complexity of these, and a scoring that has one."""
        from seqpat.searching._credit import expected_odds

        scoring, alphabet = self.scoring, self.scoring.alphabet
        if alphabet.unknown is None:
            known, matrix = alphabet.known, scoring.matrix
            alphabet = Alphabet(map(str, range(known)), unit="values", unknown="?")
            matrix = None if matrix is None else np.pad(matrix[:known, :known], (0, 1), "minimum")
            scoring = replace(scoring, alphabet=alphabet, matrix=matrix)
        codes = queries.codes.astype(alphabet.dtype)
        for k in np.unique(chosen).tolist():
            span, margin = slice(*queries.offsets[k : k + 2]), _MARGIN * queries.circular[k]
            own = queries.codes[span]
            line = frozen(np.pad(own, margin, "wrap"))
            expected = expected_odds(self._nulls[0], own, line, line.astype(np.int32))
            nats = self._lambda * self.scoring.unscaled(self.scoring.pairs(own, own))
            codes[span][np.log(expected[margin:][: len(own)]) > _MASKED * nats] = alphabet.known
        return replace(queries, codes=codes, alphabet=alphabet, spelling=None), scoring

    def of(
        self,
        queries: SequenceSet,
        targets: SequenceSet,
        pairs: Pairs,
        found: Aligned,
        passes: Callable[[Array, Array], Array],
        threads: int | None,
    ) -> tuple[Aligned, Array]:
        """The paths to report, and their credits. `passes(rows, scores)` tells which would count.

        A repeat may outscore a true likeness elsewhere in the pair. So a path that loses much is
        sought again with the query's repeats masked, and that span aligned without the mask.
        """
        scores = self._scores(queries, targets, pairs, found, threads)
        if not len(rows := np.flatnonzero(found.score > _WORTH_MORE * scores)):
            return found, scores
        masked, scoring = self._masked(queries, pairs[0, rows])
        bounds = score_pairs(
            masked, targets, (*pairs[:, rows],), scoring, mode="local", threads=threads
        )
        if not len(rows := rows[(bounds > _WORTH_MORE * scores[rows]) & passes(rows, bounds)]):
            return found, scores
        pairs = pairs[:, rows]
        places = align_pairs(masked, targets, (*pairs,), scoring, mode="local", threads=threads)
        codes, spans, _ = _in_buffers(queries, targets, pairs, places)
        others = align_ranges(*codes, spans, self.scoring, threads=threads)
        others = others.spanning((places.a_start, places.a_end), (places.b_start, places.b_end))
        gained = self._scores(queries, targets, pairs, others, threads)
        (better,) = np.nonzero(gained > _WORTH_MORE * scores[rows])
        scores[rows[better]] = gained[better]
        return found.with_rows(rows[better], others.take(better)), scores
