"""A table's column of times: which one it is, and what its cells come to in seconds."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from seqpat.core import Array
from seqpat.io.columns import is_date, is_time
from seqpat.io.numbers import is_number, to_numbers

UNITS = {
    "year": 31_557_600,
    "month": 2_629_800,
    "week": 604_800,
    "day": 86_400,
    "hour": 3600,
    "minute": 60,
}
"""In seconds."""

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_SPELLED = re.compile(
    rf"\d{{4}}[- ]?(\d\d|q[1-4])$|(\w+,? )?(\d\d? )?({_MONTH})[a-z]*[-. ]+\d", re.I
)
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_CLOCK = re.compile(r"\d\d?:\d\d")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]")
_ZONE = re.compile(r"(?:(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})) ?(?:Z|UTC|[-+]\d\d:?\d\d)$", re.M)
_EPOCHS, _TICKS = (5e8, 4e9), (1, 1e3, 1e6, 1e9)  # from 1985 to 2096, in seconds or finer
_SAMPLE = 200  # cells that show what a column is
_FORWARD = 0.9  # of the steps: clocks go back in autumn, and loggers restart


def _is_stamp(cell: str) -> bool:
    return not is_number(cell) and (is_date("", cell) or _SPELLED.match(cell) is not None)


def _runs_one_way(values: Array) -> bool:
    steps = np.diff(values)
    return bool(len(steps) and max((steps > 0).mean(), (steps < 0).mean()) >= _FORWARD)


def time_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """The first column of stamps, with that of the hours if they stand apart from the days; or
    else one of numbers that run one way, under a title such as `t` or `year`."""
    columns = list(zip(*rows[:_SAMPLE], strict=True))
    stamps = [k for k, cells in enumerate(columns) if any(cells[:3]) and _are_stamps(cells[:3])]
    days = [k for k in stamps if not _CLOCK.match(columns[k][0])]
    if days and ":" not in columns[days[0]][0]:
        return days[:1] + [k for k in stamps if k not in days][:1]
    titled = (k for k, title in enumerate(header[: len(columns)]) if is_time(title))
    return (days or stamps or [k for k in titled if _runs_one_way(to_numbers(columns[k]))])[:1]


def _are_stamps(cells: Sequence[str]) -> bool:
    return all(map(_is_stamp, filter(None, cells)))


def _dates(stamps: Array) -> Array:
    """NumPy reads ISO 8601 quickly. Of day and month, the order that gives even steps counts."""
    try:
        return stamps.astype("datetime64[us]")
    except ValueError:
        import pandas

    def read(day_first: bool) -> Array:
        found = pandas.to_datetime(stamps, dayfirst=day_first, errors="coerce", utc=True)
        return np.asarray(found.tz_localize(None), "datetime64[us]")

    def unevenness(dates: Array) -> tuple[int, int]:
        return int(np.isnat(dates).sum()), int(np.abs(np.diff(dates.view(np.int64))).sum())

    orders = (False, True) if _DAY_OR_MONTH_FIRST.match(stamps[0]) else (False,)
    return min(map(read, orders), key=unevenness)


def to_clock(stamps: Array) -> tuple[Array, bool]:
    """The times as numbers, or NaN; and whether they are known to be seconds since 1970."""
    stamps = stamps.astype(object)
    if _COMPACT.fullmatch(stamps[0]):
        stamps = np.array([f"{s[:4]}-{s[4:6]}-{s[6:]}" for s in stamps], object)
    if is_number(stamps[0]):
        numbers = to_numbers(stamps.tolist())
        scale = next((s for s in _TICKS if _EPOCHS[0] < numbers[0] / s < _EPOCHS[1]), None)
        return numbers / (scale or 1), scale is not None
    if _ZONE.search(stamps[0]):  # people's days follow the clock on their wall
        stamps = np.array(_ZONE.sub("", "\n".join(stamps)).split("\n"), object)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of time zones, and of formats that had to be guessed
        dates = _dates(stamps)
    return (dates - np.datetime64(0, "s")) / np.timedelta64(1, "s"), True


def duration(seconds: float) -> str:
    """In the largest unit that it fills.

    >>> duration(86400), duration(5400), duration(0.25)
    ('1 day', '1.5 hours', '0.25 seconds')
    """
    name, size = next(((n, s) for n, s in UNITS.items() if seconds >= 0.99 * s), ("second", 1))
    count = f"{seconds / size:.3g}"
    return f"{count} {name}{'s' * (count != '1')}"
