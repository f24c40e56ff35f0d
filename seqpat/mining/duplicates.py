"""Exact copies among records, their abundance, and orders that do not depend on the input's."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.io.inputs import Records
from seqpat.kmers.circles import seamless
from seqpat.mining.sparse import held, row_keys

_SIZE = re.compile(r";size=(\d{1,15})(?![^;\s])")  # as vsearch and USEARCH write it
_ABUNDANT = 10  # copies; databases hold fragments a few times over, and those must not lead
_WORTH_OF_COPIES = 1 / 20  # a power: two copies outweigh the 3% by which errors lengthen a read


class ContentOrder(NamedTuple):
    order: Array
    """All the records: the longest first; then content decides, and then the name."""
    distinct: Array
    """The same without the later copies."""
    rows: Array
    """For each record of the input, where it or its first copy is in `distinct`."""


def first_copies(keys: list[bytes]) -> Array:
    """For each key, the position of the first that equals it."""
    seen: dict[bytes, int] = {}
    return np.fromiter(map(seen.setdefault, keys, range(len(keys))), np.int64, len(keys))


def _by_content(lengths: Array, keys: list[bytes], names: tuple[str, ...]) -> Array:
    ranks = list(zip((-lengths).tolist(), keys, names, strict=True))
    return np.array(sorted(range(len(ranks)), key=ranks.__getitem__), np.int64)


def content_order(records: Records) -> ContentOrder:
    if isinstance(records, SequenceSet):
        lengths, keys = records.lengths, records.content_keys()
    else:
        lengths, keys = np.zeros(len(records)), row_keys(held(records))
    order = _by_content(lengths, keys, records.names)
    new = np.diff(first_copies(keys)[order], prepend=-1) != 0
    return ContentOrder(order, order[new], (np.cumsum(new) - 1)[np.argsort(order)])


def stated_sizes(records: Records) -> Array | None:
    """How many reads each record stands for, if any header says so with `;size=N`."""
    headers = list(records.names)
    if isinstance(records, SequenceSet):
        headers = list(map(" ".join, zip(headers, records.descriptions, strict=True)))
    if ";size=" not in "\n".join(headers):
        return None
    found = map(_SIZE.search, headers)
    return np.array([max(int(size[1]), 1) if size else 1 for size in found])


def with_sizes(records: SequenceSet, sizes: Array) -> SequenceSet:
    """The records with these as their `;size=`: where one stood, or else after the name.

    A size of 1 is not added, as it goes without saying.
    """
    names, descriptions = list(records.names), list(records.descriptions)
    for k, size in enumerate(sizes.tolist()):
        names[k], found = _SIZE.subn(f";size={size}", names[k], 1)
        if not found:
            descriptions[k], found = _SIZE.subn(f";size={size}", descriptions[k], 1)
        if not found and size > 1:
            names[k] = f"{names[k].removesuffix(';')};size={size}"
    return replace(records, names=tuple(names), descriptions=tuple(descriptions))


def abundance_order(
    records: SequenceSet, sizes: Array, both_strands: bool, *, reads: bool
) -> tuple[Array, Array, Array]:
    """The distinct records in the order in which they may lead; and for each record, where its
    first copy is among them, and whether that is its other strand.

    The records are `seamless`. Abundant ones come first, by abundance, and the rest by length,
    which copies add to. Among `reads`, two copies are abundant. The first of some copies is on
    their commoner strand.
    """
    keys, lines = records.content_keys(), ~records.circular
    places = np.argsort(_by_content(records.lengths, keys, records.names))
    strands = copies = 2 * first_copies(keys) + lines
    if both_strands:
        others = seamless(records.reverse_complement()).content_keys()
        copies = 2 * first_copies(list(map(min, keys, others))) + lines
    abundance, on_strand = (np.bincount(group, sizes)[group] for group in (copies, strands))
    first = abundance * (abundance >= (2 if reads else _ABUNDANT))
    worth = np.where(first, 1, abundance) ** _WORTH_OF_COPIES * records.lengths
    order = np.lexsort((places, -sizes, -on_strand, lines, -worth, -first))
    _, firsts, which = np.unique(copies[order], return_index=True, return_inverse=True)
    distinct = order[np.sort(firsts)]
    rows = np.argsort(np.argsort(firsts))[which][np.argsort(order)]
    return distinct, rows, strands != strands[distinct[rows]]
