"""The tables of BLAST, DIAMOND and MMseqs2, and others whose header names the same columns."""

import re
from dataclasses import replace
from typing import NoReturn

import numpy as np

from seqpat.core import Array, Matches
from seqpat.core.tables import strand_column
from seqpat.errors import DataError
from seqpat.io.matches.columns import as_shares, checked, counted_from_one, has, identities
from seqpat.io.numbers import is_number, is_whole
from seqpat.io.regions import interval_rows
from seqpat.io.sheets import DELIMITERS, SPACES, Sheet, cut_row, top_lines

_TITLES = {
    "a_name": "qseqid queryid qaccver queryaccver qacc queryacc query queryname",
    "b_name": "sseqid subjectid saccver subjectaccver sacc subjectacc target subject referencename",
    "a_start": "qstart querystart startofalignmentinquery",
    "a_end": "qend queryend endofalignmentinquery",
    "b_start": "sstart tstart subjectstart referencestart startofalignmentinsubject",
    "b_end": "send tend subjectend referenceend endofalignmentinsubject",
    "identity": "pident fident identity percentageofidenticalmatches peridbyevents",
    "identical": "nident identical numberofidenticalmatches",
    "columns": "length alnlen alignmentlength",
    "score": "bitscore bits score rawscore raw",
    "a_parent_length": "qlen querylength",
    "b_parent_length": "slen tlen subjectlength",
    "strand": "direction strand",
    "windows": "peridbyevents",
}
"""What programs call each column, the best first, in small letters without signs or spaces."""
_NEEDED = Matches.leading[:6]
_STANDARD = dict(zip(_NEEDED, (0, 6, 7, 1, 8, 9), strict=True))
_STANDARD |= {"identity": 2, "columns": 3, "score": 11}
_FIELDS = re.compile(r'^"?#\sFields:(.*)', re.MULTILINE)
_NAME_THEM = "add a header with their names, such as qstart, or use -outfmt 7"


def _columns(titles: list[str]) -> dict[str, int]:
    keys = [re.sub(r"[\W_]", "", title.casefold()) for title in titles]
    found = {
        key: [keys.index(title) for title in known.split() if title in keys]
        for key, known in _TITLES.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def _header(text: str) -> dict[str, int] | None:
    """Where each column is, if a comment or a header says so."""
    if "Fields:" in text and (stated := {line.rstrip('"\t;, ') for line in _FIELDS.findall(text)}):
        if len(stated) > 1:
            raise DataError("its '# Fields:' lines differ", "give tables of one layout")
        titles = re.split("[\t;,]", stated.pop())
        row = re.search(r"^[^#\n].*\t.*", text, re.MULTILINE)
        if row and row[0].count("\t") + 1 == len(titles) - 2:  # FASTA's -m 8C lists two too many
            titles = [t for t in titles if t.strip() not in ("query length", "subject length")]
        found = _columns(titles)
        if lacking := [_TITLES[key].split()[0] for key in _NEEDED if key not in found]:
            raise DataError(f"its fields lack {', '.join(lacking)}", "ask BLAST for them")
        return found
    for line in (line for line in top_lines(text) if "start" in line.casefold()):
        for found in (_columns(cut_row(line, delimiter)) for delimiter in DELIMITERS + SPACES):
            is_paf = (found.get("strand"), found.get("b_name")) == (4, 5)
            if found.keys() >= set(_NEEDED) and not is_paf:
                return found
    return None


def read_titled(text: str) -> Matches | None:
    if (at := _header(text)) is None:
        return None
    ends = tuple(at[key] for key in _NEEDED if not key.endswith("name"))
    sheet = interval_rows(text, lambda row: has(row, max(ends) + 1, ends), "a row of its columns")
    k = at["a_start"]  # tables joined with cat repeat the header
    again = _TITLES["a_start"].split()
    sheet = sheet.select(
        [n for n, c in enumerate(sheet.column(k)) if c.replace("_", "") not in again]
    )
    return _windows(sheet, at) if "windows" in at else _table(sheet, at)


def _table(sheet: Sheet, at: dict[str, int]) -> Matches:
    a, b = ((at[f"{side}_name"], at[f"{side}_start"], at[f"{side}_end"]) for side in "ab")
    columns = counted_from_one(sheet, a=a, b=b)
    counts = ("identical", "columns", "a_parent_length", "b_parent_length")
    aside = {key: sheet.positions(at[key]) for key in counts if key in at}
    columns["score"] = np.full(len(sheet.rows), np.nan)
    if "score" in at:
        (columns["score"],) = sheet.numbers(at["score"], missing=True)
    if "identity" in at:
        columns["identity"] = as_shares(identities(sheet, at["identity"]))
    elif "identical" in at and "columns" in at:
        columns["identity"] = aside["identical"] / aside["columns"].clip(1)
    if "strand" in at:
        columns["strand"] = strand_column((columns["strand"] == "-") | _is_reverse(sheet, at))
    return checked(sheet, columns, **aside)


def _is_reverse(sheet: Sheet, at: dict[str, int]) -> Array:
    stated = sheet.column(at["strand"]) if "strand" in at else [""] * len(sheet.rows)
    return np.array([cell.casefold() in ("-", "minus", "reverse") for cell in stated], bool)


def _windows(sheet: Sheet, at: dict[str, int]) -> Matches:
    """Under one header, ModDotPlot counts from 1, and StainedGlass as BED does.

    The aside `window` says that the last may overhang its record.
    """
    columns = {k: (sheet.text if "name" in k else sheet.positions)(at[k]) for k in _NEEDED}
    starts, ends = (np.append(columns[f"a_{k}"], columns[f"b_{k}"]) for k in ("start", "end"))
    if starts.all() and not (np.isin(starts, ends).any() or (starts % 10 == 0).all()):
        columns |= {key: columns[key] - 1 for key in ("a_start", "b_start")}
    stated = identities(sheet, at["identity"])
    columns |= {"strand": strand_column(_is_reverse(sheet, at)), "score": stated}
    window = np.ones(len(stated), bool)
    return checked(sheet, columns | {"identity": as_shares(stated)}, window=window)


def fits(cells: list[str]) -> bool:
    return has(cells, 12, (3, 4, 5, 6, 7, 8, 9)) and is_number(cells[2])


def parse(sheet: Sheet) -> Matches:
    """The standard twelve columns. Numbers in another order betray themselves by their sums."""
    if "0" in sheet.rows[0][6:10] or not re.match(r"(100|\d?\d)\b", sheet.rows[0][2]):
        refuse(sheet)
    found = _table(sheet, _STANDARD)
    length, slack = found["columns"], 1 + found["columns"] / 100  # MMseqs2 estimates identity
    identical = np.nan_to_num(found["identity"]) * length
    a, b = (found[f"{side}_end"] - found[f"{side}_start"] for side in "ab")
    counts_fit = identical + sheet.positions(4) + sheet.positions(5) <= length + slack
    spans_fit = (identical <= np.minimum(a, b) + slack) & (np.maximum(a, b) <= length)
    if not (good := (counts_fit | spans_fit) & (length <= a + b) & (identical <= length)).all():
        refuse(replace(sheet, lines=sheet.lines[good.argmin() :]))
    return found


def fits_loosely(cells: list[str]) -> bool:
    return len(cells) >= 6 and sum(map(is_whole, cells)) >= 4 and not is_number(cells[1])


def refuse(sheet: Sheet) -> NoReturn:
    problem = "the columns may be BLAST's, but are not its standard twelve"
    raise DataError(problem, _NAME_THEM, line=sheet.lines[0])
