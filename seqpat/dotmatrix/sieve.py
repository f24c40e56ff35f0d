"""The least length and identity of what a plot shows."""

from dataclasses import dataclass

import numpy as np

from seqpat.core import Array, Matches
from seqpat.core.options import as_share, at_least
from seqpat.errors import OptionError


@dataclass(frozen=True)
class Sieve:
    length: int = 0
    """Along A."""
    identity: float = 0

    def __bool__(self) -> bool:
        return bool(self.length or self.identity)

    def __str__(self) -> str:
        limits = [f"{self.length:,} long"] * bool(self.length)
        limits += [f"{100 * self.identity:.6g}% identical"] * bool(self.identity)
        return f"at least {' and '.join(limits)}"

    def with_limits(self, min_length: int | None, min_identity: float | None) -> "Sieve":
        """Those that are given replace its own."""
        at_least(0, min_length=min_length)
        return Sieve(
            self.length if min_length is None else min_length,
            self.identity if min_identity is None else as_share(min_identity=min_identity),
        )

    def passes(self, lengths: Array, identities: Array) -> Array:
        return np.asarray((lengths >= self.length) & ~(identities < self.identity - 1e-9))

    def sift(self, matches: Matches) -> Matches:
        """Other programs' matches, of which one with no identity fails any limit on it."""
        identities = matches.get("identity", np.nan)
        if self.identity and len(matches) and np.isnan(identities).all():
            raise OptionError("these matches state no identity", "leave out `min_identity`")
        lengths = matches["a_end"] - matches["a_start"]
        return matches[self.passes(lengths, np.nan_to_num(identities))]
