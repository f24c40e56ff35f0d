"""Any result's own figure."""

from typing import Any

from matplotlib.axes import Axes

from seqpat import plot
from seqpat.core import Result
from seqpat.errors import DataError
from seqpat.plot.style import Size


def drawer_of(result: Result) -> Any:
    """The function of `seqpat.plot` that draws this kind of result."""
    if result.figure is None:
        raise DataError(f"{type(result).__name__} has no figure; write it as a table")
    return getattr(plot, result.figure)


def draw(
    result: Result, *, title: str | None = None, size: Size = None, dpi: int | None = None
) -> Axes:
    """The figure that the result's command draws. Its own function has further options."""
    axes: Axes = drawer_of(result)(result, title=title, size=size, dpi=dpi)
    return axes
