"""Find pairs through the dot matrix of linear records against themselves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.dotmatrix.chance import chance_threshold, coincidence, pair_scores
from seqpat.dotmatrix.comparison import Comparison
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.plan import StripPlan, make_plan
from seqpat.dotmatrix.views import strand_views
from seqpat.kmers import kmer_length
from seqpat.repeats.pairs.extension import SelfAlignment
from seqpat.repeats.pairs.rows import (
    A_END,
    A_START,
    B_END,
    B_START,
    NO_PAIRS,
    are_close,
    in_order,
    lengths_of,
    require_room,
)

_AFFORDABLE = 0.75  # seconds of one core: near what a sample takes, so cost rises with size
_CHANCE_PAIRS = 0.05  # exact ones of the default length, by chance: the usual one in twenty
_LONG = 400  # close pairs up to this long are found tile by tile, longer ones in the whole matrix
_TILE, _RUNS_A_TILE = 32_000, 20_000  # the most symbols, and chance runs: a short, small task
_ANCHORS_A_TASK = 8192  # enough to spread the cost of each call of the engine
_CHANCE_WINDOWS = 0.2  # in the whole matrix; more than pairs, as one seldom grows long enough
_CHANCES = 1e-6, 0.6  # of identity, kept off 0 and 1, where no length would be significant
_FEW_SYMBOLS = 0.1  # above this chance of identity, as in DNA, chance alignments run far
_SHORT_PAIR = 20  # symbols, which widen the band of close pairs beyond `max_gap`
_END_WINDOWS = 4  # by which extension may still bring two copies closer


def identity_chance(sequences: SequenceSet) -> float:
    """That two symbols are identical, short of certainty."""
    counts = sequences.counts[: sequences.alphabet.known]
    return float(np.clip(coincidence(counts, counts), *_CHANCES))


@dataclass(frozen=True, eq=False)
class PairSearch:
    """What to look for, and where."""

    sequences: SequenceSet
    given: SequenceSet
    """The input, whose size and composition say what chance does. The other may be unrolled."""
    masked: Array | None
    reverses: tuple[bool, ...]
    scoring: Scoring
    stated_length: int | None
    min_identity: float
    max_gap: int | None
    seed: int
    threads: int | None
    sampled: bool = False
    """Whether only a part of the dot matrix is looked at. Never so for exact pairs."""

    @property
    def _cells(self) -> float:
        size = len(self.given.codes)
        band = size / 2 if self.max_gap is None else min(size / 2, self.max_gap + _SHORT_PAIR)
        return max(size * band * len(self.reverses), 1)

    @cached_property
    def _significant_length(self) -> int:
        """The length of a pair that chance would hardly make."""
        chance = identity_chance(self.given)
        length = kmer_length(self._cells, chance, _CHANCE_PAIRS)
        if self.min_identity == 1:
            return length
        roomy = self.scoring.matrix is not None or (chance > _FEW_SYMBOLS and self.max_gap is None)
        return length * (4 if roomy else 2)  # differences and gaps let chance go further

    @property
    def min_length(self) -> int:
        return self.stated_length or self._significant_length

    @cached_property
    def filter(self) -> Filter:
        """A window that chance does not pass, unless the user's own limits are lower than that."""
        alphabet, by_identity = self.sequences.alphabet, self.scoring.matrix is None
        if self.min_identity == 1:
            return Filter(window := min(self.min_length, _LONG), window, Scoring(alphabet))
        halved = by_identity and self.max_gap is None
        window = min(self.min_length, max(self._significant_length // (1 + halved), 2))
        scoring = Scoring(alphabet) if by_identity else self.scoring
        counts = self.given.counts[: alphabet.known]
        windows = [(pair_scores(scoring, counts, counts) * window, self._cells)]
        cut = max(chance_threshold(windows, _CHANCE_WINDOWS), 1)
        if by_identity and window == self.stated_length:
            cut = min(cut, math.ceil(self.min_identity * window - 1e-9))
        return Filter(window, max(cut, 1) / scoring.scale, scoring)

    @cached_property
    def _tiles(self) -> list[tuple[int, int]]:
        """Short pairs abound by chance, so close ones are sought along the main diagonal only."""
        size = len(self.sequences.codes)
        if self.max_gap is None or self.min_length >= _LONG:
            return []
        counts = self.given.counts[: self.given.alphabet.known]
        dots = pair_scores(self.filter.scoring, counts, counts) * self.filter.window
        chance = max(float(dots.at_least(self.filter.cut)), 1e-30)
        side = min(_TILE, math.sqrt(_RUNS_A_TILE / chance))
        side = max(int(side), 2 * self.reach)
        return list(pairwise([*range(0, size, side), size])) if size > 2 * side else []

    @property
    def reach(self) -> int:
        """How far a short, close pair may lie to either side of a place."""
        return 0 if self.max_gap is None else self.max_gap + 2 * _LONG

    @cached_property
    def _whole(self) -> tuple["PairSearch", StripPlan]:
        search = replace(self, stated_length=_LONG) if self._tiles else self
        rule = replace(search, max_gap=None).filter if self._tiles else self.filter
        return search, _plan(search, rule, sampled=self.sampled)

    def affordable(self) -> "PairSearch":
        """This search, or one that samples if the whole matrix would take long."""
        return replace(self, sampled=True) if self._whole[1].cost > _AFFORDABLE else self

    def __str__(self) -> str:
        limits = f"at least {self.min_length:,} long and {100 * self.min_identity:g}% identical"
        return limits + "; sampled, so some may be missing" * self.sampled

    def rows(self) -> Array:
        """All pairs, in no order."""
        held, count = [NO_PAIRS], 0
        for rows in self.batches():
            require_room(count := count + len(rows))
            held.append(rows)
        return np.concatenate(held)

    def batches(self) -> Iterator[Array]:
        """All pairs. Only exact ones without a `max_gap` come in order."""
        yield from _pairs(*self._whole, "finding pairs")
        yield from run_tasks(
            _in_tile, self, self._tiles, threads=self.threads, label="tiles", portable=True
        )


def _plan(search: PairSearch, rule: Filter, *, sampled: bool) -> StripPlan:
    views = strand_views(search.sequences, search.masked, both=True in search.reverses)
    pairs = [Comparison(views[0], views[reverse], rule) for reverse in search.reverses]
    return make_plan(pairs, sampled=sampled, seed=search.seed, threads=search.threads)


def _in_tile(search: PairSearch, tile: tuple[int, int]) -> Array:
    """The short pairs whose first stretch ends in a tile."""
    whole = search.sequences
    low, high = max(tile[0] - search.reach, 0), min(tile[1] + search.reach, len(whole.codes))
    inner = whole.offsets[slice(*np.searchsorted(whole.offsets, (low + 1, high)))]
    offsets = np.concatenate([[low], inner, [high]]) - low
    names = ("",) * (len(inner) + 1)
    sequences = SequenceSet(whole.codes[low:high], offsets, whole.alphabet, names)
    masked = None if search.masked is None else search.masked[low:high]
    part = replace(
        search, sequences=sequences, masked=masked, stated_length=search.min_length, threads=1
    )
    rows = np.concatenate([NO_PAIRS, *_pairs(part, _plan(part, search.filter, sampled=False), "")])
    rows[:, : B_END + 1] += low
    own = (rows[:, A_END] > tile[0]) & (rows[:, A_END] <= tile[1])
    return np.asarray(rows[own & (lengths_of(rows) < _LONG)])


def _on_forward_strand(search: PairSearch, rows: Array, reverse: bool) -> Array:
    """Rows whose B counts along a view, on the forward strand."""
    rows = np.column_stack([rows, np.full(len(rows), reverse)])
    if reverse:
        rows[:, [B_START, B_END]] = len(search.sequences.codes) - rows[:, [B_END, B_START]]
    return rows


def _are_close(search: PairSearch, rows: Array, slack: int = 0) -> Array:
    """On an unrolled circle the gap is known only once the rows are folded, so all may be."""
    lines, gap = search.sequences, search.max_gap
    close = are_close(lines, rows, None if gap is None else gap + slack)
    if gap is not None:
        a, b = lines.records_at(rows[:, [A_START, B_START]]).T
        close |= (a == b) & (lines.lengths > lines.parent_lengths)[a]
    return close


def _pairs(search: PairSearch, plan: StripPlan, label: str) -> Iterator[Array]:
    strips = plan.find_runs(search.threads, label)
    runs: list[list[Array]] = [[] for _ in plan.comparisons]
    held = 0
    for strip in strips:
        exact = [NO_PAIRS]
        for found in strip:
            pair = plan.comparisons[found.comparison]
            a, b, lengths = *found.runs[:, :2].T, found.runs[:, 2] + pair.filter.window - 1
            if search.min_identity < 1:
                runs[found.comparison].append(np.column_stack([a, b, lengths]))
                require_room(held := held + len(a))
                continue
            rows = np.column_stack([a, a + lengths, b, b + lengths, lengths, lengths])
            rows = _on_forward_strand(search, rows[lengths >= search.min_length], pair.b.reverse)
            exact.append(rows[rows[:, A_START] < rows[:, B_START] + pair.b.reverse])
        yield in_order((rows := np.concatenate(exact))[_are_close(search, rows)])
    for pair, parts in zip(plan.comparisons, runs, strict=True):
        if parts:
            yield from _aligned(search, pair, np.concatenate(parts), label and "aligning pairs")


def _aligned(search: PairSearch, pair: Comparison, runs: Array, label: str) -> Iterator[Array]:
    reverse, window = pair.b.reverse, pair.filter.window
    edges = np.flatnonzero(np.diff(np.asarray(search.masked), prepend=False, append=False))
    limits = window, search.min_length, search.min_identity
    aligner = SelfAlignment(search.sequences, edges, reverse, search.scoring, *limits)
    chains = aligner.chains(runs)
    spans = np.stack([chains.starts, chains.ends + 1], -1).reshape(-1, 4)
    spans = _on_forward_strand(search, spans, reverse)
    close = np.flatnonzero(_are_close(search, spans, _END_WINDOWS * window))
    cuts = split_by_cost(np.diff(chains.offsets)[close] + 1, _ANCHORS_A_TASK)
    tasks = [chains.select(close[cut]) for cut in cuts]
    for found in run_tasks(
        SelfAlignment.pairs, aligner, tasks, threads=search.threads, label=label, portable=True
    ):
        rows = _on_forward_strand(search, found, reverse)
        yield rows[_are_close(search, rows)]
