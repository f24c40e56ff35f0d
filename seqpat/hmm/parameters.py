"""A model's three tables, bare, and how they are estimated from counts."""

from typing import NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.errors import OptionError
from seqpat.hmm.contexts import Contexts

_HORIZON = 1e6  # positions to average shares over, as not every model has one stationary state
_MOST_PSEUDOCOUNT = 1e100  # far beyond any use, and small enough that no sum of counts overflows


class Parameters(NamedTuple):
    """Probabilities or counts. Emissions are by state, context and symbol."""

    start: Array
    transitions: Array
    emissions: Array

    def plus(self, other: "Parameters") -> "Parameters":
        return Parameters(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def less(self, margins: "Parameters") -> "Parameters":
        """Counts without those of circles' margins. If that leaves no start, states share it."""
        start, transitions, emissions = (
            np.maximum(mine - theirs, 0) for mine, theirs in zip(self, margins, strict=True)
        )
        if start.sum() < 1 / 2:
            start = transitions.sum(axis=1) * margins.start.sum() / max(transitions.sum(), 1)
        return Parameters(start, transitions, emissions)

    def zeros(self) -> "Parameters":
        return Parameters(*(np.zeros(table.shape) for table in self))


def uniform(states: int, contexts: Contexts) -> Parameters:
    shapes = (states,), (states, states), (states, len(contexts), contexts.symbols)
    return Parameters(*(np.broadcast_to(1 / shape[-1], shape) for shape in shapes))


def check_pseudocount(pseudocount: float) -> None:
    if not 0 <= pseudocount < _MOST_PSEUDOCOUNT:
        raise OptionError(f"`pseudocount` is a number from 0 up, not {pseudocount}")


def normalized(counts: Array, old: Array) -> Array:
    """Rows that sum to 1, with zeros where `old` has them. A row without counts stays as it was."""
    counts = np.where(old > 0, counts, 0.0)
    sums = counts.sum(axis=-1, keepdims=True)
    with np.errstate(under="ignore"):
        return np.divide(counts, sums, out=np.array(old), where=sums > 0)  # type: ignore[no-any-return]


def estimate(
    counts: Parameters, old: Parameters, contexts: Contexts, pseudocount: float
) -> Parameters:
    """The probabilities that the counts suggest.

    A context gets a pseudocount for each different symbol seen after it, and shares them out as
    its suffix would (Witten and Bell's rule), so a rare context leans on a shorter one.
    """
    seen = np.array(counts.emissions)
    for level in reversed(contexts.levels):
        np.add.at(seen.swapaxes(0, 1), contexts.suffixes[level], seen.swapaxes(0, 1)[level].copy())
    emissions = np.empty_like(seen)
    emissions[:, 0] = normalized(seen[:, 0] + pseudocount, old.emissions[:, 0])
    for level in contexts.levels:
        own, shorter = seen[:, level], emissions[:, contexts.suffixes[level]]
        variety = np.minimum(own, 1).sum(axis=-1, keepdims=True)
        weight = np.where(variety > 0, pseudocount * np.maximum(variety, 1), 1)
        emissions[:, level] = normalized(own + weight * shorter, old.emissions[:, level])
    return Parameters(
        normalized(counts.start + pseudocount, old.start),
        normalized(counts.transitions + pseudocount, old.transitions),
        emissions,
    )


def estimate_chain(counts: Array, contexts: Contexts, pseudocount: float) -> Parameters:
    """The model of one state, from counts by context and symbol."""
    even = uniform(1, contexts)
    return estimate(even._replace(emissions=counts[None]), even, contexts, pseudocount)


def occupancy(parameters: Parameters) -> Array:
    """The share of a long sequence that each state takes."""
    leak = np.eye(len(parameters.start)) - (1 - 1 / _HORIZON) * parameters.transitions
    visits: Array = np.linalg.solve(leak.T, parameters.start).clip(0)
    return visits / float(visits.sum())


def free_parameters(template: Parameters, contexts: Contexts) -> int:
    """How many numbers training chooses. Contexts shorter than the order follow from the rest."""
    start, transitions, emissions = template
    tables = start, transitions, emissions[:, contexts.longest]
    return sum(int(np.count_nonzero(table)) - table.size // table.shape[-1] for table in tables)
