"""Ticks along a stream, in the terms of its file: the lines of a log, the times of a table."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates
from matplotlib.ticker import MaxNLocator

from seqpat.core import Array, SequenceSet
from seqpat.core.intervals import traced
from seqpat.io.times import to_clock

_SELF_COUNTED = ("letters", "chars", "bytes", "words", "values")
_MOST_STAMPS = 5000  # that are parsed: more than an axis has pixels
_DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Ticks(NamedTuple):
    places: Array
    """From 0, in the set's buffer."""
    labels: list[str]
    unit: str


def counted_lines(sequences: SequenceSet | None) -> Array | None:
    """The line of each symbol, where people look things up by line."""
    is_by_line = sequences is not None and sequences.alphabet.unit not in _SELF_COUNTED
    return traced(sequences) if sequences is not None and is_by_line else None


def round_values(low: float, high: float, most: int, *, whole: bool) -> Array:
    locator = MaxNLocator(most, integer=whole, steps=[1, 2, 5, 10], min_n_ticks=1)
    values = np.asarray(locator.tick_values(low, high))
    return np.asarray(values[(values >= low) & (values <= high)])


def _round_dates(low: float, high: float, most: int) -> tuple[Array, list[str], str]:
    calendar: Any = dates  # which has no types
    locator = calendar.AutoDateLocator(UTC, minticks=max(2, most // 3), maxticks=max(most, 6))
    days = np.asarray(locator.tick_values(*(_EPOCH + timedelta(seconds=s) for s in (low, high))))
    seconds = (days - calendar.date2num(_EPOCH)) * _DAY
    inside = (seconds >= low - 1e-3) & (seconds <= high + 1e-3)
    formats = ["%Y", "%b", "%b %d", "%H:%M", "%H:%M", "%H:%M:%S"]
    zeros = ["%Y", "%Y", "%b %d", "%b %d", "%H:%M", "%H:%M:%S"]
    if high - low < most:
        formats[-1] = zeros[-1] = "%S.%f"
    formatter = calendar.ConciseDateFormatter(locator, UTC, formats, zero_formats=zeros)
    return seconds[inside], formatter.format_ticks(days[inside]), "time"


def _time_ticks(stamps: Array, most: int) -> Ticks:
    rows = np.unique(np.linspace(0, len(stamps) - 1, _MOST_STAMPS).astype(int))
    clock, are_seconds = to_clock(stamps[rows])
    rows, clock = rows[np.isfinite(clock)], clock[np.isfinite(clock)]
    if len(clock) > 1 and clock[0] > clock[-1]:
        rows, clock = rows[::-1], clock[::-1]
    rising = np.maximum.accumulate(clock)
    if len(clock) < 2 or not np.ptp(clock) or (rising - clock).max() > np.ptp(clock) / 20:
        places = np.unique(np.linspace(0, len(stamps) - 1, max(2, most // 2)).astype(int))
        return Ticks(places, list(map(str, stamps[places])), "time")
    if are_seconds:
        values, labels, unit = _round_dates(rising[0], rising[-1], most)
        unit += f", from {stamps[rows[0]]}"
    else:
        values = round_values(rising[0], rising[-1], most, whole=False)
        labels, unit = [f"{value:.12g}" for value in values], "time"
    return Ticks(np.interp(values, rising, rows), labels, unit)


def stream_ticks(sequences: SequenceSet | None, most: int) -> Ticks | None:
    """About so many round ones, for a lone record that has lines or times."""
    if sequences is None or len(sequences) != 1 or not len(sequences.codes):
        return None
    if (lines := counted_lines(sequences)) is not None:
        values = round_values(int(lines[0]), int(lines[-1]), most, whole=True)
        ticks = Ticks(lines.searchsorted(values), [f"{line:,.0f}" for line in values], "line")
    elif (stamps := traced(sequences, "times")) is not None:
        ticks = _time_ticks(stamps, most)
    else:
        return None
    # A gap in the lines or the times would pile ticks on one another.
    apart = np.abs(np.diff(ticks.places, append=np.inf)) >= len(sequences.codes) / (2.5 * most)
    labels = [label for label, kept in zip(ticks.labels, apart, strict=True) if kept]
    return Ticks(ticks.places[apart], labels, ticks.unit)
