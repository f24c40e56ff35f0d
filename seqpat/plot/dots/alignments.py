"""Alignments as lines: those that make the picture, in parts that show local identity."""

from dataclasses import replace

import numpy as np

from seqpat.alignment.chaining import link_boxes
from seqpat.alignment.mapping import LONG_GAP, Blocks
from seqpat.core import Array
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.sieve import Sieve
from seqpat.plot.dots.pairs import Lines

PIXELS = 1000
"""Along the shorter input, in a picture of the usual size."""
_TRANSPOSON, _REPEATS_AN_AXIS = 12_000, 50  # a shorter repeat, in bases and as a share, is clutter
_REACH = 5  # pixels over which alignments read as one line
_STRAY = 0.05  # the share of the one-to-one bases that may be left out as specks
_UNMASKED = 0.1  # the least share of a pixel in which dots would have room
_NOISY, _BURST = 0.9, 200  # below this identity, shorter gaps are a read's own errors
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


def _telling(blocks: Blocks, shorter: int) -> Blocks:
    """Without scattered copies of repeats, and with the longest lines first, to lie lowest.

    A short one-to-one line stays if it is most of its record, as in a draft, or if such lines are
    much of what aligns, as between distant species. Those under half a pixel lie lower still: each
    is drawn several pixels wide, so small inversions would paint a long line in their colour.
    """
    pairs = blocks.chains.pairs
    pixel, repeat = shorter / PIXELS, min(_TRANSPOSON, shorter / _REPEATS_AN_AXIS)
    lengths = _line_lengths(blocks, int(_REACH * pixel))
    order = np.argsort(lengths, kind="stable")
    below = np.cumsum((pairs * blocks.primary)[order])
    common = lengths[order][below.searchsorted(_STRAY * below[-1])]
    records = np.minimum(blocks.a.lengths[blocks.a_records], blocks.b.lengths[blocks.b_records])
    least = np.minimum(records / 2, min(common, max(pixel / 4, min(2 * pixel, repeat))))
    kept = lengths >= np.where(blocks.primary, least, max(2 * pixel, repeat))
    order = np.lexsort((-lengths, lengths >= pixel / 2, blocks.primary))
    return blocks.select(order[kept[order]])


def _unmasked(lines: Lines, cells: Cells, pixel: int) -> Lines:
    """Cut into steps of about a pixel, without those that a mask covers."""
    moves = np.diff(lines.ends, axis=1)
    counts = moves[:, 0, 0] // pixel + 1
    rows, steps = ragged_indices(counts)
    shares = (steps[:, None] + [0, 1]) / counts[rows, None]
    ends = lines.ends[rows, :1] + (shares[..., None] * moves[rows]).astype(int)
    free = [cells.unmasked(side, *np.sort(ends[..., side]).T) for side in (0, 1)]
    return replace(lines.take(rows), ends=ends).take(np.minimum(*free) >= _UNMASKED)


def _mirrored(lines: Lines) -> Lines:
    """Over their mirror images: a copy of a repeat may be found from one side only."""
    off = np.flatnonzero((lines.ends[..., 0] != lines.ends[..., 1]).any(axis=1))

    def turned(both: Lines) -> Lines:
        return replace(
            both, ends=np.vstack([both.ends[: len(off), :, ::-1], both.ends[len(off) :]])
        )

    return lines.take(np.append(off, np.arange(len(lines.ends)))).changed(turned)


def _straight(blocks: Blocks) -> Lines:
    down = np.where(blocks.reverse, blocks.in_b[::-1], blocks.in_b)
    return Lines(np.transpose([blocks.in_a, down]), blocks.reverse, 100 * blocks.identity, True)


def as_lines(blocks: Blocks, cells: Cells, sieve: Sieve, pixels: int, span: int = 0) -> Lines:
    """Those that the options leave, broken at each gap that shows among so many pixels.

    `span` is the shorter side of the view, if that is not the whole.
    """
    span = span or min(cells.lengths)
    blocks = _telling(blocks, span) if len(blocks) else blocks
    wanted = cells.wants(blocks.reverse)
    if sieve:
        wanted &= sieve.passes(blocks.in_a[1] - blocks.in_a[0], blocks.identity)
    if not wanted.any():
        return Lines(np.empty((0, 2, 2), np.int64), np.empty(0, bool), np.empty(0), True)
    pixel = span // pixels + 1
    blocks = blocks if wanted.all() else blocks.select(wanted)
    chains, least = blocks.chains, np.where(blocks.identity < _NOISY, _BURST, LONG_GAP)
    breaks = np.maximum(*chains.skipped().T) >= least.clip(2 * pixel).repeat(chains.sizes)
    parts = blocks.cut_at(chains.pairs_before[:-1][breaks])
    parts = parts.in_parts(max(_PART_PIXELS * pixel, _SHORTEST_PART))
    owners = offsets_of(chains.pairs).searchsorted(offsets_of(parts.chains.pairs)[:-1], "right") - 1
    lines = replace(_straight(parts), wholes=_straight(blocks).take(owners))
    lines = _mirrored(lines) if cells.is_self else lines
    return _unmasked(lines, cells, pixel) if any(len(each[0]) for each in cells.masked) else lines
