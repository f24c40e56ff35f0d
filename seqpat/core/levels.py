"""Measurements as symbols: ordered levels, of which near ones are alike.

A level is spelled as its range, `20..25`, so an alphabet of them needs nothing else to survive a
FASTA or an HMM file. The lowest and the highest level take whatever lies beyond them.
"""

import math
import re
from collections.abc import Mapping
from collections.abc import Sequence as Rows
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from seqpat.core.alphabet import Alphabet
from seqpat.core.arrays import Array, frozen, offsets_of
from seqpat.core.intervals import traced
from seqpat.core.scoring import Scoring
from seqpat.core.sets import SequenceSet
from seqpat.core.traces import Trace

USUAL_LEVELS, MOST_LEVELS = 12, 200
NEARNESS = "scores by nearness"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})")
_QUANTILES = np.linspace(0, 1, 1001)
_BULK = [10, -11]  # of those quantiles: a few wild values do not stretch the scale
_MOST_SAMPLED = 200_000  # values, from which the borders are as good as from all
_FEW = 8  # so few whole numbers are states, whatever they stand for
_DICE = 64  # so few that are all equally common are lots that were drawn
_NEAR = 0.5  # of the distance between any two values: a change that is shorter shows an order


def _moves_by_degrees(ranks: Array) -> bool:
    changed = ranks[np.diff(ranks, prepend=-1) != 0]
    shuffled = np.random.default_rng(0).permutation(changed)
    return bool(np.abs(np.diff(changed)).mean() < _NEAR * np.abs(np.diff(shuffled)).mean())


def look_like_codes(values: Array) -> bool:
    """Whether these are whole numbers whose size means nothing.

    A quantity moves by degrees, or at least each of its values is about as common as the next.
    The commonest is set aside, as it may be the zero of an idle meter.
    """
    if (values % 1).any() or np.abs(values).max() >= 2**53:
        return False
    distinct, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= _FEW:
        return True
    if _moves_by_degrees(ranks):
        return False
    gaps = np.diff(distinct)
    adjacent = gaps == np.gcd.reduce(gaps.astype(np.int64))
    before, after = np.append(0, counts[:-1] * adjacent), np.append(counts[1:] * adjacent, 0)
    # A true slope has one neighbour above it, so the two are averaged.
    apart = np.abs(np.sqrt(counts) - (np.sqrt(before) + np.sqrt(after)) / 2)
    ragged = apart > np.maximum(1.5, 0.3 * np.sqrt(counts))
    others = np.arange(len(counts)) != counts.argmax()
    if counts[ragged & others].sum() > 0.4 * counts[others].sum():
        return True
    is_even = counts.var() < 2 * counts.mean() and counts.min() > 2
    return bool(is_even and len(distinct) <= _DICE)


def _borders(values: Array, count: int) -> list[float]:
    """Halfway between levels of equal width, which a long tail would leave empty, and levels of
    equal shares, which would spend themselves on the noise of a plateau."""
    low, high = float(values.min()), float(values.max())
    if len(values) > _MOST_SAMPLED:
        values = np.random.default_rng(0).choice(values, _MOST_SAMPLED)
    if len(distinct := np.unique(np.append(values, [low, high]))) <= count:
        inner = (distinct[:-1] + distinct[1:]) / 2
    else:
        knots = np.quantile(values, _QUANTILES)
        first, last = knots[_BULK] if np.ptp(knots[_BULK]) else (low, high)
        scale = (_QUANTILES + ((knots - first) / (last - first)).clip(0, 1)) / 2
        inner = np.interp(np.arange(1, count) / count, scale, knots)
    edges = np.unique([low, *inner, high])
    if len(edges) == 1:
        return [low, high]
    gaps = np.pad(np.diff(edges), 1, "edge")
    places = (1 - math.floor(math.log10(gap * 2)) for gap in np.minimum(gaps[:-1], gaps[1:]))
    return list(map(round, edges.tolist(), places))


def choose_levels(values: Array, count: int = USUAL_LEVELS) -> Alphabet:
    """At most so many, with round borders. Where a value is missing there is an unknown symbol.

    >>> choose_levels(np.arange(101.0), 4).symbols
    ('0..25', '25..50', '50..75', '75..100')
    """
    known = np.isfinite(values)
    borders = (repr(edge + 0.0).removesuffix(".0") for edge in _borders(values[known], count))
    symbols = dict.fromkeys(map("..".join, pairwise(borders)))
    return Alphabet(symbols, unit="values", unknown=None if known.all() else "")


def level_ranges(alphabet: Alphabet) -> Array | None:
    """A row with the two ends of each known symbol, if the symbols are levels."""
    is_short = alphabet.unit == "values" and 0 < alphabet.known <= MOST_LEVELS
    return _ranges(alphabet.symbols[: alphabet.known]) if is_short else None


@lru_cache(maxsize=16)
def _ranges(symbols: tuple[str, ...]) -> Array | None:
    found = [match.groups() for match in map(_RANGE.fullmatch, symbols) if match]
    return frozen(np.array(found, float)) if len(found) == len(symbols) else None


def are_levels(alphabet: Alphabet) -> bool:
    return level_ranges(alphabet) is not None


def _codes(values: Array, alphabet: Alphabet) -> Array:
    ranges = level_ranges(alphabet)
    assert ranges is not None
    order: Array = ranges[:, 0].argsort().astype(alphabet.dtype)
    codes = order[ranges[order[1:], 0].searchsorted(values, "right")]
    codes[~np.isfinite(values)] = alphabet.known
    return frozen(codes)


def from_measurements(
    traces: Mapping[str, Trace], count: int = USUAL_LEVELS, name: str | None = None
) -> SequenceSet:
    """A record for each trace, of the levels of its values. `name` says what was measured."""
    rows = [np.asarray(trace.values) for trace in traces.values()]
    alphabet = replace(choose_levels(values := np.concatenate(rows), count), name=name or "values")
    offsets = offsets_of(list(map(len, rows)))
    return SequenceSet(_codes(values, alphabet), offsets, alphabet, tuple(traces), traces=traces)


def measurements(sequences: SequenceSet) -> Array:
    """For a set of levels, the values as they were read, or else the middle of each one's level."""
    if (values := traced(sequences, "values")) is not None:
        return values
    ranges = level_ranges(sequences.alphabet)
    assert ranges is not None
    return np.asarray(np.append(ranges.mean(axis=1), [np.nan, np.nan])[sequences.codes])


def relevelled(sequences: SequenceSet, alphabet: Alphabet) -> SequenceSet:
    """A set of levels under other ones, which gain an unknown symbol if they need it."""
    values = measurements(sequences)
    if alphabet.unknown is None and np.isnan(values).any():
        alphabet = replace(alphabet, unknown="")
    return replace(sequences, codes=_codes(values, alphabet), alphabet=alphabet)


def common_levels(sets: Rows[SequenceSet]) -> Alphabet:
    count = max(sequences.alphabet.known for sequences in sets)
    return choose_levels(np.concatenate(list(map(measurements, sets))), count)


def by_nearness(alphabet: Alphabet, gap_open: float = 0, gap_extend: float = 0) -> Scoring:
    """Two of twelve levels score +2 if they are the same, and one less for each step apart.

    More levels take smaller steps. An unknown value scores as a pair a third of the scale apart.
    """
    ranges = level_ranges(alphabet)
    assert ranges is not None
    ranks = ranges[:, 0].argsort().argsort()
    apart = np.abs(ranks[:, None] - ranks) * min(USUAL_LEVELS / len(ranks), 3)
    matrix = np.pad(2 - apart.round(1), (0, len(alphabet) - len(ranks)), constant_values=-2)
    gaps = {"gap_open": gap_open, "gap_extend": gap_extend}
    return Scoring(alphabet, matrix=matrix, name=NEARNESS, **gaps)
