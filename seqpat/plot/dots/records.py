"""The records along an axis: their names, and ticks that count within each."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from matplotlib.axis import Axis

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.plot.dots.margins import LINE, Label, Margin, text_inches, without_overlap
from seqpat.plot.dots.scene import Side
from seqpat.plot.stream_axes import counted_lines, round_values
from seqpat.plot.style import length_unit

_PIXEL = 0.004  # inches
_ALWAYS_TRIED, _MOST_TRIED = 30, 1000  # of the longest records: however small; if a pixel wide
_ROOMY = 8  # names lie along the axis if so many of the longest records have room for theirs
_LEADER = 0.08  # inches from the axis to a name
_REACH, _SHORT_REACH = 0.3, 0.08  # inches that it may lie from its record: among few, and many
_TICK_SIZE, _TICK_GAP = 7, 0.3  # points; and the least inches from one tick to the next


@dataclass(frozen=True, eq=False)
class Names:
    """Room in a margin. Which names get it is settled last, when the matches are known."""

    margin: Margin
    texts: dict[int, str]
    """Of the records that may be named, longest first."""
    across: bool
    base: float

    @classmethod
    def reserved(cls, margin: Margin) -> Self:
        layout, base = margin.layout, margin.depth
        longest = np.argsort(-layout.lengths, kind="stable")[
            : _MOST_TRIED * (len(layout.names) > 1)
        ]
        room = layout.lengths[longest] / margin.per_inch
        tried = longest[: max(_ALWAYS_TRIED, np.count_nonzero(room > _PIXEL))]
        texts = {k: shorten(layout.names[k], 24) for k in tried.tolist()}
        widths = np.array([text_inches(text) + 0.07 for text in texts.values()])
        across = bool((room[:_ROOMY] < widths[:_ROOMY]).any())
        if texts:
            margin.depth += _LEADER + (widths.max() + 0.02 if across else LINE)
        return cls(margin, texts, across, base)

    def place(self, matched: Array) -> None:
        """Name the records that have room, and then those with the most `matched` symbols.

        A name moves aside for another, and a line then leads to it from its record.
        """
        margin, per_inch = self.margin, self.margin.per_inch
        halves = margin.layout.lengths / 2 / per_inch
        middles = margin.layout.offsets[:-1] / per_inch + halves
        widths = np.zeros(len(middles))
        for k, text in self.texts.items():
            widths[k] = LINE if self.across else text_inches(text) + 0.07
        is_wide = 2 * halves >= widths
        few = len(middles) <= _ALWAYS_TRIED
        reach = halves + ~is_wide * (widths / 2 + (_REACH if few else _SHORT_REACH))
        kept, places = np.empty(0, int), np.empty(0)
        for k in sorted(self.texts, key=lambda k: (not is_wide[k], -matched[k])):
            if not (few or matched[k] or halves[k] > _PIXEL):
                continue
            tried = np.sort(np.append(kept, k))
            spread = _spread(middles[tried], widths[tried], margin.inches + LINE * self.across / 2)
            if spread[0] >= 0 and (abs(spread - middles[tried]) <= reach[tried]).all():
                kept, places = tried, spread
        for k, place in zip(kept.tolist(), places.tolist(), strict=True):
            label = Label(place * per_inch, self.base + _LEADER, self.texts[k])
            margin.texts.append(label._replace(lie="across") if self.across else label)
            if not is_wide[k] or abs(place - middles[k]) + widths[k] / 2 > halves[k] + LINE:
                ends = (middles[k] * per_inch, self.base), (label.position, label.offset - 0.01)
                margin.leaders.append(list(ends))


def _spread(middles: Array, widths: Array, length: float) -> Array:
    """The places nearest to these rising ones at which nothing overlaps or passes `length`."""
    packed = np.cumsum(widths) - widths / 2
    slack = middles - packed
    pushed_up, pushed_down = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    return np.asarray(packed + np.clip((pushed_up + pushed_down) / 2, 0, length - widths.sum()))


def tick_records(axis: Axis, side: Side, inches: float) -> str:
    """Put round positions of each record on an axis, and return their unit for its label.

    They are those of the user's file, so they fall along a record that was flipped, and start
    again within one that was rotated.
    """
    layout, per_inch = side.layout, side.layout.length / inches
    lows = np.where(
        layout.flipped, layout.parent_lengths - layout.starts - layout.lengths, layout.starts
    )
    highs = lows + layout.lengths
    factor, unit = length_unit(side.alphabet, highs.max())
    if (lines := counted_lines(side.sequences)) is not None:
        factor, unit = 1, "line"

    def text(coordinate: int) -> str:
        return f"{coordinate / factor:,.10g}"

    def room(label: str) -> float:
        is_x = axis.axis_name == "x"  # type: ignore[attr-defined]
        return (text_inches(label, _TICK_SIZE) + 0.08 if is_x else LINE + 0.02) * per_inch

    least = max(_TICK_GAP * per_inch, min(layout.lengths.max() / 8, 2 * _TICK_GAP * per_inch))
    for step in (digit * 10**power for power in count() for digit in (1, 2, 5)):
        last = highs.max() // step * step
        if step >= max(least, room(text(last)), room(text(last - step))):
            break
    ticks: list[tuple[float, str]] = []
    for k in np.flatnonzero(layout.lengths >= step).tolist():
        coordinates = np.arange(-(-lows[k] // step) * step, highs[k] + 1, step)
        records = np.full(len(coordinates), k)
        places = layout.positions(records, coordinates + layout.shifts(records, coordinates))
        # A tick marks the middle of its symbol, and zero marks the border.
        places = places + np.sign(coordinates) * (0.5 if layout.flipped[k] else -0.5)
        if lines is not None:
            own = lines[layout.offsets[k] : layout.offsets[k + 1]]
            coordinates = round_values(int(own[0]), int(own[-1]), len(places), whole=True)
            places = layout.offsets[k] + own.searchsorted(coordinates) + 0.5
        ticks += zip(places.tolist(), map(text, coordinates.tolist()), strict=True)
    ticks.sort(key=lambda tick: tick[1] != "0")
    spans = ((k, at - room(s) / 2, at + room(s) / 2) for k, (at, s) in enumerate(ticks))
    ticks = sorted(ticks[k] for k in without_overlap(spans))
    axis.set_ticks([at + side.limits[0] for at, _ in ticks], [label for _, label in ticks])
    axis.set_tick_params(labelsize=_TICK_SIZE)
    if ticks:
        return unit + " within each" * (len(layout.names) > 1)
    factor, unit = length_unit(side.alphabet, layout.length)
    return f"{layout.length / factor:,.4g} {unit} in all"
