"""Find the records of a DNA family that are on the other strand, and circles cut elsewhere.

A group begins with one record. Each word then has a vote: how many of the group hold it, against
how many hold its reverse complement. A record whose words vote clearly joins the group, on one
strand or the other, and so brings in the words that reach further fragments and remoter relatives.
"""

import math
from collections.abc import Iterator
from functools import cache
from zlib import crc32

import numpy as np

from seqpat.compute import log, split_by_cost
from seqpat.core import DNA, Array, SequenceSet
from seqpat.io.labels import some
from seqpat.kmers import Coder, kmer_length

_SHORTEST, _LONGEST = 6, 10  # words; the votes of the longest still fit the cache
_CHANCE_HITS = 1 / 30  # of a word in a record
_OVERLAP = 5 / 3  # a word that matches by chance makes its neighbours likelier to: the variance
_ODDS = 200  # about, against placing any unrelated record of a file
_GROUPS = 8
_PASSES, _SPARE = 12, 1 << 24
"""The work is bounded by so many passes over the letters, and so many letters more."""
_BATCH = 1 << 21

_ANCHOR, _STRIDE = 14, 3  # a word that a small genome holds once; one in so many is looked up
_GENOME = 2000  # a shorter record is taken for a circle only if it says so
_FEWEST_ANCHORS = 4


@cache
def _word_tables(k: int) -> tuple[Array, Array]:
    """For each word, its reverse complement, and a number for its composition."""
    mirror, composition = np.zeros((2, 1), np.int32)
    weights = np.array([0, 1, k + 1, (k + 1) ** 2], np.int32)
    for place in range(k):
        mirror = (mirror[:, None] + (3 - np.arange(4, dtype=np.int32)) * 4**place).ravel()
        composition = (composition[:, None] + weights).ravel()
    return mirror, composition


def _words(records: SequenceSet, coder: Coder, rows: Array) -> Iterator[tuple[Array, Array]]:
    """A batch at a time, positions in `rows` and the words of those records, each word once."""
    for batch in split_by_cost(records.lengths[rows], _BATCH):
        spans = zip(records.offsets[rows[batch]], records.offsets[rows[batch] + 1], strict=True)
        border = np.full(coder.k, DNA.known, np.uint8)
        words = coder.numbers(
            np.concatenate([x for a, b in spans for x in (records.codes[a:b], border)])
        )
        owners = np.arange(batch.stop - batch.start).repeat(records.lengths[rows[batch]] + coder.k)
        keys = (owners[: len(words)] << 2 * coder.k | words)[words < coder.kinds]
        keys = keys.astype(np.min_scalar_type(keys.max(initial=0)))
        keys.sort()
        keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]].astype(np.int64)
        yield batch.start + (keys >> 2 * coder.k), keys & coder.kinds - 1


class _Group:
    """The words of the records that are known to be on one strand."""

    def __init__(self, records: SequenceSet, coder: Coder) -> None:
        self.records, self.coder = records, coder
        self.holders = np.zeros(coder.kinds, np.int64)

    def add(self, rows: Array, strands: Array) -> None:
        mirror, _ = _word_tables(self.coder.k)
        for owners, words in _words(self.records, self.coder, rows):
            turned = np.where(strands[owners] < 0, mirror[words], words)
            self.holders += np.bincount(turned, minlength=self.coder.kinds)

    def evidence(self, rows: Array) -> Array:
        """For each record, by how many standard deviations it is on the group's strand."""
        mirror, composition = _word_tables(self.coder.k)
        votes = np.log1p(self.holders)
        votes -= votes[mirror]
        # Or a record that is merely rich in T would oppose a group that is rich in A.
        means = np.bincount(composition, votes) / np.bincount(composition).clip(1)
        votes -= means[composition]
        usual = np.square(votes).mean()
        total, variance = np.zeros((2, len(rows)))
        for owners, words in _words(self.records, self.coder, rows):
            cast = votes[words]
            total += np.bincount(owners, cast, len(rows))
            # Half is the record's own, so that one lucky stretch is not taken for many words.
            variance += np.bincount(owners, cast * cast + usual, len(rows)) / 2
        return np.asarray(total / np.sqrt(_OVERLAP * variance + 1e-9))


def _longest(records: SequenceSet, rows: Array) -> int:
    """The one with most bases. Its letters break a tie, and not its place in the input."""
    sizes = records.definite_lengths[rows]
    tied = rows[sizes == sizes.max()].tolist()
    codes, offsets = records.codes, records.offsets
    return int(min(tied, key=lambda k: crc32(codes[offsets[k] : offsets[k + 1]].data)))


def strands_of(records: SequenceSet, fixed: int = 0) -> Array:
    """For each record 1 if it runs as most of its relatives do, -1 if not, and 0 if unclear.

    The first `fixed` records run the right way, however many others disagree.
    """
    strands = np.zeros(len(records), np.int8)
    if len(records) < 2:
        return strands
    k = kmer_length(max(records.lengths.max(), 1), 1 / 4, _CHANCE_HITS)
    coder = Coder.of(DNA, min(max(k, _SHORTEST), _LONGEST))
    clear = math.sqrt(2 * math.log(_ODDS * len(records)))
    work, waiting = _PASSES * len(records.codes) + _SPARE, np.arange(len(records))
    for number in range(_GROUPS):
        is_fixed = fixed and not number
        if len(waiting) < 2:
            break
        members = joined = np.arange(fixed) if is_fixed else np.array([_longest(records, waiting)])
        group, strands[joined] = _Group(records, coder), 1
        while len(waiting := np.setdiff1d(waiting, joined)) and len(joined) and work > 0:
            group.add(joined, strands[joined])
            evidence = group.evidence(waiting)
            work -= records.lengths[waiting].sum() + coder.kinds // 4
            joined = waiting[abs(evidence) > clear]
            strands[joined] = np.sign(evidence[abs(evidence) > clear])
            members = np.concatenate([members, joined])
        if not is_fixed:
            # A few records may be a remote part of a family, whose direction they cannot tell.
            lead = int(strands[members].sum())
            is_settled = abs(lead) > 1 or len(members) > max(2 * len(records) / 3, 1)
            strands[members] *= is_settled * (-1 if lead < 0 else 1)
    return strands


def _start_in(reference: tuple[Array, Array], keys: Array, length: int) -> int | None:
    """Where a record starts in the reference, if it runs off that one's end and comes in again."""
    words, places = reference
    found = words.searchsorted(keys[::_STRIDE]).clip(max=len(words) - 1)
    hits = np.flatnonzero(words[found] == keys[::_STRIDE])
    shifts = places[found[hits]] - _STRIDE * hits
    if len(hits) < 2 * _FEWEST_ANCHORS:
        return None
    # The shift falls by the genome's length, and is steady for some anchors on either side.
    windows = np.lib.stride_tricks.sliding_window_view(shifts, _FEWEST_ANCHORS)
    steady = windows[np.ptp(windows, axis=1) < length // 50, 0]
    falls = np.flatnonzero(abs(np.diff(steady) + length) < length // 10)
    return int(steady[0] % length) if len(falls) == 1 else None


def warn_of_rotations(records: SequenceSet) -> None:
    """A circle that was cut elsewhere than the longest can be aligned only in part."""
    rows = np.flatnonzero(
        (records.circular | (records.lengths >= _GENOME)) & (records.lengths > 99)
    )
    if len(rows) < 2:
        return
    coder, first = Coder.of(DNA, _ANCHOR), records[_longest(records, rows)]
    words, places, counts = np.unique(coder.numbers(first.codes), True, False, True)
    once = (counts == 1) & (words < coder.kinds)
    reference, starts = (words[once], places[once]), {}
    for record in map(records.__getitem__, rows.tolist() if once.any() else ()):
        if (start := _start_in(reference, coder.numbers(record.codes), len(first))) is not None:
            starts[record.name] = start
    if starts:
        name, start = next(iter(starts.items()))
        log.warning(
            "circles that start elsewhere than %r does (%s): %s. %r starts near its position %s. "
            "Their ends are left unaligned; cut them all at one place first",
            *(first.name, f"{len(starts):,}", some(starts), name, f"{start + 1:,}"),
        )
