"""GenBank, EMBL and Swiss-Prot, through Biopython."""

import re
import warnings
from io import StringIO
from string import digits
from typing import Any, NamedTuple

from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.encoding import from_letters
from seqpat.core.foreign import features_of, label_of, placed_parts
from seqpat.core.mixtures import MixtureError
from seqpat.errors import DataError
from seqpat.io.files import line_at, notice
from seqpat.io.letters import check_outside

ENTRY = re.compile(r"^(?:LOCUS\s+\S|ID   \S)", re.MULTILINE)
_END = re.compile(r"^//[^\S\n]*", re.MULTILINE)
_PART_OF_RECORD = re.compile(
    r"^[^\S\n]*(>|ID\b|LOCUS\b|ORIGIN|SQ |//|(?:I|LO?C?U?)\Z)", re.MULTILINE
)
_FIRST_LINE = re.compile(r".*(?:\n[^\S\n]+\S.*)*")  # a long name makes editors wrap it
_LOCUS = re.compile(r"LOCUS\s+(.*\d)\s*(bp|aa|rc)\b(.*)|LOCUS\s+(\S+)(.*)", re.IGNORECASE)
_CIRCULAR = re.compile(r"circular", re.IGNORECASE)
_GENBANK_TABLE = re.compile(r"^FEATURES\b.*\n((?:(?:[^\S\n].*)?\n)*)", re.MULTILINE)
_EMBL_TABLE = re.compile(r"^(?:FT(.*\n)|FH.*\n|XX.*\n)", re.MULTILINE)
_EMBL_CONTIG = re.compile(r"^CO   .*\n", re.MULTILINE)
_INDENT = 21  # of locations and qualifiers
_LESS_INDENTED = re.compile(rf"^(?! {{{_INDENT}}})([^\S\n]*)(\S.*)", re.MULTILINE)
_LOCATION = r"(?:complement|join|order|bond|one-of)\s*\(.*"
_SPAN = r"(?:[A-Z]\w*\d[.\d]*:)?[<>(-]*\d+[\d.)]*\s*(?:\.\.|\^)[^A-Za-z]*"
_FEATURE = re.compile(
    rf"([^/].*?)\s+({_LOCATION}|{_SPAN}|[<>]?\d+)|([^/].*?)({_LOCATION}|(?<![A-Z]){_SPAN})"
)
_LENGTH = re.compile(r"(\d+) (BP|AA)\.")
_LETTERS = re.compile(r"^(?:ORIGIN|SQ   ).*\n", re.MULTILINE)


class _Entry(NamedTuple):
    record: Any
    """Biopython's."""
    letters: str
    is_protein: bool | None
    """None if the entry does not say."""


def _in_table_columns(table: str, keys: list[str], prefix: str) -> str:
    """A feature table in the columns that Biopython needs. Numbers stand in for odd `keys`.

    Editors allow keys that are long or hold spaces, and mail and browsers change the indents.
    """

    def mended(line: re.Match[str]) -> str:
        indent, text = len(line[1].expandtabs()), line[2].strip()
        if (found := _FEATURE.fullmatch(text)) and indent < _INDENT - 5:
            key, location = filter(None, found.groups())
        elif indent == 5 and not text.startswith("/"):
            key, _, location = text.partition(" ")
        else:
            return " " * _INDENT + text
        if not re.fullmatch(r"[\w'-]{1,15}", key):
            keys.append(key)
            key = f"#{len(keys) - 1}"
        return f"     {key:<{_INDENT - 5}}{''.join(location.split()) or '?'}"

    table = _LESS_INDENTED.sub(mended, table)
    return re.sub("^  ", prefix, table, flags=re.MULTILINE) if prefix.strip() else table


def _plain_head(head: str, kind: str, keys: list[str]) -> str:
    """The lines above the letters, as Biopython needs them. It need not see the letters."""
    if kind == "genbank":
        head = _GENBANK_TABLE.sub(lambda m: f"FEATURES\n{_in_table_columns(m[1], keys, '')}", head)
        return head + "ORIGIN"
    head = _EMBL_CONTIG.sub("", head)
    rows = "".join(f"  {row}" for row in _EMBL_TABLE.findall(head) if row.strip())
    table = f"FH\n{_in_table_columns(rows, keys, 'FT')}XX\n" if rows else ""
    return f"{_EMBL_TABLE.sub('', head)}{table}SQ   Sequence"


def _parse_entry(text: str, name: str) -> _Entry:
    from Bio import SeqIO

    text = text.replace("\xa0", " ")
    end = next(_FIRST_LINE.finditer(text)).end()
    first, rest = " ".join(text[:end].split("\n")), text[end + 1 :]
    mark = _LETTERS.search(rest)
    letters = re.sub(r"[\s\d]+", "", rest[mark.end() :]) if mark else ""
    if locus := _LOCUS.match(first):
        before, unit, after = locus.groups()[:3] if locus[2] else (f"{locus[4]} ", "", locus[5])
        stated = before[len(before.rstrip(digits)) :]
        if " " not in before and stated.endswith(str(len(letters))):  # a long name runs into it
            stated = str(len(letters))
        name, kind = "_".join(before.removesuffix(stated).split()).strip(".") or name, "genbank"
        circular = bool(_CIRCULAR.search(after))
        first = _in_columns(str(len(letters) or stated or 0), circular)
    elif length := _LENGTH.search(first):
        stated, unit = length.groups()
        name, kind = first.split()[1].rstrip(";"), "swiss" if unit == "AA" else "embl"
        circular = bool(_CIRCULAR.search(first.split(None, 2)[2]))
    else:
        raise ValueError("its first line states no length")
    if letters and stated and int(stated) != len(letters):
        raise ValueError(f"it states {int(stated):,} letters and holds {len(letters):,}")
    keys: list[str] = []
    if kind != "swiss":
        rest = _plain_head(rest[: mark.start()] if mark else rest, kind, keys)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # remarks on layout; the letters are checked above
        record = SeqIO.read(StringIO(f"{first}\n{rest.rstrip()}\n//\n"), kind)
    record.name, record.annotations["topology"] = name, "circular" if circular else "linear"
    for feature in record.features:
        if feature.type.startswith("#"):
            feature.type = keys[int(feature.type[1:])]
    return _Entry(record, letters.upper(), unit.lower() == "aa" if unit else None)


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


def _report_unplaced(records: list[Any]) -> None:
    lost = [(r.name, f) for r in records for f in r.features if not placed_parts(f)]
    if lost:
        from seqpat.io.labels import some

        shown = [" ".join(filter(None, (f.type, label_of(f), "of", name))) for name, f in lost[:4]]
        message = "features left out, as their place is unknown, invalid or elsewhere (%s): %s"
        notice(message, f"{len(lost):,}", some(shown))


def parse_entries(text: str, alphabet: Alphabet | str | None, name: str = "unnamed") -> SequenceSet:
    """The entries of a GenBank, EMBL or Swiss-Prot file. `name` is for one that has none."""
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
            entries.append(_parse_entry(text[position : end.start()], name))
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
    names = [record.name for record in records]
    kinds = {is_protein: own for own, is_protein in zip(names[::-1], proteins[::-1], strict=True)}
    if alphabet is None and True in kinds and False in kinds:
        raise MixtureError(kinds[False], kinds[True])
    if alphabet is None and None not in kinds:
        alphabet = PROTEIN if True in kinds else DNA
    _report_unplaced(records)
    return from_letters(
        rows,
        names,
        alphabet,
        or_text=False,
        descriptions=[record.description for record in records],
        circular=[record.annotations.get("topology") == "circular" for record in records],
        features=features_of(records, names),
        accessions={r.name: r.id for r in records if re.search(r"\d", r.id)},
    )
