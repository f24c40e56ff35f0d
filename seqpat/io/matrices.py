"""Substitution matrices by name or from an NCBI-format file, laid out for an alphabet."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, Scoring
from seqpat.errors import DataError, OptionError
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.numbers import is_number
from seqpat.io.sheets import parse_bare_sheet

MatrixLike: TypeAlias = PathLike | Array | Scoring
"""A name of Biopython's, an NCBI-format file, a Biopython matrix, or a square array by code."""

_EMBOSS_NAMES = {"EDNAFULL": "NUC.4.4", "DNAFULL": "NUC.4.4"}
_LARGEST_ALPHABET = 4096  # whose square of scores takes 128 MiB
_COMMENT = re.compile(r'\s*"?#')
_LAYOUT = "a matrix has a header row of symbols, then for each a row: symbol and scores"


def _is_row_of_scores(row: list[str]) -> bool:
    scores = list(filter(None, row[1:]))
    return bool(scores) and all(map(is_number, scores))


def _parse_matrix(text: str) -> Any:
    """NCBI's format, also as a spreadsheet saves it, which Biopython's reader does not take."""
    from Bio.Align import substitution_matrices

    sheet = parse_bare_sheet(text, _is_row_of_scores, _COMMENT)
    rows = [" ".join(row).replace('"', "").split() for row in sheet.rows]
    # The header is the row above the last rows, one for each of its symbols.
    start = next((k for k, row in enumerate(rows) if len(row) == len(rows) - k - 1), None)
    if start is None:
        raise DataError(_LAYOUT)
    header, sheet = rows[start], replace(sheet, rows=rows).select(slice(start + 1, None))
    places: dict[str, int] = {}
    for line, (symbol, *cells) in zip(sheet.lines, sheet.rows, strict=True):
        if symbol in places or symbol not in header or len(cells) != len(header):
            raise DataError(f"row {symbol!r} does not fit the header", _LAYOUT, line=line)
        places[symbol] = len(places)
    scores = np.column_stack(sheet.numbers(*range(1, len(header) + 1)))
    return substitution_matrices.Array(tuple(header), 2, scores[[places[s] for s in header]])


def _from_file(path: PathLike) -> Any:
    with naming(path):
        return _parse_matrix(read_text(path))


@lru_cache(maxsize=64)
def _by_name(name: str) -> Any:
    from Bio.Align import substitution_matrices

    known, upper = substitution_matrices.load(), name.upper()
    for candidate in (upper, _EMBOSS_NAMES.get(upper), upper.removeprefix("E")):
        if candidate in known:
            return substitution_matrices.load(candidate)
    raise OptionError(f"{name!r} is neither a file nor a matrix", f"use one of {', '.join(known)}")


def _laid_out(matrix: Any, alphabet: Alphabet, name: str) -> Array:
    """A symbol that the matrix lacks takes the unknown symbol's row, or else the lowest score."""
    rows = {
        alphabet.index.get(symbol): k for k, symbol in reversed(list(enumerate(matrix.alphabet)))
    }
    missing = [alphabet.symbols[code] for code in range(alphabet.definite) if code not in rows]
    if missing or (alphabet == DNA and "E" in matrix.alphabet):
        problem = f"it has no {missing[0]!r}" if missing else "it scores proteins"
        raise DataError(
            f"the matrix {name} does not suit {alphabet.name}: {problem}", "see `alphabet`"
        )
    scores = np.array(matrix, float)
    padded = np.pad(scores, (0, 1), constant_values=scores.min())
    fallback = (
        rows.get(alphabet.index[alphabet.unknown], -1) if alphabet.unknown is not None else -1
    )
    order = [rows.get(code, fallback) for code in range(len(alphabet))]
    return np.asarray(padded[np.ix_(order, order)])


def matrix_scoring(
    matrix: MatrixLike, alphabet: Alphabet, *, gap_open: float = 0, gap_extend: float = 0
) -> Scoring:
    """The scoring of an alphabet by a matrix. A `Scoring` is taken as it is."""
    if isinstance(matrix, Scoring):
        if matrix.alphabet != alphabet:
            raise DataError(f"the scoring is for {matrix.alphabet.name}, not {alphabet.name}")
        return matrix
    if len(alphabet) > _LARGEST_ALPHABET:
        raise OptionError(f"a matrix serves at most {_LARGEST_ALPHABET:,} symbols", "leave it out")
    name, scores = "", matrix
    if isinstance(matrix, str | os.PathLike):
        path = os.fspath(matrix)
        is_file = os.path.exists(path)  # noqa: PTH110 (never raises)
        name = os.path.basename(path) if is_file else path.upper()  # noqa: PTH119
        scores = _from_file(path) if is_file else _by_name(path)
    table = _laid_out(scores, alphabet, name) if hasattr(scores, "alphabet") else np.asarray(scores)
    return Scoring(alphabet, matrix=table, name=name, gap_open=gap_open, gap_extend=gap_extend)


def named_scoring(name: str, alphabet: Alphabet) -> Scoring:
    """By a matrix's name, even if a file has it too."""
    return Scoring(alphabet, matrix=_laid_out(_by_name(name), alphabet, name), name=name.upper())


def default_matrix(alphabet: Alphabet) -> str | None:
    """BLOSUM62 for proteins; everything else is scored by identity."""
    return "BLOSUM62" if alphabet == PROTEIN else None
