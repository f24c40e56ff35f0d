"""GenBank, EMBL and Swiss-Prot, through Biopython."""

import re
import warnings
from io import StringIO
from string import digits
from typing import Any, NamedTuple

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.encoding import from_letters
from seqpat.core.foreign import features_of
from seqpat.errors import DataError
from seqpat.io.files import line_at
from seqpat.io.letters import check_outside

ENTRY = re.compile(r"^(?:LOCUS\s+\S|ID   \S)", re.MULTILINE)
_END = re.compile(r"^//[^\S\n]*", re.MULTILINE)
_PART_OF_RECORD = re.compile(
    r"^[^\S\n]*(>|ID\b|LOCUS\b|ORIGIN|SQ |//|(?:I|LO?C?U?)\Z)", re.MULTILINE
)
_LOCUS = re.compile(r"LOCUS\s+(.*?)\s*(bp|aa|rc)\b(.*)")
_LENGTH = re.compile(r"(\d+) (BP|AA)\.")
_LETTERS = re.compile(r"^(?:ORIGIN|SQ   ).*\n", re.MULTILINE)


class _Entry(NamedTuple):
    record: Any
    """Biopython's."""
    letters: str
    is_protein: bool


def _parse_entry(text: str) -> _Entry:
    from Bio import SeqIO

    first, _, rest = text.replace("\xa0", " ").partition("\n")
    mark = _LETTERS.search(rest)
    letters = re.sub(r"[\s\d]+", "", rest[mark.end() :]) if mark else ""
    if locus := _LOCUS.match(first):
        before, unit, after = locus.groups()
        stated = before[len(before.rstrip(digits)) :]
        if " " not in before and stated.endswith(str(len(letters))):  # a long name runs into it
            stated = str(len(letters))
        name, kind = "_".join(before.removesuffix(stated).split()) or "unnamed", "genbank"
        first = _in_columns(str(len(letters) or stated), "circular" in after.lower())
    elif length := _LENGTH.search(first):
        stated, unit = length.groups()
        name, kind = first.split()[1].rstrip(";"), "swiss" if unit == "AA" else "embl"
    else:
        raise ValueError("its first line states no length")
    if letters and stated and int(stated) != len(letters):
        raise ValueError(f"it states {int(stated):,} letters and holds {len(letters):,}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # remarks on layout; the letters are checked above
        record = SeqIO.read(StringIO(f"{first}\n{rest.rstrip()}\n//\n"), kind)
    record.name = name
    return _Entry(record, letters.upper(), unit.lower() == "aa")


def _in_columns(length: str, circular: bool) -> str:
    """A LOCUS line in the fixed columns that Biopython needs, and editors and long names break.

    Its parser cannot start below that line, and places features by the length and the topology.
    """
    topology = "circular" if circular else "linear"
    return f"LOCUS       {'x':<16} {length:>11} bp    DNA     {topology:<8} UNK 01-JAN-1980"


def _check_between(text: str, start: int, end: int) -> None:
    """A release's banner may stand between entries, but no part of a record."""
    if not (between := text[start:end]).strip():
        return
    if stray := _PART_OF_RECORD.search(between):
        raise DataError(
            f"{stray[0].strip()!r} is outside any entry",
            "the file is cut short, damaged or joined to one of another format",
            line=line_at(text, start + stray.start()),
        )
    check_outside(between, line_at(text, start), "outside any entry")


def parse_entries(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The entries of a GenBank, EMBL or Swiss-Prot file, with their features."""
    entries, position = [], 0
    # Searching the remainder lets an entry follow a `//` that has no line end.
    while start := ENTRY.match(text[position : position + 200]) or ENTRY.search(text, position):
        skipped = start.start() - start.pos
        _check_between(text, position, position + skipped)
        position += skipped
        end = _END.search(text, position)
        following = ENTRY.search(text, position + 1, end.start() if end else len(text))
        try:
            if end is None or following:
                raise ValueError("it has no closing '//'")
            entries.append(_parse_entry(text[position : end.start()]))
        except Exception as error:  # Biopython's parsers also assert and index blindly
            problem = " ".join(str(error).split())[:200].rstrip(".")
            raise DataError(
                f"the entry is cut short or damaged ({problem})",
                "download or export it again",
                line=line_at(text, position),
            ) from None
        position = end.end()
    _check_between(text, position, len(text))
    records, rows, proteins = map(list, zip(*entries, strict=True))
    if not any(rows):
        raise DataError("its entries hold no letters", "download the version with the sequence")
    if empty := [record.name for record, row in zip(records, rows, strict=True) if not row]:
        log.warning("entries without letters, read as empty: %s", ", ".join(empty[:5]))
    names = [record.name for record in records]
    return from_letters(
        rows,
        names,
        (PROTEIN if any(proteins) else DNA) if alphabet is None else alphabet,
        descriptions=[record.description for record in records],
        circular=[record.annotations.get("topology") == "circular" for record in records],
        features=features_of(records, names),
    )
