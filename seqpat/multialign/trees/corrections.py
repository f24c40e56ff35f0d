"""From the share of sites that differ to the substitutions per site, which counts hidden ones."""

from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array
from seqpat.core.options import one_of
from seqpat.errors import OptionError

CORRECTIONS = {
    "kimura": "Kimura distances",
    "jukes-cantor": "Jukes-Cantor distances",
    "poisson": "Poisson distances",
    "none": "uncorrected distances",
}
_SATURATED = 0.05
"""Of the signal that is left. Below, a logarithm only magnifies noise, and then has no value."""


def _decay(left: Array) -> Array:
    """-ln(x), in place. Near saturation it goes on along its tangent, so farther stays farther."""
    beyond: Array | int = 0
    if np.fmin.reduce(left, None) < _SATURATED:
        beyond = np.minimum(left / _SATURATED - 1, 0)
        np.maximum(left, _SATURATED, out=left)
    return np.asarray(np.subtract(-beyond, np.log(left, out=left), out=left))


class Correction(NamedTuple):
    name: str
    states: int

    @classmethod
    def of(cls, name: str | None, alphabet: Alphabet, *, by_site: bool) -> "Correction":
        """Unless sites are compared one by one, transitions cannot be told from transversions."""
        one_of(CORRECTIONS, correction=name)
        has_kimura = alphabet == PROTEIN or (alphabet == DNA and by_site)
        if name == "kimura" and not has_kimura:
            raise OptionError("`correction='kimura'` is for proteins, and for aligned DNA")
        return cls(name or ("kimura" if has_kimura else "jukes-cantor"), max(alphabet.definite, 2))

    @property
    def label(self) -> str:
        return CORRECTIONS[self.name]

    @property
    def unit(self) -> str:
        return f"{'differences' if self.name == 'none' else 'substitutions'} per site"

    @property
    def counts_transversions(self) -> bool:
        return self.name == "kimura" and self.states == DNA.definite

    def __call__(self, differing: Array, transversions: Array | None = None) -> Array:
        if transversions is not None:  # Kimura (1980)
            return _decay(1 - 2 * differing + transversions) / 2 + _decay(1 - 2 * transversions) / 4
        if self.name == "kimura":  # Kimura (1983)
            return _decay(1 - differing * (1 + 0.2 * differing))
        if self.name == "none":
            return differing
        most = 1.0 if self.name == "poisson" else 1 - 1 / self.states
        return most * _decay(1 - differing / most)
