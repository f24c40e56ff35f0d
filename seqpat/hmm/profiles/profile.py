"""A family's model: a match, an insert and a delete state for each of its conserved columns."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, Content, Result, Sequence
from seqpat.core.arrays import frozen
from seqpat.errors import DataError
from seqpat.hmm.profiles.layout import format_model

MM, MI, MD, IM, II, DM, DD = range(7)
"""The columns of `Profile.transitions`: from match, insert or delete, and to which."""

_SWISS_PROT = (
    *(0.0787945, 0.0540978, 0.0414386, 0.0535222, 0.0151600, 0.0395639, 0.0668298),
    *(0.0695071, 0.0229198, 0.0590092, 0.0963728, 0.0594422, 0.0237718, 0.0397062),
    *(0.0482904, 0.0683364, 0.0540687, 0.0114135, 0.0304133, 0.0673417),
)
BACKGROUNDS = {PROTEIN: np.array(_SWISS_PROT), DNA: np.full(4, 0.25)}
"""HMMER's, which its files leave unsaid. That of proteins is from Swiss-Prot 50.8."""

_UNSET: Any = None
_TOLERANCE = 0.01  # of a sum of probabilities, as files round them


class Calibration(NamedTuple):
    """Where the scores of random sequences lie, in bits, and how fast their tail falls."""

    ungapped: float
    viterbi: float
    forward: float
    slope: float


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Result):
    """A profile HMM. `hmm.build` makes one, and `read_profiles` reads HMMER's."""

    name: str
    alphabet: Alphabet
    emissions: Array
    """For each match state, the probability of each of the alphabet's definite symbols."""
    transitions: Array
    """Rows of MM MI MD IM II DM DD out of each node. Row 0 leaves the start, before the first."""
    _: KW_ONLY
    background: Array = _UNSET
    """The symbols' shares in unrelated sequence. DNA and protein have HMMER's."""
    composition: Array = _UNSET
    """Their shares in the sequences that it would emit. It is worked out unless given."""
    accession: str = ""
    description: str = ""
    calibration: Calibration | None = None
    gathering: tuple[float, float] | None = None
    """The curated cut-offs in bits, for a sequence and for a domain."""
    max_length: int | None = None
    """A length that next to no copy exceeds."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """The other lines of its file's header, such as NSEQ, by their tags."""

    formats: ClassVar[tuple[str, ...]] = ("hmm",)
    figure = "profile"

    def __post_init__(self) -> None:
        own, symbols = vars(self), self.alphabet.definite
        background = BACKGROUNDS.get(self.alphabet, self.background)
        if background is None:
            raise DataError("a profile of other symbols than DNA or protein needs a background")
        own["background"] = np.array(background, float)
        own["emissions"] = np.array(self.emissions, np.float32)
        own["transitions"] = moves = np.array(self.transitions, np.float32)
        shapes = self.emissions.shape, moves.shape, self.background.shape
        if not len(self) or shapes != ((len(self), symbols), (len(self) + 1, 7), (symbols,)):
            raise DataError(
                f"a profile has rows of {symbols} emissions, and one more row of 7 transitions"
            )
        rows = self.emissions, *np.split(moves, [IM, DM], axis=1), self.background
        if not all((r >= 0).all() and (abs(r.sum(-1) - 1) < _TOLERANCE).all() for r in rows):
            raise DataError("some of its probabilities do not add up to 1", record=self.name)
        given = self.composition
        own["composition"] = self._emitted() if given is None else np.array(given, float)
        super().__post_init__()

    def __len__(self) -> int:
        return len(self.emissions)

    def __repr__(self) -> str:
        return f"Profile({self.name!r}, {self.alphabet.name}, length {len(self):,})"

    @cached_property
    def consensus(self) -> Sequence:
        """The likeliest symbol of each match state."""
        codes = self.emissions.argmax(axis=1)
        return Sequence(codes, self.alphabet, name=self.name, description=self.description)

    @cached_property
    def occupancy(self) -> Array:
        """The chance that a path through the whole model uses each match state."""
        shares, share = [], 1.0
        for stay, insert, *_, back, _ in self.transitions[:-1].tolist():
            shares.append(share := share * (stay + insert) + (1 - share) * back)
        return frozen(np.array(shares))

    def _emitted(self) -> Array:
        moves = self.transitions.astype(float)
        inserted = np.append(1, self.occupancy) @ (moves[:, MI] / np.maximum(moves[:, IM], 1e-9))
        counts = self.occupancy @ self.emissions + inserted * self.background
        return np.asarray(counts / counts.sum())

    def _header(self) -> Iterator[tuple[str, str]]:
        yield from (("NAME", "_".join(self.name.split()) or "profile"), ("ACC", self.accession))
        yield from (("DESC", " ".join(self.description.split())), ("LENG", str(len(self))))
        yield "MAXL", str(self.max_length or "")
        yield from self.notes.items()
        if self.gathering:
            yield (
                "GA",
                " ".join(f"{bits:.2f}" for bits in self.gathering[: 2 - (self.alphabet == DNA)]),
            )
        if known := self.calibration:
            for kind, place in zip(("MSV", "VITERBI", "FORWARD"), known, strict=False):
                yield "STATS", f"LOCAL {kind:8} {place:9.4f} {known.slope:8.5f}"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        numbers = self.background, self.composition, self.emissions, self.transitions
        return ((form, [format_model(self._header(), self.alphabet, *numbers)]) for form in formats)
