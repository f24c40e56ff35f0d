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

_TRIGGER, _EDGE, _SEVERAL = 0.25, 0.1, 0.2
"""The posteriors that make a region, that bound it, and that show more than one domain in it."""
_BIASED_AT_FIRST, _BIASED_RUN = 0.001, 1 / 8  # the second is a share of the profile's length
_OWN_SHARE = 0.75  # of an envelope's composition, in the background that DNA is set against
FIELDS = 12


class Model(NamedTuple):
    emissions: Array
    transitions: Array
    consensus: Array
    background: Array
    composition: Array
    meant: Array
    """For each symbol past the definite ones, those that it stands for."""


class Work(NamedTuple):
    """Room for one stretch."""

    sums: Array
    borders: Array
    use: Array
    odds: Array
    """For each symbol, its odds under a biased null model."""


@piece
def _with_ambiguous(odds: Array, meant: Array, weights: Array, by_weight: bool) -> None:
    """Give each symbol past the definite ones the mean odds of its meanings."""
    for code in range(len(meant)):
        total = mass = 0.0
        for each in range(len(weights)):
            weight = meant[code, each] * (weights[each] if by_weight else 1.0)
            total, mass = total + weight * odds[each], mass + weight
        odds[len(weights) + code] = total / mass if mass else 1.0


@piece
def _biased_runs(codes: Array, odds: Array, columns: int) -> float:
    """The log odds of a null model that has runs of the profile's composition."""
    enter, leave = 1 / (len(codes) + 1), 1 / (columns * _BIASED_RUN + 1)
    plain, biased, nats = 1 - _BIASED_AT_FIRST, _BIASED_AT_FIRST * at(odds, at(codes, 0)), 0.0
    for i in range(1, len(codes)):
        own = at(odds, at(codes, i))
        plain, biased = (
            plain * (1 - enter) + biased * leave,
            plain * (enter * own) + biased * ((1 - leave) * own),
        )
        if biased > 1e200:
            plain, biased, nats = plain * 1e-200, biased * 1e-200, nats + math.log(1e200)
    return nats + math.log(plain + biased)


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
def _null2(model: Model, striped: Striped, count: int, work: Work) -> None:
    """The odds of an envelope's symbols under the mean of the states that it uses."""
    odds, matched = work.odds, 0.0
    for each in range(len(model.background)):
        odds[each] = 0.0
    for k in range(striped.columns):
        use, row = at(work.use, at(striped.places, k)), model.emissions[k]
        matched += use
        for each in range(len(row)):
            odds[each] += use * row[each]
    for each in range(len(model.background)):
        odds[each] = (odds[each] / model.background[each] + max(count - matched, 0.0)) / count
    _with_ambiguous(odds, model.meant, model.background, False)


@piece
def _own_background(model: Model, codes: Array, work: Work) -> None:
    """The odds of an envelope's symbols under its own composition."""
    odds = work.odds
    for each in range(len(odds)):
        odds[each] = 1 - _OWN_SHARE
    for code in codes:
        if code < len(model.background):
            odds[code] += _OWN_SHARE / len(codes) / model.background[code]
    _with_ambiguous(odds, model.meant, model.background, True)


@piece
def _with_room(values: Array, used: int, more: int) -> Array:
    if used + more <= len(values):
        return values
    larger = np.empty(2 * (used + more), values.dtype)
    for k in range(used):
        larger[k] = values[k]
    return larger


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
    each span is one envelope. `as_dna` takes nhmmer's correction for composition.

    Gives for each span its Forward score, its expected domains, and its numbers of regions, of
    those that were parted, and of their envelopes that overlap. For each envelope: its span's
    number, its start and end, the path's in the profile and in the span, its number of runs, its
    score, the correction of that, the part of this that no earlier envelope has, and the accuracy.
    Then the runs, and the cells of a matrix that was too large, if any.
    """
    columns, symbols = len(model.emissions), len(model.background) + len(model.meant)
    size, longest = (columns + LANES - 1) // LANES * LANES, 0
    for k in range(len(spans)):
        longest = max(longest, spans[k, 1] - spans[k, 0])
    places, filled = np.empty(size, np.intp), np.zeros(symbols, np.bool_)
    striped = Striped(floats(2 * KINDS * size), floats(2 * symbols * size), places, columns)
    lay_out(striped, model.transitions)
    sums, regions = np.empty((2, longest + 1, 3)), np.empty((longest + 1, 3))
    work = Work(sums, np.empty((longest + 1, 3)), floats(size), np.empty(symbols))
    biased, cells = np.empty(symbols), floats(6 * size)
    for each in range(len(model.background)):
        biased[each] = model.composition[each] / model.background[each]
    _with_ambiguous(biased, model.meant, model.background, True)

    scored, found, runs = np.zeros((len(spans), 5)), np.empty(0), np.empty(0, np.int64)
    made = steps = 0
    for k in range(len(spans)):
        own, least = codes[spans[k, 0] : spans[k, 1]], limits[k, 2]
        if limits[k, 1]:
            bias = limits[k, 1] * _biased_runs(own, biased, columns)
            if bias > limits[k, 0]:
                continue
            least += bias
        for code in own:
            if not at(filled, code):
                fill_odds(striped, code, model.emissions, model.background, model.meant)
                filled[code] = True
        many, one = flanks_for(len(own), 0.5), flanks_for(limits[k, 3], 0.0)
        if not whole:
            scored[k, 0] = sweep(striped, 0, own, many, cells, 0, sums[0])
            if not scored[k, 0] >= least:
                continue
            sweep(striped, 1, own, many, cells, 0, sums[1])
            count_borders(sums, len(own), many, scored[k, 0], regions)
            scored[k, 1] = regions[len(own), 0]

        end = covered = 0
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
                parts = envelopes(striped, own[start:end], many, cells, sums[0])
            scored[k, 2] += 1
            scored[k, 3] += several

            for part in range(len(parts)):
                first, last = start + parts[part, 0] - 1, start + parts[part, 1]
                inside, room = own[first:last], (2 * (last - first) + 3) * size
                if 2 * room > most_cells:
                    return scored, found[:0], runs[:0], 2 * room
                cells = cells if len(cells) >= 2 * room else floats(2 * room)
                nats = _decoded(striped, inside, one, cells[:room], cells[room:], work)
                if not nats > -math.inf:
                    continue
                runs = _with_room(runs, steps, 2 * len(inside))
                path = runs[steps : steps + 2 * len(inside)]
                ends = trace(striped, inside, model.consensus, cells, work.borders, path)
                for run in path[ends[4] :]:
                    runs[steps], steps = run, steps + 1

                if as_dna:
                    _own_background(model, inside, work)
                else:
                    _null2(model, striped, len(inside), work)
                correction = fresh = 0.0
                for i in range(len(inside)):
                    own_part = math.log(work.odds[inside[i]])
                    own_part *= work.borders[i + 1, 2] if as_dna else 1.0
                    correction, fresh = (
                        correction + own_part,
                        fresh + own_part * (first + i >= covered),
                    )
                scored[k, 4] += first < covered
                covered, found = max(covered, last), _with_room(found, made, FIELDS)
                for place in (k, first, last, ends[0], ends[1], first + ends[2], first + ends[3]):
                    found[made], made = place, made + 1
                for value in (float(len(path) - ends[4]), nats, correction, fresh, ends[5]):
                    found[made], made = value, made + 1
    return scored, found[:made], runs[:steps], 0


@piece
def _decoded(
    striped: Striped, codes: Array, flanks: Flanks, cells: Array, mirrored: Array, work: Work
) -> float:
    """An envelope's score as one domain. It leaves the cells ready for `trace`."""
    nats = sweep(striped, 0, codes, flanks, cells, 1, work.sums[0])
    sweep(striped, 1, codes, flanks, mirrored, 1, work.sums[1])
    count_borders(work.sums, len(codes), flanks, nats, work.borders)
    accuracies(striped, codes, flanks, nats, cells, mirrored, work.sums, work.borders, work.use)
    return nats
