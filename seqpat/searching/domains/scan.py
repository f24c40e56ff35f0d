"""Run profiles over the lines of one batch, and score their domains in bits as HMMER3 does.

A protein is scored whole, as by hmmsearch. DNA and its reading frames have no such unit, so they
are scored in windows round the ungapped segments that pass, as by nhmmer.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import DNA, Array, SequenceSet, Table
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import merged
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.panels import PER_NAT
from seqpat.hmm.profiles.scores import (
    Envelopes,
    Limits,
    Scored,
    best_segments,
    entry_cost,
    envelopes,
    flank_cost,
    length_cost,
    null_score,
)
from seqpat.searching.copies import Found

_LN2, _BIAS_PRIOR = np.log(2), np.log(1 / 256)
_STRETCH, _PIECE = 128, 1 << 15
"""The symbols that pass the ungapped filter together, and those of a line that one task takes."""
_BIAS_LENGTH = 1000  # a longer window's bias counts only in proportion
_USUAL_PROTEIN = 350
_TASK_SYMBOLS, _TASK_CELLS, _TASKS = 1 << 19, (1 << 27, 1 << 33), 16


class Filters(NamedTuple):
    """The shares of unrelated targets that pass each stage, for all profiles or for each."""

    ungapped: Any = 0.02
    forward: Any = 1e-5


def window_lengths(profiles: Profiles) -> Array:
    """For each, the length of target that a score in a window is for."""
    known = profiles.max_lengths
    if profiles.alphabet == DNA:
        return np.where(known > 0, known, 2 * profiles.lengths)
    return (2 * profiles.lengths).clip(_USUAL_PROTEIN)


@dataclass(frozen=True, eq=False)
class _Scan:
    """What the tasks share. A task is some rows `(line, start, end)` and a slice of profiles."""

    profiles: Profiles
    codes: Array
    offsets: Array
    least_segments: Array
    """In thirds of a bit, before the cost of the target's length."""
    least_bits: Array
    composition: bool

    def limits(self, which: Array, lengths: Array, most: Any, weight: Any, length: Any) -> Limits:
        least = null_score(lengths) + _LN2 * self.least_bits[which]
        return Limits(most, weight * self.composition, least, length)

    def bias(self, correction: Array) -> Array:
        """In nats."""
        return np.asarray(np.logaddexp(0, correction + _BIAS_PRIOR) * self.composition)


def _found(
    scan: _Scan, found: Envelopes, which: Array, lines: Array, spans: Array, **columns: Array
) -> Found:
    """`before` and `after` are what each envelope has beyond its alignment."""
    own, paths = found.span, found.paths
    margins = {"before": paths.b_start - found.start, "after": found.end - paths.b_end}
    rows = Table({"profile": which[own], "line": lines[own], "accuracy": found.accuracy})
    shifts = spans[own, 0] - scan.offsets[lines[own]]
    return Found(rows.with_columns(**margins, **columns), paths.shifted(0, shifts))


def _sequence_scores(
    scan: _Scan, scored: Scored, found: Envelopes, lengths: Array
) -> tuple[Array, Array]:
    """In nats with their biases: those of all paths, or the domains' sum if that is more."""

    def summed(values: Array) -> Array:
        return np.bincount(found.span, values, len(lengths))

    useful = found.nats > found.correction * scan.composition
    inside = summed((found.end - found.start) * useful)
    total = summed(found.nats * useful) - (lengths - inside) * np.log1p(3 / lengths)
    biases = scan.bias(scored.correction), scan.bias(summed(found.correction * useful))
    whole, parts = scored.nats - biases[0], np.where(inside, total - biases[1], -np.inf)
    return np.maximum(whole, parts) - null_score(lengths), np.where(whole >= parts, *biases)


def _in_records(scan: _Scan, task: tuple[Array, slice]) -> Found:
    (units, chosen), profiles = task, scan.profiles
    lengths, least = units[:, 2] - units[:, 1], scan.least_segments[chosen]
    costs = length_cost(lengths)
    stretches = np.column_stack([units[:, 1:], np.floor(costs), 0 * costs])
    best = best_segments(profiles, chosen, np.floor(least), scan.codes, stretches)
    which, rows = np.nonzero(best.T)
    best = best[rows, which]
    margins = (best - least[which] - costs[rows]) / PER_NAT
    which, rows, best, margins = (each[margins >= 0] for each in (which, rows, best, margins))
    which, lengths, spans = which + chosen.start, lengths[rows], units[rows, 1:]
    # Such a segment is worth more than it costs to go on to another, so their sum is unknown.
    margins[best > entry_cost(profiles.lengths[which]) + flank_cost(lengths)] = np.inf
    limits = scan.limits(which, lengths, margins, 1, lengths)
    scored, found = envelopes(profiles, which, scan.codes, spans, limits)

    own, bias = found.span, scan.bias(found.correction)
    outside = (lengths[own] - (found.end - found.start)) * np.log1p(3 / lengths[own])
    nats = found.nats - outside - null_score(lengths[own]) - bias
    total, total_bias = _sequence_scores(scan, scored, found, lengths)
    scores = {"bits": nats, "bias": bias, "sequence_bits": total[own]}
    scores = {key: v / _LN2 for key, v in (scores | {"sequence_bias": total_bias[own]}).items()}
    counts = {key: values[own] for key, values in list(scored._asdict().items())[1:-1]}
    counts["envelopes"] = np.bincount(own)[own]
    return _found(scan, found, which, units[rows, 0], spans, **scores, **counts)


def _windows(scan: _Scan, units: Array, chosen: slice, widths: Array) -> tuple[Array, Array, Array]:
    """The profile, the line and the span of each."""
    pieces, k = ragged_indices(-((units[:, 1] - units[:, 2]) // _STRETCH))
    starts = units[pieces, 1] + k * _STRETCH
    ends = np.minimum(starts + _STRETCH, units[pieces, 2])
    least = np.ceil(scan.least_segments[chosen] + length_cost(widths[chosen]))
    stretches = np.column_stack([starts, ends, 0 * k, k > 0])
    which, rows = np.nonzero(best_segments(scan.profiles, chosen, least, scan.codes, stretches).T)
    which, lines = which + chosen.start, units[pieces[rows], 0]

    columns = scan.profiles.lengths[which]
    reach = columns + (widths[which] - columns).clip(0) // 4
    starts = np.maximum(starts[rows] - reach, scan.offsets[lines])
    ends = np.minimum(ends[rows] + reach, scan.offsets[lines + 1])
    room = len(scan.codes) + 1  # so that only those of one profile and piece are joined
    shifts = (which * len(units) + pieces[rows]) * room
    groups, spans = np.divmod(np.column_stack(merged(starts + shifts, ends + shifts)), room)
    which, pieces = np.divmod(groups[:, 0], len(units))
    return which, units[pieces, 0], spans


def _in_windows(scan: _Scan, task: tuple[Array, slice]) -> Found:
    widths = window_lengths(scan.profiles)
    which, lines, spans = _windows(scan, *task, widths)
    lengths = spans[:, 1] - spans[:, 0]
    weights = np.minimum(_BIAS_LENGTH / lengths, 1)
    limits = scan.limits(which, lengths, np.inf, weights, widths[which])
    _, found = envelopes(scan.profiles, which, scan.codes, spans, limits)

    bias, width = scan.bias(found.correction), widths[which[found.span]]
    inside = aligned = found.end - found.start
    nats, longer = found.nats, np.maximum(width, inside)
    if scan.profiles.alphabet == DNA:  # it was scored for its own length
        bias, aligned = found.correction, found.paths.b_end - found.paths.b_start
        nats = nats + (inside - aligned) * np.log1p(2 / inside)
        nats += 2 * np.log((inside + 2) / (width + 2))
    outside = (longer - aligned) * np.log1p(2 / width)
    bits, bias = (nats - outside - null_score(longer) - bias) / _LN2, bias / _LN2
    scores = {"bits": bits, "bias": bias, "sequence_bits": bits, "sequence_bias": bias}
    return _found(scan, found, which, lines, spans, **scores)


def _tasks(profiles: Profiles, lines: SequenceSet, piece: int) -> list[tuple[Array, slice]]:
    owners, k = ragged_indices(-(-lines.lengths // piece))
    starts = lines.offsets[owners] + k * piece
    units = np.column_stack([owners, starts, np.minimum(starts + piece, lines.offsets[owners + 1])])
    cells = np.clip(len(lines.codes) * int(profiles.offsets[-1]) / _TASKS, *_TASK_CELLS)
    parts = split_by_cost(units[:, 2] - units[:, 1], _TASK_SYMBOLS) or [slice(0)]
    states = cells / np.clip(len(lines.codes), 1, _TASK_SYMBOLS)
    return list(product((units[part] for part in parts), split_by_cost(profiles.lengths, states)))


def scan_lines(
    profiles: Profiles,
    lines: SequenceSet,
    filters: Filters,
    *,
    windows: bool,
    composition: bool,
    threads: int | None,
) -> Found:
    """Every domain that passes the filters, with the profile as A. Windows may repeat one."""
    place, _, tail, slope = profiles.calibrations.T
    bits = place - np.log(-np.log1p(-filters.ungapped)) / slope
    least = PER_NAT * _LN2 * bits + entry_cost(profiles.lengths)
    forward = tail - np.log(filters.forward) / slope
    scan = _Scan(profiles, lines.codes, lines.offsets, least, forward, composition)
    tasks = _tasks(profiles, lines, _PIECE if windows else len(lines.codes) + 1)
    task = _in_windows if windows else _in_records
    done = run_tasks(task, scan, tasks, threads=threads, label="searching", portable=True)
    return Found.joined(list(done))
