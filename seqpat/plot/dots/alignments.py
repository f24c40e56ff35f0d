"""Alignments as lines: those that make the picture, in parts that show local identity."""

import numpy as np

from seqpat.alignment.chaining import link_boxes
from seqpat.alignment.mapping import LONG_GAP, Blocks
from seqpat.core import Array
from seqpat.plot.dots.pairs import Lines

PIXELS = 1000
"""Along the shorter input, in a picture of the usual size."""
_TRANSPOSON, _REPEATS_AN_AXIS = 12_000, 50  # a shorter repeat, in bases and as a share, is clutter
_REACH = 5  # pixels over which alignments read as one line
_STRAY = 0.05  # the share of the one-to-one bases that may be left out as specks
_PART_PIXELS, _SHORTEST_PART = 8, 500  # fewer pairs would tell identity only to some points


def _line_lengths(blocks: Blocks, reach: int) -> Array:
    """The pairs of the whole collinear line that each block is in."""
    corners, pairs = np.hstack([blocks.chains.starts, blocks.chains.ends]), blocks.chains.pairs
    groups = 2 * blocks.groups + blocks.primary
    rows, offsets, _ = link_boxes(
        corners, pairs, max_gap=reach, max_indel=reach, opening=0, groups=groups
    )
    lengths = np.empty(len(blocks), np.int64)
    lengths[rows] = np.add.reduceat(pairs[rows], offsets[:-1]).repeat(np.diff(offsets))
    return lengths


def telling(blocks: Blocks) -> Blocks:
    """Without scattered copies of repeats, and with the longest lines first, to lie lowest.

    A short one-to-one line stays if it is most of its record, as in a draft, or if such lines are
    much of what aligns, as between distant species.
    """
    if not len(blocks):
        return blocks
    shorter, pairs = min(len(blocks.a.codes), len(blocks.b.codes)), blocks.chains.pairs
    pixel, repeat = shorter / PIXELS, min(_TRANSPOSON, shorter / _REPEATS_AN_AXIS)
    lengths = _line_lengths(blocks, int(_REACH * pixel))
    order = np.argsort(lengths, kind="stable")
    below = np.cumsum((pairs * blocks.primary)[order])
    common = lengths[order][below.searchsorted(_STRAY * below[-1])]
    records = np.minimum(blocks.a.lengths[blocks.a_records], blocks.b.lengths[blocks.b_records])
    least = np.minimum(records / 2, min(common, max(pixel / 4, min(2 * pixel, repeat))))
    kept = lengths >= np.where(blocks.primary, least, max(2 * pixel, repeat))
    order = np.lexsort((-lengths, blocks.primary))
    return blocks.select(order[kept[order]])


def as_lines(blocks: Blocks, pixels: int) -> Lines:
    """Broken at each gap that shows among so many pixels."""
    if not len(blocks):
        return Lines(np.empty((0, 2, 2), np.int64), np.empty(0, bool), np.empty(0), True)
    pixel = min(len(blocks.a.codes), len(blocks.b.codes)) // pixels
    parts = blocks.split(max(2 * pixel, LONG_GAP))
    parts = parts.in_parts(max(_PART_PIXELS * pixel, _SHORTEST_PART))
    down = np.where(parts.reverse, parts.in_b[::-1], parts.in_b)
    return Lines(np.transpose([parts.in_a, down]), parts.reverse, 100 * parts.identity, True)
