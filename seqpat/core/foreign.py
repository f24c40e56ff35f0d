"""What Biopython's records and pandas' tables hold, found without importing either."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from seqpat.core.alphabet import DNA
from seqpat.core.encoding import infer_alphabet
from seqpat.core.tables import Regions
from seqpat.errors import DataError

NAME_COLUMNS = ("name", "id")
LABEL_COLUMNS = ("label", "class", "target")

_SEQUENCE_COLUMNS = ("sequence", "seq", "sequences")
_LABEL_QUALIFIERS = ("gene", "label", "locus_tag", "product", "rpt_family", "standard_name", "note")
_SHORTEST_DNA, _SHORTEST_OTHER = 8, 20
"""The mean lengths from which cells are sequences: codons, and words of letters, are shorter."""


def is_a(value: object, package: str, *names: str) -> bool:
    """Whether the value is of one of a package's classes."""
    return any(
        kind.__name__ in names and kind.__module__.partition(".")[0] == package
        for kind in type(value).__mro__
    )


def placed_parts(feature: Any) -> list[Any]:
    """The parts of a feature that have a known place on its own record."""
    parts = feature.location.parts if feature.location is not None else ()
    return [p for p in parts if not p.ref and isinstance(p.start, int) and isinstance(p.end, int)]


def label_of(feature: Any) -> str:
    notes = (feature.qualifiers.get(key) for key in _LABEL_QUALIFIERS)
    return next((note if isinstance(note, str) else note[0] for note in notes if note), "")


def features_of(records: Iterable[Any], names: Iterable[str]) -> Regions:
    """A row for each part of each feature of Biopython's records, under these names."""
    rows = []
    for record, name in zip(records, names, strict=True):
        for feature in record.features:
            label = label_of(feature)
            for part in placed_parts(feature):
                strand = {1: "+", -1: "-"}.get(part.strand, ".")
                rows.append((name, int(part.start), int(part.end), strand, feature.type, label))
    keys = ("name", "start", "end", "strand", "type", "label")
    return Regions({key: [row[k] for row in rows] for k, key in enumerate(keys)})


def require_values(series: Any) -> None:
    if (missing := series.isna().to_numpy()).any():
        row = series.index[missing].tolist()[0]
        under = "" if series.name is None else f" under {series.name!r}"
        raise DataError(f"row {row!r} has no value{under}", "fill it in, or drop the row")


def holds_sequences(cells: list[Any]) -> bool:
    """Whether cells are plainly whole sequences, rather than the tokens of one."""
    if not set(map(type, cells)) <= {str, np.str_}:
        return any(isinstance(c, Iterable) and not isinstance(c, str | bytes) for c in cells)
    letters = "".join(cells)
    length = len(letters) / max(len(cells), 1)
    if length < _SHORTEST_DNA:
        return False
    alphabet = infer_alphabet(letters.encode(), or_text=True)
    return alphabet == DNA or (length >= _SHORTEST_OTHER and bool(alphabet or letters.isdecimal()))


def titled(frame: Any, titles: Iterable[str]) -> Any:
    """The column with the first of these titles that a frame has, in any letter case, or None."""
    places = {str(key).strip().casefold(): k for k, key in enumerate(frame.columns)}
    return next((frame.iloc[:, places[title]] for title in titles if title in places), None)


def row_names(table: Any) -> list[str]:
    """From a frame's column `name` or `id`, or else from the index."""
    if table.ndim == 1 or (column := titled(table, NAME_COLUMNS)) is None:
        return list(map(str, table.index))
    require_values(column)
    return list(map(str, column))


def text_columns(frame: Any) -> list[Any]:
    """The columns that are not of numbers, nor named as the records' names or descriptions."""
    about = (*NAME_COLUMNS, "description")
    columns = (column for key, column in frame.items() if str(key).casefold() not in about)
    return [column for column in columns if column.dtype.kind == "O"]


def sequence_columns(frame: Any) -> list[Any]:
    """The columns that are named as sequences, or else those that plainly hold some."""
    columns = text_columns(frame)
    named = [c for c in columns if str(c.name).strip().casefold() in _SEQUENCE_COLUMNS]
    return named or [column for column in columns if holds_sequences(column.dropna().tolist())]


def sequence_column(frame: Any) -> Any:
    """The one column of a frame that its sequences can be in."""
    found = sequence_columns(frame) or text_columns(frame)
    if not found and frame.shape[1] == 1:
        return frame.iloc[:, 0]
    if len(found) != 1:
        among = " or ".join(repr(column.name) for column in found)
        problem = f"the sequences may be in {among}" if found else "no column holds sequences"
        raise DataError(problem, "pass one column of the DataFrame, or name it 'sequence'")
    return found[0]
