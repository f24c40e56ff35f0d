"""What encoders give besides their codes: their settings, and what they saw on the picture."""

from collections.abc import Mapping
from collections.abc import Sequence as Rows
from dataclasses import dataclass

import numpy as np

from seqpat.core import Array, Features


def settings_tag(kind: str, **settings: object) -> str:
    """The word of a header that says how a code was made. Codes go together if it is the same.

    >>> settings_tag("chain", steps=100, differences=False)
    'encoder=chain,steps:100,differences:false'
    """
    return ",".join([f"encoder={kind}", *(f"{k}:{v}".lower() for k, v in settings.items())])


@dataclass(frozen=True, eq=False)
class Finding:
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


@dataclass(frozen=True, eq=False)
class Measures:
    """The feature rows of one picture."""

    rows: Features
    finding: Finding

    @classmethod
    def of(cls, rows: Mapping[str, Mapping[str, float]], finding: Finding) -> "Measures":
        """From each row's values by column, by the row's name."""
        columns = tuple(next(iter(rows.values())))
        values = np.array([list(row.values()) for row in rows.values()], float)
        return cls(Features(tuple(rows), columns, values + 0.0), finding)  # no negative zeros

    def __getitem__(self, column: str) -> float:
        """A value of the first row."""
        return float(self.rows.table()[column][0])
