"""`msa`: the letters of an alignment, an overview of a large one, or its logo."""

from dataclasses import replace
from typing import Literal, TypeAlias, get_args

import numpy as np
from matplotlib.axes import Axes

from seqpat import multialign
from seqpat.compute import public_call
from seqpat.core import Array, MultipleAlignment
from seqpat.core.options import one_of, refuse
from seqpat.core.previews import counted
from seqpat.errors import LimitError, OptionError
from seqpat.multialign.trees.result import Tree
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.rows.letters import Blocks
from seqpat.plot.rows.overview import draw_overview
from seqpat.plot.rows.sheet import SMALLEST, TYPE, Sheet

Style: TypeAlias = Literal["letters", "overview", "logo"]

_PAGE, _TALLEST = 9.5 * 72, 14 * 72  # points: what type shrinks to fit, and what letters may take
_SIZES = (TYPE, 6.0, 5.5, 5.0)
_USUAL_CELLS, _MOST_CELLS = 30_000, 250_000
_CELLS_IN_A_WORD = 12  # as far as the time to draw it goes
_MOST_STACKS = 1000
_SPARSE = {"overview": 0.02, "logo": 0.2}
"""A column with letters in no greater share of the rows may be left out."""


def _order(found: MultipleAlignment, tree: Tree | None) -> Array:
    if tree is None:
        return np.arange(len(found))
    if tuple(tree.names) == found.names:
        return tree.order
    rows = {name: row for row, name in enumerate(found.names)}
    if sorted(rows) != sorted(tree.names) or len(rows) < len(found):
        raise OptionError("`tree` needs one leaf for each row, with the row's name")
    return np.array([rows[name] for name in tree.names])[tree.order]


def _without_sparse(sheet: Sheet, style: str) -> tuple[Sheet, str]:
    """In a large family, the inserts of a few rows would take most of the width."""
    dense = sheet.columns[sheet.found.occupancy[sheet.columns] >= _SPARSE[style]]
    hidden = len(sheet.columns) - len(dense)
    if not (hidden and len(dense)) or (style == "overview" and 2 * hidden < len(dense)):
        return sheet, ""
    note = f"{counted(hidden, 'column')} with over {1 - _SPARSE[style]:.0%} gaps left out"
    return replace(sheet, columns=dense), note


def _blocks(sheet: Sheet, *, asked: bool) -> Blocks | None:
    """In the largest type that fits a page, or the caller's height. None if it is too much."""
    cells = len(sheet.order) * len(sheet.columns)
    cells *= 1 if sheet.found.alphabet.unit == "letters" else _CELLS_IN_A_WORD
    if cells > (_MOST_CELLS if asked else _USUAL_CELLS):
        return None
    is_set = bool(sheet.down(_PAGE) == sheet.down(_TALLEST))
    for points in (*_SIZES, *(4.5, SMALLEST) * is_set):
        if (blocks := Blocks(sheet, points)).height <= sheet.down(_PAGE):
            return blocks
    return blocks if not is_set and (asked or blocks.height <= _TALLEST) else None


@public_call
@draws(MultipleAlignment)
def msa(
    result: MultipleAlignment,
    ax: Axes | None = None,
    *,
    style: Style | None = None,
    tree: Tree | bool = False,
    columns: tuple[int, int] | None = None,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
    threads: int | None = None,
) -> Axes:
    """Coloured, wrapped rows over their consensus and conservation, or an overview of many.

    `tree` puts the rows in its order, beside it; True makes one. `columns` is a start and an end.
    """
    one_of(get_args(Style), style=style)
    if style == "logo":
        refuse("does not go with a logo, which has no rows", tree=tree)
    canvas, (start, end) = Canvas(ax, title, size, dpi), columns or (0, result.width)
    if not len(result.columns):
        return canvas.blank("no letters")
    if not 0 <= start < min(end, result.width):
        raise OptionError(f"`columns` lies outside the alignment's {result.width:,}")
    if tree is True:
        tree = len(result) > 2 and multialign.tree(result, threads=threads)
    beside = tree if isinstance(tree, Tree) else None
    shown = np.arange(start, min(end, result.width))
    sheet = Sheet(canvas, result, _order(result, beside), shown, beside)
    if style == "logo":
        from seqpat.plot.rows.logo import draw_logo  # which loads the miners of motifs

        sheet, note = _without_sparse(sheet, style)
        if len(sheet.columns) > _MOST_STACKS:
            raise LimitError(f"a logo has up to {_MOST_STACKS:,} columns", "pick some `columns`")
        return draw_logo(sheet, note)
    if style != "overview" and (blocks := _blocks(sheet, asked=style == "letters")):
        return blocks.draw()
    if style == "letters":
        cure = "pick some `columns`, or take `style='overview'`"
        raise LimitError("the letters do not fit in the figure", cure)
    return draw_overview(*_without_sparse(sheet, "overview"))
