"""Which records differ from the rest, or from normal examples."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from seqpat.compute import Client, default_threads, log, public_call
from seqpat.core import Alphabet, Array, Features, SequenceSet, Table
from seqpat.core.encoding import share_alphabet
from seqpat.core.intervals import record_lines
from seqpat.core.options import at_least, refuse, require_probability
from seqpat.distance import column_scales
from seqpat.errors import DataError
from seqpat.io.inputs import Records, RecordsLike, as_records
from seqpat.kmers.circles import seamless
from seqpat.mining.composition import KMER_JOINT
from seqpat.mining.duplicates import content_order
from seqpat.mining.strangeness import FOLDS, Measure, Norm
from seqpat.stats.p_values import q_values
from seqpat.stats.tails import tail_chances

_LARGEST_REFERENCE = 5000  # every record is compared with each of these
_MOST_NEIGHBOURS = 50  # by default a tenth of the reference, up to this, to bound the cost
_USUAL_SESSION = 100  # one session in so many is a usual kind
_SESSION_TAIL = 0.6  # the least scale of their scores' tail, which is mostly ties
_SAME = 1e-6
_LEAST_TAIL = 0.3  # the scale of a tail, as a share of a measure's step: ties hide a finer one
_CROWDED = 0.8  # the least step, over the columns: in few, close neighbours mimic a heavy tail
_TOO_MANY = 0.01  # the chance of so many rows past all the examples, under which they are strangers
_REACH, _REACH_ERROR, _FEWEST_TO_TELL = (0.5, 0.95), 3.5, 40
"""Two quantiles whose ratio shows a tail, and three of its standard errors, times the root of the
rows. In fewer rows, the higher one is the largest value or nearly."""
_RARE = 0.1  # the share of the rows that may be strangers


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
    reference, of_sessions = known.select(sample), False
    reasons: Mapping[str, ArrayLike]
    if isinstance(records, Features) and isinstance(reference, Features):
        refuse("is for sequences, not for a table of features", word=word, order=order)
        rows, usual, step = _scaled(records, reference)
        distances = _row_distances(rows[rest], usual, neighbours, threads)
        measures = {"distance": Measure(distances, distances, step, _has_long_tails(usual))}
        farthest = np.array(records.columns, object)[np.argsort(-abs(rows), kind="stable")[:, :3]]
        reasons = {"columns": list(map(KMER_JOINT.join, farthest.tolist()))}
    else:
        assert isinstance(records, SequenceSet) and isinstance(reference, SequenceSet)
        norm = Norm.of(reference, clean, word, order)
        if (of_sessions := norm.of_sessions) and not k:
            neighbours = min(neighbours, max(size // _USUAL_SESSION, 2))
        measures, reasons = norm.measure(records, rest, neighbours, seed, threads)
    rows = rest if clean else np.append(sample, rest)
    score, p_values = _judged(list(measures.values()), size, clean, _SESSION_TAIL * of_sessions)
    if of_sessions and not clean:  # what has so many copies is no stranger, whatever gap lies below
        usual = (measures["distance"].values < _SAME) & (
            np.asarray(reasons["difference"])[rows] == ""
        )
        p_values[usual] = 1 - np.sort(score[:size]).searchsorted(score[usual] - _SAME) / (size + 1)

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
    if isinstance(records, SequenceSet):
        aside["length"], reasons = records.lengths, {**reasons, **record_lines(records)}
    if lacking := len(records) - len(usable):
        log.warning("records without a definite symbol have no score (%s)", f"{lacking:,}")
    return Outliers({"name": records.names, **columns, **reasons}, aside)


def _judged(measures: list[Measure], size: int, clean: bool, finest: float) -> tuple[Array, Array]:
    """Scores and p-values, by the first `size` records.

    Each measure is put on one scale by its own tail. That leaves the whole an exponential one.
    """
    chances = [_chances(measure, size, clean) for measure in measures]
    score = np.linalg.norm(np.log10(chances) * [[each.weight] for each in measures], axis=0)
    if len(chances) == 1:
        return score, chances[0]
    return score, tail_chances(score, score[:size], clean=clean, finest=finest, heavy=False)


def _chances(measure: Measure, size: int, clean: bool) -> Array:
    """Normal examples may by luck show too little of a heavy tail.

    So the records help to shape it, unless more of them pass all the examples than chance explains.
    """
    _, values, step, heavy, _ = measure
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
    if len(order) < FOLDS:
        raise DataError(
            f"a norm needs at least {FOLDS} records with definite symbols, not {len(order)}",
            "cut a log up with `group_by` or `per_line`, or look for deviations in one sequence",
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
