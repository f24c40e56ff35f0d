"""From the user's options to a mode and a `Scoring`. A preset is only a set of defaults."""

from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from seqpat.core import CHAIN4, CHAIN8, DNA, PROTEIN, Alphabet, Scoring, Strand
from seqpat.errors import DataError, OptionError
from seqpat.io.matrices import MatrixLike, matrix_scoring

Mode: TypeAlias = Literal["global", "local", "fit", "overlap"]
Options: TypeAlias = tuple[Any, ...]
"""mode, strand, matrix, match, mismatch, gap_open, gap_extend and preset, in this order."""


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
_PRESETS = {
    None: _Preset("global", "forward", _BLASTN | _BLASTP),
    "needle": _Preset("overlap", "forward", _EMBOSS),
    "water": _Preset("local", "forward", _EMBOSS),
    "blastn": _Preset("local", "both", _BLASTN),
    "blastp": _Preset("local", "forward", _BLASTP),
}


def _preset(name: str | None) -> _Preset:
    if name not in _PRESETS:
        raise OptionError(f"`preset` is one of {', '.join(filter(None, _PRESETS))}, not {name!r}")
    return _PRESETS[name]


def choose_mode(mode: Mode | None, preset: str | None = None) -> Mode:
    """The stated mode, or else the preset's, or else global."""
    if mode not in (None, *get_args(Mode)):
        raise OptionError(f"`mode` is one of {', '.join(get_args(Mode))}, not {mode!r}")
    return mode or _preset(preset).mode


def choose_strands(
    alphabet: Alphabet, strand: Strand | None, preset: str | None = None
) -> tuple[bool, ...]:
    """For each strand to try, whether it is the reverse one."""
    return alphabet.strands(strand or _preset(preset).strand)


def _by_angle(alphabet: Alphabet, gap_open: float, gap_extend: float) -> Scoring:
    """Two directions score +1 if they are the same, and one less for each 45 degrees apart."""
    eighths = np.arange(0, 8, 8 // len(alphabet))
    apart = np.abs((eighths[:, None] - eighths + 4) % 8 - 4)
    gaps = {"gap_open": gap_open, "gap_extend": gap_extend}
    return Scoring(alphabet, matrix=1 - apart, name="scores by angle", **gaps)


def choose_scoring(
    alphabet: Alphabet,
    *,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
) -> Scoring:
    """The scoring that the options ask for. The preset, or else the alphabet, gives the rest.

    >>> scoring = choose_scoring(DNA, gap_open=5)
    >>> str(scoring), scoring.gap_open, scoring.gap_extend
    ('match +2, mismatch -3', 5, 2)
    """
    by_identity = match is not None or mismatch is not None
    if matrix is not None and by_identity:
        raise OptionError("give `matrix`, or `match` and `mismatch`, but not both")
    known = _preset(preset).scores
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


def choose_settings(alphabet: Alphabet, options: Options) -> tuple[Scoring, Mode, tuple[bool, ...]]:
    mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset = options
    costs = {"match": match, "mismatch": mismatch, "gap_open": gap_open, "gap_extend": gap_extend}
    scoring = choose_scoring(alphabet, matrix=matrix, preset=preset, **costs)
    return scoring, choose_mode(mode, preset), choose_strands(alphabet, strand, preset)
