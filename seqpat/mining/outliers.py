"""Which records differ from the rest, or from normal examples.

A short sequence is noisier than a long one, and so seems stranger. Each measure is therefore
compared with what reference records of the same length get. Where those are few, pieces of longer
ones stand in. No record or piece is ever measured against the record that it comes from.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from seqpat.compute import Client, default_threads, log, public_call, run_tasks
from seqpat.core import DNA, PROTEIN, Alphabet, Array, Features, SequenceSet, Table
from seqpat.core.encoding import share_alphabet
from seqpat.core.options import at_least, refuse, require_probability
from seqpat.distance import MetricOptions, choose_metric, column_scales, nearest_of
from seqpat.errors import DataError
from seqpat.hmm import markov_chain, surprises
from seqpat.io.inputs import Records, RecordsLike, as_records
from seqpat.kmers import count_kmers, kmer_length
from seqpat.kmers.circles import seamless
from seqpat.mining.composition import KMER_JOINT, enriched_kmers, perplexity
from seqpat.mining.duplicates import content_order
from seqpat.stats.p_values import centre_and_spread, q_values
from seqpat.stats.tails import tail_chances

_FOLDS = 5  # each is scored by a chain of the others, so a norm needs as many records
_LARGEST_REFERENCE = 5000  # every record is compared with each of these
_MOST_NEIGHBOURS = 50  # by default a tenth of the reference, up to this, to bound the cost
_STEP = 1.5  # between the lengths at which a measure's norm is taken
_PEERS, _FEWEST_PEERS = 80, 6  # wanted and needed at each length, for a centre and a spread
_TABLE_CELLS = 10**7  # of a Markov chain, which then takes 80 MB
_FINEST = {"distance": 1e-3, "surprise": 1e-4, "repertoire": 0.05}
"""The least spread of each measure's root: peers that happen to agree do not make it exact."""
_LEAST_TAIL = 0.3  # the scale of a tail, as a share of a measure's step: ties hide a finer one
_CROWDED = 0.8  # the least step, over the columns: in few, close neighbours mimic a heavy tail
_TOO_MANY = 0.01  # the chance of so many rows past all the examples, under which they are strangers
_REACH, _REACH_ERROR, _FEWEST_TO_TELL = (0.5, 0.95), 3.5, 40
"""Two quantiles whose ratio shows a tail, and three of its standard errors, times the root of the
rows. In fewer rows, the higher one is the largest value or nearly."""
_RARE = 0.1  # the share of the rows that may be strangers


class _Measure(NamedTuple):
    values: Array
    spreads: Array
    """How far each lies above the norm for its length."""
    step: float = 0.3
    """The difference that ties among those may hide."""
    heavy: bool = False
    """Whether the tail may be heavier than exponential. The measures of sequences are bounded."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outliers(Table):
    """A row for each record."""

    figure = "outliers"


@public_call
def outliers(
    records: RecordsLike,
    *,
    normal: RecordsLike | None = None,
    fdr: float = 0.05,
    k: int | None = None,
    word: int | None = None,
    order: int | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Outliers:
    """A row for each record, in input order: `name`, `score` (higher is stranger), `p_value`,
    `q_value`, `outlier` (at this false discovery rate), the measures, and the reasons.

    A record without a definite symbol has NaN, and is no outlier.
    """
    require_probability(fdr=fdr)
    at_least(1, k=k, word=word)
    records, known = _alike(as_records(records, alphabet), normal, alphabet)
    usable, sample = _usable(records), _reference(known, seed)
    clean, size = normal is not None, len(sample)
    rest = usable if clean else np.setdiff1d(usable, sample)
    # Among the records themselves, outliers may come in groups and be each other's neighbours.
    neighbours = min(k or (1 if clean else min(max(size // 10, 2), _MOST_NEIGHBOURS)), size - 1)
    reference = known.select(sample)
    if isinstance(records, Features) and isinstance(reference, Features):
        refuse("is for sequences, not for a table of features", word=word, order=order)
        rows, usual, step = _scaled(records, reference)
        distances = _row_distances(rows[rest], usual, neighbours, threads)
        measures = {"distance": _Measure(distances, distances, step, _has_long_tails(usual))}
        farthest = np.array(records.columns, object)[np.argsort(-abs(rows), kind="stable")[:, :3]]
        reasons = {"columns": list(map(KMER_JOINT.join, farthest.tolist()))}
    else:
        assert isinstance(records, SequenceSet) and isinstance(reference, SequenceSet)
        length = word or _usual_k(reference)
        order = _usual_order(reference) if order is None else order
        others = records.select(rest)
        measures = _sequence_measures(others, reference, length, order, neighbours, seed, threads)
        reasons = {"words": _excess_kmers(records, reference, length)}
    rows = rest if clean else np.append(sample, rest)
    score, p_values = _judged(list(measures.values()), size, clean)

    def column(values: Array) -> Array:
        placed = np.full(len(records), np.nan)
        placed[rows] = values[len(values) - len(rows) :]
        return placed

    q = column(q_values(p_values[len(p_values) - len(rows) :]))
    columns = {
        "score": column(score),
        "p_value": column(p_values),
        "q_value": q,
        "outlier": q <= fdr,
    }
    columns |= {key: column(measure.values) for key, measure in measures.items()}
    aside = {"record": np.arange(len(records))}
    aside |= {"length": records.lengths} if isinstance(records, SequenceSet) else {}
    if lacking := len(records) - len(usable):
        log.warning("records without a definite symbol have no score (%s)", f"{lacking:,}")
    return Outliers({"name": records.names, **columns, **reasons}, aside)


def _judged(measures: list[_Measure], size: int, clean: bool) -> tuple[Array, Array]:
    """Scores and p-values, by the first `size` records.

    Each measure is put on one scale by its own tail. That leaves the whole an exponential one.
    """
    chances = [_chances(measure, size, clean) for measure in measures]
    score = np.linalg.norm(np.log10(chances), axis=0)
    if len(chances) == 1:
        return score, chances[0]
    return score, tail_chances(score, score[:size], clean=clean, finest=0, heavy=False)


def _chances(measure: _Measure, size: int, clean: bool) -> Array:
    """Normal examples may by luck show too little of a heavy tail.

    So the records help to shape it, unless more of them pass all the examples than chance explains.
    """
    _, values, step, heavy = measure
    judge = partial(tail_chances, values, finest=_LEAST_TAIL * step, heavy=heavy)
    chances, beyond = judge(values[:size], clean=clean), values > values[:size].max()
    by_chance = (1 - size / len(values)) ** beyond.sum()
    if clean and heavy and beyond.sum() > 1 and by_chance > _TOO_MANY:
        chances[beyond] = judge(values, clean=False).clip(chances, 1 / (size + 1))[beyond]
    return chances


def _has_long_tails(offsets: Array) -> bool:
    """Whether any column strays farther from its median than a normal sample would."""
    usual, far = np.quantile(abs(offsets[:, offsets.any(axis=0)]), _REACH, axis=0)
    normal = [NormalDist().inv_cdf((1 + share) / 2) for share in _REACH]
    allowed = normal[1] / normal[0] * (1 + _REACH_ERROR / math.sqrt(len(offsets)))
    return len(offsets) < _FEWEST_TO_TELL or bool((far >= allowed * usual).any())


def _alike(
    records: Records, normal: RecordsLike | None, alphabet: Alphabet | str | None
) -> tuple[Records, Records]:
    """The records and what they are compared with, under one alphabet or one set of columns."""
    known = records if normal is None else as_records(normal, alphabet)
    if isinstance(records, Features) and isinstance(known, Features):
        return records.like(known), known
    if isinstance(records, SequenceSet) and isinstance(known, SequenceSet):
        first, second = share_alphabet([records, known])
        return seamless(first.without_gaps()), seamless(second.without_gaps())
    raise DataError("one input is a table and the other sequences", "give two of one kind")


def _usable(records: Records) -> Array:
    if isinstance(records, Features):
        return np.arange(len(records))
    return np.flatnonzero(records.definite_lengths)


def _reference(known: Records, seed: int) -> Array:
    """The records that stand for the norm, in a random order that ignores their input order."""
    order = content_order(known).order
    order = order[np.isin(order, _usable(known))]
    if len(order) < _FOLDS:
        raise DataError(
            f"a norm needs at least {_FOLDS} records with definite symbols, not {len(order)}",
            "read the lines of a log with `per_line=True`, or look for deviations in one sequence",
        )
    return np.random.default_rng(seed).permutation(order)[:_LARGEST_REFERENCE]


def _scaled(table: Features, reference: Features) -> tuple[Array, Array, float]:
    """Both tables about the reference's median, and the widest step between rare values.

    A column that is constant in the reference still counts.
    """
    centre = np.median(reference.values, axis=0)
    rows, usual = table.values - centre, reference.values - centre
    weights = [column_scales(each) * each.values.std(axis=0) for each in (reference, table)]
    scales, step = np.where(weights[0] > 0, *weights), 0.0
    for k in np.flatnonzero(scales):
        spread, own_step = _spread_and_step(usual[:, k], rows[:, k])
        scales[k] /= spread
        step = max(step, own_step * scales[k])
    return (
        rows * scales,
        usual * scales,
        max(step, _CROWDED / max(int(np.count_nonzero(scales)), 1)),
    )


def _spread_and_step(usual: Array, others: Array) -> tuple[float, float]:
    """Of a column's offsets from its median. The spread is a normal sample's deviation, but no
    stranger inflates it. The step is what a count, or a column that is mostly zero, moves by."""
    moved = np.count_nonzero(usual)
    column = usual if moved else np.append(0, others)
    offsets = np.sort(abs(column[column != 0]))
    beyond = max(_RARE * moved, 1) / (len(usual) + 1)
    spread = offsets[int((1 - _RARE) * (len(offsets) - 1))] / -NormalDist().inv_cdf(beyond / 2)
    values, counts = np.unique(np.append(usual, column), return_counts=True)
    if counts.min() > _RARE * counts.sum():
        return spread, 0  # every value has its like for neighbours
    return spread, max(np.diff(values).min(), offsets[len(offsets) // 2] * (1 - moved / len(usual)))


def _row_distances(rows: Array, reference: Array, neighbours: int, threads: int | None) -> Array:
    """On a reference of this size, scikit-learn is about four times as quick as `nearest_of`."""
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=neighbours, n_jobs=threads or default_threads())
    index.fit(reference)
    asked = [None, rows] if len(rows) else [None]  # None is the reference, each without itself
    return np.concatenate([index.kneighbors(part)[0].mean(axis=1) for part in asked])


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
        parts = run_tasks(_fold_surprises, (self, order), range(_FOLDS), threads=threads)
        return np.asarray(np.sum(list(parts), axis=0))


def _fold_surprises(shared: tuple[_HeldOut, int], fold: int) -> Array:
    held_out, order = shared
    rows = np.flatnonzero(held_out.parents.clip(0) % _FOLDS == fold)
    reference = held_out.reference
    others = reference.select(k for k in range(len(reference)) if k % _FOLDS != fold)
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
    reference: SequenceSet,
    length: int,
    order: int,
    neighbours: int,
    seed: int,
    threads: int | None,
) -> dict[str, _Measure]:
    """Each measure, for the reference records and then for the others. All hold a known symbol."""
    shortest = int(np.append(records.lengths, reference.lengths).min())
    groups, pieces = _peers(reference, shortest, np.random.default_rng(seed))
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
    whole = np.r_[: len(reference), len(reference) + len(cut) : len(everything)]
    lengths = everything.definite_lengths.clip(1)
    return {
        key: _Measure(values[whole], _standardized(values, lengths, groups, _FINEST[key])[whole])
        for key, values in measures.items()
    }
