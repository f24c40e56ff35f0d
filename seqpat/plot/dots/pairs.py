"""Given matches as lines on two axes.

Programs disagree on which input comes first, so each way to read the sides is tried. The names
decide, then the lengths, and where two genomes name their records alike, the letters.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Matches, SequenceSet
from seqpat.core.layout import Layout
from seqpat.core.origins import crosses, cut_matches
from seqpat.core.previews import counted
from seqpat.dotmatrix.cells import Box
from seqpat.errors import DataError
from seqpat.plot.dots.shading import Scale

_COMPARED, _LETTERS = 200, 24  # matches, and letters at the start of each: seldom past a gap
_CLEARLY = 0.15  # the gain in identity that the usual reading must yield to; chance gives less


@dataclass(frozen=True, eq=False)
class Lines:
    ends: Array
    """`[line, end, x or y]`, in positions on the axes."""
    reverse: Array
    shades: Array
    """Identities in percent, or else scores. An unknown one counts as the lowest."""
    by_identity: bool
    wholes: "Lines | None" = None
    """For parts of alignments, the whole that each is from."""

    @property
    def scale(self) -> Scale:
        if self.by_identity:
            return Scale.of_identities(self.shades)
        lowest = self.shades.min() if len(self.shades) else 0
        return Scale.fitted(self.shades, lowest, None, even=False)

    def take(self, rows: Array) -> "Lines":
        own = self.ends[rows], self.reverse[rows], self.shades[rows]
        return Lines(*own, self.by_identity, self.wholes and self.wholes.take(rows))

    def changed(self, change: Callable[["Lines"], "Lines"]) -> "Lines":
        """Both the parts and their wholes."""
        return replace(change(self), wholes=self.wholes and change(self.wholes))

    def within(self, box: Box) -> "Lines":
        """Their parts in a box, in positions from its corner."""
        borders = np.transpose(box)
        ends, seen = _clipped(self.ends, borders[None])
        return replace(self, ends=ends - borders[0], wholes=None).take(seen)

    def by_shade(self) -> "Lines":
        return self.take(np.argsort(self.shades, kind="stable"))


@dataclass(frozen=True, eq=False)
class _Reading:
    """The matches whose records are both on the axes, with `sides[0]` along x."""

    matches: Matches
    sides: str
    layouts: tuple[Layout, Layout]

    @classmethod
    def of(cls, matches: Matches, sides: str, layouts: tuple[Layout, Layout]) -> "_Reading":
        records = {
            f"{side}_record": layout.records(matches[f"{side}_name"])
            for side, layout in zip(sides, layouts, strict=True)
        }
        known = np.minimum(*records.values()) >= 0
        return cls(matches.with_aside(**records)[known], sides, layouts)

    @property
    def _axes(self) -> list[tuple[str, Layout, Array]]:
        pairs = zip(self.sides, self.layouts, strict=True)
        return [(side, layout, self.matches[f"{side}_record"]) for side, layout in pairs]

    @cached_property
    def misfit(self) -> str:
        """Why these matches cannot be of these records, if so."""
        rows = self.matches
        for side, layout, records in self._axes:
            lengths, names = layout.parent_lengths[records], rows[f"{side}_name"]
            stated = rows.get(f"{side}_parent_length", lengths)
            for k in np.flatnonzero(stated != lengths)[:1]:
                return f"the matches give {names[k]!r} {stated[k]:,} symbols, not {lengths[k]:,}"
            ends = rows[f"{side}_end"]
            may_pass = (
                layout.circular[records] | crosses(rows, f"{side}_") | rows.get("window", False)
            )
            past = np.where(may_pass, rows[f"{side}_start"] >= lengths, ends > lengths)
            for k in np.flatnonzero(past)[:1]:
                return (
                    f"a match ends at {ends[k]:,}, past the {lengths[k]:,} symbols of {names[k]!r}"
                )
        return ""

    def mirrored(self) -> "_Reading":
        """With the doubtful rows' last symbols counted from the other end of A."""
        rows = self.matches
        lengths = self.layouts[self.sides.index("a")].parent_lengths[rows["a_record"]]
        end = np.where(rows["may_be_mirrored"], lengths - rows["a_end"] + 1, rows["a_end"])
        start = end - (rows["a_end"] - rows["a_start"])
        rows = rows if (start < 0).any() else rows.with_columns(a_start=start, a_end=end)
        return _Reading(rows, self.sides, self.layouts)

    @cached_property
    def lines(self) -> Lines:
        """A line for each piece between origins, as far as it lies on the records shown."""
        whole = self.matches
        for side, layout, records in self._axes:
            shifts = layout.shifts(records, whole[f"{side}_start"])
            keys = f"{side}_start", f"{side}_end"
            whole = whole.with_columns(**{key: whole[key] + shifts for key in keys})
        if "window" not in whole:
            lengths = {f"{s}_parent_length": on.parent_lengths[k] for s, on, k in self._axes}
            rows, sources = cut_matches(whole.with_aside(**lengths))
        else:
            rows, sources = whole, np.arange(len(whole))
        reverse, ends, borders = rows["strand"] == "-", [], []
        for side, layout in zip(self.sides, self.layouts, strict=True):
            k = rows[f"{side}_record"]
            ends.append([layout.positions(k, rows[f"{side}_{key}"]) for key in ("start", "end")])
            borders.append([layout.offsets[k], layout.offsets[k + 1]])
        ends[1] = list(np.where(reverse, ends[1][::-1], ends[1]))
        for side, layout in zip(self.sides, self.layouts, strict=True):
            reverse = reverse ^ layout.flipped[rows[f"{side}_record"]]
        clipped, seen = _clipped(np.transpose(ends), np.transpose(borders))
        by_identity = bool(np.isfinite(whole.get("identity", np.nan)).any())
        shades = (100 * whole["identity"] if by_identity else whole["score"])[sources[seen]]
        known = np.isfinite(shades)
        shades = np.where(known, shades, shades[known].min() if known.any() else 0)
        return Lines(clipped[seen], reverse[seen], shades, by_identity)

    def agreement(self, a: SequenceSet, b: SequenceSet) -> float:
        """The share of identical letters where the lines begin, as a mean of the strands."""
        lines, shares = self.lines, []
        for reverse in np.unique(lines.reverse):
            ends = lines.ends[lines.reverse == reverse]
            ends = ends[:: len(ends) // _COMPARED + 1]
            moves, steps = ends[:, 1] - ends[:, 0], np.arange(_LETTERS)[:, None, None] + 0.5
            places = (ends[:, 0] + np.sign(moves) * steps).astype(int)
            x, y = places[(steps < abs(moves)).all(-1)].T
            others = b.alphabet.complement_codes[b.codes[y]] if reverse else b.codes[y]
            shares.append(np.count_nonzero(a.codes[x] == others) / max(len(x), 1))
        return float(sum(shares) / max(len(shares), 1))


def _clipped(ends: Array, borders: Array) -> tuple[Array, Array]:
    """The part of each line inside its box, and whether there is any."""
    first, moves = ends[:, :1], ends[:, 1:] - ends[:, :1]
    shares = (borders - first) / np.where(moves == 0, 1e-9, moves)
    low, high = shares.min(1).max(1).clip(0, None), shares.max(1).min(1).clip(None, 1)
    return np.rint(first + np.column_stack([low, high])[..., None] * moves).astype(int), low < high


def place_matches(
    matches: Matches, layouts: tuple[Layout, Layout], sets: tuple[SequenceSet, SequenceSet] | None
) -> Lines:
    """A is along x unless the names, the lengths or the letters of `sets` say otherwise."""
    readings = [_Reading.of(matches, sides, layouts) for sides in ("ab", "ba")[: 2 if sets else 1]]
    readings.sort(key=lambda reading: -len(reading.matches))
    most = len(readings[0].matches)
    if len(matches) and not most:
        raise DataError(
            f"the matches pair {matches['a_name'][0]!r} with {matches['b_name'][0]!r}, but the "
            f"records have names like {layouts[0].names[0]!r} and {layouts[1].names[0]!r}",
            "make the names agree",
        )
    # Lengths outrank names where the matches state them: those that agree are proof.
    rivals = [
        r
        for r in readings
        if len(r.matches) == most or (r.matches and "a_parent_length" in matches)
    ]
    if not (fitting := [reading for reading in rivals if not reading.misfit]):
        raise DataError(
            readings[0].misfit, "are they of other sequences, or of an unmarked circle?"
        )
    fitting = [reading for reading in fitting if len(reading.matches) == len(fitting[0].matches)]
    best = fitting[0]
    if sets and sets[0].alphabet == sets[1].alphabet:
        fitting += [reading.mirrored() for reading in fitting if "may_be_mirrored" in matches]
        if fitting[1:] and (sets[0].alphabet.complement or "-" not in matches["strand"]):
            best = max(fitting, key=lambda r: r.agreement(*sets) + _CLEARLY * (r is fitting[0]))
    if others := len(matches) - len(best.matches):
        log.info("left out %s on other records", counted(others, "pair"))
    return best.lines
