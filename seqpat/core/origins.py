"""Rows across the origin of a circle, cut there for formats and pictures that know only lines."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np

from seqpat.core.arrays import Array, ragged_indices
from seqpat.core.tables import Table

Rows = TypeVar("Rows", bound=Table)
Path: TypeAlias = list[tuple[int, str]]
"""The operations of a CIGAR: along B's forward strand, with `I` for a symbol of A alone."""

_OPERATION = re.compile(r"(\d+)([MIDN=X])")
_CIGARS = ("paf_cigar", "cigar")
_COUNTS = ("identical", "columns", "mismatches", "gap_openings")


def crosses(table: Table, side: str = "") -> Array:
    """Whether each row ends past its record, as far as the table knows the lengths."""
    lengths = table.get(f"{side}parent_length", 0)
    return np.asarray((table[f"{side}end"] > lengths) & (lengths > 0))


def cut_regions(regions: Rows) -> Rows:
    """What lies past the origin becomes its record's first row, so a sorted table stays sorted."""
    if not (across := crosses(regions)).any():
        return regions
    lengths = regions["parent_length"].clip(1)
    rows, laps = ragged_indices(np.where(across, -(-regions["end"] // lengths), 1))
    pieces, turns = regions[rows], laps * lengths[rows]
    starts, ends = (pieces["start"] - turns).clip(0), pieces["end"] - turns
    ends = np.where(across[rows], np.minimum(ends, lengths[rows]), ends)
    firsts: dict[str, int] = {}
    leads = [firsts.setdefault(name, k) for k, name in enumerate(pieces["name"].tolist())]
    order = np.argsort(np.where(laps > 0, np.array(leads) - 0.5, range(len(rows))), kind="stable")
    kept: Array = order[((starts < ends) | ~across[rows])[order]]
    return pieces.with_columns(start=np.minimum(starts, ends), end=ends)[kept]


def cut_matches(matches: Rows) -> tuple[Rows, Array]:
    """A row for each piece between origins, and the row that it came from.

    A piece has its own CIGAR and counts, and the score of the whole.
    """
    across = crosses(matches, "a_") | crosses(matches, "b_")
    if not across.any():
        return matches, np.arange(len(matches))
    whole = Table({**matches[across].columns, **matches[across].aside})
    found, counts = list(map(_pieces, whole)), np.ones(len(matches), np.int64)
    counts[across] = list(map(len, found))
    rows = np.repeat(np.arange(len(matches)), counts)
    table, pieces = matches[rows], [piece for each in found for piece in each]

    def mended(key: str) -> Array:
        values = table[key].astype(object) if key in _CIGARS else table[key].copy()
        values[across[rows]] = [
            piece.get(key, old) for piece, old in zip(pieces, values[across[rows]], strict=True)
        ]
        return values

    shown, aside = ({key: mended(key) for key in keys} for keys in (table.columns, table.aside))
    return replace(table, columns=shown, aside=aside), rows


def _pieces(row: dict[str, Any]) -> list[dict[str, Any]]:
    """The cells that differ in each piece of a match. One that pairs nothing is left out."""
    sizes = row["a_end"] - row["a_start"], row["b_end"] - row["b_start"]
    origins = _origins(row, "a_", row["strand"] == "-"), _origins(row, "b_", False)
    cigar = next((row[key] for key in _CIGARS if key in row), "")
    path = [(int(length), kind) for length, kind in _OPERATION.findall(cigar)]
    if path and _extent(path) == sizes:
        paths = _cut_path(path, *origins)
        corners = np.cumsum([(0, 0), *map(_extent, paths)], axis=0).tolist()
        counts = [_counts(part, path, row) for part in paths]
    else:  # a straight line, along which the counts are spread evenly
        shares = {at / size for size, cuts in zip(sizes, origins, strict=True) for at in cuts}
        marks = sorted({0, 1, *shares})
        corners = [[round(mark * size) for size in sizes] for mark in marks]
        totals = {key: row[key] for key in _COUNTS if key in row}
        counts = [
            {key: round(total * high) - round(total * low) for key, total in totals.items()}
            | dict.fromkeys(_CIGARS, "")
            for low, high in pairwise(marks)
        ]
        for cells in counts if totals.keys() >= {"identical", "columns"} else ():
            cells["columns"] = max(cells["columns"], cells["identical"])  # each was rounded
    pieces = [
        _span(row, "a_", a, next_a) | _span(row, "b_", b, next_b) | cells
        for ((a, b), (next_a, next_b)), cells in zip(pairwise(corners), counts, strict=True)
    ]
    paired = [p for p in pieces if p["a_start"] < p["a_end"] and p["b_start"] < p["b_end"]]
    return paired or pieces


def _origins(row: dict[str, Any], side: str, backwards: bool) -> list[int]:
    """After how many of a side's symbols the match passes its origin."""
    start, end, length = row[f"{side}start"], row[f"{side}end"], row.get(f"{side}parent_length")
    inside = range((start // length + 1) * length, end, length) if length else ()
    return [end - at if backwards else at - start for at in inside]


def _span(row: dict[str, Any], side: str, low: int, high: int) -> dict[str, Any]:
    backwards = side == "a_" and row["strand"] == "-"
    start = row[f"{side}end"] - high if backwards else row[f"{side}start"] + low
    if length := row.get(f"{side}parent_length"):
        start %= length
    return {f"{side}start": start, f"{side}end": start + high - low}


def _extent(path: Path) -> tuple[int, int]:
    """The symbols of A and of B."""
    return sum(n for n, op in path if op not in "DN"), sum(n for n, op in path if op != "I")


def _cut_path(path: Path, in_a: list[int], in_b: list[int]) -> list[Path]:
    parts: list[Path] = [[]]
    a = b = 0
    for length, kind in path:
        along_a, along_b = kind not in "DN", kind != "I"
        stops = {at - a for at in in_a if along_a} | {at - b for at in in_b if along_b}
        for low, high in pairwise(sorted({0, length, *(s for s in stops if 0 < s < length)})):
            parts[-1].append((high - low, kind))
            if high in stops:
                parts.append([])
        a, b = a + length * along_a, b + length * along_b
    return parts


def _counts(part: Path, whole: Path, row: dict[str, Any]) -> dict[str, Any]:
    """`M` does not say which pairs are identical, so those are shared out by length."""
    own, total = Counter[str](), Counter[str]()
    for sums, path in ((own, part), (total, whole)):
        for length, kind in path:
            sums[kind] += length
    hidden = row.get("identical", row.get("identity", 0) * total.total()) - total["="]
    identical = own["="] + round(hidden * own["M"] / max(total["M"], 1))
    return {
        **dict.fromkeys(_CIGARS, "".join(f"{length}{kind}" for length, kind in part)),
        "identical": identical,
        "columns": own.total(),
        "identity": round(identical / max(own.total(), 1), 6),
        "mismatches": own["="] + own["X"] + own["M"] - identical,
        "gap_openings": sum(kind in "ID" for _, kind in part),
    }
