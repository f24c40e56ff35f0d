"""Maximal repeated phrases, ranked as a compressor would pick them for its dictionary."""

import heapq
from collections.abc import Collection, Iterator
from itertools import islice, pairwise

import numpy as np

from seqpat.alignment.passages import are_texts
from seqpat.compute import log, public_call, require_memory
from seqpat.core import Alphabet, Array, Content, Regions, SequenceLike, SequenceSet, Table
from seqpat.core.arrays import offsets_of
from seqpat.core.intervals import spelled_times, traced
from seqpat.core.options import at_least
from seqpat.io import as_sets
from seqpat.repeats.phrases.index import LARGEST, PhraseIndex

_EFFORT, _TRIAL, _OCCURRENCE, _TRIALS = 100, 5_000, 10, 4
"""Ranking stays linear: it looks at so many symbols for each one of the input, and a trial and
each of its occurrences count as so many. Each row to be listed adds so many trials."""
_SMALL = 1_000_000  # symbols, whose effort and output even the smallest input is allowed
_LISTED_BYTES, _ROW_BYTES = 100.0, 600  # generous: for each symbol or place listed, and each row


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
        names, records, starts, lengths = (
            np.concatenate([none, *self[key]])
            for key in ("names", "records", "starts", "parent_lengths")
        )
        columns = {"name": names, "start": starts, "end": starts + self["length"][rows]}
        return Regions(
            columns | {title: self["phrase"][rows]}, {"record": records, "parent_length": lengths}
        )


def _ranked(
    index: PhraseIndex, repeats: Array, bounds: Array, least: int, top: int | None
) -> tuple[dict[int, float], Array]:
    """The saving of the best phrase by its row, then of the best for what is left, and so on.

    A saving only ever falls, so a phrase is tried again only when it is on top. Also returns
    the rows that were not reached, the most promising first.
    """
    from seqpat.repeats.phrases._maximal import saving

    rows = np.flatnonzero(bounds > 0)
    rows = rows[np.argsort(-bounds[rows], kind="stable")]
    explained, size = np.zeros(len(index.text), bool), len(index.text)
    effort = _EFFORT * max(size, _SMALL) + _TRIALS * _TRIAL * min(top or size, len(rows))
    heap: list[tuple[float, int]] = []
    scores: dict[int, float] = {}
    queue = ((-float(bounds[row]), int(row)) for row in rows)
    heap += islice(queue, taken := 1)
    while heap and effort > 0 and len(scores) != top:
        row = heapq.heappop(heap)[1]
        if row == rows[taken - 1] and taken < len(rows):
            heapq.heappush(heap, next(queue))
            taken += 1
        positions, length = index.positions(repeats[row]), int(repeats[row, 2])
        effort -= _TRIAL + _OCCURRENCE * len(positions) + min(size, length * len(positions))
        trial = index.text, index.bits, positions, length, least, explained
        saved = round(saving(*trial, False), 1)
        if heap and 0 < saved < -heap[0][0] - 0.1:  # by more than the rounding
            heapq.heappush(heap, (-saved, row))
        elif saved > 0:
            saving(*trial, True)
            scores[row] = saved
    return scores, np.append(np.array([row for _, row in sorted(heap)], int), rows[taken:])


def best_phrases(
    index: PhraseIndex, min_length: int, min_count: int, top: int | None
) -> tuple[Phrases, int]:
    """The best phrases, and how many there are in all."""
    from seqpat.repeats.phrases._maximal import maximal_repeats

    size = len(index.text)
    repeats, bounds = np.empty((size, 3), np.int32), np.empty(size, np.float32)
    stack = np.empty((index.common.max() + 2, 4), np.int32)
    given = index.text, index.order, index.common, index.bits, min_length, min_count
    count = maximal_repeats(*given, stack, repeats, bounds)
    repeats, bounds = repeats[:count], bounds[:count]
    if len(whole := index.whole_circles(min_length, min_count)):
        repeats, bounds = np.vstack([repeats, whole]), np.append(bounds, [np.inf] * len(whole))
    scores, unreached = _ranked(index, repeats, bounds, min_length, top)
    rows = np.array(list(scores), np.int64)
    if top is None or len(rows) < top:
        rest = np.delete(np.arange(len(repeats)), np.append(rows, unreached))
        rest = np.append(unreached, rest[np.argsort(-repeats[rest, 2], kind="stable")])
        if top is not None:  # a long run has as many fragments as symbols, each as long
            rest = rest[: top - len(rows)]
            rest = rest[np.cumsum(repeats[rest, 1:].sum(axis=1)) <= _SMALL]
        rows = np.append(rows, rest)
    room = _LISTED_BYTES * repeats[rows, 1:].sum(dtype=float) + _ROW_BYTES * len(rows)
    require_memory(room, "listing these phrases", "raise `min_length`, or lower `top`")
    unknown = np.full(min(len(unreached), len(rows) - len(scores)), np.nan)
    saved = np.pad([*scores.values(), *unknown], (0, len(rows) - len(scores) - len(unknown)))
    return _table(index, repeats[rows], saved), len(repeats)


def _spans_files(sequences: SequenceSet) -> bool:
    """Whether a line's number needs its record's name. Each line of one file is in one record."""
    lines = (trace.lines for trace in (sequences.traces or {}).values())
    firsts = [own[0] for own in lines if own is not None and len(own)]
    return len(sequences) > 1 and (are_texts(sequences) or len(set(firsts)) < len(firsts))


def _table(index: PhraseIndex, repeats: Array, scores: Array) -> Phrases:
    from seqpat.repeats.phrases._maximal import FIRST_SYMBOL

    sequences, counts, lengths = index.sequences, repeats[:, 1], repeats[:, 2]
    positions = np.concatenate([index.order[:0], *map(index.positions, repeats)])
    places = index.in_buffer(positions)
    if sequences.circular.any():
        places = places[np.lexsort((places, np.repeat(np.arange(len(counts)), counts)))]
    records, starts = sequences.locate(places)
    spans = [slice(*span) for span in pairwise(offsets_of(counts).tolist())]
    names = sequences.name_array[records]

    def split(values: Array) -> Array:
        return np.fromiter((values[span] for span in spans), object, len(spans))

    def listed(numbers: Array, named: bool) -> Array:
        cells = [map(str, numbers[span].tolist()) for span in spans]
        if named:
            cells = [map("{}:{}".format, names[s], c) for s, c in zip(spans, cells, strict=True)]
        return np.array(list(map(",".join, cells)), object)

    firsts = zip(positions[offsets_of(counts)[:-1]].tolist(), lengths.tolist(), strict=True)
    alphabet = sequences.alphabet
    codes = ((index.text[i : i + n] - FIRST_SYMBOL).astype(alphabet.dtype) for i, n in firsts)
    columns = {
        "phrase": np.array(list(map(alphabet.decode, codes)), object),
        "length": lengths.astype(np.int64),
        "count": counts.astype(np.int64),
        "score": np.array(scores, float),
        "positions": listed(starts + 1, len(sequences) > 1),
    }
    if (lines := traced(sequences)) is not None:
        columns["lines"] = listed(lines[places], _spans_files(sequences))
    if (times := traced(sequences, "times")) is not None:
        ends = offsets_of(counts)
        for key, own in (("first_time", ends[:-1]), ("last_time", ends[1:] - 1)):
            columns[key] = spelled_times(times[places[own]])
    if are_texts(sequences) and (traces := sequences.traces):
        heads = ((names[span.start], starts[span.start]) for span in spans)
        texts = (
            traces[name].excerpt(i, i + n) for (name, i), n in zip(heads, lengths, strict=True)
        )
        columns["text"] = np.array([" ".join(text.split()) for text in texts], object)
    aside = {"names": split(names), "records": split(records), "starts": split(starts)}
    aside["parent_lengths"] = split(sequences.parent_lengths[records])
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
    min_length, min_count = int(min(min_length, LARGEST)), int(min(min_count, LARGEST))
    phrases, count = best_phrases(PhraseIndex.of(found), min_length, min_count, top)
    if count > len(phrases):
        log.info("listing %s of %s phrases; see `top` and `top=None`", len(phrases), f"{count:,}")
    return phrases
