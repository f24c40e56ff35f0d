"""`align`, `align_score` and `align_all`."""

import numpy as np

from seqpat.alignment.pairings import Pairing
from seqpat.alignment.quick import short_pair
from seqpat.alignment.result import Alignment, Alignments
from seqpat.alignment.settings import Mode, Options, choose_settings
from seqpat.compute import require_memory
from seqpat.core import Alphabet, Scoring, SequenceLike, SequenceSet, Strand
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike


def _inputs(
    *inputs: SequenceLike, alphabet: Alphabet | str | None, matrix: object, many: bool
) -> list[SequenceSet]:
    if alphabet is None and isinstance(matrix, Scoring):
        alphabet = matrix.alphabet
    return as_sets(*inputs, alphabet=alphabet, many=many)


def _one_pair(
    a: SequenceLike,
    b: SequenceLike,
    options: Options,
    circular: bool | None,
    alphabet: Alphabet | str | None,
) -> Pairing:
    first, second = _inputs(a, b, alphabet=alphabet, matrix=options[2], many=False)
    if len(first) != 1 or len(second) != 1:
        raise DataError("this takes one sequence a side; pick a record, or use align_all")
    return Pairing(first, second, *choose_settings(first.alphabet, options), circular, threads=1)


def align(
    a: SequenceLike,
    b: SequenceLike,
    *,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    strand: Strand | None = None,
    circular: bool | None = None,
    alphabet: Alphabet | str | None = None,
) -> Alignment:
    """An optimal alignment of two sequences.

    `mode` is `global` unless a preset says otherwise, `local`, `fit` (all of A inside B) or
    `overlap` (free end gaps). A gap of length L costs `gap_open + (L - 1) * gap_extend`.
    B is rotated to suit A if it is marked as circular, or if `circular` says so.

    >>> found = align("GATTACA", "CCGATCACACC", mode="fit")
    >>> found.score, found.b_start, found.cigar
    (9, 2, '3=1X3=')
    """
    options = mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset
    if alphabet is None and not circular and (quick := short_pair(a, b, options)):
        x, y, (scoring, mode, scheme, kernels) = quick
        runs = np.empty(len(x) + len(y), np.int64)
        score, a_start, a_end, b_start, b_end, count = kernels.path_of_bytes(scheme, x, y, runs)
        found = scoring.unscaled(score), a_start, a_end, b_start, b_end
        return Alignment((a, b), (scoring, mode), found, runs[:count].copy())  # type: ignore[arg-type]
    return _one_pair(a, b, options, circular, alphabet).run(range(1))[0]


def align_score(
    a: SequenceLike,
    b: SequenceLike,
    *,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    strand: Strand | None = None,
    circular: bool | None = None,
    alphabet: Alphabet | str | None = None,
) -> float:
    """The score that `align` would give, without the work of finding the path.

    >>> align_score("HEAGAWGHEE", "PAWHEAE", mode="local", gap_open=8)
    20
    """
    options = mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset
    if alphabet is None and not circular and (quick := short_pair(a, b, options)):
        x, y, (scoring, _, scheme, kernels) = quick
        return scoring.unscaled(kernels.score_of_bytes(scheme, x, y))  # type: ignore[return-value]
    first = np.zeros(1, np.intp)
    score: float = _one_pair(a, b, options, circular, alphabet).scores(first, first).max().item()
    return score


def align_all(
    a: SequenceLike,
    b: SequenceLike | None = None,
    *,
    paired: bool = False,
    best: int = 1,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    strand: Strand | None = None,
    circular: bool | None = None,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
) -> Alignments:
    """Align each record of A with each of B, or if `paired` with the one in the same place.

    Without B, the records of A are aligned with each other. `best` asks for that many local
    alignments of each pair, no two of which align the same two positions.

    >>> align_all(["GATTACA", "GATACA", "CATTACA"]).matches["score"].tolist()
    [5, 9, 0]
    """
    given = [a] if b is None else [a, b]
    first, *second = _inputs(*given, alphabet=alphabet, matrix=matrix, many=True)
    mode = mode or ("local" if best > 1 else None)
    options = mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset
    settings = choose_settings(first.alphabet, options)
    pairing = Pairing(first, next(iter(second), None), *settings, circular, paired, best, threads)
    require_memory(500 * pairing.count, "so many alignments", "take the records of A in parts")
    return pairing.run(range(len(first)))
