"""Which stretches of a long sequence differ from its norm.

Windows of several widths are scored by how far their words are from the whole input's. Real
sequences vary more than random ones, so a window is judged against the other windows. One that
stands out seeds a region, whose borders then move to where its own words stop fitting better.
"""

import math
from typing import NamedTuple

import numpy as np

from seqpat.compute import log, run_tasks
from seqpat.core import DNA, Alphabet, Array, Regions, SequenceLike, SequenceSet
from seqpat.errors import DataError
from seqpat.mining.chance import check_rate
from seqpat.mining.positions import WordTrack, telling_words, word_track
from seqpat.mining.records import as_sequences, at_least, uses_both_strands, variety, within_records

_SCALES = (1, 0.25, 0.5, 2, 4)
_STEPS = 10  # to a window
_NARROWEST, _FEWEST_WINDOWS = 10, 8
_SHUFFLED_WINDOWS = 200
_TASK = 1 << 22
_MOVES = 12


class Deviations(Regions):
    """The regions. The whole result, though not a slice of it, also has these attributes."""

    track: Regions
    """The divergence, in bits a word, of the window around each step."""
    sequences: SequenceSet
    window: int


class _Windows(NamedTuple):
    starts: Array
    width: int
    ratios: Array
    held: Array


def deviations(
    sequences: SequenceLike,
    *,
    window: int | None = None,
    word: int | None = None,
    strand: str | None = None,
    significance: float = 0.05,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Deviations:
    """Regions with a `score` (bits a word), a `p_value` and the `words` that are in excess.

    The p-value is corrected for all the windows tried. The records share one norm.
    """
    check_rate(significance, "significance")
    at_least(2, window=window)
    records = as_sequences(sequences, alphabet, many=False)
    usual = window or _usual_window(records)
    word = word or max(1, int(math.log(min(usual / 10, 300), variety(records))))
    words = word_track(records, word, canonical=uses_both_strands(records.alphabet, strand))
    widths = [usual] if window else [round(usual * scale) for scale in _SCALES]
    scans = [_scan(words, words.numbers, records.offsets, width, threads) for width in widths]
    scans = [scan for scan in scans if len(scan.starts) * _step(scan.width) >= _FEWEST_WINDOWS * scan.width]
    if not scans:
        raise DataError(
            f"a norm needs more than {_FEWEST_WINDOWS} windows of {min(widths):,} known symbols; "
            "lower --window, or to compare short records see seqpat outliers"
        )
    rng, tests = np.random.default_rng(seed), sum(len(scan.starts) for scan in scans) / 2
    seeds = []
    for scan in scans:
        p_values = (_chances(scan, words, rng) * tests).clip(1e-300, 1)
        for k in np.flatnonzero(p_values <= significance).tolist():
            seeds.append((p_values[k], -scan.ratios[k], scan.starts[k], scan.starts[k] + scan.width))
    found = _describe(records, words, _grow(records, words, sorted(seeds)))
    found.track, found.sequences, found.window = _track(records, scans[0]), records, scans[0].width
    if short := np.count_nonzero(records.lengths < min(scan.width for scan in scans)):
        log.info("records shorter than a window were not scanned (%s)", f"{short:,}")
    return found


def _usual_window(records: SequenceSet) -> int:
    """A few genes of DNA; a few hundred other symbols; less where the input is short."""
    most = 5000 if records.alphabet == DNA else 200
    return max(_NARROWEST, min(most, len(records.codes) // 30, int(records.lengths.max()) // 4))


def _step(width: int) -> int:
    return max(1, width // _STEPS)


def _divergences(shared: tuple[Array, int, Array, Array], starts: Array) -> Array:
    from seqpat.mining._windows import divergences

    numbers, width, costs, rises = shared
    out = np.empty((len(starts), 2))
    divergences(numbers, starts, width, (costs, rises, np.zeros(len(costs), np.int64)), out)
    return out


def _scan(
    words: WordTrack, numbers: Array, offsets: Array, width: int, threads: int | None
) -> _Windows:
    """The windows that lie within one record, without those that are mostly unknown."""
    step, rooms = _step(width), np.diff(offsets) - width
    counts = np.where(rooms < 0, 0, -(-rooms // step) + 1)
    steps = np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
    starts = offsets[:-1].repeat(counts) + np.minimum(steps * step, rooms.repeat(counts))
    sizes = np.arange(min(width, len(numbers)) + 2)
    tables = np.log(words.counts.sum() / words.counts), np.diff(sizes * np.log(sizes.clip(1)))
    tasks = np.array_split(starts, 1 + len(starts) * step // _TASK)
    parts = run_tasks(_divergences, (numbers, width, *tables), tasks, threads=threads)
    ratios, held = np.concatenate(list(parts)).T
    full = held > held.max(initial=0) / 2
    return _Windows(starts[full], width, ratios[full], held[full])


def _chances(scan: _Windows, words: WordTrack, rng: np.random.Generator) -> Array:
    """The cube root of a ratio is near normal. Its centre and spread are taken from the bulk of
    the windows, but never below those of the same words in random order."""
    from scipy.special import stdtr

    size = min(_SHUFFLED_WINDOWS * scan.width, _TASK + 10 * scan.width)
    drawn = words.numbers[rng.integers(len(words.numbers), size=size)]
    drawn = drawn[drawn < len(words.counts)]
    random = np.cbrt(_scan(words, np.resize(drawn, size), np.array([0, size]), scan.width, 1).ratios)
    roots = np.cbrt(scan.ratios)
    low, middle, high = np.quantile(roots, [0.16, 0.5, 0.75])
    spread = max((high - low) / 1.67, random.std(), 1e-9)
    spreads = (roots - max(middle, random.mean())) / spread
    apart = len(roots) * _step(scan.width) / scan.width
    chances = np.ones(len(roots))
    chances[spreads > 2] = stdtr(apart, -spreads[spreads > 2])
    # The second term keeps a lone rare symbol from counting as a burst.
    return np.asarray(np.maximum(chances, np.exp(-scan.ratios)))


def _refined(words: WordTrack, start: int, end: int, bounds: tuple[int, int]) -> tuple[int, int]:
    """The stretch around a seed that the seed's own words explain better than the norm's do."""
    shares = words.counts / words.counts.sum()
    for _ in range(_MOVES):
        counts = words.tally(start, end)
        prior = min(len(shares) * 2, (end - start) / 2)
        own = (counts + prior * shares) / (counts.sum() + prior)
        # Inside, a word is judged without itself, or any border would confirm itself.
        inside = ((counts - 1).clip(0) + prior * shares) / (max(counts.sum() - 1, 0) + prior)
        low, high = max(bounds[0], 2 * start - end), min(bounds[1], 2 * end - start)
        gains = np.append(np.log(own / shares), 0)[words.numbers[low:high]]
        gains[start - low : end - low] = np.append(np.log(inside / shares), 0)[words.numbers[start:end]]
        sums = np.append(0, np.cumsum(gains - 1e-9))
        floors = np.minimum.accumulate(sums[: end - low])
        floors = np.pad(floors, (0, len(sums) - len(floors)), "edge")
        last = start - low + 1 + int((sums - floors)[start - low + 1 :].argmax())
        moved = low + int(sums[: min(last, end - low)].argmin()), low + last
        if moved == (start, end) or sums[last] <= floors[last]:
            break
        start, end = moved
    return start, end


def _grow(
    records: SequenceSet, words: WordTrack, seeds: list[tuple[float, float, int, int]]
) -> list[tuple[int, int, float]]:
    """Regions as (start, end, p-value), from the best seed on. Those that touch are merged."""
    taken, regions = np.zeros(len(words.numbers), bool), []
    for p_value, _, start, end in seeds:
        if not taken[start:end].any():
            record = int(records.offsets.searchsorted(start, "right")) - 1
            bounds = records.offsets[record], records.offsets[record + 1]
            start, end = _refined(words, start, end, bounds)
            taken[start:end] = True
            regions.append((start, min(end + words.length - 1, bounds[1]), p_value))
    merged: list[tuple[int, int, float]] = []
    for start, end, p_value in sorted(regions):
        if merged and start < merged[-1][1]:
            start, other, least = merged.pop()
            end, p_value = max(end, other), min(p_value, least)
        merged.append((start, end, p_value))
    return merged


def _describe(
    records: SequenceSet, words: WordTrack, regions: list[tuple[int, int, float]]
) -> Deviations:
    shares, scores, telling = words.counts / words.counts.sum(), [], []
    for start, end, _ in regions:
        counts = words.tally(start, max(end - words.length, start) + 1)
        held = np.flatnonzero(counts)
        observed, expected = counts[held], counts.sum() * shares[held]
        scores.append((observed * np.log2(observed / expected)).sum() / max(counts.sum(), 1))
        telling += telling_words((0 * held, held, observed, expected), 1, words.spelled)
    starts, ends, p_values = np.reshape(regions, (-1, 3)).T
    where = within_records(records, starts.astype(np.int64), ends.astype(np.int64))
    return Deviations.on(records, where, score=scores, p_value=p_values, words=np.array(telling, object))


def _track(records: SequenceSet, scan: _Windows) -> Regions:
    """Each window's score stands at its middle; the first and last of a record reach its ends."""
    owners, step = records.locate(scan.starts)[0], _step(scan.width)
    starts = scan.starts + (scan.width - step) // 2
    ends = np.minimum(starts + step, np.append(starts[1:], starts[-1] + step))
    starts = np.where(scan.starts == records.offsets[owners], scan.starts, starts)
    ends = np.where(scan.starts + scan.width == records.offsets[owners + 1], scan.starts + scan.width, ends)
    bits = scan.ratios / scan.held / math.log(2)
    return Regions.on(records, within_records(records, starts, ends), score=bits.round(6))
