"""Which stretches of a long sequence differ from its norm.

Windows of several widths are scored by how far their k-mers are from the whole input's. Real
sequences vary more than random ones, so each is judged against the others. One that stands out
seeds a region, whose borders then move to where its own k-mers stop fitting better than the norm's.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seqpat.compute import log, public_call, run_tasks, split_by_cost
from seqpat.core import DNA, Alphabet, Array, Content, Regions, SequenceLike, SequenceSet, Strand
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import line_columns, on_records, regions_on
from seqpat.core.options import at_least, require_probability
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.kmers import KmerTrack, kmer_length, kmer_track
from seqpat.mining.composition import enriched_kmers, perplexity, require_definite
from seqpat.stats.p_values import LEAST_P_VALUE, centre_and_spread

_SCALES = (1, 0.25, 0.5, 4, 2)  # of the usual window. The first is the track; the last is whitened
_NARROWEST, _FEWEST_WINDOWS = 10, 8  # with less there is no composition, or no norm
_MOVES = 12  # of a region's borders, if they do not settle sooner
_FREE = 0.75  # the share of a seed that must lie outside the regions so far
_ALIKE = 0.65  # the share of their deviation that neighbours have in common, to be merged
_HITS_A_WINDOW, _WIDEST_COUNTED = 10, 3000  # for a k-mer's share to be steady; DNA's k stops at 4
_STEPS = 10  # to a window
_SHUFFLED_WINDOWS = 200  # enough for a mean and a spread
_TASK = 1 << 22  # positions
_COMPONENTS, _MOST_KINDS, _FEWEST_APART = 8, 400, 60  # they need few k-mers and many windows
_MOST_FITTED, _ORDINARY, _REFITS = 5000, 0.9, 3
"""They are fitted to a sample of windows, and again without the tenth that then score highest."""
_NOTABLE = 2  # spreads above the centre; a lower window needs no exact p-value


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Deviations(Regions):
    """A row for each deviant region."""

    track: Regions
    """The divergence, in bits a word, of the window around each step."""
    sequences: SequenceSet
    window: int

    figure = "deviations"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, self.track if form == "bedgraph" else self) for form in formats)


class _BackgroundComponents(NamedTuple):
    """The first principal components of ordinary windows, such as GC content."""

    axes: Array
    """A column for each, in the space of the square roots of k-mer counts."""
    excess: Array
    """The share of the variance along each that is beyond that of the other directions."""

    def without(self, offsets: Array) -> Array:
        """Offsets from the norm, discounted along these directions."""
        return np.asarray(offsets - (offsets @ self.axes * self.excess) @ self.axes.T)


class _WindowScores(NamedTuple):
    starts: Array
    width: int
    ratios: Array
    """The log-likelihood ratio of each one's own k-mer shares to the norm."""
    held: Array
    components: _BackgroundComponents | None = None
    """What the ratios discount."""

    @property
    def step(self) -> int:
        return max(1, self.width // _STEPS)

    @property
    def apart(self) -> float:
        """How many would be left if none overlapped."""
        return len(self.starts) * self.step / self.width


class _Stretch(NamedTuple):
    """A significant window, or the region grown from one, in the buffer of all the records."""

    start: int
    end: int
    p_value: float
    components: _BackgroundComponents | None = None


@public_call
def deviations(
    sequences: SequenceLike,
    *,
    window: int | None = None,
    word: int | None = None,
    strand: Strand | None = None,
    significance: float = 0.01,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Deviations:
    """Regions with a `score` (bits a word), a `p_value` and the `words` that are in excess.

    The p-value is corrected for all the windows tried. The records share one norm.
    """
    require_probability(significance=significance)
    at_least(2, window=window)
    (records,) = as_sets(sequences, alphabet=alphabet)
    require_definite(records)
    usual = window or _usual_window(records)
    k = word or _usual_k(records, usual)
    kmers = kmer_track(records, k, canonical=records.alphabet.uses_both_strands(strand))
    widths = [usual] if window else [round(usual * scale) for scale in _SCALES]
    scans = [_scan(kmers, records.offsets, width, threads) for width in widths]
    scans = [windows for windows in scans if windows.apart >= _FEWEST_WINDOWS]
    if not scans:
        raise DataError(
            f"a norm needs more than {_FEWEST_WINDOWS} windows of {min(widths):,} known symbols",
            "lower `window`, or look for outliers among short records",
        )
    scans += filter(None, [_whitened(kmers, scans[-1])])
    seeds = _seeds(scans, kmers, significance, np.random.default_rng(seed))
    found = _describe(records, kmers, _merged(records, kmers, _grow(records, kmers, seeds)))
    if short := np.count_nonzero(records.lengths < min(windows.width for windows in scans)):
        log.info("records shorter than a window were not scanned (%s)", f"{short:,}")
    columns, track = {**found.columns, **line_columns(records, found)}, _track(records, scans[0])
    return Deviations(columns, found.aside, track=track, sequences=records, window=scans[0].width)


def _usual_window(records: SequenceSet) -> int:
    """A few genes of DNA; a few hundred other symbols; less where the input is short."""
    most = 5000 if records.alphabet == DNA else 200
    return max(_NARROWEST, min(most, len(records.codes) // 30, int(records.lengths.max()) // 4))


def _usual_k(records: SequenceSet, window: int) -> int:
    size = min(window, _WIDEST_COUNTED)
    return kmer_length(size, 1 / perplexity(records), _HITS_A_WINDOW, rounding=math.floor)


def _divergences(shared: tuple[Array, int, Array, Array], starts: Array) -> Array:
    from seqpat.mining._deviations import divergences

    numbers, width, costs, rises = shared
    out = np.empty((len(starts), 2))
    divergences(numbers, starts, width, costs, rises, np.zeros(len(costs), np.int64), out)
    return out


def _scan(kmers: KmerTrack, offsets: Array, width: int, threads: int | None) -> _WindowScores:
    """The windows that lie within one record, without those that are mostly unknown."""
    step, rooms = max(1, width // _STEPS), np.diff(offsets) - width
    counts = np.where(rooms < 0, 0, -(-rooms // step) + 1)
    owners, steps = ragged_indices(counts)
    starts = offsets[owners] + np.minimum(steps * step, rooms[owners])
    sizes = np.arange(min(width, len(kmers.numbers)) + 2)
    tables = -np.log(kmers.shares), np.diff(sizes * np.log(sizes.clip(1)))
    tasks = [starts[task] for task in split_by_cost(np.full(len(starts), step), _TASK)]
    parts = run_tasks(_divergences, (kmers.numbers, width, *tables), tasks, threads=threads)
    ratios, held = np.concatenate([np.empty((0, 2)), *parts]).T
    full = held > held.max(initial=0) / 2
    return _WindowScores(starts[full], width, ratios[full], held[full])


def _offsets(kmers: KmerTrack, starts: Array, width: int) -> Array:
    """For each window, how far each k-mer's count is from the norm, in standard errors."""
    edges, where = np.unique([starts, starts + width], return_inverse=True)
    sums = np.cumsum([0 * kmers.counts, *map(kmers.tally, edges[:-1], edges[1:])], axis=0)
    counts = np.diff(sums[where.reshape(2, -1)], axis=0)[0]
    expected = counts.sum(axis=1, keepdims=True) * kmers.shares
    return np.asarray(2 * (np.sqrt(counts + 0.375) - np.sqrt(expected + 0.125)))


def _whitened(kmers: KmerTrack, windows: _WindowScores) -> _WindowScores | None:
    """The windows scored again, discounting what ordinary ones vary in; None if they are too few.

    A piece of a related species may be no farther from the norm than the host's own genes are,
    but it lies in a direction that they never take.
    """
    if not _COMPONENTS < len(kmers.counts) <= _MOST_KINDS or windows.apart < _FEWEST_APART:
        return None
    parts = np.array_split(windows.starts, 1 + len(windows.starts) // _MOST_FITTED)
    offsets = np.concatenate([_offsets(kmers, part, windows.width) for part in parts])
    ratios, every = windows.ratios, len(parts)
    for _ in range(_REFITS):
        ordinary = offsets[::every][ratios[::every] <= np.quantile(ratios[::every], _ORDINARY)]
        variances, axes = np.linalg.eigh(ordinary.T @ ordinary / len(ordinary))
        usual = max(variances[-_COMPONENTS - 1], 1)
        components = _BackgroundComponents(
            axes[:, -_COMPONENTS:], 1 - usual / variances[-_COMPONENTS:].clip(usual)
        )
        ratios = (offsets * components.without(offsets)).sum(axis=1) / 2
    return windows._replace(ratios=ratios, components=components)


def _window_p_values(windows: _WindowScores, kmers: KmerTrack, rng: np.random.Generator) -> Array:
    """The cube root of a ratio is near normal. Its centre and spread are taken from the bulk of
    the windows, but never below those of the same k-mers in random order."""
    from scipy.special import stdtr

    size = min(_SHUFFLED_WINDOWS * windows.width, _TASK + 10 * windows.width)
    drawn = kmers.numbers[rng.integers(len(kmers.numbers), size=size)]
    shuffled = replace(kmers, numbers=np.resize(drawn[drawn < len(kmers.counts)], size))
    random = np.cbrt(_scan(shuffled, np.array([0, size]), windows.width, 1).ratios)
    roots = np.cbrt(windows.ratios)
    middle, spread = centre_and_spread(roots)
    spreads = (roots - max(middle, random.mean())) / max(spread, random.std(), 1e-9)
    found = np.ones(len(roots))
    found[spreads > _NOTABLE] = stdtr(windows.apart, -spreads[spreads > _NOTABLE])
    # The second term keeps a lone rare symbol from counting as a burst.
    return np.asarray(np.maximum(found, np.exp(-windows.ratios)))


def _seeds(
    scans: list[_WindowScores], kmers: KmerTrack, significance: float, rng: np.random.Generator
) -> list[_Stretch]:
    """The significant windows, the best first."""
    tests, seeds = sum(len(windows.starts) for windows in scans), []
    for windows in scans:
        p_values = (_window_p_values(windows, kmers, rng) * tests).clip(LEAST_P_VALUE, 1)
        rows = np.flatnonzero(p_values <= significance)
        for k in rows[np.argsort(-windows.ratios[rows], kind="stable")].tolist():
            start = int(windows.starts[k])
            seeds.append(_Stretch(start, start + windows.width, p_values[k], windows.components))
    return sorted(seeds, key=lambda seed: seed.p_value)


def _weights(
    kmers: KmerTrack, counts: Array, components: _BackgroundComponents | None
) -> tuple[Array, Array]:
    """How much each k-mer speaks for a region with these counts: outside it, and inside it.

    Inside, a k-mer is judged without itself, or any border would confirm itself.
    """
    shares, total = kmers.shares, max(counts.sum(), 2)
    prior = min(len(shares) * 2, total / 2)
    outside = np.log((counts / shares + prior) / (total + prior))
    inside = np.log(((counts - 1).clip(0) / shares + prior) / (total - 1 + prior))
    if components is not None:
        roots = np.sqrt(shares)
        change = components.without(outside * roots) / roots - outside
        change -= (shares @ (outside + change) + counts @ (inside + change) / total) / 2
        outside, inside = outside + change, inside + change
    return np.append(outside, 0), np.append(inside, 0)


def _refined(kmers: KmerTrack, seed: _Stretch, bounds: tuple[int, int]) -> tuple[int, int]:
    """The stretch that overlaps the seed and has the highest sum of weights, until it settles."""
    start, end = seed.start, seed.end
    for _ in range(_MOVES):
        outside, inside = _weights(kmers, kmers.tally(start, end), seed.components)
        low, high = max(bounds[0], 2 * start - end), min(bounds[1], 2 * end - start)
        gains = outside[kmers.numbers[low:high]]
        gains[start - low : end - low] = inside[kmers.numbers[start:end]]
        sums = np.append(0, np.cumsum(gains - 1e-9))
        floors = np.minimum.accumulate(sums[: end - low])
        floors = np.pad(floors, (0, len(sums) - len(floors)), "edge")
        last = start - low + 1 + int((sums - floors)[start - low + 1 :].argmax())
        moved = low + int(sums[: min(last, end - low)].argmin()), low + last
        if moved == (start, end) or sums[last] <= floors[last]:
            break
        start, end = moved
    return start, end


def _excess(kmers: KmerTrack, seed: _Stretch) -> float:
    """The log-likelihood ratio of a stretch, less what chance gives."""
    counts = kmers.tally(seed.start, seed.end)
    return _ratio(kmers, counts) - int(np.count_nonzero(counts)) / 2


def _ratio(kmers: KmerTrack, counts: Array) -> float:
    return float(counts @ np.log(counts.clip(1) / max(counts.sum(), 1) / kmers.shares))


def _stands_alone(kmers: KmerTrack, part: _Stretch, seed: _Stretch) -> bool:
    """Whether most of a seed, and of what makes it one, is in this part of it."""
    if part.end - part.start < _FREE * (seed.end - seed.start):
        return False
    whole = (part.start, part.end) == (seed.start, seed.end)
    return whole or _excess(kmers, part) >= _FREE * _excess(kmers, seed)


def _grow(records: SequenceSet, kmers: KmerTrack, seeds: list[_Stretch]) -> list[_Stretch]:
    """Regions in order. None grows over one from a better seed."""
    regions: list[_Stretch] = []
    for seed in seeds:
        k = bisect_left(regions, (seed.start + seed.end) // 2, key=lambda region: region.start)
        left = regions[k - 1].end if k else 0
        right = regions[k].start if k < len(regions) else len(records.codes)
        free = seed._replace(start=max(left, seed.start), end=min(right, seed.end))
        if _stands_alone(kmers, free, seed):
            record = int(records.records_at(np.array(seed.start)))
            first, last = records.offsets[record : record + 2].tolist()
            start, end = _refined(kmers, free, (max(left, first), min(right, last)))
            regions.insert(k, _Stretch(start, min(end + kmers.k - 1, right, last), seed.p_value))
    return regions


def _belong_together(kmers: KmerTrack, *spans: tuple[int, int]) -> bool:
    """Whether two neighbours deviate in about one direction, and about as far.

    A much shorter one may deviate farther, and in its own way: it is a repeat in an island, say.
    """
    short, long = sorted(spans, key=lambda span: span[1] - span[0])
    counts = np.array([kmers.tally(*short), kmers.tally(*long)])
    offsets = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1)) - np.sqrt(kmers.shares)
    (own, shared), (_, other) = offsets @ offsets.T
    if 3 * (short[1] - short[0]) < long[1] - long[0] and own > other:
        return bool(shared > 0)
    return bool(shared > _ALIKE * max(own, other))


def _merged(records: SequenceSet, kmers: KmerTrack, regions: list[_Stretch]) -> list[_Stretch]:
    merged: list[_Stretch] = []
    for start, end, p_value, _ in regions:
        while merged:
            first, last, least, _ = merged[-1]
            near = 10 * (start - last) <= max(end - start, last - first)
            one_record = not np.ptp(records.records_at(np.array([first, start])))
            if not (near and one_record and _belong_together(kmers, (first, last), (start, end))):
                break
            start, p_value = merged.pop().start, min(least, p_value)
        merged.append(_Stretch(start, end, p_value))
    return merged


def _describe(records: SequenceSet, kmers: KmerTrack, regions: list[_Stretch]) -> Regions:
    shares, scores, telling = kmers.shares, [], []
    for start, end, *_ in regions:
        counts = kmers.tally(start, max(end - kmers.k, start) + 1)
        held = np.flatnonzero(counts)
        observed, expected = counts[held], counts.sum() * shares[held]
        scores.append(_ratio(kmers, counts) / max(counts.sum(), 1) / math.log(2))
        telling += enriched_kmers(0 * held, held, observed, expected, 1, kmers.spelled)
    starts, ends, p_values = np.reshape([region[:3] for region in regions], (-1, 3)).T
    where = on_records(records, starts.astype(np.int64), ends.astype(np.int64))
    return regions_on(
        records, where, score=np.round(scores, 6), p_value=p_values, words=np.array(telling, object)
    )


def _track(records: SequenceSet, windows: _WindowScores) -> Regions:
    """Each window's score stands at its middle; the first and last of a record reach its ends."""
    owners, step = records.records_at(windows.starts), windows.step
    starts = windows.starts + (windows.width - step) // 2
    ends = np.minimum(starts + step, np.append(starts[1:], starts[-1] + step))
    starts = np.where(windows.starts == records.offsets[owners], windows.starts, starts)
    limits = records.offsets[owners + 1]
    ends = np.where(windows.starts + windows.width == limits, limits, ends)
    bits = windows.ratios / windows.held / math.log(2)
    return regions_on(records, on_records(records, starts, ends), score=bits.round(6))
