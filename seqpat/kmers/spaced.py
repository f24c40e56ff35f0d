"""A seed: a k-mer of DNA of up to 32 bases, of which some need not match.

Its first bases decide whether it is in a sample. That is done for many places at once, so only
those that are in it cost any more.
"""

from hashlib import sha256
from typing import NamedTuple

import numpy as np

from seqpat.core import Array

PICKERS = 8  # bases that decide the sample
_RANDOM = sha256().digest()  # a byte for each base at each of those places
_CARE = {"#": 3, "@": 1, "-": 0}  # the bits of a code that must be equal


class Seed(NamedTuple):
    """What must match, and which seeds are kept."""

    span: int
    compared: np.uint64
    """A mask of the low bit of each of 32 codes, and above those of their second bit."""
    pickers: Array
    """For each of the first bases, 16 bytes with the hash of each code."""
    highest: np.uint8
    """The greatest exclusive-or of those hashes that is in the sample."""

    @classmethod
    def of(cls, pattern: str, sample: int = 1) -> "Seed":
        """In a pattern `#` must match, `@` may be a transition, and `-` may be anything.

        About one seed in `sample` is kept, up to 256, and the same ones in every sequence.
        """
        cares = [_CARE[letter] for letter in pattern]
        compared = sum((care & 1) << k | care >> 1 << k + 32 for k, care in enumerate(cares))
        pickers = [
            _RANDOM[4 * k + (code & care)]
            for k, care in enumerate([*cares, *[0] * PICKERS][:PICKERS])
            for code in range(16)
        ]
        highest = np.uint8(round(256 / sample) - 1)
        return cls(len(pattern), np.uint64(compared), np.array(pickers, np.uint8), highest)
