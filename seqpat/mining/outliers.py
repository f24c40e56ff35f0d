"""Which records differ from the rest, or from normal examples."""

from dataclasses import dataclass, replace

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Array, Features, SequenceSet, Table
from seqpat.core.encoding import share_alphabet
from seqpat.core.options import at_least, refuse, require_probability
from seqpat.distance.rows import column_scales
from seqpat.errors import DataError
from seqpat.kmers import count_kmers
from seqpat.mining.composition import KMER_JOINT, enriched_kmers
from seqpat.mining.outlier_scores import Measure, strangeness, usual_k, usual_order
from seqpat.mining.records import Records, RecordsLike, as_records, content_order
from seqpat.stats.fdr import q_values
from seqpat.stats.tails import tail_chances

FEWEST_RECORDS = 5
LARGEST_REFERENCE = 5000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outliers(Table):
    """A row for each record."""

    figure = "outliers"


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
    # Among the records themselves, strangers may come in groups and be each other's neighbours.
    neighbours = min(k or (1 if clean else min(max(size // 10, 2), 50)), size - 1)
    reference = known.select(sample)
    if isinstance(records, Features) and isinstance(reference, Features):
        refuse("is for sequences, not for a table of features", word=word, order=order)
        rows, usual = _scaled(records, reference)
        measures = {"distance": _row_distances(rows[rest], usual, neighbours)}
        farthest = np.array(records.columns, object)[np.argsort(-abs(rows), kind="stable")[:, :3]]
        reasons = {"columns": list(map(KMER_JOINT.join, farthest.tolist()))}
    else:
        assert isinstance(records, SequenceSet) and isinstance(reference, SequenceSet)
        word, order = (
            word or usual_k(reference),
            usual_order(reference) if order is None else order,
        )
        settings = {"word": word, "order": order, "neighbours": neighbours, "seed": seed}
        measures = strangeness(records.select(rest), reference, **settings, threads=threads)
        reasons = {"words": _odd_kmers(records, reference, word)}
    norm, rows = (slice(size), rest) if clean else (slice(None), np.append(sample, rest))
    # Each measure is put on one scale by its own tail, and the whole is then judged by its own.
    spreads = [measure.spreads for measure in measures.values()]
    chances = [tail_chances(each, each[norm], clean=clean, doubt=False) for each in spreads]
    score = np.linalg.norm(np.log10(chances), axis=0)
    p_values = tail_chances(score, score[norm], clean=clean)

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
    aside = {"length": records.lengths} if isinstance(records, SequenceSet) else {}
    if lacking := len(records) - len(usable):
        log.warning("records without a definite symbol have no score (%s)", f"{lacking:,}")
    return Outliers({"name": records.names, **columns, **reasons}, aside)


def _alike(
    records: Records, normal: RecordsLike | None, alphabet: Alphabet | str | None
) -> tuple[Records, Records]:
    """The records and what they are compared with, under one alphabet or one set of columns."""
    known = records if normal is None else as_records(normal, alphabet)
    if isinstance(records, Features) and isinstance(known, Features):
        return records.like(known), known
    if isinstance(records, SequenceSet) and isinstance(known, SequenceSet):
        first, second = share_alphabet([records, known])
        return first.without_gaps(), second.without_gaps()
    raise DataError("one input is a table and the other sequences; give two of one kind")


def _usable(records: Records) -> Array:
    if isinstance(records, Features):
        return np.arange(len(records))
    return np.flatnonzero(records.definite_lengths)


def _reference(known: Records, seed: int) -> Array:
    """The records that stand for the norm, in a random order that ignores their input order."""
    order = content_order(known)[0]
    order = order[np.isin(order, _usable(known))]
    if len(order) < FEWEST_RECORDS:
        raise DataError(
            f"a norm needs at least {FEWEST_RECORDS} records with definite symbols, not "
            f"{len(order)}; for the lines of a log add `per_line`, and for stretches within one "
            "sequence see seqpat deviations"
        )
    return np.random.default_rng(seed).permutation(order)[:LARGEST_REFERENCE]


def _scaled(table: Features, reference: Features) -> tuple[Array, Array]:
    """Both tables about the reference's mean. A column that is constant there still counts."""
    scales, centre = column_scales(reference), reference.values.mean(axis=0)
    scales = np.where(scales > 0, scales, column_scales(table))
    return (table.values - centre) * scales, (reference.values - centre) * scales


def _row_distances(rows: Array, reference: Array, neighbours: int) -> Measure:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=neighbours).fit(reference)
    asked = [None, rows] if len(rows) else [None]  # None is the reference, each without itself
    distances = np.concatenate([index.kneighbors(part)[0].mean(axis=1) for part in asked])
    return Measure(distances, distances)


def _odd_kmers(records: SequenceSet, reference: SequenceSet, length: int) -> list[str]:
    """The words of each record that are most in excess of their share of the reference."""
    canonical = bool(records.alphabet.complement)
    own = count_kmers(records, length, canonical=canonical)
    usual = count_kmers(reference, length, canonical=canonical)
    total, usual = usual.counts.sum(), usual.like(own)
    shares = (np.bincount(usual.kmers, usual.counts, len(own.keys)) + 0.5) / (total + 1)
    rows = np.arange(len(own)).repeat(np.diff(own.offsets))
    expected = own.sums(own.counts)[rows] * shares[own.kmers]
    return enriched_kmers(
        rows,
        own.kmers,
        own.counts,
        expected,
        len(own),
        lambda kmers: replace(own, places=own.places[kmers]).spelled(),
    )
