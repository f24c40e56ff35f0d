"""What all figures share: colours, type sizes, axes, and saving."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, Any, TypeAlias

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet
from seqpat.errors import LimitError
from seqpat.io.files import PathLike
from seqpat.io.writer import format_of, open_output

Size: TypeAlias = float | tuple[float, float | None] | None
"""A width, or a width and a height, in inches."""

INK, MUTED, FAINT = "#222222", "#666666", "#d4d4d4"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#999999")
"""Okabe and Ito's colour-blind-safe colours, with purple and grey for their yellow and black."""

DPI = 200
LARGEST_PICTURE = 100_000_000

_NO_GLYPH = "Glyph .* missing"
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 10,
    "axes.labelsize": 9,
    "axes.linewidth": 0.6,
    "axes.edgecolor": INK,
    "text.color": INK,
    "text.parse_math": False,  # users' names are text, whatever signs they hold
    "text.usetex": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "seqpat",
    "pdf.fonttype": 42,
}


@contextmanager
def styled() -> Iterator[None]:
    """seqpat's look, for the artists made inside. Also works as a decorator."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", _NO_GLYPH)
        yield


def sides(size: Size, width: float) -> tuple[float, float | None]:
    """The width, and the height if it was given."""
    return size if isinstance(size, tuple) else (size or width, None)


def new_figure(width: float, height: float, dpi: int | None = None, **options: Any) -> Figure:
    """A figure that `plt.show()` shows if pyplot is in use, without paying to import it if not."""
    dpi = dpi or DPI
    if width * height * dpi**2 > LARGEST_PICTURE:
        limit = f"{LARGEST_PICTURE // 10**6} megapixels"
        raise LimitError(f"the picture would pass {limit}; lower `size` or `dpi`")
    pyplot = sys.modules.get("matplotlib.pyplot")
    figure: Figure = (pyplot.figure if pyplot else Figure)(
        figsize=(width, height), dpi=dpi, **options
    )
    return figure


def save(figure: Figure | Axes, target: PathLike | IO[bytes], *, format: str | None = None) -> None:
    """Write a figure, or the one that the axes are on, as PNG, SVG or PDF."""
    figure = figure[0] if isinstance(figure, tuple) else figure
    root = figure.get_figure(root=True)
    assert root is not None
    if hasattr(target, "write"):
        output: Any = nullcontext(target)
    else:
        format = format or format_of(target, ("png", "svg", "pdf"))
        output = open_output(target)
    options: dict[str | None, dict[str, Any]] = {
        "png": {"pil_kwargs": {"compress_level": 2}},
        "svg": {"metadata": {"Date": None}},  # the same input gives the same bytes
        "pdf": {"metadata": {"CreationDate": None}},
    }
    with styled(), output as file, warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _NO_GLYPH)
        root.savefig(file, format=format, dpi="figure", **options.get(format, {}))
    if format != "svg" and any(re.match(_NO_GLYPH, str(warning.message)) for warning in caught):
        log.warning("the font lacks some characters, drawn as boxes; SVG and HTML show them")


def length_unit(alphabet: Alphabet, extent: float) -> tuple[int, str]:
    """The factor and the name of the unit for positions up to `extent`: bp, kb, Mb, aa, words."""
    if alphabet == DNA:
        return (10**6, "Mb") if extent >= 10**6 else (1000, "kb") if extent >= 5000 else (1, "bp")
    name = "aa" if alphabet == PROTEIN else alphabet.unit.replace("chars", "characters")
    return (10**6, f"million {name}") if extent >= 10**6 else (1, name)


def position_ticks(axis: Axis, alphabet: Alphabet, extent: float, most: int = 8) -> str:
    """Put round positions on an axis, and return their unit for its label."""
    factor, unit = length_unit(alphabet, extent)
    axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value / factor + 0:,.10g}"))
    return unit
