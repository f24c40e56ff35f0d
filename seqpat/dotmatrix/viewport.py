"""A view of a plot as text, as a page's address has it: `x=101-500,y=1-400,w=80,s=70`.

`x` and `y` count from 1 along a whole axis, through all its records. What is left out stays as the
plot has it.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, get_args

from seqpat.core import Scoring, Strand
from seqpat.dotmatrix.cells import Box, Cells
from seqpat.dotmatrix.choice import Request
from seqpat.dotmatrix.patch import Patch
from seqpat.errors import OptionError
from seqpat.io.matrices import named_scoring

_EXAMPLE = "copy it from the page's address, as in x=101-500,y=1-400,w=80,s=70"
_OF_THE_PAGE = ("triangle",)  # which says how it is drawn, and nothing of the cells


def _span(text: str) -> tuple[int, int]:
    first, last = map(int, text.split("-"))
    if not 1 <= first <= last:
        raise ValueError
    return first - 1, last


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def _among(*choices: str) -> Callable[[str], str]:
    return lambda text: choices[choices.index(text)]


_KEYS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "x": ("x", _span),
    "y": ("y", _span),
    "w": ("window", int),
    "s": ("threshold", _finite),
    "matrix": ("matrix", str),
    "mask": ("mask", _among("off", "lower")),
    "strand": ("strand", _among(*get_args(Strand))),
}


@dataclass(frozen=True)
class Viewport:
    x: tuple[int, int] | None = None
    y: tuple[int, int] | None = None
    window: int | None = None
    threshold: float | None = None
    matrix: str | None = None
    """`identity`, or a matrix's name. Never a file, as the text may come from a browser."""
    mask: str | None = None
    strand: Strand | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> Viewport.parse("#x=101-500,w=20").x
        (100, 500)
        """
        fields = {}
        for part in filter(None, re.split(r"\s*,\s*", text.rpartition("#")[2].strip())):
            key, _, value = part.partition("=")
            try:
                if key not in _OF_THE_PAGE:
                    fields[_KEYS[key][0]] = _KEYS[key][1](value)
            except (KeyError, ValueError):
                raise OptionError(f"`view` cannot hold {part[:40]!r}", _EXAMPLE) from None
        if "threshold" in fields and "window" not in fields:
            raise OptionError("in `view`, s needs its window w", _EXAMPLE)
        return cls(**fields)

    def __str__(self) -> str:
        def spelled(value: Any) -> str:
            if isinstance(value, tuple):
                return f"{value[0] + 1}-{value[1]}"
            return value if isinstance(value, str) else f"{value:.10g}"

        values = {key: getattr(self, field) for key, (field, _) in _KEYS.items()}
        return ",".join(f"{k}={spelled(value)}" for k, value in values.items() if value is not None)

    def box(self, lengths: tuple[int, int]) -> Box:
        across, up = self.x or (0, lengths[0]), self.y or (0, lengths[1])
        for name, (_, end), length in zip("AB", (across, up), lengths, strict=True):
            if end > length:
                problem = f"`view` ends at {end:,}, past the {length:,} symbols of {name}"
                raise OptionError(problem, "give the inputs that it was made for")
        return across, up

    def of_cells(self, cells: Cells) -> Cells:
        """The whole, with this mask and these strands."""
        changes: dict[str, Any] = {"strand": self.strand} if self.strand else {}
        if self.mask:
            changes["masks"] = ("lower",) * (self.mask == "lower")
        return replace(cells, **changes) if changes else cells

    def of_filter(self, request: Request) -> Request:
        scoring, window, threshold = request.scoring, request.window, request.threshold
        if self.matrix:
            alphabet, threshold = scoring.alphabet, None
            plain = self.matrix == "identity"
            scoring = Scoring(alphabet) if plain else named_scoring(self.matrix, alphabet)
        if self.window is not None:
            window, threshold = self.window, self.threshold
        return replace(request, scoring=scoring, window=window, threshold=threshold)

    def applied(self, request: Request) -> Request:
        cells = self.of_cells(request.cells.whole)
        return replace(self.of_filter(request), cells=Patch.of(cells, self.box(cells.lengths)))
