"""Find the training records that hold most of a query's k-mers.

A k-mer weighs ln((N + 1) / n) if n of the N training records hold it. Only the query's own k-mers
count, so a fragment is as near to its source as the whole would be.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.distance import Metric
from seqpat.distance.base import Tile
from seqpat.kmers import KmerRows, RecordIndex, count_kmers, find_keys

_TASK_SYMBOLS = 1 << 18  # whose k-mers fit the cache
_RECORD_COST = 256  # in symbols, so that a task of short records is not endless
_RIDGE = 0.06  # keeps the blend stable among records that are nearly the same
_USUAL_LENGTHS = 0.95  # the quantile past which a query counts as longer than the training records
_LEAST_HELD = 1e-5  # a smaller share of the weight is the rounding of float32
_MANY_RECORDS, _MANY_KMERS = 1024, 512  # short of either, a screen is quick without thinning
_COMMON_SHARES = np.array([1 / 64, 1 / 16])
_THINNING = 1, 3, 12
"""Common k-mers cost the most and say the least, so in a screen one stands for so many: by
whether the share of the records that hold it is below, between or above `_COMMON_SHARES`."""


def _spans(records: SequenceSet, budget: int) -> list[range]:
    rows = range(len(records))
    return [rows[task] for task in split_by_cost(records.lengths + _RECORD_COST, budget)]


class _Part(NamedTuple):
    """The distinct k-mers of some records, end to end, as places among `keys`."""

    sizes: Array
    kmers: Array
    keys: Array


def _distinct_kmers(job: tuple[SequenceSet, int, bool], span: range) -> _Part:
    """Counted a run at a time, the tables stay in the cache and the threads share the work."""
    records, k, canonical = job
    found = count_kmers(records.select(span).without_gaps(), k, canonical=canonical)
    return _Part(np.diff(found.offsets), found.kmers.astype(np.uint32), found.keys.copy())


class WeightedKmerIndex:
    """The training records by the k-mers that they hold."""

    def __init__(self, records: SequenceSet, k: int, canonical: bool, threads: int | None):
        self.records, self.k, self.canonical = records, k, canonical
        self.threads = threads
        parts = self._parts(records)
        keys = np.sort(np.concatenate([part.keys for part in parts]))
        self.keys = keys[np.diff(keys, prepend=keys[:1] - 1) != 0]
        offsets, kmers = self._numbered(parts)
        self.holders = np.zeros(len(self.keys) + 1, np.int64)  # the last is for unseen k-mers
        for run in np.array_split(kmers, 1 + len(kmers) // max(len(self.keys), _TASK_SYMBOLS)):
            self.holders += np.bincount(run, minlength=len(self.holders))
        self.weights = np.log((len(records) + 1) / self.holders.clip(1)).astype(np.float32)
        presence = KmerRows(offsets, kmers, np.empty(0, np.uint8))
        self.index = RecordIndex.of_rows(presence, len(self.holders), self.holders)
        self.absent = np.invert(np.packbits(self.index.postings.dense, 1, "little")).view(np.int32)
        # A k-mer that is kept in a screen stands for so many, and one that is not for none.
        steps = np.searchsorted(len(records) * _COMMON_SHARES, self.holders)
        thinning = np.array(_THINNING, np.uint8)[steps]
        self.stands_for = thinning * (np.arange(len(steps)) % thinning == 0)
        self.long = np.quantile(records.lengths, _USUAL_LENGTHS)

    def _parts(self, records: SequenceSet) -> list[_Part]:
        job = replace(records, spelling=None), self.k, self.canonical
        spans = _spans(records, _TASK_SYMBOLS)
        return list(run_tasks(_distinct_kmers, job, spans, threads=self.threads))

    def _numbered(self, parts: list[_Part]) -> tuple[Array, Array]:
        numbers = find_keys(self.keys, np.concatenate([part.keys for part in parts]))
        numbers = (numbers % (len(self.keys) + 1)).astype(np.uint32)
        offsets = offsets_of(np.concatenate([part.sizes for part in parts]))
        kmers, start = np.empty(offsets[-1], np.uint32), 0
        for part in parts:
            end = start + len(part.kmers)
            numbers.take(part.kmers, out=kmers[start:end], mode="clip")
            start = end
            numbers = numbers[len(part.keys) :]
        return offsets, kmers

    def rows(self, queries: SequenceSet) -> KmerRows:
        """The k-mers of each query, numbered as in training, with their weights."""
        offsets, kmers = self._numbered(self._parts(queries))
        return KmerRows(offsets, kmers, self.weights.take(kmers))


class Containment(Metric):
    """Orders the training records for each query; `blend` then gives the true distances."""

    label = "words"

    def __init__(self, queries: SequenceSet, known: WeightedKmerIndex) -> None:
        super().__init__(queries, known.records)
        self.known, self.widths = known, (len(self.b), len(self.b))
        self.rows = self.screening = rows = known.rows(queries)
        sizes = np.diff(rows.offsets)
        if len(self.b) > _MANY_RECORDS and (sizes > _MANY_KMERS).any():
            long = (sizes > _MANY_KMERS).repeat(sizes)
            factor = np.where(long, known.stands_for.take(rows.kmers), 1)
            kept = np.flatnonzero(factor > 0)
            weights = rows.values[kept] * factor[kept]
            self.screening = KmerRows(kept.searchsorted(rows.offsets), rows.kmers[kept], weights)

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return 60 + a_lengths / 20

    def fill(self, tile: Tile, cutoff: float) -> Array:
        shared = self.known.index.products(self.screening, tile.rows).take(tile.columns, axis=1)
        return np.negative(shared, out=shared)

    def blend(self, nearest: Array) -> tuple[Array, Array]:
        """The distance to each of these records, and its part in the blend most like the query.

        The distance is the rate of changes that would destroy the k-mers that the record lacks.
        The parts sum to 1, and leave the least weight of k-mers lacking (in squares, with a
        ridge): a record counts for what it explains that the others do not.
        """
        spans = _spans(self.a, _TASK_SYMBOLS // 2)
        tasks = [(span, nearest[span.start : span.stop]) for span in spans]
        found = run_tasks(_blend, self, tasks, threads=self.known.threads, portable=True)
        distances, parts = map(np.concatenate, zip(*found, strict=True))
        return distances, parts


def _blend(metric: Containment, task: tuple[range, Array]) -> tuple[Array, Array]:
    from seqpat.classifiers._containment import lacking_together

    (span, nearest), known, rows = task, metric.known, metric.rows
    queries, width = np.array(span), nearest.shape[1]
    lacking, totals = lacking_together(rows, queries, nearest, known.index.postings, known.absent)
    lacking = lacking / totals.clip(1e-9)[:, None, None]
    held = 1 - lacking.diagonal(axis1=1, axis2=2)
    valid = (nearest >= 0) & (held > _LEAST_HELD) & (totals[:, None] > 0)
    # A query longer than the training records cannot be held whole by any.
    held *= np.maximum(metric.a.lengths[queries] / max(known.long, 1), 1)[:, None]
    distances = np.where(valid, -np.log(held.clip(1e-9, 1)) / known.k + 0.0, np.inf)
    system = lacking * (valid[:, :, None] & valid[:, None]) + _RIDGE * np.eye(width)
    parts = np.linalg.solve(system, valid[..., None].astype(float))[..., 0]
    return distances.round(6), parts / parts.sum(axis=1, keepdims=True).clip(1e-9)
