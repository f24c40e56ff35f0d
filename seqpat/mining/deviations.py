"""Which stretches of a long sequence differ from its norm.

Windows of several widths are scored by how far their k-mers are from the whole input's. One that
stands out from the others seeds a region, whose borders then move to where its own k-mers stop
fitting better than the norm's.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.compute import log, public_call
from seqpat.core import DNA, Alphabet, Array, Content, Regions, SequenceLike, SequenceSet, Strand
from seqpat.core.intervals import line_columns, on_records, regions_on
from seqpat.core.levels import are_levels
from seqpat.core.options import at_least, refuse, require_probability
from seqpat.core.origins import cut_regions
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.kmers import KmerTrack, kmer_length, kmer_track
from seqpat.mining.circles import at_least_rotations, circles_of, turn, turned_back
from seqpat.mining.composition import enriched_kmers, perplexity, require_definite
from seqpat.mining.windows import (
    BackgroundComponents,
    WindowScores,
    scan,
    whitened,
    window_p_values,
)
from seqpat.stats.p_values import q_values

_SCALES = (1, 0.25, 0.5, 4, 2)  # of the usual window. The first is the track; the last is whitened
_NARROWEST, _FEWEST_WINDOWS = 10, 8  # with less there is no composition, or no norm
_MOVES = 12  # of a region's borders, if they do not settle sooner
_FREE = 0.75  # the share of a seed that must lie outside the regions so far
_ALIKE = 0.65  # the share of their deviation that neighbours have in common, to be merged
_HITS_A_WINDOW, _WIDEST_COUNTED = 10, 3000  # for a k-mer's share to be steady; DNA's k stops at 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Deviations(Regions):
    """A row for each deviant region."""

    track: Regions
    """The divergence, in bits a word, of the window around each step."""
    sequences: SequenceSet
    window: int
    expected: Array | None = None
    """For measurements, what the trend and the cycles foretell for each. `track` is in spreads."""

    figure = "deviations"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, self.track if form == "bedgraph" else self) for form in formats)


class _Stretch(NamedTuple):
    """A significant window, or the region grown from one, in the buffer of all the records."""

    start: int
    end: int
    p_value: float
    components: BackgroundComponents | None = None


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

    The p-value is a false discovery rate, over all the windows tried. The records share one norm.
    Measurements are judged against their own record's trend and cycles. Their `score` is in
    standard deviations, and they have a `kind`, a `mean` and the mean that was `expected`.
    """
    require_probability(significance=significance)
    at_least(2, window=window)
    (records,) = as_sets(sequences, alphabet=alphabet)
    require_definite(records)
    if are_levels(records.alphabet):
        from seqpat.mining.anomalies import level_anomalies

        refuse("is for symbols; pass `levels=0` to have them", word=word, strand=strand)
        found, track, expected = level_anomalies(records, window, significance)
        return _deviations(records, found, track, window or 1, expected)
    usual = window or _usual_window(records)
    k = word or _usual_k(records, usual)
    widths = [usual] if window else [round(usual * scale) for scale in _SCALES]
    kmers, origins = _opened(records, k, records.alphabet.uses_both_strands(strand), max(widths))
    scans = [scan(kmers, records.offsets, width, threads) for width in widths]
    scans = [windows for windows in scans if windows.apart >= _FEWEST_WINDOWS]
    if not scans:
        raise DataError(
            f"a norm needs more than {_FEWEST_WINDOWS} windows of {min(widths):,} known symbols",
            "lower `window`, or look for outliers among short records",
        )
    scans += filter(None, [whitened(kmers, scans[-1])])
    seeds = _seeds(scans, kmers, significance, np.random.default_rng(seed))
    regions = _significant(_merged(records, kmers, _grow(records, kmers, seeds)), significance)
    found, track = _describe(records, kmers, regions, origins), _track(records, scans[0], origins)
    if short := np.count_nonzero(records.lengths < min(windows.width for windows in scans)):
        log.info("records shorter than a window were not scanned (%s)", f"{short:,}")
    return _deviations(records, found, track, scans[0].width)


def _deviations(
    records: SequenceSet, found: Regions, track: Regions, window: int, expected: Array | None = None
) -> Deviations:
    columns = {**found.columns, **line_columns(records, found)}
    return Deviations(
        columns, found.aside, track=track, sequences=records, window=window, expected=expected
    )


def _usual_window(records: SequenceSet) -> int:
    """A few genes of DNA; a few hundred other symbols; less where the input is short."""
    most = 5000 if records.alphabet == DNA else 200
    return max(_NARROWEST, min(most, len(records.codes) // 30, int(records.lengths.max()) // 4))


def _usual_k(records: SequenceSet, window: int) -> int:
    size = min(window, _WIDEST_COUNTED)
    return kmer_length(size, 1 / perplexity(records), _HITS_A_WINDOW, rounding=math.floor)


def _opened(records: SequenceSet, k: int, canonical: bool, width: int) -> tuple[KmerTrack, Array]:
    """The k-mers, with each circle opened in its most ordinary stretch, and where that is."""
    turned, origins = at_least_rotations(records)
    kmers, calmest = kmer_track(turned, k, canonical=canonical), np.zeros_like(origins)
    for record in circles_of(records):
        first, last = records.offsets[record : record + 2].tolist()
        edges = np.linspace(first, last, max((last - first) // width, _FEWEST_WINDOWS) + 1)
        spans = list(pairwise(edges.astype(int).tolist()))
        calm = min(spans, key=lambda span: _ratio(kmers, kmers.tally(*span)))
        calmest[record] = sum(calm) // 2 - first
    turn(kmers.numbers, records, calmest)
    return kmers, origins + calmest


def _seeds(
    scans: list[WindowScores], kmers: KmerTrack, significance: float, rng: np.random.Generator
) -> list[_Stretch]:
    """The windows that may be significant, the best first."""
    seeds, chances = [], window_p_values(scans, kmers, significance, rng)
    for windows, p_values in zip(scans, chances, strict=True):
        rows = np.flatnonzero(np.isfinite(p_values))
        for k in rows[np.argsort(-windows.ratios[rows], kind="stable")].tolist():
            start = int(windows.starts[k])
            seeds.append(_Stretch(start, start + windows.width, p_values[k], windows.components))
    return sorted(seeds, key=lambda seed: seed.p_value)


def _weights(
    kmers: KmerTrack, counts: Array, components: BackgroundComponents | None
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


def _significant(regions: list[_Stretch], significance: float) -> list[_Stretch]:
    """Each needs less the more there are, so that this share of them may be a drift's extremes."""
    rates = q_values(np.array([region.p_value for region in regions]), tests=1).tolist()
    rated = (region._replace(p_value=rate) for region, rate in zip(regions, rates, strict=True))
    return [region for region in rated if region.p_value <= significance]


def _describe(
    records: SequenceSet, kmers: KmerTrack, regions: list[_Stretch], origins: Array
) -> Regions:
    shares, scores, telling = kmers.shares, [], []
    for start, end, *_ in regions:
        counts = kmers.tally(start, max(end - kmers.k, start) + 1)
        held = np.flatnonzero(counts)
        observed, expected = counts[held], counts.sum() * shares[held]
        scores.append(_ratio(kmers, counts) / max(counts.sum(), 1) / math.log(2))
        telling += enriched_kmers(0 * held, held, observed, expected, 1, kmers.spelled)
    starts, ends, p_values = np.reshape([region[:3] for region in regions], (-1, 3)).T
    where = on_records(records, starts.astype(np.int64), ends.astype(np.int64))
    where, words = turned_back(records, where, origins), np.array(telling, object)
    found = regions_on(records, where, score=np.round(scores, 6), p_value=p_values, words=words)
    return found[np.lexsort((where[1], where[0]))]


def _track(records: SequenceSet, windows: WindowScores, origins: Array) -> Regions:
    """Each window's score stands at its middle; the first and last of a record reach its ends."""
    owners, step = records.records_at(windows.starts), windows.step
    starts = windows.starts + (windows.width - step) // 2
    ends = np.minimum(starts + step, np.append(starts[1:], starts[-1] + step))
    starts = np.where(windows.starts == records.offsets[owners], windows.starts, starts)
    limits = records.offsets[owners + 1]
    ends = np.where(windows.starts + windows.width == limits, limits, ends)
    bits = windows.ratios / windows.held / math.log(2)
    where = turned_back(records, on_records(records, starts, ends), origins)
    track = regions_on(records, where, score=bits.round(6))
    return cut_regions(track[np.lexsort((where[1], where[0]))]) if origins.any() else track
