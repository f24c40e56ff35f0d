"""The measures by which a sequence is strange.

A short sequence is noisier than a long one, and so seems stranger. Each measure is therefore
compared with what reference records of the same length get. Where those are few, pieces of longer
ones stand in. No record or piece is ever measured against the record that it comes from.

Sessions, of which most have the same counts as some other, are the exception: their length is a
part of what they are, and one that is cut short must stand out.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import DNA, PROTEIN, Array, SequenceSet
from seqpat.distance import MetricOptions, choose_metric, nearest_of
from seqpat.hmm import markov_chain, surprises
from seqpat.kmers import count_kmers, kmer_length
from seqpat.mining.composition import enriched_kmers, perplexity
from seqpat.mining.duplicates import first_copies
from seqpat.mining.tallies import Tallies
from seqpat.stats.p_values import centre_and_spread

FOLDS = 5  # each is scored by a chain of the others, so a norm needs as many records
_STEP = 1.5  # between the lengths at which a measure's norm is taken
_PEERS, _FEWEST_PEERS = 80, 6  # wanted and needed at each length, for a centre and a spread
_TABLE_CELLS = 10**7  # of a Markov chain, which then takes 80 MB
_FINEST = {"distance": 1e-3, "surprise": 1e-4, "repertoire": 0.05}
"""The least spread of each measure's root: peers that happen to agree do not make it exact."""
_REPEATING = 0.75  # of the reference have the counts of another, if the records are sessions
_SESSION_STEP = 0.7  # in a measure's root: a harmless change of order makes about half of it
_COUNTS_STEP, _COUNTS_WEIGHT = 1.5, 3  # the other three measures all see much the same


class Measure(NamedTuple):
    values: Array
    spreads: Array
    """How far each lies above the norm for its length."""
    step: float = 0.3
    """The difference that ties among those may hide."""
    heavy: bool = False
    """Whether the tail may be heavier than exponential. The measures of sequences are bounded."""
    weight: float = 1


class Norm(NamedTuple):
    """What sequences are compared with, and how."""

    reference: SequenceSet
    tallies: Tallies | None
    """If counts matter, and not only shares."""
    of_sessions: bool
    length: int
    order: int

    @classmethod
    def of(cls, reference: SequenceSet, clean: bool, word: int | None, order: int | None) -> "Norm":
        tallies = Tallies(reference, clean)
        repeats = reference.alphabet not in (DNA, PROTEIN) and tallies.shared >= _REPEATING
        counted = tallies if repeats or reference.alphabet.unit == "events" else None
        order = _usual_order(reference) if order is None else order
        return cls(reference, counted, repeats, word or _usual_k(reference), order)

    def measure(
        self, records: SequenceSet, rest: Array, neighbours: int, seed: int, threads: int | None
    ) -> tuple[dict[str, Measure], dict[str, Array]]:
        """The measures of the reference and then of the `rest`; and the reasons of all records.

        Copies are measured once.
        """
        copies = 2 * first_copies(records.content_keys()) + records.circular
        _, firsts, kind = np.unique(copies, return_index=True, return_inverse=True)
        kinds, size = records.select(firsts), len(self.reference)
        asked, which = np.unique(kind[rest], return_inverse=True)
        rows = np.append(np.arange(size), size + which)
        found = _sequence_measures(kinds.select(asked), self, neighbours, seed, threads)
        measures = {
            key: each._replace(values=each.values[rows], spreads=each.spreads[rows])
            for key, each in found.items()
        }
        reasons = {"words": _excess_kmers(kinds, self.reference, self.length)}
        if self.tallies is not None:
            rarity, reasons["difference"] = self.tallies.judge(kinds)
            rarity = np.append(self.tallies.rarity_of_reference(), rarity[kind[rest]])
            measures["counts"] = Measure(rarity, rarity, _COUNTS_STEP, weight=_COUNTS_WEIGHT)
        return measures, {key: np.array(texts, object)[kind] for key, texts in reasons.items()}


def _excess_kmers(records: SequenceSet, reference: SequenceSet, length: int) -> list[str]:
    """The k-mers of each record that are most in excess of their share of the reference."""
    canonical = bool(records.alphabet.complement)
    own = count_kmers(records, length, canonical=canonical)
    usual = count_kmers(reference, length, canonical=canonical)
    total, usual = usual.counts.sum(), usual.like(own)
    shares = (np.bincount(usual.kmers, usual.counts, len(own.keys)) + 0.5) / (total + 1)
    rows = np.arange(len(own)).repeat(np.diff(own.offsets))
    expected = own.sums(own.counts)[rows] * shares[own.kmers]

    def spell(kmers: Array) -> list[str]:
        return replace(own, places=own.places[kmers]).spelled()

    return enriched_kmers(rows, own.kmers, own.counts, expected, len(own), spell)


def _usual_k(records: SequenceSet) -> int:
    """The k, up to 4, at which a typical record holds a small share of the possible k-mers."""
    collision, typical = 1 / perplexity(records), float(np.median(records.lengths))
    return min(kmer_length(typical, collision, expected_hits=collision, rounding=round), 4)


def _usual_order(records: SequenceSet) -> int:
    """The highest order, up to 4, whose contexts are well filled and fit a modest table."""
    filled = math.log(max(len(records.codes), 1) / 10, perplexity(records))
    fitting = math.log(_TABLE_CELLS, max(records.alphabet.definite, 2))
    return max(0, min(4, int(min(filled, fitting)) - 1))


@dataclass(frozen=True)
class _HeldOut:
    """Sequences to measure, and the reference record that each comes from, or -1."""

    records: SequenceSet
    parents: Array
    reference: SequenceSet

    def neighbour_distances(self, metric: str, length: int, k: int, threads: int | None) -> Array:
        """The mean distance to the k nearest. Without k-mers of this length it is 1."""
        options = MetricOptions(metric=metric, word=length)
        chosen = choose_metric(self.records, self.reference, options)
        found = nearest_of(chosen, False, k + 1, None, threads)
        values = np.ones((len(self.records), k + 1))
        own = found["b_record"] == self.parents[found["a_record"]]
        values[found["a_record"], found["rank"] - 1] = np.where(own, np.inf, found["distance"])
        return np.asarray(np.sort(values)[:, :k].mean(axis=1))

    def mean_surprises(self, order: int, threads: int | None) -> Array:
        """Bits for each symbol, under a chain of the other folds of the reference."""
        parts = run_tasks(_fold_surprises, (self, order), range(FOLDS), threads=threads)
        return np.asarray(np.sum(list(parts), axis=0))


def _fold_surprises(shared: tuple[_HeldOut, int], fold: int) -> Array:
    held_out, order = shared
    rows = np.flatnonzero(held_out.parents.clip(0) % FOLDS == fold)
    reference = held_out.reference
    others = reference.select(k for k in range(len(reference)) if k % FOLDS != fold)
    others = others.with_other_strands() if others.alphabet.complement else others
    held, out = held_out.records.select(rows), np.zeros(len(held_out.records))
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
        own = np.flatnonzero((low <= lengths) & (lengths < high))
        length, first = math.ceil(math.sqrt(low * high)), len(reference) + len(pieces)
        longer = np.flatnonzero(lengths >= max(high, length))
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


def _sequence_measures(
    records: SequenceSet,
    norm: Norm,
    neighbours: int,
    seed: int,
    threads: int | None,
) -> dict[str, Measure]:
    """Each measure, for the reference records and then for the others. All hold a known symbol."""
    reference, _, of_sessions, length, order = norm
    shortest = int(np.append(records.lengths, reference.lengths).min())
    rng = np.random.default_rng(seed)
    groups, pieces = ([], []) if of_sessions else _peers(reference, shortest, rng)
    cut = [reference[record][start:end] for record, start, end in pieces]
    everything = SequenceSet.of([*reference, *cut, *records])
    parents = [*range(len(reference)), *(piece[0] for piece in pieces), *[-1] * len(records)]
    held_out = _HeldOut(everything, np.array(parents), reference)
    measures = {
        "distance": held_out.neighbour_distances("cosine", length, neighbours, threads),
        "surprise": held_out.mean_surprises(order, threads),
    }
    if reference.alphabet not in (DNA, PROTEIN):  # in which any record has nearly every symbol
        measures["repertoire"] = held_out.neighbour_distances("jaccard", 1, neighbours, threads)
    if of_sessions:
        return {key: Measure(own, np.sqrt(own), _SESSION_STEP) for key, own in measures.items()}
    whole = np.r_[: len(reference), len(reference) + len(cut) : len(everything)]
    lengths = everything.definite_lengths.clip(1)
    return {
        key: Measure(values[whole], _standardized(values, lengths, groups, _FINEST[key])[whole])
        for key, values in measures.items()
    }
