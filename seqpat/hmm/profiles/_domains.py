"""From a profile and a stretch of sequence to its domains, as HMMER3 defines them.

The Forward and Backward sums show regions that hold domains. Each envelope in them is scored again
as a single domain, aligned, and set against the composition of the states that it uses.
"""

import math
from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at
from seqpat.core import Array
from seqpat.hmm.profiles._decode import accuracies, trace
from seqpat.hmm.profiles._envelopes import envelopes
from seqpat.hmm.profiles._forward import (
    KINDS,
    LANES,
    Flanks,
    Striped,
    count_borders,
    fill_odds,
    flanks_for,
    floats,
    lay_out,
    sweep,
)
from seqpat.hmm.profiles._nulls import (
    Model,
    biased_runs,
    log_product,
    null2,
    own_background,
    with_ambiguous,
)

_TRIGGER, _EDGE, _SEVERAL = 0.25, 0.1, 0.2
"""The posteriors that make a region, that bound it, and that show more than one domain in it."""
_MARGIN = 20  # of an envelope round its alignment, at most, in DNA
FIELDS = 11


class Work(NamedTuple):
    """Room for one stretch."""

    sums: Array
    borders: Array
    use: Array
    odds: Array
    """For each symbol, its odds under a biased null model."""


@piece
def _region_after(borders: Array, count: int, place: int) -> tuple[int, int, bool]:
    """The next one's span, which is empty if there is none, and whether it has several domains."""
    start, triggered = place, False
    for j in range(place + 1, count + 1):
        if not triggered:
            start = j - 1 if borders[j - 1, 0] - borders[j - 1, 1] < _EDGE else start
            triggered = borders[j, 0] - borders[j - 1, 1] >= _TRIGGER
        elif borders[j, 0] - borders[j, 1] < _EDGE:
            most = 0.0
            for z in range(start + 1, j + 1):
                ended, begun = borders[z, 1] - borders[start, 1], borders[j, 0] - borders[z - 1, 0]
                most = max(most, min(ended, begun))
            return start, j, most >= _SEVERAL
    return count, count, False


@piece
def _with_room(values: Array, used: int, more: int) -> Array:
    if used + more <= len(values):
        return values
    larger = np.empty(2 * (used + more), values.dtype)
    for k in range(used):
        larger[k] = values[k]
    return larger


@piece
def _refill(striped: Striped, model: Model, shares: Array, filled: Array) -> None:
    """The odds of the symbols that have been met, against this background."""
    for code in range(len(filled)):
        if filled[code]:
            fill_odds(striped, code, model.emissions, shares, model.meant)


@piece
def _decoded(striped: Striped, codes: Array, flanks: Flanks, cells: Array, work: Work) -> float:
    """An envelope's score as one domain. It leaves the cells ready for `trace`."""
    mirrored = cells[(2 * len(codes) + 3) * len(striped.places) :]
    nats = sweep(striped, 0, codes, flanks, cells, 1, work.sums[0])
    sweep(striped, 1, codes, flanks, mirrored, 1, work.sums[1])
    count_borders(work.sums, len(codes), flanks, nats, work.borders)
    accuracies(striped, codes, flanks, nats, cells, mirrored, work.sums, work.borders, work.use)
    return nats


@kernel
def find(
    model: Model,
    codes: Array,
    spans: Array,
    limits: Array,
    whole: bool,
    as_dna: bool,
    most_cells: int,
) -> tuple[Array, Array, Array, int]:
    """The domains of each span of the codes, for one profile.

    A row of `limits` holds the bias above which a span is dropped, the weight of that bias, the
    least Forward score that passes besides it, and the length that scores are for. With `whole`,
    each span is one envelope. `as_dna` trims envelopes and scores each for its own length, and
    against its own composition, as nhmmer does.

    Gives for each span its Forward score, its expected domains, its numbers of regions, of those
    that were parted and of their envelopes that overlap, and its correction. For each envelope:
    its span's number, its start and end, the path's in the profile and in the span, its number of
    runs, its score, its correction and the accuracy. Then the runs, and the cells of a matrix that
    was too large, if any.
    """
    columns, symbols = len(model.emissions), len(model.background) + len(model.meant)
    size, longest = (columns + LANES - 1) // LANES * LANES, 0
    for k in range(len(spans)):
        longest = max(longest, spans[k, 1] - spans[k, 0])
    places, filled = np.empty(size, np.intp), np.zeros(symbols, np.bool_)
    striped = Striped(floats(2 * KINDS * size), floats(2 * symbols * size), places, columns)
    lay_out(striped, model.transitions)
    sums, regions = np.empty((2, longest + 1, 3)), np.empty((longest + 1, 2))
    work = Work(sums, np.empty((longest + 1, 2)), floats(size), np.empty(symbols))
    biased, cells, odds = np.empty(symbols), floats(6 * size), np.empty(longest)
    for each in range(len(model.background)):
        biased[each] = model.composition[each] / model.background[each]
    with_ambiguous(biased, model, True)

    scored, found, runs = np.zeros((len(spans), 6)), np.empty(0), np.empty(0, np.int64)
    made = steps = 0
    for k in range(len(spans)):
        own, least = codes[spans[k, 0] : spans[k, 1]], limits[k, 2]
        if limits[k, 1]:
            bias = limits[k, 1] * biased_runs(own, biased, columns)
            if bias > limits[k, 0]:
                continue
            least += bias
        for code in own:
            if not at(filled, code):
                fill_odds(striped, code, model.emissions, model.background, model.meant)
                filled[code] = True
        many = flanks_for(len(own), 0.5)
        if not whole:
            scored[k, 0] = sweep(striped, 0, own, many, cells, 0, sums[0])
            if not scored[k, 0] >= least:
                continue
            sweep(striped, 1, own, many, cells, 0, sums[1])
            count_borders(sums, len(own), many, scored[k, 0], regions)
            scored[k, 1] = regions[len(own), 0]

        end = covered = 0
        for i in range(len(own)):
            odds[i] = 1.0
        while end < len(own):
            start, end, several = 0 if whole else end, len(own), False
            if not whole:
                start, end, several = _region_after(regions, len(own), start)
            if start == end:
                break
            room = (2 * (end - start) + 3) * size
            parts = np.empty((1, 3), np.intp)
            parts[0, 0], parts[0, 1] = 1, end - start
            if several:
                if room > most_cells:
                    return scored, found[:0], runs[:0], room
                cells = cells if len(cells) >= room else floats(room)
                sweep(striped, 0, own[start:end], many, cells, 1, sums[0])
                parts = envelopes(
                    model, striped, own[start:end], many, cells, sums[0], odds[start:]
                )
            scored[k, 2] += 1
            scored[k, 3] += several

            for part in range(len(parts)):
                first, last = start + parts[part, 0] - 1, start + parts[part, 1]
                room = 2 * (2 * (last - first) + 3) * size
                if room > most_cells:
                    return scored, found[:0], runs[:0], room
                cells = cells if len(cells) >= room else floats(room)
                runs = _with_room(runs, steps, 2 * (last - first))
                path = runs[steps : steps + 2 * (last - first)]
                for trimmed in range(1 + as_dna):
                    inside = own[first:last]
                    one = flanks_for(len(inside) if as_dna else limits[k, 3], 0.0)
                    if as_dna and limits[k, 1]:
                        own_background(model, inside, work.odds)
                        _refill(striped, model, work.odds[: len(model.background)], filled)
                    nats = _decoded(striped, inside, one, cells, work)
                    ends = trace(striped, inside, model.consensus, cells, work.borders, path)
                    if trimmed == as_dna or max(ends[2], len(inside) - ends[3]) <= _MARGIN:
                        break
                    last = min(last, first + ends[3] + _MARGIN)
                    first += max(ends[2] - _MARGIN, 0)
                if as_dna:
                    _refill(striped, model, model.background, filled)
                    own_nats, nats = nats, sweep(striped, 0, inside, one, cells, 0, sums[0])
                    correction = max(nats - own_nats, 0.0)
                else:
                    null2(model, places, work.use, inside, work.odds)
                    for i in range(0 if several else len(inside)):
                        odds[first + i] = work.odds[inside[i]]
                    correction = log_product(odds[first:last])
                if not nats > -math.inf:
                    continue
                for run in path[ends[4] :]:
                    runs[steps], steps = run, steps + 1
                scored[k, 4] += first < covered
                covered, found = max(covered, last), _with_room(found, made, FIELDS)
                for place in (k, first, last, ends[0], ends[1], first + ends[2], first + ends[3]):
                    found[made], made = place, made + 1
                for value in (float(len(path) - ends[4]), nats, correction, ends[5]):
                    found[made], made = value, made + 1
        scored[k, 5] = log_product(odds[: len(own)])
    return scored, found[:made], runs[:steps], 0
