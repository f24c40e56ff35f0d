"""Cut a sequence where its composition changes.

Small blocks are merged from the bottom up for as long as chance could explain the difference
between neighbours. Each cut that is left then moves to its best position, and is tried again.
Unlike splitting from the top, this finds a short segment inside a long one. A circle is turned
after each pass to begin at its strongest cut, so that the cut it began at is tried like any other.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from seqpat.compute import public_call, require_memory, run_tasks
from seqpat.core import DNA, Alphabet, Array, Regions, SequenceLike, SequenceSet
from seqpat.core.arrays import count_codes
from seqpat.core.intervals import line_columns, on_records, regions_on
from seqpat.core.levels import are_levels
from seqpat.core.options import at_least, refuse, require_probability
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.kmers import KmerTrack, kmer_track
from seqpat.mining.circles import at_least_rotations, circles_of, turn, turned_back
from seqpat.mining.composition import enriched_kmers, require_definite
from seqpat.mining.excursions import MOST_STATES, improbability

_KINDS = 256  # of k-mers; the rarer ones count as one
_CELLS = 1 << 19  # of the first table, blocks by k-mers; blocks grow to keep it so small
_BYTES_PER_CELL = 60  # with the copies that a round of merging makes
_SMALLEST_BLOCK, _USUAL_BLOCK, _USUAL_BLOCKS = 4, 32, 1000  # less input gets smaller blocks
_LARGEST_PROBE, _MOST_PROBES = 250, 1000  # the neighbouring stretches that show if there are runs
_CALM = 0.8  # their share that is used; the rest may lie across real changes
_SHARP = 0.02  # nats a symbol; a fainter change is near normal, so the raised bar holds for it
_PASSES = 3  # of merging and moving
_STEP = 1 << 20  # positions counted in one task, and the farthest that a cut moves


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segments(Regions):
    """A row for each segment."""

    sequences: SequenceSet

    figure = "segmentation"


@public_call
def segment(
    sequences: SequenceLike,
    *,
    segments: int | None = None,
    significance: float = 0.01,
    min_length: int = 1,
    word: int = 1,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Segments:
    """Segments that cover each record, with the `score` in bits of the cut before each, and the
    `words` in excess there. DNA has `gc` too. `segments` fixes their number, over all records.
    Measurements are cut at the steps in their level or spread, and have a `mean` and an `sd`.

    >>> found = segment("AT" * 200 + "GC" * 100)
    >>> found["start"].tolist(), found["end"].tolist()
    ([0, 400], [400, 600])
    """
    require_probability(significance=significance)
    at_least(1, segments=segments, min_length=min_length)
    (records,) = as_sets(sequences, alphabet=alphabet)
    require_definite(records)
    size, fixed = len(records.codes), np.unique(records.offsets)
    if segments is not None and not len(fixed) - 1 <= segments <= size // min_length:
        limits = f"from {len(fixed) - 1:,} (one a record) to {max(size // min_length, 1):,}"
        raise DataError(f"this input can be cut into {limits} segments, not {segments:,}")
    if are_levels(records.alphabet):
        from seqpat.mining.steps import level_segments

        refuse("is for symbols; pass `levels=0` to have them", word=word != 1)
        return _segments(records, level_segments(records, segments, significance, min_length))
    turned, origins = at_least_rotations(records)
    kmers = kmer_track(turned, word)
    kinds = min(len(kmers.counts), _KINDS)
    block = max(_SMALLEST_BLOCK, size * kinds // _CELLS, min(size // _USUAL_BLOCKS, _USUAL_BLOCK))
    block = min(block, max(1, size // (4 * (segments or 1))))
    edges = np.union1d(fixed, np.arange(0, size, block))
    require_memory(_BYTES_PER_CELL * len(edges) * kinds, "segmenting", "take fewer records")
    least = math.inf if segments else _least_gain(kmers, significance, seed)
    for again in range(_PASSES + 1):
        if again:
            edges, starts = _turned(records, kmers, edges, threads)
            origins += starts
            edges = _moved(kmers, edges, _tallies(kmers, edges, threads), fixed, min_length)
        # At first a circle may spend a segment on its origin, which is no cut.
        wanted = segments + (0 if again else len(circles_of(records))) if segments else 0
        edges = _merged(edges, _tallies(kmers, edges, threads), fixed, least, wanted, min_length)
    counts = _tallies(kmers, edges, threads)
    while not segments and len(idle := _excursions(kmers, edges, counts, fixed, significance)):
        edges = np.delete(edges, idle)
        edges = _merged(edges, _tallies(kmers, edges, threads), fixed, least, 0, min_length)
        counts = _tallies(kmers, edges, threads)
    return _describe(records, kmers, edges, counts, origins)


def _kinds(kmers: KmerTrack) -> Array:
    """The column that each k-mer counts in. No k-mer at all has the last."""
    count = len(kmers.counts)
    return np.append(np.arange(count).clip(max=_KINDS - 1), min(count, _KINDS))


def _tally_step(shared: tuple[Array, Array, Array], start: int) -> tuple[slice, Array]:
    """The rows that one step's positions fall in, and their counts there."""
    numbers, kinds, edges = shared
    end, width = min(start + _STEP, edges[-1]), kinds[-1] + 1
    first, last = edges.searchsorted(start, "right") - 1, edges.searchsorted(end)
    sizes = np.diff(edges[first : last + 1].clip(start, end))
    cells = (np.arange(len(sizes)) * width).repeat(sizes) + kinds[numbers[start:end]]
    return slice(first, last), np.bincount(cells, minlength=len(sizes) * width).reshape(-1, width)


def _tallies(kmers: KmerTrack, edges: Array, threads: int | None = 1) -> Array:
    """A row of counts for each stretch between two edges."""
    kinds, steps = _kinds(kmers), range(0, edges[-1], _STEP)
    counts = np.zeros((len(edges) - 1, kinds[-1] + 1))
    for rows, part in run_tasks(_tally_step, (kmers.numbers, kinds, edges), steps, threads=threads):
        counts[rows] += part
    return counts[:, :-1]


def _fit(counts: Array) -> Array:
    """The log-likelihood of each row under its own composition."""
    totals = counts.sum(axis=1)
    return np.asarray(
        (counts * np.log(counts.clip(1))).sum(axis=1) - totals * np.log(totals.clip(1))
    )


def _gains(counts: Array) -> Array:
    """What the cut between each two rows adds to the log-likelihood."""
    fits = _fit(counts)
    return np.asarray(fits[:-1] + fits[1:] - _fit(counts[:-1] + counts[1:])).round(6)


def _bar(kmers: KmerTrack, kinds: int, significance: float) -> float:
    """The gain that independent k-mers, of at most so many kinds, reach anywhere so seldom."""
    from scipy.special import chdtri

    freedom = max(min(len(kmers.counts), kinds) - 1, 1)
    # With a few of each k-mer in a stretch, the ratio runs up to a sixth above its chi-square.
    return float(chdtri(freedom, significance / len(kmers.numbers)) + freedom / 6) / 2


def _least_gain(kmers: KmerTrack, significance: float, seed: int) -> float:
    """What a cut must gain for chance to place none, anywhere, at this significance.

    Symbols that come in runs make neighbouring blocks differ more than shuffled ones do, though
    nothing changes. The bar is raised by that ratio.
    """
    size = len(kmers.numbers)
    probe = min(max(size // 40, 1), _LARGEST_PROBE)
    starts = np.linspace(0, size - 2 * probe, min(size // probe - 1, _MOST_PROBES)).astype(int)
    pairs = kmers.numbers[starts[:, None] + np.arange(2 * probe)]
    shuffled = np.random.default_rng(seed).permuted(pairs, axis=1)
    ratios = _variation(kmers, pairs) / _variation(kmers, shuffled) if len(starts) else np.ones(1)
    return float(_bar(kmers, _KINDS, significance) * max(1, ratios[0], ratios.mean()))


def _variation(kmers: KmerTrack, pairs: Array) -> Array:
    """How much the halves of these rows differ: in all, and in the direction where it is most."""
    edges = np.arange(0, pairs.size + 1, pairs.shape[1] // 2)
    # Anscombe's root gives every count about the same variance.
    roots = np.sqrt(_tallies(replace(kmers, numbers=pairs.ravel()), edges) + 0.375)
    steps = roots[::2] - roots[1::2]
    calm = steps[np.argsort((steps**2).sum(axis=1))[: math.ceil(_CALM * len(steps))]]
    variances = np.linalg.eigvalsh(calm.T @ calm)
    return np.array([variances.sum() + 1, variances[-1] + 1])


def _merged(
    edges: Array, counts: Array, fixed: Array, least: float, wanted: int, shortest: int
) -> Array:
    """Remove, round by round, the weakest of the cuts that are weaker than both neighbours."""
    while len(counts) > max(wanted, 1):
        gains, short = _gains(counts), np.diff(edges) < shortest
        gains = np.where(short[:-1] | short[1:], -1 / (1 + gains), gains)
        gains[np.isin(edges[1:-1], fixed)] = np.inf
        if not (weak := int((gains < least).sum())):
            break
        # Among equal gains every other cut goes first, or a run of them would lose one a round.
        ranks = np.empty(len(gains))
        ranks[np.lexsort((np.arange(len(gains)) % 2, gains))] = np.arange(len(gains))
        padded = np.pad(ranks, 1, constant_values=np.inf)
        quota = max(1, min(weak, len(counts) - wanted) // 2)
        gone = (ranks < padded[:-2]) & (ranks < padded[2:]) & (ranks < quota)
        kept = np.flatnonzero(np.append(True, ~gone))
        edges, counts = np.append(edges[kept], edges[-1]), np.add.reduceat(counts, kept)
    return edges


def _moved(kmers: KmerTrack, edges: Array, counts: Array, fixed: Array, shortest: int) -> Array:
    """Each cut at the position where the compositions on its two sides fit best."""
    kinds, edges = _kinds(kmers), edges.copy()
    logs = np.log((counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True))
    for k in np.flatnonzero(~np.isin(edges, fixed)).tolist():
        low = max(edges[k - 1] + shortest, edges[k] - _STEP)
        high = min(edges[k + 1] - shortest, edges[k] + _STEP)
        if low < high:
            gains = np.append(logs[k - 1] - logs[k], 0)[kinds][kmers.numbers[low:high]]
            edges[k] = low + np.append(0, np.cumsum(gains)).argmax()
    return edges


def _excursions(
    kmers: KmerTrack, edges: Array, counts: Array, fixed: Array, significance: float
) -> Array:
    """Which edges, no two of them neighbours, only bound an excursion of their longer side."""
    bar, kinds, idle = _bar(kmers, MOST_STATES, significance), _kinds(kmers), [-1]
    sizes = counts.sum(axis=1)
    sharp = _gains(counts) > _SHARP * np.minimum(sizes[:-1], sizes[1:])
    for k in (np.flatnonzero(sharp & ~np.isin(edges[1:-1], fixed)) + 1).tolist():
        sides = (kinds[kmers.numbers[a:b]] for a, b in pairwise(edges[k - 1 : k + 2]))
        known = sorted((side[side < kinds[-1]] for side in sides), key=len)
        if idle[-1] < k - 1 and improbability(*known) < bar:
            idle.append(k)
    return np.array(idle[1:], np.int64)


def _turned(
    records: SequenceSet, kmers: KmerTrack, edges: Array, threads: int | None
) -> tuple[Array, Array]:
    """Turn each circle's k-mers to begin at its strongest cut. Gives the edges, and how far."""
    starts, edges = np.zeros(len(records), np.int64), edges.copy()
    if circles := circles_of(records):
        gains = _gains(_tallies(kmers, edges, threads))
    for record in circles:
        low, high = edges.searchsorted(records.offsets[record : record + 2]).tolist()
        if high > low + 1:
            own = edges[low:high] - edges[low]
            starts[record] = own[1 + gains[low : high - 1].argmax()]
            edges[low:high] = edges[low] + np.sort((own - starts[record]) % records.lengths[record])
    turn(kmers.numbers, records, starts)
    return edges, starts


def _describe(
    records: SequenceSet, kmers: KmerTrack, edges: Array, counts: Array, origins: Array
) -> Segments:
    where = turned_back(records, on_records(records, edges[:-1], edges[1:]), origins)
    owners, before = where[0], np.arange(len(counts)) - 1
    firsts = np.diff(owners, prepend=-1) > 0
    # Before a circle's first segment lies its last. Any other first one is compared with itself.
    lasts = owners.searchsorted(owners, "right") - 1
    before = np.where(firsts, np.where(records.circular[owners], lasts, before + 1), before)
    gains = _fit(counts) + _fit(counts[before]) - _fit(counts + counts[before])
    columns = {"score": (gains.clip(0) / math.log(2)).round(2)}
    if records.alphabet == DNA:
        turn(codes := records.codes.copy(), records, origins)
        bases = np.array([count_codes(codes[a:b], len(DNA))[:4] for a, b in pairwise(edges)])
        columns["gc"] = (bases[:, 1:3].sum(axis=1) / bases.sum(axis=1).clip(1)).round(4)
    rows, held = np.nonzero(counts[:, : _KINDS - 1])
    expected = counts.sum(axis=1)[rows] * kmers.counts[held] / kmers.counts.sum()
    telling = enriched_kmers(rows, held, counts[rows, held], expected, len(counts), kmers.spelled)
    found = regions_on(records, where, **columns, words=telling)[np.lexsort((where[1], owners))]
    return _segments(records, found)


def _segments(records: SequenceSet, found: Regions) -> Segments:
    return Segments(
        {**found.columns, **line_columns(records, found)}, found.aside, sequences=records
    )
