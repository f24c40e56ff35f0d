"""Every copy of a probe in a text: the best local alignment, then the best in what is left.

All windows are worked at once, in rounds. A window's best alignment is taken when no window over
the same stretch has a better one, and the windows that it touches are cut round it. So a copy costs
only its own window, and the answer is the one that a single window over the whole text would give.

Windows are rows of a table: the lines `a` and `b`, their spans `a_start a_end b_start b_end`, and
the score `least` that a hit must pass. A hit's row has its own spans there. The strands and frames
of one pair of records compete for the text.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.alignment import Aligned, align_pairs, align_ranges, score_ranges
from seqpat.alignment.scheme import scheme_of
from seqpat.core import Array, Scoring, Sequence, SequenceSet, Table
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import merged
from seqpat.errors import LimitError
from seqpat.searching.lines import Lines

SPANS = ("a_start", "a_end", "b_start", "b_end")


class Found(NamedTuple):
    """Rows, and an alignment for each with spans that count from the starts of its lines."""

    rows: Table
    aligned: Aligned

    @classmethod
    def joined(cls, parts: list["Found"]) -> "Found":
        rows, aligned = zip(*parts, strict=True)
        return cls(Table.concatenate(rows), Aligned.joined(list(aligned)))

    def take(self, key: Array) -> "Found":
        rows = np.arange(len(self.rows))[key]
        return Found(self.rows[rows], self.aligned.take(rows))

    @property
    def hits(self) -> Table:
        """The rows with the spans of their alignments."""
        return self.rows.with_columns(**{key: getattr(self.aligned, key) for key in SPANS})


@dataclass(frozen=True, eq=False)
class Copies:
    a: Lines
    """The probes."""
    b: Lines
    """The texts, on which hits do not overlap."""
    scoring: Scoring
    strands_apart: bool
    """Whether hits on opposite strands may overlap all the same."""
    threads: int | None

    def ranges(self, rows: Table) -> Array:
        """Their spans in the two buffers."""
        in_a = self.a.ranges(rows["a"], rows["a_start"], rows["a_end"])
        return np.hstack([in_a, self.b.ranges(rows["b"], rows["b_start"], rows["b_end"])])

    def reverse(self, rows: Table) -> Array:
        """Whether each is on the reverse strand."""
        frames = self.b.frames
        return self.a.reverse[rows["a"]] if frames is None else frames.reverse[rows["b"]]

    def pairs(self, rows: Table) -> Array:
        """A number for each pair of records."""
        probes, texts = self.a.records[rows["a"]], self.b.records[rows["b"]]
        return np.asarray(probes * len(self.b.records) + texts)

    def in_windows(self, windows: Table, passing: Array | None = None) -> Found:
        """All the hits, in no order. `passing` flags the windows that are known to hold one."""
        windows = self._on_one_axis(windows)
        waiting = self._best(windows[self._promising(windows, passing)])
        parts = [waiting.take(np.arange(0))]
        while len(waiting.rows):
            rows, aligned = waiting
            ties = rows["a_start"], rows["b_start"], aligned.a_end, aligned.b_end
            order = np.lexsort((*ties, rows["b"], rows["a"], -aligned.score))
            taken = self._unbeaten(waiting.hits, rows, order)
            parts.append(waiting.take(taken))
            touched, rest = self._without(rows, parts[-1].hits)
            waiting = Found.joined(
                [waiting.take(~touched), self._best(rest[self._promising(rest)])]
            )
        return Found.joined(parts)

    def apart(self, found: Found, order: Array) -> Found:
        """Each hit in this order, unless it overlaps one that was kept."""
        found = found.take(order)
        hits, left = self._on_one_axis(found.hits), np.arange(len(order))
        kept = np.zeros(len(order), bool)
        while len(left):
            taken = left[self._unbeaten(hits[left], hits[left], np.arange(len(left)))]
            kept[taken] = True
            left = left[~self._without(hits[left], hits[taken])[0]]
        return found.take(kept)

    def from_first_lap(self, found: Found) -> Found:
        """With no hit that starts in the repeated beginning of a circle."""
        rows, aligned = found
        x, y = (
            -lines.lengths[rows[side]] * _laps(lines, rows[side], starts + 1)
            for side, lines, starts in (
                ("a", self.a, aligned.a_start),
                ("b", self.b, aligned.b_start),
            )
        )
        return Found(rows, aligned.shifted(x, y))

    def _on_one_axis(self, rows: Table) -> Table:
        """With a `shift` that moves each pair's coordinates clear of all the others."""
        pairs = 2 * self.pairs(rows) + (self.reverse(rows) & self.strands_apart)
        ends = self.b.on_record(rows["b"], rows["b_start"], rows["b_end"])[1]
        room = (ends + 4 * self.b.laps(rows["b"])).max(initial=0)
        return rows.with_columns(shift=np.unique(pairs, return_inverse=True)[1] * room)

    def _spans(self, rows: Table) -> tuple[Array, Array]:
        lows, highs = self.b.on_record(rows["b"], rows["b_start"], rows["b_end"])
        return lows + rows["shift"], highs + rows["shift"]

    def _images(self, rows: Table) -> tuple[Array, Array, Array]:
        """The spans, on a circle also a lap back and a lap on, and the row of each."""
        (lows, highs), laps = self._spans(rows), self.b.laps(rows["b"])
        owners, k = ragged_indices(np.where(laps > 0, 3, 1))
        turns = (k - 1) * laps[owners]
        return lows[owners] + turns, highs[owners] + turns, owners

    def _unbeaten(self, hits: Table, windows: Table, order: Array) -> Array:
        """Whether each hit comes first in this order among the windows that may overlap it."""
        ranks, (starts, ends) = order.argsort(), self._spans(hits)
        lows, highs, owners = self._images(windows)
        by_start = lows.argsort(kind="stable")
        firsts = np.maximum.accumulate(highs[by_start]).searchsorted(starts, "right")
        bounds = np.column_stack([firsts, lows[by_start].searchsorted(ends)])
        along = firsts.argsort()  # `reduceat` also goes through what lies between two bounds
        rivals, best = np.append(ranks[owners[by_start]], 0), np.empty_like(ranks)
        best[along] = np.minimum.reduceat(rivals, bounds[along].ravel())[::2]
        return np.asarray(best >= ranks)

    def _without(self, windows: Table, hits: Table) -> tuple[Array, Table]:
        """Whether the hits touch each window, and what they leave of those."""
        starts, ends = merged(*self._images(hits)[:2])
        lows, highs = self._spans(windows)
        firsts, lasts = ends.searchsorted(lows, "right"), starts.searchsorted(highs)
        owners, k = ragged_indices((lasts - firsts + 1) * (touched := lasts > firsts))
        rest, after = windows[owners], firsts[owners] + k
        lows = np.where(k > 0, ends[after - 1], lows[owners])
        highs = np.where(after < lasts[owners], starts.take(after, mode="clip"), highs[owners])
        lows, highs = self.b.on_line(rest["b"], lows - rest["shift"], highs - rest["shift"])
        return touched, rest.with_columns(b_start=lows, b_end=highs)[highs > lows]

    def _promising(self, windows: Table, passing: Array | None = None) -> Array:
        """Whether each holds a hit. A score takes half as long as a path, and few pass."""
        ranges, codes = self.ranges(windows), (self.a.sequences.codes, self.b.sequences.codes)
        found = np.zeros(len(windows), bool) if passing is None else passing.copy()
        most = (ranges[:, 1::2] - ranges[:, ::2]).min(1) * scheme_of(self.scoring, "local").match
        unsure = ~found & (most > windows["least"] * self.scoring.scale)
        scores = score_ranges(
            *codes, ranges[unsure], self.scoring, mode="local", threads=self.threads
        )
        found[unsure] = scores > windows["least"][unsure]
        return found

    def _best(self, windows: Table) -> Found:
        """The best alignment of each window, where it passes."""
        found = align_ranges(
            *(self.a.sequences.codes, self.b.sequences.codes, self.ranges(windows), self.scoring),
            mode="local",
            keep_sides=True,
            threads=self.threads,
        ).shifted(windows["a_start"], windows["b_start"])
        lapping = np.zeros(len(windows), bool)
        for side, lines in (("a", self.a), ("b", self.b)):
            spans = getattr(found, f"{side}_end") - getattr(found, f"{side}_start")
            lapping |= _laps(lines, windows[side], spans)
        if len(rows := np.flatnonzero(lapping)):
            found = found.with_rows(rows, self._within_a_lap(windows[rows]))
        return Found(windows, found).take(found.score > windows["least"])

    def _within_a_lap(self, windows: Table) -> Aligned:
        """For the few windows whose best path went round a circle more than once."""
        (a, x), (b, y) = _as_records(self.a, windows, "a"), _as_records(self.b, windows, "b")
        pairs = (np.arange(len(windows)),) * 2
        try:
            found = align_pairs(
                a, b, pairs, self.scoring, mode="local", paths=True, threads=self.threads
            )
        except LimitError as error:  # that of two huge circles, whose cure is an option of `align`
            error.cure = "search with parts of the query"
            raise
        return found.shifted(x, y)


def _laps(lines: Lines, chosen: Array, spans: Array) -> Array:
    """Whether so many symbols go more than once round. A frame may: it reads on in another."""
    return np.asarray(lines.circular[chosen] & (spans > lines.lengths[chosen]) & (not lines.frames))


def _as_records(lines: Lines, windows: Table, side: str) -> tuple[SequenceSet, Array]:
    """One side of each window, as the circle itself if it is longer; and where those start."""
    chosen, starts, ends = (windows[side + key] for key in ("", "_start", "_end"))
    whole = _laps(lines, chosen, ends - starts)
    starts, ends = starts * ~whole, np.where(whole, lines.lengths[chosen], ends)
    spans, buffer = lines.ranges(chosen, starts, ends).tolist(), lines.sequences
    records = (
        Sequence(buffer.codes[start:end], buffer.alphabet, circular=circular)
        for (start, end), circular in zip(spans, whole.tolist(), strict=True)
    )
    return SequenceSet.of(records), starts
