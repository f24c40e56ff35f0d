"""Find the training records that hold most of a query's words.

A word weighs ln((N + 1) / n) if n of the N training records hold it. Only the query's own words
count, so a fragment is as near to its source as the whole would be.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array, SequenceSet
from seqpat.distance import Metric
from seqpat.distance.tiles import Tile
from seqpat.kmers import count_kmers

_TASK_SYMBOLS = 1 << 18
_RIDGE = 0.06
_MANY_RECORDS, _MANY_WORDS = 1024, 512
_THINNING = 1, 3, 12


def spans(records: SequenceSet, size: int = _TASK_SYMBOLS) -> list[range]:
    """The records in runs that are quick to work on."""
    costs = (records.offsets[:-1] + 256 * np.arange(len(records))) // size
    edges = [*np.flatnonzero(np.diff(costs, prepend=-1)).tolist(), len(records)]
    return list(map(range, edges, edges[1:]))


class _Part(NamedTuple):
    sizes: Array
    words: Array
    keys: Array


def _distinct_words(job: tuple[SequenceSet, int, bool], span: range) -> _Part:
    """Counted a run at a time, the tables stay in the cache and the threads share the work."""
    records, word, canonical = job
    found = count_kmers(records.select(span).without_gaps(), word, canonical=canonical)
    return _Part(np.diff(found.offsets), found.kmers.astype(np.uint32), found.keys.copy())


class Rows(NamedTuple):
    """The words of each query that occur in training, with their weights."""

    offsets: Array
    words: Array
    weights: Array


class WordIndex:
    """The training records by the words that they hold."""

    def __init__(self, records: SequenceSet, word: int, canonical: bool, threads: int | None):
        from seqpat.kmers._counts import index_of

        self.records, self.word, self.canonical = records, word, canonical
        self.threads = threads
        parts = self._parts(records)
        keys = np.sort(np.concatenate([part.keys for part in parts]))
        self.keys = keys[np.diff(keys, prepend=keys[:1] - 1) != 0]
        offsets, words = self._numbered(parts)
        self.holders = np.zeros(len(self.keys) + 1)  # the last is for words that none holds
        for run in np.array_split(words, 1 + len(words) // max(len(self.keys), _TASK_SYMBOLS)):
            self.holders += np.bincount(run, minlength=len(self.holders))
        self.weights = np.log((len(records) + 1) / self.holders.clip(1)).astype(np.float32)
        self.index = index_of(offsets, words, np.ones(len(words), np.uint8), len(self.holders))
        self.absent = np.invert(np.packbits(self.index.dense, 1, "little")).view(np.int32)
        # Common words cost the most and say the least, so in a screen a few stand for them all.
        steps = np.searchsorted([len(records) / 64, len(records) / 16], self.holders)
        thinning = np.array(_THINNING, np.uint8)[steps]
        self.stands_for = thinning * (np.arange(len(steps)) % thinning == 0)
        self.long = np.quantile(records.lengths, 0.95)

    def _parts(self, records: SequenceSet) -> list[_Part]:
        job = replace(records, spelling=None), self.word, self.canonical
        return list(run_tasks(_distinct_words, job, spans(records), threads=self.threads))

    def _numbered(self, parts: list[_Part]) -> tuple[Array, Array]:
        from seqpat.kmers._counts import positions_in

        numbers = positions_in(self.keys, np.concatenate([part.keys for part in parts]))
        numbers = (numbers % (len(self.keys) + 1)).astype(np.uint32)
        offsets = np.append(0, np.concatenate([part.sizes for part in parts]).cumsum())
        words, start = np.empty(offsets[-1], np.uint32), 0
        for part in parts:
            numbers.take(
                part.words, out=words[start : (start := start + len(part.words))], mode="clip"
            )
            numbers = numbers[len(part.keys) :]
        return offsets, words

    def rows(self, queries: SequenceSet) -> Rows:
        offsets, words = self._numbered(self._parts(queries))
        return Rows(offsets, words, self.weights.take(words))


class Containment(Metric):
    """Orders the training records for each query; `blend` then gives the true distances."""

    label = "words"

    def __init__(self, queries: SequenceSet, known: WordIndex) -> None:
        super().__init__(queries, known.records)
        self.known, self.widths = known, (len(self.b), len(self.b))
        self.rows = self.screening = rows = known.rows(queries)
        sizes = np.diff(rows.offsets)
        if len(self.b) > _MANY_RECORDS and (sizes > _MANY_WORDS).any():
            long = (sizes > _MANY_WORDS).repeat(sizes)
            factor = np.where(long, known.stands_for.take(rows.words), 1)
            kept = np.flatnonzero(factor > 0)
            weights = rows.weights[kept] * factor[kept]
            self.screening = Rows(kept.searchsorted(rows.offsets), rows.words[kept], weights)

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return 60 + a_lengths / 20

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from seqpat.kmers._counts import products

        shared = products(*self.screening, tile.rows, self.known.index).take(tile.columns, axis=1)
        return np.negative(shared, out=shared)

    def blend(self, nearest: Array) -> tuple[Array, Array]:
        """The distance to each of these records, and its part in the blend most like the query.

        The distance is the rate of changes that would destroy the words that the record lacks.
        The parts sum to 1, and leave the least weight of words lacking (in squares, with a
        ridge): a record counts for what it explains that the others do not.
        """
        tasks = [(span, nearest[span.start : span.stop]) for span in spans(self.a, 1 << 17)]
        found = run_tasks(_blend, self, tasks, threads=self.known.threads, portable=True)
        distances, parts = map(np.concatenate, zip(*found, strict=True))
        return distances, parts


def _blend(metric: Containment, task: tuple[range, Array]) -> tuple[Array, Array]:
    from seqpat.classifiers._overlaps import lacking_together

    (span, nearest), known, rows = task, metric.known, metric.rows
    queries, width = np.array(span), nearest.shape[1]
    lacking, totals = lacking_together(rows, queries, nearest, known.index, known.absent)
    lacking = lacking / totals.clip(1e-9)[:, None, None]
    held = 1 - lacking.diagonal(axis1=1, axis2=2)
    valid = (nearest >= 0) & (held > 1e-5) & (totals[:, None] > 0)
    # A query longer than the training records cannot be held whole by any.
    held *= np.maximum(metric.a.lengths[queries] / max(known.long, 1), 1)[:, None]
    distances = np.where(valid, -np.log(held.clip(1e-9, 1)) / known.word + 0.0, np.inf)
    system = lacking * (valid[:, :, None] & valid[:, None]) + _RIDGE * np.eye(width)
    parts = np.linalg.solve(system, valid[..., None].astype(float))[..., 0]
    return distances.round(6), parts / parts.sum(axis=1, keepdims=True).clip(1e-9)
