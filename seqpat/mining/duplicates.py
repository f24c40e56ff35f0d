"""Exact copies among records, and an order that does not depend on the input's."""

from typing import NamedTuple

import numpy as np

from seqpat.core import Array, Features
from seqpat.io.inputs import Records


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


def content_order(records: Records) -> ContentOrder:
    if isinstance(records, Features):
        sizes, keys = [0] * len(records), [row.tobytes() for row in records.values]
    else:
        sizes, keys = (-records.lengths).tolist(), records.content_keys()
    ranks = list(zip(sizes, keys, records.names, strict=True))
    order = np.array(sorted(range(len(ranks)), key=ranks.__getitem__), np.int64)
    new = np.diff(first_copies(keys)[order], prepend=-1) != 0
    return ContentOrder(order, order[new], (np.cumsum(new) - 1)[np.argsort(order)])
