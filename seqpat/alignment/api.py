"""`align`, `align_score` and `align_all`."""

import os
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import numpy as np

from seqpat.alignment.pairings import Pairing
from seqpat.alignment.ranges import SHORT, cells
from seqpat.alignment.result import Alignment, Alignments
from seqpat.alignment.scheme import Scheme, scheme_of
from seqpat.alignment.settings import Mode, Strand, choose_mode, choose_scoring, choose_strands
from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array, Scoring, Sequence, SequenceLike, SequenceSet, gather
from seqpat.core.alphabet import SymbolError
from seqpat.core.encoding import infer_alphabet
from seqpat.errors import DataError
from seqpat.io.matrices import MatrixLike

_Options = tuple[Any, ...]
"""mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset."""

_Settings = tuple[Scoring, Mode, tuple[bool, ...]]


def _settings(alphabet: Alphabet, options: _Options) -> _Settings:
    mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset = options
    costs = {"match": match, "mismatch": mismatch, "gap_open": gap_open, "gap_extend": gap_extend}
    scoring = choose_scoring(alphabet, matrix=matrix, preset=preset, **costs)
    return scoring, choose_mode(mode, preset), choose_strands(alphabet, strand, preset)


@lru_cache(maxsize=64)
def _remembered(alphabet: Alphabet, options: _Options) -> tuple[Scoring, Mode, Scheme] | None:
    """The settings, if they can be kept (a matrix file may change) and ask for one strand."""
    scoring, mode, strands = _settings(alphabet, options)
    from_file = isinstance(options[2], str) and os.path.exists(options[2])  # noqa: PTH110
    return None if from_file or any(strands) else (scoring, mode, scheme_of(scoring, mode))


@cache
def _kernels() -> Any:
    return import_module("seqpat.alignment._pairs")


def _short_cut(
    a: object, b: object, options: _Options
) -> tuple[Array, Array, tuple[Scoring, Mode, Scheme]] | None:
    """Codes and settings for two short, plain sequences, in a few microseconds."""
    if type(a) is str and type(b) is str and a.isascii() and b.isascii():
        first, second = a.encode(), b.encode()
        alphabet = infer_alphabet(first)
        if alphabet is None or alphabet is not infer_alphabet(second):
            return None
        try:
            x, y = alphabet.encode(first), alphabet.encode(second)
        except SymbolError:
            return None
    elif type(a) is Sequence and type(b) is Sequence and a.alphabet is b.alphabet:
        if b.circular:
            return None
        x, y, alphabet = a.codes, b.codes, a.alphabet
    else:
        return None
    if cells(len(x), len(y)) > SHORT or not isinstance(options[2], str | Scoring | None):
        return None
    settings = _remembered(alphabet, options)
    return settings and (x, y, settings)


def _inputs(
    *inputs: SequenceLike, alphabet: Alphabet | str | None, matrix: object, many: bool
) -> list[SequenceSet]:
    if alphabet is None and isinstance(matrix, Scoring):
        alphabet = matrix.alphabet
    return gather(*inputs, alphabet=alphabet, many=many)


def _one_pair(
    a: SequenceLike,
    b: SequenceLike,
    options: _Options,
    circular: bool | None,
    alphabet: Alphabet | str | None,
) -> Pairing:
    first, second = _inputs(a, b, alphabet=alphabet, matrix=options[2], many=False)
    if len(first) != 1 or len(second) != 1:
        raise DataError("this takes one sequence a side; pick a record, or use align_all")
    return Pairing(first, second, *_settings(first.alphabet, options), circular, threads=1)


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
    if alphabet is None and not circular and (quick := _short_cut(a, b, options)):
        x, y, (scoring, mode, scheme) = quick
        runs = np.empty(len(x) + len(y), np.int64)
        score, a_start, a_end, b_start, b_end, count = _kernels().path(scheme, x, y, runs)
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
    if alphabet is None and not circular and (quick := _short_cut(a, b, options)):
        x, y, (scoring, _, scheme) = quick
        return scoring.unscaled(_kernels().score(scheme, x, y))  # type: ignore[return-value]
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
    settings = _settings(first.alphabet, options)
    pairing = Pairing(first, next(iter(second), None), *settings, circular, paired, best, threads)
    require_memory(500 * pairing.count, "so many alignments", "take the records of A in parts")
    return pairing.run(range(len(first)))
