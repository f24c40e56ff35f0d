"""What encoders return: codes or rows, their settings, and what was seen on the picture."""

from collections.abc import Collection, Iterator, Mapping
from collections.abc import Sequence as Rows
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from seqpat.core import Array, Content, Features, Result, Table
from seqpat.core.arrays import frozen
from seqpat.core.previews import as_html, as_text


def settings_tag(kind: str, **settings: object) -> str:
    """The word of a header that says how a code was made. Codes go together if it is the same.

    >>> settings_tag("chain", steps=100, differences=False)
    'encoder=chain,steps:100,differences:false'
    """
    return ",".join([f"encoder={kind}", *(f"{k}:{v}".lower() for k, v in settings.items())])


@dataclass(frozen=True, eq=False, repr=False)
class Finding(Result):
    """Marks for `seqpat.plot.finding` to draw on a picture. Points are rows of (x, y) pixels."""

    caption: str = ""
    lines: Rows[Array] = ()
    """Each is a run of points. A closed one repeats its first."""
    points: Array | None = None
    arrows: Array | None = None
    """Rows of (x, y, dx, dy)."""
    mask: Array | None = None
    """Booleans, tinted where they are set. Stretched over the whole picture, at any size."""
    strips: Rows[Array] = ()
    """Small grey pictures to show underneath, such as a code's bits: 0 to 1, NaN if unknown."""

    def __post_init__(self) -> None:
        for key in ("lines", "strips"):
            vars(self)[key] = tuple(map(frozen, getattr(self, key)))
        super().__post_init__()

    def __repr__(self) -> str:
        return f"Finding({self.caption!r})"


class Tabulated(Result):
    """A result that prints as a table, though it holds more."""

    @property
    def table(self) -> Table:
        """What it prints, and what its TSV holds if it has one."""
        raise NotImplementedError

    @property
    def caption(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.caption, self.table.columns)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": as_html(self.caption, self.table.columns)}


class Encoded(Tabulated):
    """The base of what is made of one picture, or of one series of frames."""

    if TYPE_CHECKING:  # some hold it as a field, which a real property would block

        @property
        def finding(self) -> Finding: ...

    def content(self, form: str) -> Content:
        """What a file holds in one of its `formats` other than TSV."""
        raise NotImplementedError

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, self.table if form == "tsv" else self.content(form)) for form in formats)

    @property
    def caption(self) -> str:
        return f"{type(self).__name__}: {self.finding.caption}"


@dataclass(frozen=True, eq=False, repr=False)
class Measures(Encoded):
    """The feature rows of one picture."""

    rows: Features
    finding: Finding

    formats = ("tsv",)

    @classmethod
    def of(cls, rows: Mapping[str, Mapping[str, float]], finding: Finding) -> Self:
        """From each row's values by column, by the row's name."""
        columns = tuple(next(iter(rows.values())))
        values = np.array([list(row.values()) for row in rows.values()], float)
        return cls(Features(tuple(rows), columns, values + 0.0), finding)  # no negative zeros

    @property
    def table(self) -> Table:
        return self.rows.table()

    def __getitem__(self, column: str) -> float:
        """A value of the first row."""
        return float(self.table[column][0])
