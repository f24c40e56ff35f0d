"""Families of close relatives, which share words by descent and so are one piece of evidence.

Each record is compared with the one earlier record that holds most of its distinctive k-mers
first. That takes a sort and a few short alignments a record, where clustering at so low an
identity would compare nearly every pair.
"""

import numpy as np

from seqpat.alignment import align_ranges, choose_scoring
from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Array, SequenceSet
from seqpat.kmers import kmer_length, list_kmers
from seqpat.mining.composition import perplexity
from seqpat.mining.duplicates import content_order

_IDENTITY = {DNA: 0.6, PROTEIN: 0.4}  # what unrelated records of a skewed composition stay under
_MOTIF = 30  # identical symbols that prove nothing, since a shared motif may be as wide
_PROBE = 400  # symbols that are aligned, around a shared k-mer
_CHANCE_HITS, _LONGEST_KMER = 0.05, 14  # of a k-mer in the whole set; 14 residues fit a key
_LISTED, _FEWEST_LISTED = 500_000, 40  # k-mers to sort, if a typical probe then keeps so many
_PLAIN = 0.3  # the share of its k-mers that makes a record a relative without an alignment
_LONG = 2 * _PROBE  # past this length, two probes of three must be alike
_BAND = 32  # diagonals that count as one, for the sake of gaps


def families(
    records: SequenceSet, both_strands: bool, threads: int | None, identity: float = 0
) -> Array:
    """For each record of DNA or protein, the longest of its family; for any other, itself.

    `identity` may raise what makes a relative.
    """
    if records.alphabet not in _IDENTITY or len(records) < 2:
        return np.arange(len(records))
    copies, identity = content_order(records), max(identity, _IDENTITY[records.alphabet])
    parents = _parents(records.select(copies.distinct), both_strands, identity, threads)
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return np.asarray(copies.distinct[parents[copies.rows]])


def note_relatives(count: int, counted: int) -> None:
    if counted < count:
        sizes = f"{count:,}", f"{counted:,}"
        log.info("copies and close relatives count once: %s records count as %s", *sizes)


def _commonest(groups: Array, values: Array) -> tuple[Array, Array]:
    """For each group, the middle one of the rows that have its commonest value, and how many do."""
    order = np.argsort(groups * (values.max(initial=0) + 1) + values, kind="stable")
    changes = np.diff(groups[order], prepend=-1) | np.diff(values[order], prepend=-1)
    firsts = np.flatnonzero(changes)
    sizes, owners = np.diff(firsts, append=len(order)), groups[order[firsts]]
    ranked = np.lexsort((-sizes, owners))
    best = ranked[np.diff(owners[ranked], prepend=-1) > 0]
    return order[firsts[best] + sizes[best] // 2], sizes[best]


def _parents(
    records: SequenceSet, both_strands: bool, identity: float, threads: int | None
) -> Array:
    """For each record, an earlier one that is its close relative, or else itself."""
    size, lengths, itself = len(records.codes), records.lengths, np.arange(len(records))
    k = min(kmer_length(size, 1 / perplexity(records), _CHANCE_HITS), _LONGEST_KMER)
    sample = max(1, min(size // _LISTED, min(int(np.median(lengths)), _PROBE) // _FEWEST_LISTED))
    keys, places, reverse = list_kmers(
        records, k, canonical=both_strands, sample=sample, threads=threads
    )
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    owners, firsts = records.records_at(places), firsts[kinds]
    holders = owners[firsts]
    rows = np.flatnonzero(holders < owners)
    best, votes = _commonest(owners[rows], holders[rows])
    own, candidates, alike = owners[rows[best]], itself.copy(), np.zeros(len(records), bool)
    candidates[own] = holders[rows[best]]
    alike[own] = votes > np.maximum(_PLAIN * lengths[own] / sample, _MOTIF)

    rows = rows[(candidates[owners[rows]] == holders[rows]) & ~alike[owners[rows]]]
    probes = _probes(records, owners[rows], places[rows])
    rows, probes = rows[probes >= 0], probes[probes >= 0]
    if len(rows):
        here, there = places[rows], places[firsts[rows]]
        there = np.where(reverse[rows] == reverse[firsts[rows]], there, 2 * size - there - k)
        best, _ = _commonest(3 * owners[rows] + probes, (there - here + size) // _BAND)
        strands = records.with_other_strands() if both_strands else records
        passed = best[_alike(strands, here[best], there[best], identity, threads)]
        alike |= np.bincount(owners[rows[passed]], minlength=len(records)) > (lengths > _LONG)
    return np.where(alike, candidates, itself)


def _probes(records: SequenceSet, owners: Array, places: Array) -> Array:
    """Which probe each position lies in, or -1. A short record is one.

    A long one has three, in the middles of its thirds, lest one shared repeat make it a relative.
    """
    lengths = records.lengths[owners]
    thirds, rest = np.divmod(3 * (places - records.offsets[owners]), lengths)
    inside = abs(rest - lengths // 2) < 3 * _PROBE // 2
    return np.where(lengths > _LONG, np.where(inside, thirds, -1), 0)


def _alike(
    records: SequenceSet, here: Array, there: Array, identity: float, threads: int | None
) -> Array:
    """Whether the surroundings of each two positions are alike, beyond the width of a motif."""
    places = np.array([here, there])
    owners = records.records_at(places)
    before = (places - records.offsets[owners]).min(axis=0)
    after = (records.offsets[owners + 1] - places).min(axis=0)
    before = np.minimum(before, np.maximum(_PROBE // 2, _PROBE - after))
    starts, widths = places - before, np.minimum(before + after, _PROBE)
    ranges = np.column_stack([starts[0], starts[0] + widths, starts[1], starts[1] + widths])
    scoring, codes = choose_scoring(records.alphabet), records.codes
    found = align_ranges(codes, codes, ranges, scoring, paths=False, threads=threads)
    alike = found.identical - _MOTIF >= identity * (found.columns - _MOTIF)
    enough = (records.lengths[owners[0]] // 2).clip(2 * _MOTIF, _PROBE // 2)
    return np.asarray(alike & (widths >= enough))
