"""PAF, in whose columns 10 and 11 programs count different things, and MashMap's older layout."""

import re

import numpy as np

from seqpat.core import Array, Matches
from seqpat.io.matches.columns import as_shares, checked, has, identities
from seqpat.io.numbers import is_number
from seqpat.io.sheets import Sheet

_POSITIONS = (1, 2, 3, 6, 7, 8)


def fits(cells: list[str]) -> bool:
    return "*" in cells[4:6] or (has(cells, 12, _POSITIONS) and cells[4] in ("+", "-"))


def fits_mashmap(cells: list[str]) -> bool:
    strand = has(cells, 10, _POSITIONS) and cells[4] in ("+", "-")
    return strand and is_number(cells[9]) and not any(cells[10:])


def _places(sheet: Sheet, inclusive: Array | bool) -> tuple[dict[str, Array], dict[str, Array]]:
    columns, lengths = {"strand": sheet.text(4)}, {}
    for side, name in (("a", 0), ("b", 5)):
        lengths[f"{side}_parent_length"] = length = sheet.positions(name + 1)
        end = sheet.positions(name + 3)
        columns[f"{side}_name"] = sheet.text(name)
        columns[f"{side}_start"] = sheet.positions(name + 2)
        columns[f"{side}_end"] = end + (inclusive & (end < length))
    return columns, lengths


def _tagged(tags: list[str], *names: str) -> Array:
    """Whether each row has one of these tags."""
    found, everything = np.zeros(len(tags), bool), "".join(tags)
    for tag in (f"\t{name}:" for name in names if f"\t{name}:" in everything):
        found |= [tag in row for row in tags]
    return found


def _values(tags: list[str], name: str) -> Array:
    """A tag's number in each row, or NaN."""
    found = map(re.compile(rf"\t{name}:f:(\d*\.?\d+(?:[eE][-+]?\d+)?)").search, tags)
    return np.array([match[1] if match else "nan" for match in found], float)


def _identity(tags: list[str], share: Array) -> tuple[Array, Array]:
    """The identities, and which of them are the `share` that columns 10 and 11 give.

    Without an alignment, minimap2 and MashMap count seeds there, and FastGA both sides' letters.
    """
    estimated = _tagged(tags, "df") | (_tagged(tags, "cm", "dv") & ~_tagged(tags, "NM", "cg"))
    identity, counted = share, ~estimated
    if estimated.any():
        identity = np.where(estimated, 1 - _values(tags, "dv"), share)
    for name in ("id", "gi", "bi"):  # MashMap's, and wfmash's by gaps and, better, by columns
        if _tagged(tags, name).any():
            stated = as_shares(_values(tags, name))
            identity = np.where(np.isnan(stated), identity, stated)
            counted &= np.isnan(stated)
    return identity.round(8), counted


def parse(sheet: Sheet) -> Matches:
    """Rows for queries that did not map are left out. The tags are kept, for writing PAF."""
    sheet = sheet.select([k for k, row in enumerate(sheet.rows) if "*" not in row[4:6]])
    tags = ["\t".join(["", *filter(None, row[12:])]) for row in sheet.rows]
    columns, aside = _places(sheet, inclusive=_tagged(tags, "ZE"))  # DIAMOND's E-value
    tags = [row.replace("\tZE:", "\tev:") for row in tags]  # its ends are PAF's from here on
    identical, length, quality = map(sheet.positions, (9, 10, 11))
    identity, counted = _identity(tags, identical / length.clip(1))
    sheet.require(~counted | (identical <= length), "column 10 is at most column 11")
    aside |= {"identical": identical, "columns": length, "quality": quality}
    columns |= {"score": identical, "identity": identity}
    return checked(sheet, columns, **aside, paf_tags=np.array(tags, object))


def parse_mashmap(sheet: Sheet) -> Matches:
    """Before version 3: nine columns as in PAF, but with inclusive ends, and a percentage."""
    columns, lengths = _places(sheet, inclusive=True)
    percent = identities(sheet, 9)
    return checked(sheet, columns | {"score": percent, "identity": as_shares(percent)}, **lengths)
