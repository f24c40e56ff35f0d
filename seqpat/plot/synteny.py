"""Where the records of genomes lie in a stack of rows, and the ribbons between two rows.

The strand that a record is written on, the start of a circle and the order of contigs are
accidents of assembly. Each row takes them from its neighbour, so ribbons cross only where genomes
differ.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from seqpat.alignment.mapping import LONG_GAP, Blocks
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.dotmatrix.order import COMPLETE, weighted_median

_LONGEST_CIRCLE = 20_000_000  # unless it is stated to be one: past any bacterium's chromosome
_ACROSS = 0.95  # of a chromosome: what jumps so far runs across its origin
_FEW = 50  # records, that may all be chromosomes
_GAP, _ALL_GAPS = 0.015, 0.12  # of a genome's length
_MOST_RUNS = 2000  # between two rows: more than there are pixels
_MOST_HAIRS = 200  # out of line and under a pixel wide; more would bury the rest
_SHORTEST_MOVED = 1000  # bases; shorter matches out of place are nearly all copies of repeats


@dataclass(frozen=True, eq=False)
class Pieces:
    """Parts of alignments. `spans[k, side]` is a start and an end in one of the two genomes."""

    spans: Array
    reverse: Array
    counts: Array
    """A row of identical columns and of all columns."""

    @classmethod
    def of(cls, blocks: Blocks, pixel: int) -> Self:
        """Of one-to-one blocks. At most about a pixel long, so that each can be moved whole."""
        parts = blocks.split(max(pixel, LONG_GAP)).in_parts(pixel)
        spans = np.array([parts.in_a, parts.in_b]).transpose(2, 0, 1)
        return cls(spans, parts.reverse, np.column_stack([parts.identical, parts.columns]))

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.spans[rows], self.reverse[rows], self.counts[rows])

    def swapped(self) -> Self:
        return replace(self, spans=self.spans[:, ::-1])

    @property
    def identity(self) -> Array:
        return np.asarray(self.counts[:, 0] / self.counts[:, 1])

    @property
    def sizes(self) -> Array:
        return self.counts[:, 1]

    def opens(self, gap: float) -> Array:
        """Whether each is more than `gap` out of line with the one before."""
        starts, ends = self.spans.T
        lower = np.where(
            self.reverse[1:], starts[1, :-1] - ends[1, 1:], starts[1, 1:] - ends[1, :-1]
        )
        apart = np.maximum(abs(starts[0, 1:] - ends[0, :-1]), abs(lower)) > gap
        return np.append(True, apart | np.diff(self.reverse))[: len(self)]

    def merged(self, opens: Array) -> Self:
        firsts = np.flatnonzero(opens)
        starts = np.minimum.reduceat(self.spans[..., 0], firsts)
        spans = np.stack([starts, np.maximum.reduceat(self.spans[..., 1], firsts)], -1)
        return type(self)(spans, self.reverse[firsts], np.add.reduceat(self.counts, firsts))


@dataclass(frozen=True, eq=False)
class Row:
    """A genome as stretches: its records, of which those across an origin are cut in two."""

    genome: SequenceSet
    borders: Array
    """Of the stretches in the buffer."""
    flipped: Array
    chromosomes: Array
    """A number that the contigs of one chromosome share."""
    lefts: Array

    @classmethod
    def packed(
        cls, genome: SequenceSet, borders: Array, flipped: Array, chromosomes: Array, order: Array
    ) -> Self:
        """Contigs abut, so that a draft keeps in step with a finished genome."""
        lengths = np.diff(borders)[order]
        units = (genome.records_at(borders[:-1]) if len(genome) <= _FEW else chromosomes)[order]
        room = np.minimum(np.bincount(units, lengths)[units] / 4, _GAP * borders[-1])
        gaps = (np.diff(units) != 0) * np.maximum(room[1:], room[:-1])
        gaps *= min(1, _ALL_GAPS * borders[-1] / max(gaps.sum(), 1))
        lefts = np.empty(len(order))
        lefts[order] = np.append(0, np.cumsum(lengths[:-1] + gaps))
        return cls(genome, borders, flipped, chromosomes, lefts)

    @classmethod
    def as_written(cls, genome: SequenceSet) -> Self:
        borders = np.unique(genome.offsets)
        order = np.arange(len(borders) - 1)
        return cls.packed(genome, borders, order < 0, order, order)

    @property
    def rights(self) -> Array:
        return np.asarray(self.lefts + np.diff(self.borders))

    @property
    def records(self) -> Array:
        return self.genome.records_at(self.borders[:-1])

    @property
    def origins(self) -> Array:
        """Where the first bases lie of the records that were cut."""
        cut = np.flatnonzero(np.diff(self.records) == 0)
        return np.where(self.flipped, self.rights, self.lefts)[cut]

    def place(self, spans: Array) -> tuple[Array, Array]:
        """The stretch that holds each span's middle, and the span's left and right within it."""
        k = self.borders.searchsorted(spans.mean(axis=1), "right") - 1
        low, high = self.borders[k, None], self.borders[k + 1, None]
        spans = spans.clip(low, high)
        within = np.where(self.flipped[k, None], high - spans[:, ::-1], spans - low)
        return k, self.lefts[k, None] + within


def _best_fit(x: Array, y: Array, weights: Array, lap: float) -> tuple[bool, int]:
    """Whether to flip rising places y, and how many to move on by a lap, to lie nearest to x.

    An answer that joins edge to edge is preferred, so a large inversion is not turned inside out.
    """
    moved, costs = offsets_of(weights)[:-1], []
    for sign in (1, -1):
        errors = sign * x - y
        errors -= np.average(errors, weights=weights)
        before = np.append(0, np.cumsum(weights * errors))[:-1]
        spread = moved * (1 - moved / weights.sum())
        squares = weights @ errors**2 - 2 * lap * before + lap**2 * spread
        costs.append(squares / (1 + (sign * (np.roll(x, 1) - x) > _ACROSS * lap)))
    flip, count = divmod(int(np.argmin(costs)), len(x))
    return bool(flip), count


def _following(guide: Row, genome: SequenceSet, pieces: Pieces) -> Row:
    """The row of the pieces' second genome. Records that match nothing go last, as they were."""
    pieces = pieces[np.argsort(pieces.spans[:, 1, 0])]
    partners, places = guide.place(pieces.spans[:, 0])
    homes, against = guide.chromosomes[partners], pieces.reverse ^ guide.flipped[partners]
    x, y, weights = places.mean(axis=1), pieces.spans[:, 1].mean(axis=1), pieces.sizes
    laps = np.bincount(guide.chromosomes, np.diff(guide.borders))
    mates = guide.records[partners]
    firsts = y.searchsorted(genome.offsets)
    stretches: list[tuple[int, bool, int, float]] = []  # start, flipped, chromosome and place
    for record in np.flatnonzero(genome.lengths).tolist():
        own, start = np.arange(*firsts[record : record + 2]), genome.offsets[record]
        if not len(own):
            stretches.append((start, False, len(laps) + record, np.inf))
            continue
        home, length = int(np.bincount(homes[own], weights[own]).argmax()), genome.lengths[record]
        own, lap = own[homes[own] == home], max(laps[home], length)
        mate = np.bincount(mates[own], weights[own]).argmax()
        shared = own[mates[own] == mate]
        sizes = length, guide.genome.lengths[mate], np.ptp(x[shared])
        if min(sizes) >= COMPLETE * max(sizes):  # the same record, whatever it lay under
            own, lap = shared, length
        is_circle = genome.circular[record] or COMPLETE * lap <= length <= _LONGEST_CIRCLE
        flip, count = _best_fit(x[own], y[own], weights[own], length if is_circle else lap)
        if not is_circle:
            flip = bool(np.average(against[own], weights=weights[own]) > 0.5)
        middle, cut = weighted_median(x[own], weights[own]), pieces.spans[own[count], 1, 0]
        parts = [(start, middle)]
        if count and is_circle:
            parts = [(start, middle + 0.1 * (0.5 - flip)), (cut, middle)]  # swapped, unless flipped
        elif count and lap <= _LONGEST_CIRCLE:
            # The parts of a contig that runs across the origin lie at the row's two ends.
            head, tail = (weighted_median(x[k], weights[k]) for k in np.split(own, [count]))
            if abs(head - tail) + length / 2 > _ACROSS * lap:
                parts = [(start, head), (cut, tail)]
        stretches += [(start, flip, home, place) for start, place in parts]
    starts, flipped, chromosomes, keys = map(np.array, zip(*stretches, strict=True))
    chromosomes = np.unique(chromosomes, return_inverse=True)[1]
    borders = np.append(starts, len(genome.codes))
    return Row.packed(genome, borders, flipped, chromosomes, np.argsort(keys, kind="stable"))


def _filled(row: Row, placed: Pieces, guide: Row, pieces: Pieces) -> Row:
    """With the contigs that had no place beside their neighbours in the row on the other side."""
    (own, _), (partners, places) = row.place(pieces.spans[:, 0]), guide.place(pieces.spans[:, 1])
    is_lost = ~np.isin(own, row.place(placed.spans[:, 1])[0])
    lost, known = np.flatnonzero(is_lost), np.flatnonzero(~is_lost)
    if not len(known):
        return row
    x = places[:, 0]
    lost, known = lost[np.argsort(pieces.sizes[lost])], known[np.argsort(x[known])]
    beside = known[(x[known].searchsorted(x[lost]) - 1).clip(0)]
    together = partners[lost] == partners[beside]
    lost, beside = lost[together], beside[together]
    keys, flipped, chromosomes = row.lefts.copy(), row.flipped.copy(), row.chromosomes.copy()
    keys[own[lost]] = keys[own[beside]] + (x[lost] - x[beside]) / guide.rights.max()
    flipped[own[lost]] = pieces.reverse[lost] ^ guide.flipped[partners[lost]]
    chromosomes[own[lost]] = chromosomes[own[beside]]
    return Row.packed(row.genome, row.borders, flipped, chromosomes, np.argsort(keys))


def _rows_from(first: Row, genomes: tuple[SequenceSet, ...], links: list[Pieces]) -> list[Row]:
    rows = [first]
    for genome, link in zip(genomes, links, strict=True):
        rows.append(_following(rows[-1], genome, link))
    for k in range(1, len(links)):
        rows[k] = _filled(rows[k], links[k - 1], rows[k + 1], links[k])
    return rows[1:]


def arrange(genomes: tuple[SequenceSet, ...], links: list[Pieces]) -> list[Row]:
    """The first genome that is not a draft stays as written, and the others follow it."""
    largest = np.array([each.lengths.max() / len(each.codes) for each in genomes])
    k = int(np.argmax(largest >= largest.max() / 2))
    first, upwards = Row.as_written(genomes[k]), [link.swapped() for link in links[:k]]
    above = _rows_from(first, genomes[:k][::-1], upwards[::-1])
    return [*above[::-1], first, *_rows_from(first, genomes[k + 1 :], links[k:])]


class Ribbons(NamedTuple):
    pieces: Pieces
    """In places along the two rows, and in the order of drawing: small rearrangements last."""
    moved: Array
    """Which are forward, but out of line."""


def _in_line(runs: Pieces) -> Array:
    """The heaviest set of forward runs that do not cross. They come in the upper row's order."""
    lower, totals = runs.spans[:, 1, 0], np.append(0, runs.sizes * ~runs.reverse)
    before = np.zeros(len(totals), int)  # both count from 1, after an empty run
    for k in np.flatnonzero(~runs.reverse).tolist():
        before[k + 1] = np.argmax(totals[: k + 1] * np.append(0, lower[:k] < lower[k]))
        totals[k + 1] += totals[before[k + 1]]
    chosen, k = np.zeros(len(runs), bool), int(totals.argmax())
    while k:
        chosen[k - 1], k = True, before[k]
    return chosen


def _worth_showing(runs: Pieces, in_line: Array, rooms: Array, pixel: int, window: int) -> Array:
    """All but the stray copies of repeats. `rooms` are the lengths of the runs' contigs."""
    # What is short is told from one of those by lying where it belongs.
    (upper, lower), sizes = runs.spans.mean(axis=2).T, runs.sizes
    is_long = sizes >= min(_SHORTEST_MOVED, 10 * pixel, sizes.max(initial=0) / 2)
    drifts = np.vstack([[0, 0], np.column_stack([upper, lower - upper])[in_line & is_long]])
    is_home = abs(lower - upper - np.interp(upper, *drifts.T)) < window
    shown = is_long | (is_home & (in_line | runs.reverse))
    shown &= (
        in_line | (sizes > window / 4) | (2 * sizes < rooms)
    )  # a short contig's place is a guess
    hairs = np.flatnonzero(shown & ~in_line & (sizes < pixel))
    shown[hairs[np.argsort(-sizes[hairs], kind="stable")[_MOST_HAIRS:]]] = False
    return np.asarray(shown)


def ribbons_of(pieces: Pieces, upper: Row, lower: Row, pixel: int, window: int) -> Ribbons:
    """Merge what is collinear to within a pixel, in windows that each have their own identity."""
    (a, tops), (b, bottoms) = upper.place(pieces.spans[:, 0]), lower.place(pieces.spans[:, 1])
    reverse, order = pieces.reverse ^ upper.flipped[a] ^ lower.flipped[b], np.argsort(tops[:, 0])
    pieces = Pieces(np.stack([tops, bottoms], 1), reverse, pieces.counts)[order]
    opens = pieces.opens(max(pixel, LONG_GAP))
    runs, owners = pieces.merged(opens), np.cumsum(opens) - 1
    tried = np.sort(np.argsort(-runs.sizes, kind="stable")[:_MOST_RUNS])
    in_line = np.zeros(len(runs), bool)
    in_line[tried] = _in_line(runs[tried])
    rooms = np.minimum(np.diff(upper.borders)[a], np.diff(lower.borders)[b])[order][opens]
    shown, moved = _worth_showing(runs, in_line, rooms, pixel, window), ~in_line & ~runs.reverse

    counts, before = np.where(moved, 1, -(-runs.sizes // window)), offsets_of(pieces.sizes)[:-1]
    windows = (before - before[opens][owners]) * counts[owners] // runs.sizes[owners]
    opens |= np.diff(windows, prepend=0) != 0
    owners = owners[opens]
    order = np.lexsort((-runs.sizes[owners], ~in_line[owners]))
    order = order[shown[owners[order]]]
    return Ribbons(pieces.merged(opens)[order], moved[owners[order]])
