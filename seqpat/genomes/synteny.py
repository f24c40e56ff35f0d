"""Find inversions and translocations by undoing them.

Block k has the ends 2k and 2k + 1, its lower and its upper one in A. Each end meets another in A,
and one in B. Where that is the same one, the two blocks are collinear and merge. A block whose
ends have only swapped their neighbours is an inversion, and is turned back. When neither step is
left, the smallest block is taken out as moved, until every record is in order.

Records are closed into circles, so a different start is no rearrangement. The ends of a contig
meet nothing, and so are no breakpoints.
"""

import heapq
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.alignment.mapping import Blocks
from seqpat.core import Array

NOTHING = -1
_COMPLETE = 0.8  # of its partner's length, from which a record of B may be the same circle


class Links(NamedTuple):
    """For each end, the one that it meets."""

    in_a: Array
    in_b: Array
    a_wraps: Array
    """Whether it meets that one only across its record's origin."""
    b_wraps: Array


class Event(NamedTuple):
    kind: str
    low: int
    high: int
    """The ends at which it starts and stops in A."""
    blocks: list[int]


def _circles(entries: Array, records: Array) -> tuple[Array, Array]:
    """Link blocks that come in order, given as the end by which each is entered."""
    firsts = np.flatnonzero(np.diff(records, prepend=-1))
    lasts = np.append(firsts, len(records))[1:] - 1
    following = np.arange(1, len(records) + 1)
    following[lasts] = firsts
    links, wraps = np.empty(2 * len(records), np.int64), np.zeros(2 * len(records), bool)
    links[entries ^ 1], links[entries[following]] = entries[following], entries ^ 1
    wraps[entries[firsts]] = wraps[entries[lasts] ^ 1] = True
    return links, wraps


def links_of(blocks: Blocks) -> Links:
    """Of one-to-one blocks in the order of A."""
    in_a, a_wraps = _circles(2 * np.arange(len(blocks)), blocks.a_records)
    order = np.argsort(blocks.in_b[0])
    in_b, b_wraps = _circles(2 * order + blocks.reverse[order], blocks.b_records[order])
    records = blocks.a_records.repeat(2), blocks.b_records.repeat(2)
    whole = blocks.b.lengths[records[1]] >= _COMPLETE * blocks.a.lengths[records[0]]
    closed = (whole & whole[in_b] & (records[0] == records[0][in_b])) | blocks.b.circular[
        records[1]
    ]
    # Nor is it a breakpoint where B goes on from the end of one contig of A into another.
    apart = (b_wraps & ~closed) | (a_wraps & a_wraps[in_b] & (in_a != in_b))
    return Links(in_a, np.where(apart, NOTHING, in_b), a_wraps, b_wraps)


@dataclass
class _Graph:
    """Runs of merged blocks, each known by its two outer ends."""

    in_a: list[int]
    in_b: list[int]
    other: list[int]
    """The other end of an end's run, or `NOTHING` once it is inside a run or taken out."""
    members: dict[int, list[int]]
    sizes: dict[int, int]
    """Both by the run's lower end."""

    def meet(self, links: list[int], one: int, another: int) -> None:
        for end, partner in ((one, another), (another, one)):
            if end != NOTHING:
                links[end] = partner

    def merge(self, high: int) -> int:
        """Join the run that follows this upper end in both genomes. Returns the lower end."""
        low, after = self.other[high], self.in_a[high]
        self.meet(self.other, low, self.other[after])
        self.other[high] = self.other[after] = NOTHING
        few, many = sorted((self.members[low], self.members.pop(after)), key=len)
        many += few
        self.members[low], self.sizes[low] = many, self.sizes[low] + self.sizes.pop(after)
        return low

    def grown(self, end: int) -> int:
        """Merge all that is collinear with an end's run."""
        low = end if end % 2 == 0 else self.other[end]
        while self.in_a[low] == self.in_b[low] != self.other[low]:
            low = self.merge(self.in_a[low])
        while self.in_a[self.other[low]] == self.in_b[self.other[low]] != low:
            self.merge(self.other[low])
        return low

    def is_alone(self, low: int) -> bool:
        """Whether nothing is left on one of its records to be out of order with."""
        high = self.other[low]
        return self.in_a[low] == high or {self.in_b[low], self.in_b[high]} <= {low, high, NOTHING}

    def is_inverted(self, low: int) -> bool:
        """Whether its ends have swapped their neighbours. One of those may be inverted too."""
        ends = [(self.in_a[end], self.in_b[self.other[end]]) for end in (low, self.other[low])]
        swapped = all(b in (a, self.other[a]) for a, b in ends) and any(a == b for a, b in ends)
        return swapped and not self.is_alone(low)

    def is_put_in(self, low: int) -> bool:
        """Whether it lies in B between two that are neighbours in A, as a plasmid may."""
        before, after = self.in_b[low], self.in_b[self.other[low]]
        return before not in (NOTHING, self.other[low]) and self.in_a[before] == after


def rearrangements(blocks: Blocks, least: int) -> tuple[list[Event], list[int]]:
    """The events, and the blocks that are out of place but in runs shorter than `least`."""
    links, count, records = links_of(blocks), len(blocks), blocks.a_records.tolist()
    lows = range(0, 2 * count, 2)
    # Where two lines start and end alike, it is what lies between that has changed, however long.
    fixed = (links.a_wraps & links.b_wraps & (links.in_a == links.in_b))[::2]
    fixed &= ~blocks.a.circular[blocks.a_records] & ~blocks.b.circular[blocks.b_records]
    sizes = blocks.chains.pairs + fixed * blocks.a.lengths[blocks.a_records]
    graph = _Graph(
        *(links.in_a.tolist(), links.in_b.tolist(), [end ^ 1 for end in range(2 * count)]),
        members={low: [low // 2] for low in lows},
        sizes=dict(zip(lows, sizes.tolist(), strict=True)),
    )
    events: list[Event] = []
    strays: list[int] = []
    queue: list[tuple[bool, int, int]] = []

    def look_at(*ends: int) -> None:
        for end in ends:
            if end != NOTHING and graph.other[end] != NOTHING:
                low = graph.grown(end)
                for near in (low, graph.other[graph.in_a[low]], graph.in_a[graph.other[low]]):
                    heapq.heappush(queue, (not graph.is_inverted(near), graph.sizes[near], near))

    look_at(*lows)
    while queue:
        stays, size, low = heapq.heappop(queue)
        if graph.sizes.get(low) != size or not (stays or graph.is_inverted(low)):
            if graph.sizes.get(low) == size:
                heapq.heappush(queue, (True, size, low))
            continue
        high = graph.other[low]
        near = graph.in_a[low], graph.in_a[high], graph.in_b[low], graph.in_b[high]
        if graph.is_inverted(low):
            events.append(Event("inversion", low, high, list(graph.members[low])))
            graph.meet(graph.in_b, low, near[3])
            graph.meet(graph.in_b, high, near[2])
            look_at(low)
            continue
        if not graph.is_alone(low) or graph.is_put_in(low):
            if size < least:
                strays += graph.members[low]
            else:
                events.append(_moved(graph, low, records))
        graph.meet(graph.in_a, *near[:2])
        graph.meet(graph.in_b, *near[2:])
        graph.other[low] = graph.other[high] = NOTHING
        del graph.sizes[low]
        look_at(*near)
    return events, strays


def _moved(graph: _Graph, low: int, records: list[int]) -> Event:
    """A translocation, unless a contig turns back here and then ends: an inversion's one side."""
    high = graph.other[low]
    for end, far in ((low, high), (high, low)):
        partner = graph.in_b[end]
        turns = partner % 2 == end % 2 and records[partner // 2] == records[end // 2]
        if turns and graph.in_b[far] == NOTHING:
            return Event("inversion", min(end, partner), max(end, partner), graph.members[low])
    return Event("translocation", low, high, graph.members[low])
