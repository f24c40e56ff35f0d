"""The colour of each letter of an alignment, as a number in a palette."""

from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgba_array

from seqpat.core import DNA, PROTEIN, Array, MultipleAlignment
from seqpat.plot.style import (
    BASE_COLOURS,
    BLUE,
    GREEN,
    GROUP_COLOURS,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    SKY,
)

_RESIDUES = {
    "AVLIMC": SKY,
    "FWYH": BLUE,
    "KR": RED,
    "DE": PURPLE,
    "STNQ": GREEN,
    "G": ORANGE,
    "P": PINK,
}
_SHARED = 0.4  # of a column's residues are of one kind, if they are coloured


class Palette(NamedTuple):
    colours: Array
    """RGB. The number after the last is for a letter that has none."""
    kinds: Array
    """The number of each code."""
    labels: list[str]
    """What has each colour, or nothing if there are too many to tell."""


def palette_of(found: MultipleAlignment) -> Palette:
    """Residues by their chemistry, bases as everywhere, and other symbols by their abundance."""
    alphabet = found.alphabet
    if alphabet in (DNA, PROTEIN):
        groups = _RESIDUES if alphabet == PROTEIN else {b: BASE_COLOURS[b] for b in "ACGT"}
        kinds = np.full(len(alphabet), len(groups))
        for number, members in enumerate(groups):
            kinds[alphabet.encode(members)] = number
        labels = ["".join(found.symbols[alphabet.index[s]] for s in group) for group in groups]
        return Palette(to_rgba_array(list(groups.values()))[:, :3], kinds, labels)
    colours = to_rgba_array([c for c in GROUP_COLOURS if c != "#000000"])[:, :3]
    ranked = np.argsort(-found.sequences.counts[: alphabet.definite], kind="stable")
    kinds = np.full(len(alphabet), len(colours))
    kinds[ranked] = np.arange(len(ranked)) % len(colours)
    return Palette(colours, kinds, alphabet.tokens(ranked) if len(ranked) <= len(colours) else [])


def kinds_in(found: MultipleAlignment, palette: Palette, columns: Array, codes: Array) -> Array:
    """The number for each of these letters. A residue that is unlike its column has no colour."""
    kinds, none = palette.kinds[codes], len(palette.colours)
    if found.alphabet != PROTEIN:
        return np.asarray(kinds)
    places, seen, counts = found.tally
    table = np.bincount(places * (none + 1) + palette.kinds[seen], counts, found.width * (none + 1))
    table = table.reshape(found.width, none + 1)
    shared = (table >= _SHARED * table.sum(axis=1, keepdims=True)) & (table >= min(len(found), 2))
    return np.where(shared[columns, kinds], kinds, none)


def tinted(colours: Array, strength: float) -> Array:
    """Mixed with white."""
    return np.asarray(1 - strength * (1 - colours))
