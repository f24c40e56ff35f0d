"""From the tiles in which seeds passed to windows that should hold their whole alignments."""

from collections.abc import Iterator

import numpy as np

from seqpat.compute import split_by_cost
from seqpat.core import Array, Table
from seqpat.core.arrays import ragged_indices
from seqpat.searching.batch import NO_WINDOWS
from seqpat.searching.fast.layout import Layout

TILE = 64  # symbols a side
WHOLE = 1 << 22  # a pair of up to so many cells is one tile, and one window
_AT_ONCE = 1 << 18  # tiles
_LEAST_OVERLAP = 512
_LONGEST = 12  # a window is cut if one side is about so many times the other


def _joined(groups: Array, spans: Array, side: int) -> Array:
    """A new group for each set of spans in a group that overlap on one side."""
    starts, ends = (groups << 32 | spans[side, edge] for edge in (0, 1))
    order, joined = starts.argsort(), np.empty_like(groups)
    apart = starts[order[1:]] > np.maximum.accumulate(ends[order[:-1]])
    joined[order] = np.append(0, apart.cumsum())
    return joined


def _boxes(groups: Array, spans: Array) -> Array:
    """The spans that hold each group's."""
    order = groups.argsort()
    firsts, spans = np.flatnonzero(np.diff(groups[order], prepend=-1)), spans[..., order]
    starts = np.minimum.reduceat(spans[:, 0], firsts, axis=1)
    return np.stack([starts, np.maximum.reduceat(spans[:, 1], firsts, axis=1)], axis=1)


def _cut(spans: Array, side: int) -> Array:
    """Along a tandem array, in pieces that overlap by twice the other side."""
    sizes = spans[:, 1] - spans[:, 0]
    overlap = 2 * sizes[1 - side] + _LEAST_OVERLAP
    step = _LONGEST * overlap // 2
    owners, k = ragged_indices(-(-(sizes[side] - overlap).clip(1) // step))
    spans = spans[..., owners]
    spans[side, 0] += k * step[owners]
    spans[side, 1] = np.minimum(spans[side, 1], spans[side, 0] + (step + overlap)[owners])
    return spans


def _limits(a: Layout, b: Layout, corners: Array) -> tuple[Array, Array, Array]:
    """By side: the records at these positions, and where they start and end."""
    query, target = a.records_at(corners[0]), b.records_at(corners[1])
    starts, ends = [a.starts[query], b.starts[target]], [a.ends[query], b.ends[target]]
    return np.array([query, target]), np.array(starts), np.array(ends)


def _windows(a: Layout, b: Layout, tiles: Array, reach: int) -> Table:
    """Spans go by side, start or end, and window."""
    corners = np.array([tiles >> 32, tiles & 0xFFFFFFFF])
    (query, target), starts, ends = _limits(a, b, corners)
    lows, highs = np.maximum(corners - reach, starts), np.minimum(corners + TILE + reach, ends)
    spans = np.stack([lows, highs], axis=1)
    spans = np.where((ends - starts).prod(0) <= WHOLE, np.stack([starts, ends], axis=1), spans)
    groups = np.unique(query << 32 | target, return_inverse=True)[1]
    for side in (1, 0, 1):
        groups = _joined(groups, spans, side)
    spans = _cut(_cut(_boxes(groups, spans), 0), 1)
    (query, target), starts, _ = _limits(a, b, spans[:, 0])
    (query_start, query_end), (start, end) = spans - starts[:, None]
    scores = np.full(len(query), np.inf)  # most pass, so it would not pay to score them first
    columns = query, target, start, end, query_start, query_end, scores
    return Table(dict(zip(NO_WINDOWS.columns, columns, strict=True)))


def windows_of(a: Layout, b: Layout, tiles: Array, reach: int) -> Iterator[Table]:
    """As a finder gives them, for some queries at a time. Tiles may repeat."""
    tiles = np.sort(tiles)
    tiles = tiles[np.diff(tiles, prepend=0) > 0]
    firsts = np.append(tiles.searchsorted(a.starts << 32), len(tiles))
    for queries in split_by_cost(np.diff(firsts), _AT_ONCE):
        if len(some := tiles[firsts[queries.start] : firsts[queries.stop]]):
            yield _windows(a, b, some, reach)
