"""The null models that allow for biased composition. Odds are against the plain background."""

import math
from typing import NamedTuple

from seqpat.compute.jit import piece
from seqpat.compute.simd import at, put
from seqpat.core import Array

_BIASED_AT_FIRST, _BIASED_RUN = 0.001, 1 / 8  # the second is a share of the profile's length
_OWN_SHARE = 0.75  # of an envelope's composition, in the background that DNA is set against


class Model(NamedTuple):
    emissions: Array
    transitions: Array
    consensus: Array
    background: Array
    composition: Array
    meant: Array
    """For each symbol past the definite ones, those that it stands for."""


@piece
def with_ambiguous(odds: Array, model: Model, by_weight: bool) -> None:
    """Give each symbol past the definite ones the mean odds of its meanings."""
    meant, weights = model.meant, model.background
    for code in range(len(meant)):
        total = mass = 0.0
        for each in range(len(weights)):
            weight = meant[code, each] * (weights[each] if by_weight else 1.0)
            total, mass = total + weight * odds[each], mass + weight
        odds[len(weights) + code] = total / mass if mass else 1.0


@piece
def biased_runs(codes: Array, odds: Array, columns: int) -> float:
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
def null2(model: Model, places: Array, use: Array, codes: Array, odds: Array) -> None:
    """Each symbol's odds under the mean of the states that a domain uses. It clears their `use`."""
    symbols, matched = len(model.background), 0.0
    for each in range(symbols):
        put(odds, each, 0.0)
    for k in range(len(model.emissions)):
        times = at(use, at(places, k))
        if times:
            matched += times
            put(use, at(places, k), 0)
            for each in range(symbols):
                put(odds, each, at(odds, each) + times * at(model.emissions, k * symbols + each))
    others = max(len(codes) - matched, 0.0)
    for each in range(symbols):
        odds[each] = (odds[each] / model.background[each] + others) / len(codes)
    for code in codes:
        if code >= symbols:
            with_ambiguous(odds, model, False)
            break


@piece
def own_background(model: Model, codes: Array, shares: Array) -> None:
    """One that is mostly the composition of these codes."""
    symbols, known = len(model.background), 1e-9
    for each in range(symbols):
        shares[each] = 0.0
    for code in codes:
        if code < symbols:
            shares[code], known = shares[code] + 1, known + 1
    for each in range(symbols):
        shares[each] = _OWN_SHARE * shares[each] / known + (1 - _OWN_SHARE) * model.background[each]


@piece
def log_product(values: Array) -> float:
    nats, product = 0.0, 1.0
    for value in values:
        product *= value
        if not 1e-100 < product < 1e100:
            nats, product = nats + math.log(product), 1.0
    return nats + math.log(product)
