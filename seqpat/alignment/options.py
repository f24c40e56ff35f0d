"""From the user's options to a mode and a `Scoring`. A preset is only a set of defaults."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from seqpat.core import CHAIN4, CHAIN8, DNA, PROTEIN, Alphabet, Scoring, Strand
from seqpat.core.levels import are_levels, by_nearness
from seqpat.core.options import one_of
from seqpat.errors import DataError, OptionError
from seqpat.io.matrices import MatrixLike, matrix_scoring

Mode: TypeAlias = Literal["global", "local", "fit", "overlap"]


class _Defaults(NamedTuple):
    matrix: str | None
    gap_open: float
    gap_extend: float
    match: float = 1
    mismatch: float = -1


class _Preset(NamedTuple):
    mode: Mode
    strand: Strand
    scores: dict[Alphabet, _Defaults]


_BLASTN = {DNA: _Defaults(None, 7, 2, match=2, mismatch=-3)}
_BLASTP = {PROTEIN: _Defaults("BLOSUM62", 12, 1)}
_EMBOSS = {DNA: _Defaults("EDNAFULL", 10, 0.5, 5, -4), PROTEIN: _Defaults("BLOSUM62", 10, 0.5)}
_OTHER_SYMBOLS = _Defaults(None, 2, 1)
PRESETS = {
    None: _Preset("global", "forward", _BLASTN | _BLASTP),
    "needle": _Preset("overlap", "forward", _EMBOSS),
    "water": _Preset("local", "forward", _EMBOSS),
    "blastn": _Preset("local", "both", _BLASTN),
    "blastp": _Preset("local", "forward", _BLASTP),
}


@dataclass(frozen=True)
class ScoringOptions:
    """How to align and score, as the keywords of `align` say it. None is an option not given."""

    mode: Mode | None = None
    strand: Strand | None = None
    matrix: MatrixLike | None = None
    match: float | None = None
    mismatch: float | None = None
    gap_open: float | None = None
    gap_extend: float | None = None
    preset: str | None = None

    def __post_init__(self) -> None:
        one_of(get_args(Mode), mode=self.mode)
        one_of(filter(None, PRESETS), preset=self.preset)

    @property
    def given(self) -> dict[str, Any]:
        """The options that are set, by keyword."""
        return {key: value for key, value in vars(self).items() if value is not None}

    @property
    def chosen_mode(self) -> Mode:
        """The stated mode, or else the preset's, or else global."""
        return self.mode or PRESETS[self.preset].mode

    def strands(self, alphabet: Alphabet) -> tuple[bool, ...]:
        """For each strand to try, whether it is the reverse one."""
        return alphabet.strands(self.strand or PRESETS[self.preset].strand)

    def alphabet_or(self, stated: Alphabet | str | None) -> Alphabet | str | None:
        """The alphabet to read the inputs in: the stated one, or else that of a given `Scoring`."""
        if stated is None and isinstance(self.matrix, Scoring):
            return self.matrix.alphabet
        return stated


_NONE_GIVEN = ScoringOptions()


def _by_angle(alphabet: Alphabet, gap_open: float, gap_extend: float) -> Scoring:
    """Two directions score +1 if they are the same, and one less for each 45 degrees apart."""
    eighths = np.arange(0, 8, 8 // len(alphabet))
    apart = np.abs((eighths[:, None] - eighths + 4) % 8 - 4)
    gaps = {"gap_open": gap_open, "gap_extend": gap_extend}
    return Scoring(alphabet, matrix=1 - apart, name="scores by angle", **gaps)


def choose_scoring(alphabet: Alphabet, options: ScoringOptions = _NONE_GIVEN) -> Scoring:
    """The scoring that the options ask for. The preset, or else the alphabet, gives the rest.

    >>> scoring = choose_scoring(DNA, ScoringOptions(gap_open=5))
    >>> str(scoring), scoring.gap_open, scoring.gap_extend
    ('match +2, mismatch -3', 5, 2)
    """
    matrix, match, mismatch = options.matrix, options.match, options.mismatch
    gap_open, gap_extend, preset = options.gap_open, options.gap_extend, options.preset
    by_identity = match is not None or mismatch is not None
    if matrix is not None and by_identity:
        raise OptionError("give `matrix`, or `match` and `mismatch`, but not both")
    known = PRESETS[preset].scores
    if preset and alphabet not in known:
        suits = " or ".join(kind.name for kind in known)
        raise DataError(f"the preset {preset} is for {suits}, not {alphabet.name}; see `alphabet`")
    usual = known.get(alphabet, _OTHER_SYMBOLS)
    if isinstance(matrix, Scoring):
        if gap_open is not None or gap_extend is not None:
            raise OptionError("a Scoring holds its own gap costs; leave out the others")
        return matrix_scoring(matrix, alphabet)
    if gap_open is None:
        gap_open = max(usual.gap_open, gap_extend or 0)
    if gap_extend is None:
        gap_extend = min(usual.gap_extend, gap_open)
    if matrix is None and not by_identity and alphabet in (CHAIN4, CHAIN8):
        return _by_angle(alphabet, gap_open, gap_extend)
    if matrix is None and not by_identity and are_levels(alphabet):
        return by_nearness(alphabet, gap_open, gap_extend)
    if matrix is None and not by_identity:
        matrix = usual.matrix
    if matrix is not None:
        return matrix_scoring(matrix, alphabet, gap_open=gap_open, gap_extend=gap_extend)
    return Scoring(
        alphabet,
        match=usual.match if match is None else match,
        mismatch=usual.mismatch if mismatch is None else mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
    )
