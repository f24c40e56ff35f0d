"""From chains of anchors to gapped alignments, by X-drop extension.

An alignment is itself a chain: its anchors are its ungapped segments, and between each two lies a
gap in one sequence. Time is linear in its length, as only a band of 64 diagonals is filled.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.core import Array, Scoring
from seqpat.core.arrays import frozen

if TYPE_CHECKING:
    from seqpat.alignment._band import Band

_ROWS = 2048  # of one stretch of the band: its cells fill a quarter of a megabyte
_LARGEST = 30  # of scores and costs in the band. Finer ones are rounded, to stay within 16 bits


@dataclass(frozen=True, eq=False)
class Extension:
    """How alignments are scored as they grow, and when they stop."""

    scoring: Scoring
    drop: float
    """They end at their best cell, once the score has fallen by this much."""
    transition: float | None = None
    """What A with G and C with T score, if not a mismatch."""
    first_drop: float | None = None
    """From a lone anchor, which is mostly chance, they also end this far below zero."""

    @property
    def scale(self) -> float:
        """The band's units in one of the scoring's."""
        scoring = self.scoring
        pairs = [scoring.match, scoring.mismatch] if scoring.matrix is None else scoring.matrix
        largest = max(float(np.abs(pairs).max()), scoring.gap_open)
        return min(scoring.scale, _LARGEST / largest)

    def band(self) -> "Band":
        from seqpat.alignment._band import BLOCK, LANES, LOW, MARGIN, Band

        scoring, scale = self.scoring, self.scale
        near = scoring.mismatch if self.transition is None else self.transition
        values = scoring.match, near, scoring.mismatch, scoring.gap_open, scoring.gap_extend
        match, near, mismatch, opening, extension = (round(value * scale) for value in values)
        table, known = np.empty((0, 0)), scoring.alphabet.known
        if scoring.matrix is not None:
            table = np.pad((scoring.matrix.T * scale).round(), (0, 1), constant_values=-_LARGEST)
            match, known = int(table.max()), len(table)
        rows = min(_ROWS, -LOW // max(match, 1)) // BLOCK * BLOCK
        symbols = rows + rows // BLOCK + 3 * MARGIN
        return Band(
            *(table.astype(np.int16).ravel(), len(table), match, near, mismatch, known),
            *(opening, max(extension, 1), round(self.drop * scale), rows),
            first_drop=round((self.first_drop or self.drop) * scale),
            down=np.empty(symbols, np.int16),
            across=np.empty(symbols, np.int16),
            cells=np.empty(2 * rows * LANES, np.int16),
            shifts=np.empty(rows // BLOCK, np.int64),
        )


def follow_chains(
    a: Array,
    b: Array,
    chains: Chains,
    bounds: Array,
    extension: Extension,
    *,
    least: float = 0,
    copies: int | None = None,
    two_strands: bool = False,
) -> tuple[Chains, Array]:
    """The alignments along chains that score at least `least`, and the chain that each is from.

    A chain gives several if it has a gap that the band cannot cross. It is extended at both ends,
    within its row `(a_start, a_end, b_start, b_end)` of `bounds`. With `copies`, the best chains go
    first, and the others pass over what is aligned already, or has that many alignments in b.
    `two_strands` says that the second half of b is the reverse complement of the first.

    >>> from seqpat import DNA
    >>> a, b = DNA.encode("TTGATTACAGATTACACC"), DNA.encode("AGATTACATGATTACAG")
    >>> seed = Chains(np.array([[2, 1, 4]]), np.array([0, 1]), np.ones(1))
    >>> scoring = Scoring(DNA, match=2, mismatch=-3, gap_open=5, gap_extend=2)
    >>> found, _ = follow_chains(a, b, seed, np.array([[0, 18, 0, 17]]), Extension(scoring, 20))
    >>> found.anchors.tolist(), found.scores.tolist()
    ([[2, 1, 7], [9, 9, 7]], [23.0])
    """
    from seqpat.alignment._follow import BIN_BITS, Claims, Found, follow

    turn = len(b) // 2 if two_strands else len(b) + 1
    diagonals = np.zeros(((turn >> BIN_BITS) + 1) * ((copies or 0) + 1), np.int64)
    claims, band = Claims(diagonals, copies or -1, turn), extension.band()
    bounds = frozen(bounds.astype(np.int64, copy=False))
    longest = int(np.diff(bounds.reshape(-1, 2, 2)).min(axis=1).max(initial=0)) + 1
    # One chain has fewer segments than symbols, in each direction. Few of these pages are touched.
    room = longest + _ROWS
    found = Found(*(np.empty(s, np.int64) for s in ((3 * room, 4), (2 * room, 3), longest)))
    order = np.argsort(-chains.scores, kind="stable")
    job = band, frozen(a), frozen(b), frozen(chains.anchors), frozen(chains.offsets)
    parts, owners = [Chains.of(np.empty((0, 3), np.int64))], [np.empty(0, np.int64)]
    while len(order):
        cut = int(np.ceil(least * extension.scale))
        done, count = follow(*job, order, bounds, cut, claims, found, room)
        ends, scores, chain = found.pieces[:count].T.copy()
        offsets, order = np.append(0, ends), order[done:]
        segments = found.segments[: offsets[-1], :3].copy()
        parts.append(Chains(segments, offsets, scores / extension.scale))
        owners.append(chain)
    return Chains.joined(parts), np.concatenate(owners)
