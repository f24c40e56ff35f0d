"""Where every figure is drawn, on the caller's axes or a new figure, and how it is saved."""

import gc
import re
import sys
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from typing import IO, Any, TypeAlias, TypeVar, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

import seqpat
from seqpat.compute import log
from seqpat.errors import LimitError, OptionError
from seqpat.formats import PICTURES, is_folder
from seqpat.io.files import PathLike
from seqpat.io.writer import format_of, open_output
from seqpat.plot.book import Book
from seqpat.plot.style import MUTED, NO_GLYPH, styled

Size: TypeAlias = float | tuple[float, float | None] | None
"""A width, or a width and a height, in inches."""
Pair: TypeAlias = tuple[float, float]  # across, then down
Drawer = TypeVar("Drawer", bound=Callable[..., Axes | Book])

DPI = 200  # sharp in print, and on a screen at half size
_SCREEN_DPI = 100
_MOST_PIXELS = 100_000_000  # 400 MB to render
_UNMANAGED_GAPS = 0.45, 0.6  # of a panel: room for labels, where no layout engine will make it
_KEPT = 5  # saved figures that pyplot keeps, some 16 MB each for a dot plot; it warns past 20
_SWEPT_PIXELS = 20_000_000
"""Those of ten dot plots. A collection takes as long as drawing one, so it is not run for each."""
_SAVING: dict[str | None, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 2}},  # quick, at some cost in size
    "svg": {"metadata": {"Date": None}},  # the same input gives the same bytes
    "pdf": {"metadata": {"CreationDate": None}},
}


class OwnFigure(Figure):
    """One that seqpat made, and so may close."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> tuple[Any, Any]:
        """A notebook shows it at its size in inches, whatever its dpi."""
        return {}, {"image/png": {"width": round(self.get_figwidth() * _SCREEN_DPI)}}


class MainAxes(Axes):
    """The main panel of a figure that seqpat made. `axes[k]` is any panel of that figure."""

    __iter__ = None  # or matplotlib would take it for a list of axes

    def __getitem__(self, panel: int) -> Axes:
        return self.figure.axes[panel]


def wrong_kind(function: str, wanted: str, given: object) -> TypeError:
    other = getattr(given, "figure", None)
    hint = f"; plot.{other} draws that" if isinstance(other, str) else ""
    return TypeError(f"plot.{function} takes {wanted}, not {type(given).__name__}{hint}")


def draws(*kinds: type) -> Callable[[Drawer], Drawer]:
    """Mark a function that draws results of these kinds, in seqpat's look."""

    def decorate(function: Drawer) -> Drawer:
        @wraps(function)
        def checked(result: object, *args: Any, **options: Any) -> Axes | Book:
            if not isinstance(result, kinds):
                wanted = " or ".join(kind.__name__ for kind in kinds)
                raise wrong_kind(function.__name__, wanted, result)
            with styled():
                return function(result, *args, **options)

        return cast(Drawer, checked)

    return decorate


def drawer_of(result: object) -> Callable[..., Axes]:
    """The function of `seqpat.plot` that draws this kind of result."""
    if isinstance(result, np.ndarray):
        return seqpat.plot.heatmap
    if isinstance(result, list | tuple):
        return seqpat.plot.logo
    if isinstance(name := getattr(result, "figure", None), str):
        return cast(Callable[..., Axes], getattr(seqpat.plot, name))
    raise TypeError(f"{type(result).__name__} has no figure")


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


@dataclass(frozen=True)
class Canvas:
    """What the caller asked for. Each method takes the size and title that are `usual` without."""

    ax: Axes | None = None
    title: str | None = None
    size: Size = None
    dpi: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.ax, Axes | None):
            raise TypeError(f"`ax` is one matplotlib Axes, not {type(self.ax).__name__}")
        if not all(side is None or side > 0 for side in (*self._sides, self.dpi)):
            raise OptionError("`size` and `dpi` are above 0")

    @property
    def _sides(self) -> tuple[float | None, float | None]:
        width, height = self.size if isinstance(self.size, Sequence) else (self.size, None)
        return width, height

    def width(self, usual: float) -> float:
        return self._sides[0] or usual

    def height(self, usual: float) -> float:
        return self._sides[1] or usual

    def heading(self, usual: str) -> str:
        return usual if self.title is None else self.title

    def axes(self, usual: Pair, box: Sequence[float] | None = None) -> Axes:
        """The caller's axes, or those of a new figure.

        `box` fixes their left, bottom, width and height in inches, and saves the time of a layout.
        """
        if self.ax is not None:
            return self.ax
        width = self.width(usual[0])
        figure = _new_figure(width, self.height(usual[1] * width / usual[0]), self.dpi or DPI)
        if box is None:
            figure.set_layout_engine("constrained")
            return figure.add_subplot(axes_class=MainAxes)
        figure.set_layout_engine("none")
        # Whole pixels, so that no line of dots is thinned by resampling.
        pixels = np.round(np.multiply(box, figure.dpi))
        return figure.add_axes(tuple(pixels / np.tile(figure.bbox.size, 2)), axes_class=MainAxes)

    def panel(self, usual: Pair, title: str = "") -> Axes:
        """Axes under the title."""
        ax = self.axes(usual)
        if heading := self.heading(title):
            ax.set_title(heading)
        return ax

    def area(self, usual: Pair, title: str = "", box: Sequence[float] | None = None) -> Axes:
        """Axes to `split`, under a title that spans their panels and stays clear of their own."""
        ax = self.axes(usual, box)
        if (heading := self.heading(title)) and self.ax is None:
            ax.figure.suptitle(heading, fontsize=10)
        elif heading:
            above, _ = split(ax, heights=(1, 20), main=1, gaps=(0, 0))
            above.set_axis_off()
            above.text(0.5, 1, heading, ha="center", va="bottom", size=10)
        return ax

    def blank(self, text: str) -> Axes:
        """In place of a picture of nothing."""
        return say(self.panel((4, 1.75)), text)


def split(
    ax: Axes,
    *,
    widths: Sequence[float] = (1,),
    heights: Sequence[float] = (1,),
    main: int = 0,
    gaps: Pair | None = None,
) -> list[Axes]:
    """A grid of panels, row by row, in the place of these axes, which become panel `main`."""
    figure, place = _figure_of(ax), ax.get_subplotspec()
    if gaps is None and not is_laid_out(ax):
        gaps = _UNMANAGED_GAPS
    grid: dict[str, Any] = {"width_ratios": widths, "height_ratios": heights}
    grid["wspace"], grid["hspace"] = gaps or (None, None)
    shape, numbers = (len(heights), len(widths)), range(len(heights) * len(widths))
    if place is not None:
        cells = place.subgridspec(*shape, **grid)
        ax.set_subplotspec(cells[main])
        return [ax if k == main else ax.figure.add_subplot(cells[k]) for k in numbers]
    fixed = GridSpec(*shape, figure, *ax.get_position().extents, **grid)
    boxes = [fixed[k].get_position(figure).bounds for k in numbers]
    ax.set_position(boxes[main])
    return [ax if k == main else ax.figure.add_axes(boxes[k]) for k in numbers]


def is_laid_out(ax: Axes) -> bool:
    """Whether matplotlib will make room for what stands around these axes."""
    return ax.get_subplotspec() is not None and _figure_of(ax).get_constrained_layout()


def inches_of(ax: Axes) -> Pair:
    place, page, dpi = ax.get_position(original=True), ax.figure.bbox, ax.figure.dpi
    return place.width * page.width / dpi, place.height * page.height / dpi


def say(ax: Axes, text: str) -> Axes:
    ax.set_axis_off()
    ax.text(0.5, 0.5, text, color=MUTED, ha="center", va="center", transform=ax.transAxes, size=10)
    return ax


def _figure_of(drawing: Figure | Axes) -> Figure:
    return cast(Figure, drawing.get_figure(root=True))


def _new_figure(width: float, height: float, dpi: int) -> Figure:
    """One that a notebook or `plt.show()` shows. Other programs do not pay to import pyplot."""
    if width * height * dpi**2 > _MOST_PIXELS:
        limit = f"{_MOST_PIXELS // 10**6} megapixels"
        raise LimitError(f"the picture would pass {limit}; lower `size` or `dpi`")
    if sys.modules.keys().isdisjoint(("ipykernel", "matplotlib.pyplot")):
        return OwnFigure((width, height), dpi)
    pyplot = import_module("matplotlib.pyplot")
    return cast(Figure, pyplot.figure(figsize=(width, height), dpi=dpi, FigureClass=OwnFigure))


class _Saved:
    """Lets go of saved figures, so that a loop that draws and saves runs in flat memory."""

    def __init__(self) -> None:
        self.shown: deque[Figure] = deque()
        self.pixels = 0.0

    def add(self, figure: Figure, *, shown: bool) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            if not shown:
                pyplot.close(figure)
            elif figure not in self.shown:
                self.shown.append(figure)
            if len(self.shown) > _KEPT:
                pyplot.close(self.shown.popleft())
        if self.pixels > _SWEPT_PIXELS:
            gc.collect()  # a figure refers to itself, and Python counts objects, not their bytes
            self.pixels = 0
        self.pixels += figure.bbox.width * figure.bbox.height


_SAVED = _Saved()


def save(
    figure: Figure | Axes | Book, target: PathLike | IO[bytes], *, format: str | None = None
) -> None:
    """Write a figure, or the one that the axes are on, as PNG, SVG or PDF.

    Of seqpat's own figures, the last five saved under a name stay for `plt.show()` or the notebook
    to show. One that is written into an open file, as `seqpat.write` does, is not shown. The pages
    of `each` go into one PDF, or into a folder, by default as PNG.
    """
    if not isinstance(figure, Figure | Axes | Book):
        raise wrong_kind("save", "Axes or Figure", figure)
    named, path = not hasattr(target, "write"), cast(PathLike, target)
    if isinstance(figure, Book) and named and is_folder(path):
        for ax, name in figure.in_folder(path, format := format or "png"):
            with open_output(name) as file:
                _write(ax, file, format, shown=False)
        return
    output: Any = nullcontext(target)
    if named:
        format, output = format or format_of(path, PICTURES), open_output(path)
    with output as file:
        if isinstance(figure, Book):
            with styled(), closing(figure.in_file(file, format)) as pages:
                for ax, page in pages:
                    _write(ax, page, format, shown=False)
        else:
            _write(figure, file, format, shown=named)


def _write(drawing: Figure | Axes, file: Any, format: str | None, *, shown: bool) -> None:
    figure = _figure_of(drawing)
    with styled(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", NO_GLYPH)
        figure.savefig(file, format=format, dpi="figure", **_SAVING.get(format, {}))
    if format != "svg" and any(re.match(NO_GLYPH, str(warning.message)) for warning in caught):
        log.warning("the font lacks some characters, drawn as boxes; SVG and HTML show them")
    if isinstance(figure, OwnFigure):
        _SAVED.add(figure, shown=shown)
