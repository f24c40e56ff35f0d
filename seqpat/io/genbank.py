"""FASTQ, GenBank, EMBL and Swiss-Prot, through Biopython."""

import re
import warnings
from dataclasses import replace
from io import StringIO
from typing import Any

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet, Regions, SequenceSet
from seqpat.core.encoding import from_letters
from seqpat.errors import DataError
from seqpat.io.fasta import describe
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
_LABELS = ("gene", "label", "locus_tag", "product", "rpt_family", "standard_name", "note")


def parse_fastq(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The reads, from the first line that begins with `@`. Qualities are checked and dropped."""
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    headers, rows = [], []
    start = re.search(r"^[^\S\n]*@", text, re.MULTILINE).end() - 1  # type: ignore[union-attr]
    check_outside(text[:start], 1, "above the first read")
    reads = text[start:]
    if " \n" in reads or "\t\n" in reads:
        reads = re.sub(r"[ \t]+\n", "\n", reads)
    try:
        for header, letters, qualities in FastqGeneralIterator(StringIO(reads)):
            if not (qualities.isascii() and qualities.isprintable()) or " " in qualities:
                raise ValueError("its qualities hold a space or a control character")
            headers.append(header)
            rows.append(letters)
    except ValueError as error:
        problem = str(error).rstrip(".")
        cure = "the FASTQ is cut short or damaged, so download or copy it again"
        raise DataError(f"record {len(rows) + 1:,}: {problem}; {cure}") from None
    fields = describe(headers)
    fields["alphabet"] = alphabet
    return from_letters(rows, or_text=False, **fields)


def _parse_entry(entry: str) -> tuple[Any, str, bool]:
    """Biopython's record, its letters, and whether it is a protein."""
    from Bio import SeqIO

    first, _, rest = entry.replace("\xa0", " ").partition("\n")
    mark = _LETTERS.search(rest)
    letters = re.sub(r"[\s\d]+", "", rest[mark.end() :]) if mark else ""
    if locus := _LOCUS.match(first):
        # Biopython wants fixed columns here, which editors and long names both break.
        before, unit, after = locus.groups()
        stated = re.search(r"\d*$", before)[0]  # type: ignore[index]
        fused = " " not in before and stated.endswith(str(len(letters)))
        stated = str(len(letters)) if fused else stated
        name, kind = "_".join(before.removesuffix(stated).split()) or "unnamed", "genbank"
        topology = "circular" if "circular" in after.lower() else "linear"
        size = f"{len(letters) or stated:>11} bp"
        first = f"LOCUS       {'x':<16} {size}    DNA     {topology:<8} UNK 01-JAN-1980"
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
    return record, letters.upper(), unit.lower() == "aa"


def _features(records: list[Any]) -> Regions:
    rows = []
    for record in records:
        for feature in record.features:
            notes = (feature.qualifiers.get(key) for key in _LABELS)
            label = next((n if isinstance(n, str) else n[0] for n in notes if n), "")
            for part in feature.location.parts if feature.location else ():
                if not part.ref and isinstance(part.start, int) and isinstance(part.end, int):
                    strand = {1: "+", -1: "-"}.get(part.strand, ".")
                    span = int(part.start), int(part.end)
                    rows.append((record.name, *span, strand, feature.type, label))
    keys = ("name", "start", "end", "strand", "type", "label")
    return Regions({key: [row[k] for row in rows] for k, key in enumerate(keys)})


def _check_between(text: str, start: int, end: int) -> None:
    """A release's banner may stand between entries, but no part of a record."""
    if not (between := text[start:end]).strip():
        return
    if stray := _PART_OF_RECORD.search(between):
        raise DataError(
            f"line {line_at(text, start + stray.start())}: {stray[0].strip()!r} is outside any "
            "entry; the file is cut short, damaged or joined to one of another format"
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
                f"line {line_at(text, position)}: the entry is cut short or damaged ({problem}); "
                "download or export it again"
            ) from None
        position = end.end()
    _check_between(text, position, len(text))
    records, rows, proteins = map(list, zip(*entries, strict=True))
    if not any(rows):
        raise DataError("its entries hold no letters; download the version with the sequence")
    if empty := [record.name for record, row in zip(records, rows, strict=True) if not row]:
        log.warning("entries without letters, read as empty: %s", ", ".join(empty[:5]))
    found = from_letters(
        rows,
        [record.name for record in records],
        (PROTEIN if any(proteins) else DNA) if alphabet is None else alphabet,
        descriptions=[record.description for record in records],
        circular=[record.annotations.get("topology") == "circular" for record in records],
    )
    return replace(found, features=_features(records))
