"""Any result's own figure."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

import seqpat
from seqpat.plot.canvas import Size


def _figure_name(result: object) -> str:
    if isinstance(name := getattr(result, "figure", None), str):
        return name
    if isinstance(result, np.ndarray):
        return "heatmap"
    if isinstance(result, list | tuple):
        return "logo"
    if isinstance(result, seqpat.evaluation.Confusion):
        return "confusion"
    if isinstance(result, seqpat.hmm.Fit):
        return "hmm"
    raise TypeError(f"{type(result).__name__} has no figure")


def drawer_of(result: object) -> Callable[..., Axes]:
    """The function of `seqpat.plot` that draws this kind of result."""
    drawer: Callable[..., Axes] = getattr(seqpat.plot, _figure_name(result))
    return drawer


def draw(
    result: object,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The figure that suits the result. Its own function may have further options."""
    return drawer_of(result)(result, ax=ax, title=title, size=size, dpi=dpi)
