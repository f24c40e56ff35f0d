"""Maximal repeated phrases, ranked as a compressor would pick them for its dictionary."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from seqpat.compute import log, public_call, require_memory
from seqpat.core import Alphabet, Array, Content, Regions, SequenceLike, SequenceSet, Table
from seqpat.core.arrays import offsets_of
from seqpat.core.intervals import line_numbers
from seqpat.core.options import at_least
from seqpat.errors import LimitError
from seqpat.io import as_sets

_LARGEST = 1_000_000_000  # symbols: twice a position or a symbol must fit in 32 bits
_CONTENDERS = 50_000  # with the highest bounds; far more than anyone reads
_EFFORT, _TRIAL, _OCCURRENCE = 100, 5_000, 10
"""Ranking stays linear: it looks at so many symbols for each one of the input, and a trial and
each of its occurrences count as so many."""
_SMALL = 1_000_000  # symbols, whose effort and output even the smallest input is allowed
_INDEX_BYTES, _LISTED_BYTES, _ROW_BYTES = 50, 100.0, 600
"""Generous estimates: for each symbol of the input, each symbol or place listed, and each row."""


class Phrases(Table):
    """A row for each phrase. `positions` and `lines` are text for people, so they count from 1."""

    formats = ("tsv", "bed", "gff3")
    leading = ("phrase", "length", "count")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        """TSV has a row for each phrase, and the others one for each occurrence."""
        for form in formats:
            yield form, self if form == "tsv" else self._occurrences("label")

    def occurrences(self) -> Regions:
        """Every occurrence of every phrase, 0-based like any other `Regions`."""
        return self._occurrences("phrase")

    def _occurrences(self, title: str) -> Regions:
        rows, none = np.repeat(np.arange(len(self)), self["count"]), np.zeros(0, np.int64)
        names, records, starts = (
            np.concatenate([none, *self[key]]) for key in ("names", "records", "starts")
        )
        columns = {"name": names, "start": starts, "end": starts + self["length"][rows]}
        return Regions(columns | {title: self["phrase"][rows]}, {"record": records})


@dataclass(frozen=True, eq=False)
class PhraseIndex:
    """A suffix array of all the records, each followed by a border."""

    sequences: SequenceSet
    text: Array
    order: Array
    common: Array
    """How many symbols each suffix shares with the one before it in `order`."""

    @classmethod
    def of(cls, sequences: SequenceSet) -> "PhraseIndex":
        from seqpat.repeats.phrases._maximal import FIRST_SYMBOL, common_prefixes
        from seqpat.repeats.phrases._suffixes import suffix_array

        codes = sequences.codes
        if len(codes) + len(sequences) > _LARGEST:
            raise LimitError(f"phrases are found in up to {_LARGEST:,} symbols; split the input")
        advice = "split the input, or read it by words"
        require_memory(_INDEX_BYTES * len(codes), "finding phrases", advice)
        text = np.where(codes < sequences.alphabet.known, codes + np.int32(FIRST_SYMBOL), 1)
        text = np.append(np.insert(text.astype(np.int32), sequences.offsets[1:], 1), np.int32(0))
        order = suffix_array(text)
        shared = np.empty_like(order)
        shared[order] = np.roll(order, 1)
        common_prefixes(text, shared)
        return cls(sequences, text, order, shared[order])

    @cached_property
    def _bits(self) -> Array:
        """The information before each position. Even the commonest symbol holds a bit."""
        counts = np.bincount(self.text)
        each = np.maximum(np.log2(len(self.text) / np.maximum(counts, 1)), 1)
        bits = np.zeros(len(self.text) + 1)
        np.cumsum(each[self.text], out=bits[1:])
        return bits

    def _in_buffer(self, positions: Array) -> Array:
        firsts = self.sequences.offsets[1:] + np.arange(1, len(self.sequences) + 1)
        return np.asarray(positions - np.searchsorted(firsts, positions, side="right"))

    def _positions(self, repeat: Array) -> Array:
        return np.sort(self.order[repeat[0] : repeat[0] + repeat[1]])

    def repeated(self, length: int) -> tuple[Array, Array]:
        """Where in the set's buffer a phrase of this length starts and ends that occurs again."""
        twice = self.common >= length
        twice[:-1] |= twice[1:]
        starts = self._in_buffer(np.sort(self.order[twice]))
        return starts, starts + length

    def _ranked(self, repeats: Array, bounds: Array, least: int) -> Iterator[tuple[int, float]]:
        """The row and the saving of the best phrase, then of the best for what is left, and so on.

        A saving only ever falls, so a phrase is tried again only when it is on top.
        """
        from seqpat.repeats.phrases._maximal import saving

        rows = np.flatnonzero(bounds > 0)
        rows = rows[np.argsort(-bounds[rows], kind="stable")[:_CONTENDERS]]
        heap = list(zip((-bounds[rows]).tolist(), rows.tolist(), strict=True))
        explained, size = np.zeros(len(self.text), bool), len(self.text)
        effort = _EFFORT * max(size, _SMALL)
        while heap and effort > 0:
            row = heapq.heappop(heap)[1]
            positions, length = self._positions(repeats[row]), int(repeats[row, 2])
            effort -= _TRIAL + _OCCURRENCE * len(positions) + min(size, length * len(positions))
            trial = self.text, self._bits, positions, length, least, explained
            saved = round(saving(*trial, False), 1)
            if heap and 0 < saved < -heap[0][0] - 0.1:  # by more than the rounding
                heapq.heappush(heap, (-saved, row))
            elif saved > 0:
                saving(*trial, True)
                yield row, saved

    def phrases(self, min_length: int, min_count: int, top: int | None) -> tuple[Phrases, int]:
        """The best phrases, and how many there are in all."""
        from seqpat.repeats.phrases._maximal import maximal_repeats

        size = len(self.text)
        repeats, bounds = np.empty((size, 3), np.int32), np.empty(size, np.float32)
        stack = np.empty((self.common.max() + 2, 4), np.int32)
        given = self.text, self.order, self.common, self._bits, min_length, min_count
        count = maximal_repeats(*given, stack, repeats, bounds)
        repeats, bounds = repeats[:count], bounds[:count]
        scores = dict(islice(self._ranked(repeats, bounds, min_length), top))
        rows = np.array(list(scores), np.int64)
        if top is None or len(rows) < top:
            rest = np.delete(np.arange(count), rows)
            rest = rest[np.argsort(-repeats[rest, 2], kind="stable")]
            if top is not None:  # a long run has as many fragments as symbols, each as long
                rest = rest[: top - len(rows)]
                rest = rest[np.cumsum(repeats[rest, 1:].sum(axis=1)) <= _SMALL]
            rows = np.append(rows, rest)
        room = _LISTED_BYTES * repeats[rows, 1:].sum(dtype=float) + _ROW_BYTES * len(rows)
        require_memory(room, "listing these phrases", "raise `min_length`, or lower `top`")
        return self._table(repeats[rows], [scores.get(row, 0.0) for row in rows.tolist()]), count

    def _table(self, repeats: Array, scores: list[float]) -> Phrases:
        sequences, counts, lengths = self.sequences, repeats[:, 1], repeats[:, 2]
        places = self._in_buffer(np.concatenate([self.order[:0], *map(self._positions, repeats)]))
        records, starts = sequences.locate(places)
        spans = [slice(*span) for span in pairwise(offsets_of(counts).tolist())]
        names, codes = sequences.name_array[records], sequences.codes

        def split(values: Array) -> Array:
            return np.fromiter((values[span] for span in spans), object, len(spans))

        def listed(numbers: Array, named: bool) -> Array:
            cells = [map(str, numbers[span].tolist()) for span in spans]
            if named:
                cells = [
                    map("{}:{}".format, names[s], c) for s, c in zip(spans, cells, strict=True)
                ]
            return np.array(list(map(",".join, cells)), object)

        firsts = zip(places[offsets_of(counts)[:-1]].tolist(), lengths.tolist(), strict=True)
        columns = {
            "phrase": np.array(
                [sequences.alphabet.decode(codes[i : i + n]) for i, n in firsts], object
            ),
            "length": lengths.astype(np.int64),
            "count": counts.astype(np.int64),
            "score": np.array(scores, float),
            "positions": listed(starts + 1, len(sequences) > 1),
        }
        if (lines := line_numbers(sequences)) is not None:
            columns["lines"] = listed(lines[places], False)
        aside = {"names": split(names), "records": split(records), "starts": split(starts)}
        return Phrases(columns, aside)


@public_call
def repeated_phrases(
    sequences: SequenceLike,
    *,
    min_length: int = 2,
    min_count: int = 2,
    top: int | None = 100,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
) -> Phrases:
    """Exact repeats that no symbol on either side extends in all of their occurrences.

    The `top` most telling come first, by the bits that each saves where those above it save none.
    `top=None` lists every one. The search is one sweep, so `threads` changes nothing.

    >>> found = repeated_phrases("to be or not to be".split())
    >>> found["phrase"].tolist(), found.occurrences()["start"].tolist()
    (['to be'], [0, 4])
    """
    at_least(1, min_length=min_length, top=top)
    at_least(2, min_count=min_count)
    (found,) = as_sets(sequences, alphabet=alphabet)
    min_length, min_count = int(min(min_length, _LARGEST)), int(min(min_count, _LARGEST))
    phrases, count = PhraseIndex.of(found).phrases(min_length, min_count, top)
    if count > len(phrases):
        log.info("listing %s of %s phrases; see `top` and `top=None`", len(phrases), f"{count:,}")
    return phrases
