"""A weight matrix."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from seqpat.core.arrays import Array, frozen
from seqpat.core.previews import as_text, counted
from seqpat.core.results import Result
from seqpat.errors import DataError

ASSUMED_SITES = 20  # what a matrix of probabilities is taken to rest on, as in MEME's format
ROUNDING = 0.05  # how far from one a row of probabilities may sum, since files print few digits


@dataclass(frozen=True, eq=False, repr=False)
class Motif(Result):
    """How often each letter (a column) was seen at each position (a row).

    Rows that each sum to one are probabilities, and count as `sites` sequences.
    """

    counts: Array
    letters: str | tuple[str, ...] = "ACGT"
    _: KW_ONLY
    name: str = "motif"
    sites: float = ASSUMED_SITES
    background: Array | None = None

    figure = "logo"

    def __post_init__(self) -> None:
        counts = np.array(self.counts, float)
        if counts.ndim != 2 or counts.shape[1] != len(self.letters) or not len(counts):
            raise DataError(f"matrix {self.name!r} needs a count for each of {self.letters}")
        if not (np.isfinite(counts).all() and counts.min() >= 0 and counts.any()):
            raise DataError(f"matrix {self.name!r} must hold counts or probabilities, not scores")
        if np.allclose(counts.sum(axis=1), 1, atol=ROUNDING):
            counts *= self.sites
        vars(self)["counts"] = frozen(counts)
        if self.background is not None:
            vars(self)["background"] = shares = frozen(np.array(self.background, float))
            if shares.shape != (len(self.letters),) or not (shares >= 0).all():
                raise DataError(f"the background needs a share for each of {self.letters}")

    def __repr__(self) -> str:
        caption = f"Motif {self.name!r} of {counted(len(self.counts), 'position')}"
        return as_text(caption, dict(zip(self.letters, self.counts.T, strict=True)))

    @classmethod
    def of_biopython(cls, motif: Any) -> "Motif":
        counts = np.transpose([motif.counts[letter] for letter in motif.alphabet])
        return cls(counts, "".join(motif.alphabet), name=motif.name or "motif")
