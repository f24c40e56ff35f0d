"""The part of a hit's score that biased composition and tandem repeats do not explain.

As with HMMER's null2, nothing is masked and only hits are corrected. A column's odds are divided by
those that its two symbols' surroundings lead one to expect, so the copies of a repeat count once.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from seqpat.alignment import align_ranges
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Alphabet, Array, Scoring, SequenceSet, Table
from seqpat.core.arrays import frozen
from seqpat.searching.copies import Copies, Found
from seqpat.searching.lines import Lines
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
_NEAR = 8192  # symbols on each side of a hit that stand for the composition of a longer record
_MARGIN = 1024  # and those in which a likeness that it may hide is sought
_WORTH_MORE = 1.25  # another path replaces the highest-scoring one if it has so much more credit
_TASK_COLUMNS = 1 << 19  # a tenth of a second


def _surroundings(lines: Lines, chosen: Array, starts: Array, ends: Array) -> Array:
    """Where in the buffer lies what counts as each hit's record, for its composition."""
    lengths = lines.lengths[chosen]
    ends = np.minimum(ends + _NEAR, lines.sequences.lengths[chosen])
    near = (starts - _NEAR).clip(0), ends
    whole = 0 * lengths, np.minimum(lengths, lines.sequences.lengths[chosen])
    return lines.ranges(chosen, *np.where(lengths > 2 * _NEAR, near, whole))


def _around(copies: Copies, hits: Table) -> Table:
    """A window round each hit."""
    columns: dict[str, Array] = {}
    for side, lines, margin in (("a", copies.a, 2 * _NEAR), ("b", copies.b, _MARGIN)):
        ends = np.minimum(hits[f"{side}_end"] + margin, lines.sequences.lengths[hits[side]])
        columns |= {f"{side}_start": (hits[f"{side}_start"] - margin).clip(0), f"{side}_end": ends}
    return hits.with_columns(**columns)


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

    def _scores(self, copies: Copies, found: Found) -> Array:
        """The credit of each path. That of one whole sequence with its copy is its score."""
        from seqpat.searching._credit import credits

        a, b, hits, paths = copies.a, copies.b, found.hits, found.aligned
        sizes = np.column_stack([a.lengths[hits["a"]], b.lengths[hits["b"]], paths.columns])
        codes, spans = (a.sequences.codes, b.sequences.codes), copies.ranges(hits)
        in_a = _surroundings(a, hits["a"], paths.a_start, paths.a_end)
        records = np.hstack([in_a, _surroundings(b, hits["b"], paths.b_start, paths.b_end)])
        gaps = self._lambda * self.scoring.gap_open, self._lambda * self.scoring.gap_extend
        runs, offsets = frozen(paths.runs), frozen(paths.run_offsets)

        def task(nulls: "tuple[Null, Null]", rows: slice) -> Array:
            some = runs, offsets[rows.start : rows.stop + 1]
            return credits(*nulls, gaps, *codes, records[rows], spans[rows], *some)

        tasks = split_by_cost(paths.columns + _NEAR // 64, _TASK_COLUMNS)
        nats = np.concatenate(list(run_tasks(task, self._nulls, tasks, threads=copies.threads)))
        whole = (sizes == paths.identical[:, None]).all(axis=1)
        return np.minimum(np.where(whole, np.inf, (nats + _FORGIVEN) / self._lambda), paths.score)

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
            own = queries.codes[span := slice(*queries.offsets[k : k + 2])]
            expected = expected_odds(self._nulls[0], own, own, own.astype(np.int32))
            nats = self._lambda * self.scoring.unscaled(self.scoring.pairs(own, own))
            codes[span][np.log(expected) > _MASKED * nats] = alphabet.known
        return replace(queries, codes=codes, alphabet=alphabet, spelling=None), scoring

    def of(self, copies: Copies, found: Found) -> Found:
        """The hits to report, with their `credit`, and as `face` the score that they were found by.

        A repeat may outscore a true likeness that overlaps it. So round a hit that loses much, the
        search is made again with the probe's repeats masked, and those spans aligned without it.
        """
        scores = self._scores(copies, found)
        found = Found(found.rows.with_columns(credit=scores), found.aligned)
        if not (weak := found.aligned.score > _WORTH_MORE * scores).any():
            return found
        windows = _around(copies, found.hits[weak])
        least = np.maximum(windows["least"], _WORTH_MORE * scores[weak])
        probes, scoring = self._masked(copies.a.sequences, windows["a"])
        masked = replace(copies, a=replace(copies.a, sequences=probes), scoring=scoring)
        rows, spans = places = masked.in_windows(windows.with_columns(least=least))
        if not len(rows):
            return found
        codes = copies.a.sequences.codes, copies.b.sequences.codes
        paths = align_ranges(
            *codes, copies.ranges(places.hits), self.scoring, threads=copies.threads
        )
        paths = paths.spanning((spans.a_start, spans.a_end), (spans.b_start, spans.b_end))
        gained = self._scores(copies, Found(rows, paths))
        rivals = Found(rows.with_columns(credit=gained, face=spans.score), paths)
        worth = np.append(_WORTH_MORE * scores, gained)
        both = Found.joined([found, rivals])
        order = np.lexsort((both.aligned.b_end, both.rows["b"], both.rows["a"], -worth))
        return copies.apart(both, order)
