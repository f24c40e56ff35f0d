"""The hits of a search, along each query or along each record."""

from typing import Literal

from matplotlib.axes import Axes

from seqpat.core import Matches
from seqpat.core.options import one_of
from seqpat.core.origins import cut_matches
from seqpat.plot.bars.queries import draw_queries
from seqpat.plot.bars.records import draw_records
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.rows.sheet import Page


@draws(Matches)
def hits(
    result: Matches,
    ax: Axes | None = None,
    *,
    along: Literal["query", "record"] | None = None,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw the best hits under each query (A), or on a line for each record (B), as domains are.

    By default the result decides. Any table of matches will do, such as `read_matches` gives.
    """
    one_of(("query", "record"), along=along)
    canvas = Canvas(ax, title, size, dpi)
    if not len(result):
        return canvas.blank("no hits")
    alphabets = dict(zip("ab", getattr(result, "alphabets", (None, None)), strict=True))
    on_records, table = (
        (along or getattr(result, "along", "query")) == "record",
        cut_matches(result)[0],
    )
    if getattr(result, "side", "b") == "a":  # the profiles were the database
        on_records, table = not on_records, table.swapped()
        alphabets = dict(zip("ba", alphabets.values(), strict=True))
    return (draw_records if on_records else draw_queries)(Page(canvas), table, alphabets)
