"""`align`, `align_score`, `align_all` and `align_batches`.

One short pair takes only microseconds to align, so the first two go round all bookkeeping for it.
Whatever is not plainly such a pair takes the general way to the same result.
"""

import os
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment.batches import AlignmentBatches
from seqpat.alignment.options import Mode, ScoringOptions, choose_scoring
from seqpat.alignment.ranges import SHORT
from seqpat.alignment.results import Alignment, Alignments
from seqpat.alignment.scheme import scheme_of
from seqpat.compute import public_call, require_memory
from seqpat.core import Alphabet, Scoring, Sequence, SequenceLike, Strand
from seqpat.core.encoding import encode_plain_pair, named_alphabet
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike

_BYTES_PER_PAIR = 500  # the columns of a result, and a short path
_LONGEST = int(SHORT**0.5) - 256  # two sequences of this length make no more than `SHORT` cells


class _Prepared(NamedTuple):
    scoring: Scoring
    mode: Mode
    scheme: tuple[Any, ...]
    """As a plain tuple, which Numba recognises in a third of the time."""
    kernels: ModuleType


@lru_cache(maxsize=64)
def _prepared(kind: Alphabet | str, keywords: tuple[Any, ...]) -> _Prepared | None:
    from seqpat.alignment import _pairs

    alphabet, options = named_alphabet(kind), ScoringOptions(*keywords)
    if isinstance(matrix := options.matrix, Scoring):
        settled = matrix.alphabet == alphabet
    else:  # a file may change, and a name cannot
        settled = matrix is None or (isinstance(matrix, str) and not os.path.exists(matrix))  # noqa: PTH110 (never raises)
    if not settled or any(options.strands(alphabet)):
        return None
    scoring, mode = choose_scoring(alphabet, options), options.chosen_mode
    return _Prepared(scoring, mode, tuple(scheme_of(scoring, mode)), _pairs)


def _short_pair(
    a: object, b: object, keywords: tuple[Any, ...]
) -> tuple[bytes, bytes, _Prepared] | None:
    """The codes of both sides, and what the fields of a `ScoringOptions` come to.

    They are only the key to a cache here: to build and hash that value takes as long as to align.
    """
    kind: Alphabet | str
    if type(a) is str and type(b) is str:
        if not (plain := encode_plain_pair(a, b)):
            return None
        x, y, alphabet = plain
        kind = alphabet.name  # quicker to hash
    elif type(a) is Sequence and type(b) is Sequence and a.alphabet is b.alphabet:
        if a.circular or b.circular or b.codes.itemsize > 1:
            return None
        x, y, kind = a.codes.tobytes(), b.codes.tobytes(), a.alphabet
        if kind.gap is not None and len(kind.symbols) - 1 in x + y:
            return None
    else:
        return None
    if len(x) > _LONGEST or len(y) > _LONGEST:
        return None
    try:
        prepared = _prepared(kind, keywords)
    except TypeError:  # a matrix given as an array has no hash
        return None
    return prepared and (x, y, prepared)


def _one_pair(
    a: SequenceLike,
    b: SequenceLike,
    options: ScoringOptions,
    circular: bool | None,
    alphabet: Alphabet | str | None,
) -> AlignmentBatches:
    sets = as_sets(a, b, alphabet=options.alphabet_or(alphabet))
    first, second = (each.without_gaps() for each in sets)
    if len(first) != 1 or len(second) != 1:
        raise DataError("this takes one sequence a side", "pick a record, or use align_all")
    scoring, strands = choose_scoring(first.alphabet, options), options.strands(first.alphabet)
    return AlignmentBatches(
        first, second, scoring, options.chosen_mode, strands, circular, threads=1
    )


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
    Circles are rotated to suit each other.

    >>> found = align("GATTACA", "CCGATCACACC", mode="fit")
    >>> found.score, found.b_start, found.cigar
    (9, 2, '3=1X3=')
    """
    keywords = mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset
    if alphabet is None and not circular and (quick := _short_pair(a, b, keywords)):
        x, y, (scoring, mode, scheme, kernels) = quick
        runs = np.empty(len(x) + len(y), np.int64)
        score, a_start, a_end, b_start, b_end, count = kernels.path_of_bytes(scheme, x, y, runs)
        spans, path = (a_start, a_end, b_start, b_end), runs[:count].tobytes()
        return Alignment((a, b), scoring, mode, scoring.unscaled(score), spans, path)  # type: ignore[arg-type]
    return _one_pair(a, b, ScoringOptions(*keywords), circular, alphabet).of_records(range(1))[0]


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
    keywords = mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset
    if alphabet is None and not circular and (quick := _short_pair(a, b, keywords)):
        x, y, (scoring, _, scheme, kernels) = quick
        return scoring.unscaled(kernels.score_of_bytes(scheme, x, y))  # type: ignore[return-value]
    return _one_pair(a, b, ScoringOptions(*keywords), circular, alphabet).best_score()


@public_call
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
    batches = align_batches(
        a,
        b,
        paired=paired,
        best=best,
        mode=mode,
        matrix=matrix,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        preset=preset,
        strand=strand,
        circular=circular,
        alphabet=alphabet,
        threads=threads,
    )
    require_memory(_BYTES_PER_PAIR * batches.pairs, "so many alignments", "use `align_batches`")
    return batches.of_records(range(len(batches.a)))


@public_call
def align_batches(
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
) -> AlignmentBatches:
    """`align_all` for more pairs than fit in memory: loop over the result, or `seqpat.write` it.

    >>> [len(batch) for batch in align_batches(["GATTACA", "GATACA", "CATTACA"])]
    [3]
    """
    mode = mode or ("local" if best > 1 else None)
    options = ScoringOptions(mode, strand, matrix, match, mismatch, gap_open, gap_extend, preset)
    given = [a] if b is None else [a, b]
    sets = as_sets(*given, alphabet=options.alphabet_or(alphabet), many=True)
    sets = [each.without_gaps() for each in sets]
    return AlignmentBatches(
        sets[0],
        None if b is None else sets[1],
        choose_scoring(sets[0].alphabet, options),
        options.chosen_mode,
        options.strands(sets[0].alphabet),
        circular,
        paired,
        best,
        threads,
    )
