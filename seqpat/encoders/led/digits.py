"""The ten digits as bits: made with faults, tabulated and drawn."""

from collections.abc import Collection, Iterator

import numpy as np

from seqpat.compute import public_call
from seqpat.core import BITS, Array, Content, Sequence, SequenceSet, Table
from seqpat.core.options import at_least
from seqpat.encoders.results import settings_tag
from seqpat.errors import LimitError, OptionError

ROWS, COLUMNS = 7, 5
TAG = settings_tag("led")

_FONT = """
.###. ..#.. .###. ##### ...#. ##### ..##. ##### .###. .###.
#...# .##.. #...# ...#. ..##. #.... .#... ....# #...# #...#
#..## ..#.. ....# ..#.. .#.#. ####. #.... ...#. #...# #...#
#.#.# ..#.. ...#. ...#. #..#. ....# ####. ..#.. .###. .####
##..# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....#
#...# ..#.. .#... #...# ...#. #...# #...# .#... #...# ...#.
.###. .###. ##### .###. ...#. .###. .###. .#... .###. .##..
"""
DIGITS = np.array([[c == "#" for c in "".join(_FONT.split()[d::10])] for d in range(10)], np.uint8)
"""The 35 bits of each digit, from 0 to 9."""

MOST_DIGITS = 10_000_000
"""Their random numbers alone take 1.4 GB."""
_PANEL_DARK_LIT = np.array([(16, 16, 16), (58, 44, 44), (255, 72, 40)], np.uint8)
_DOT_RADIUS = 0.38
"""In pitches, so that a quarter of one stays dark between two dots."""


class Digits(SequenceSet):
    """Records of 35 bits, which can be written as a table too."""

    formats = ("fasta", "tsv")  # type: ignore[assignment]

    @property
    def table(self) -> Table:
        """A column for each LED, from `r1c1` to `r7c5`, and `label` if the headers give one."""
        keys = (f"r{row + 1}c{column + 1}" for row in range(ROWS) for column in range(COLUMNS))
        bits = dict(zip(keys, self.codes.reshape(len(self), ROWS * COLUMNS).T, strict=True))
        labels = [text.partition("label=")[2] for text in self.descriptions]
        table = Table({"name": self.name_array, **bits})
        return table.with_columns(label=labels) if any(labels) else table

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, self.table if form == "tsv" else self) for form in formats)


@public_call
def generate_led(count: int, *, fault: float = 0, seed: int = 0) -> Digits:
    """The digits 0 to 9 in turn, with each LED the wrong way with probability `fault`.

    Each header gives the true digit as `label=`.
    """
    at_least(1, count=count)
    if not 0 <= fault <= 1:
        raise OptionError(f"`fault` is a probability from 0 to 1, not {fault:g}")
    if count > MOST_DIGITS:
        raise LimitError(f"at most {MOST_DIGITS:,} digits are made at once", "use several seeds")
    digits = np.arange(count) % 10
    wrong = np.random.default_rng(seed).random((count, ROWS * COLUMNS), np.float32) < fault
    headers = [f"{TAG} label={digit}" for digit in range(10)]
    return Digits(
        (DIGITS[digits] ^ wrong).ravel(),
        np.arange(count + 1) * ROWS * COLUMNS,
        BITS,
        tuple(f"led{k + 1}" for k in range(count)),
        descriptions=tuple(headers[digit] for digit in digits),
    )


def draw_led(bits: Sequence | Array, *, pitch: int = 24) -> Array:
    """A picture of a display that shows these 35 bits, with its dots `pitch` pixels apart."""
    lit = np.reshape(bits.codes if isinstance(bits, Sequence) else bits, (ROWS, COLUMNS)) == 1
    offsets = np.arange(pitch) - (pitch - 1) / 2
    dot = np.hypot(offsets[:, None], offsets) < _DOT_RADIUS * pitch
    shades = np.pad(np.kron(1 + lit, dot), pitch // 2)
    return np.asarray(_PANEL_DARK_LIT[shades])
