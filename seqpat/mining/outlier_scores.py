"""How far sequences are from a reference set, in ways that do not follow their length.

A short sequence is noisier than a long one, and so seems stranger. Each measure is therefore
compared with what reference records of the same length get. Where those are few, pieces of longer
ones stand in. No record or piece is ever measured against the record that it comes from.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import DNA, PROTEIN, Array, SequenceSet
from seqpat.distance import choose_metric, nearest_of
from seqpat.hmm import markov_chain, surprises
from seqpat.kmers import kmer_length
from seqpat.mining.records import collision_of, variety
from seqpat.stats.tails import centre_and_spread

_FOLDS = 5
_STEP = 1.5  # between the lengths at which a measure's norm is taken
_PEERS, _FEWEST_PEERS = 80, 6
_TABLE_CELLS = 10**7
_FINEST = {"distance": 1e-3, "surprise": 1e-4, "repertoire": 0.05}
"""The least spread of each measure's root: peers that happen to agree do not make it exact."""


class Measure(NamedTuple):
    values: Array
    spreads: Array
    """How far each lies above the norm for its length."""


def usual_k(records: SequenceSet) -> int:
    """The k, up to 4, at which a typical record holds a small share of the possible k-mers."""
    collision, typical = collision_of(records), float(np.median(records.lengths))
    return min(kmer_length(typical, collision, expected_hits=collision, rounding=round), 4)


def usual_order(records: SequenceSet) -> int:
    """The highest order, up to 4, whose contexts are well filled and fit a modest table."""
    filled = math.log(max(len(records.codes), 1) / 10, variety(records))
    fitting = math.log(_TABLE_CELLS, max(records.alphabet.definite, 2))
    return max(0, min(4, int(min(filled, fitting)) - 1))


@dataclass(frozen=True)
class Probes:
    """Sequences to measure, and the reference record that each comes from, or -1."""

    records: SequenceSet
    parents: Array
    reference: SequenceSet

    def neighbour_distances(self, metric: str, word: int, k: int, threads: int | None) -> Array:
        """The mean distance to the k nearest. Between sequences without words it is 1."""
        chosen = choose_metric(self.records, self.reference, metric=metric, word=word)
        found = nearest_of(chosen, False, k + 1, None, threads)
        values = np.ones((len(self.records), k + 1))
        own = found["b_record"] == self.parents[found["a_record"]]
        values[found["a_record"], found["rank"] - 1] = np.where(own, np.inf, found["distance"])
        return np.asarray(np.sort(values)[:, :k].mean(axis=1))

    def mean_surprises(self, order: int, threads: int | None) -> Array:
        """Bits for each symbol, under a chain of the other folds of the reference."""
        parts = run_tasks(_fold_surprises, (self, order), range(_FOLDS), threads=threads)
        return np.asarray(np.sum(list(parts), axis=0))


def _fold_surprises(shared: tuple[Probes, int], fold: int) -> Array:
    probes, order = shared
    rows = np.flatnonzero(probes.parents.clip(0) % _FOLDS == fold)
    others = probes.reference.select(k for k in range(len(probes.reference)) if k % _FOLDS != fold)
    others = others.with_other_strands() if others.alphabet.complement else others
    held, out = probes.records.select(rows), np.zeros(len(probes.records))
    if len(rows):
        each = surprises(markov_chain(others, order=order), held)
        out[rows] = held.sums(each) / held.definite_lengths.clip(1) / math.log(2)
    return out


def _peers(
    reference: SequenceSet, shortest: int, rng: np.random.Generator
) -> tuple[list[Array], list[tuple[int, int, int]]]:
    """For each range of lengths, its peers: reference records, then pieces, numbered on from them.

    The pieces are given as (record, start, end).
    """
    lengths, groups, pieces = reference.lengths, [], list[tuple[int, int, int]]()
    longest = int(lengths.max())
    steps = math.ceil(math.log((longest + 1) / shortest, _STEP))
    for low, high in pairwise(np.geomspace(shortest, longest + 1, max(steps, 1) + 1) - 1e-6):
        own, longer = (
            np.flatnonzero((low <= lengths) & (lengths < high)),
            np.flatnonzero(lengths >= high),
        )
        length, first = math.ceil(math.sqrt(low * high)), len(reference) + len(pieces)
        longer = longer[lengths[longer] >= length]
        cut = np.resize(rng.permutation(longer), min(max(_PEERS - len(own), 0), 4 * len(longer)))
        if len(own) + len(cut) >= min(_FEWEST_PEERS, len(reference)):
            starts = rng.integers(lengths[cut] - length + 1)
            pieces += zip(cut.tolist(), starts.tolist(), (starts + length).tolist(), strict=True)
            groups.append(np.append(own, first + np.arange(len(cut))))
    return groups or [np.arange(len(reference))], pieces


def _standardized(values: Array, lengths: Array, groups: list[Array], least: float) -> Array:
    """In spreads above the median of the peers, both taken as smooth in the log of the length."""
    values, logs = np.sqrt(values), np.log(lengths)
    knots = [np.median(logs[group]) for group in groups]
    middle, spread = np.transpose([centre_and_spread(values[group]) for group in groups])
    spread = np.log(spread.clip(least))
    return np.asarray(
        (values - np.interp(logs, knots, middle)) / np.exp(np.interp(logs, knots, spread))
    )


def strangeness(
    records: SequenceSet,
    reference: SequenceSet,
    *,
    word: int,
    order: int,
    neighbours: int,
    seed: int,
    threads: int | None,
) -> dict[str, Measure]:
    """Each measure, for the reference records and then for the others. All hold a known symbol."""
    shortest = int(np.append(records.lengths, reference.lengths).min())
    groups, pieces = _peers(reference, shortest, np.random.default_rng(seed))
    cut = [reference[record][start:end] for record, start, end in pieces]
    everything = SequenceSet.of([*reference, *cut, *records])
    parents = [*range(len(reference)), *(piece[0] for piece in pieces), *[-1] * len(records)]
    probes = Probes(everything, np.array(parents), reference)
    measures = {
        "distance": probes.neighbour_distances("cosine", word, neighbours, threads),
        "surprise": probes.mean_surprises(order, threads),
    }
    if reference.alphabet not in (DNA, PROTEIN):  # in which any record has nearly every symbol
        measures["repertoire"] = probes.neighbour_distances("jaccard", 1, neighbours, threads)
    whole = np.r_[: len(reference), len(reference) + len(cut) : len(everything)]
    lengths = everything.definite_lengths.clip(1)
    return {
        key: Measure(values[whole], _standardized(values, lengths, groups, _FINEST[key])[whole])
        for key, values in measures.items()
    }
