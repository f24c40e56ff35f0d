"""Files of patterns: a list, a table, FASTA, PROSITE's entries, or weight matrices."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from seqpat.compute import log
from seqpat.core import Motif
from seqpat.errors import DataError
from seqpat.io.files import PathLike, naming, read_text, stem
from seqpat.io.motifs import (
    has_blocks,
    is_meme,
    is_transfac,
    parse_blocks,
    parse_meme,
    parse_transfac,
)
from seqpat.io.sheets import DELIMITERS, cut_row, parse_sheet, top_lines


def _titles(*titles: str) -> list[re.Pattern[str]]:
    """A column's titles, the best first, whatever remark follows them."""
    return [re.compile(rf"#? *(?:{title})s?(?: *[(5].*)?", re.IGNORECASE) for title in titles]


_PATTERN_COLUMNS = _titles(
    "(.*[ _])?(pattern|sequence)", "motif|primer|oligo|peptide", "(.*_)?seq|site"
)
_NAME_COLUMNS = _titles("name", ".*[ _]name", "(.*[ _])?id", "enzyme|primer|oligo|motif|gene")
_IN_BRACKETS = re.compile(r'[({\[][^(){}\[\]\n\t"]*[)}\]]')
"""A comma there, as in `x(2,4)` or `[A,G]`, parts no cells even if nobody quoted it."""
_HIDDEN_COMMA = "\0"  # no text holds one
_BEGINS_PATTERN = re.compile(
    r"(?:[ACGTUacgtu]{2,}|[ACGTURYSWKMBDHVN]{3}|[A-Z]{10}|[01]+|\S*[({\['\u2032]\S*|\w(?= -))\s"
)
"""A first word that is no name: letters typed in groups, or a part with a pattern's signs."""
_BASES = re.compile("[ACGTU]{4}[ACGTURYSWKMBDHVN]+")
_PROSE = re.compile(r"[a-z]{3}\W* [a-z\d]")
_FASTA = re.compile(r"^[^\S\n]*>", re.MULTILINE)


def _fasta(text: str) -> Iterator[tuple[str, str]]:
    for record in _FASTA.split(text)[1:]:
        header, *lines = map(str.strip, record.split("\n"))
        pattern = "".join(line for line in lines if not line.startswith(("#", ";")))
        if not pattern:
            raise DataError(f"{header!r} has no pattern", "put one on the line below")
        yield next(iter(header.split()), pattern), pattern


def _prosite(text: str) -> Iterator[tuple[str, str]]:
    """Entries that are profiles have no pattern, and are left out."""
    for entry in re.split(r"^//", text, flags=re.MULTILINE):
        pattern = "".join(re.findall(r"^PA\s+(\S+)", entry, re.MULTILINE))
        name = re.search(r"^ID\s+([^;\s]+)", entry, re.MULTILINE)
        if pattern:
            yield name[1] if name else pattern, pattern


def _cells(line: str) -> list[str]:
    """A list is typed by hand, so each line has a delimiter of its own."""
    line = line.rstrip(DELIMITERS)
    for delimiter in DELIMITERS:
        if delimiter in line:
            break
    return list(filter(None, cut_row(line, delimiter)))


def _titled(cells: list[str], titles: list[re.Pattern[str]]) -> list[str]:
    """The first cell with the best of these titles, or none."""
    return [cell for title in titles for cell in cells if title.fullmatch(cell)][:1]


def _table(text: str) -> Iterable[tuple[str, str]] | None:
    """The rows under a header, which stands above anything that looks like a pattern."""
    columns: list[str] = []
    for line in takewhile(lambda line: not re.search("[ACGTU]{4}", line), top_lines(text)):
        if len(cells := _cells(line)) > 1 and (patterns := _titled(cells, _PATTERN_COLUMNS)):
            names = _titled([cell for cell in cells if cell not in patterns], _NAME_COLUMNS)
            columns = max(names + patterns, columns, key=len)
    if not columns:
        return None
    sheet = parse_sheet(text, columns)
    labels, cells = sheet.column(columns[0]), sheet.column(columns[-1])
    if "" in cells:
        raise DataError("the pattern is missing", line=sheet.lines[cells.index("")])
    return [(label or cell, cell) for label, cell in zip(labels, cells, strict=True)]


def _list(text: str) -> Iterator[tuple[str, str]]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    rows = [(n, _cells(line)) for n, line in lines if not line.startswith(("#", "```"))]
    first_named = next((number for number, cells in rows if len(cells) > 1), 0)
    for number, cells in rows:
        if len(cells) > 2:
            cure = "head the columns 'name' and 'pattern'"
            raise DataError(f"it has {len(cells)} cells", cure, line=number)
        if len(cells) == 1 and not _BEGINS_PATTERN.match(cells[0]):
            is_title = number < first_named and _PROSE.search(cells[0])
            if is_title or _titled(cells, _PATTERN_COLUMNS[:2]):
                continue
            cells = cells[0].split(None, 1)
        if cells:
            swapped = _BASES.fullmatch(cells[0]) and not _BASES.fullmatch(cells[-1].upper())
            yield (cells[-1], cells[0]) if swapped else (cells[0], cells[-1])


def _table_or_list(text: str) -> Iterable[tuple[str, str]]:
    text = _IN_BRACKETS.sub(lambda part: part[0].replace(",", _HIDDEN_COMMA), text)
    rows = _list(text) if (table := _table(text)) is None else table
    if _HIDDEN_COMMA not in text:
        return rows
    return ((a.replace(_HIDDEN_COMMA, ","), b.replace(_HIDDEN_COMMA, ",")) for a, b in rows)


def read_patterns(path: PathLike, *, lines: bool = False) -> dict[str, str | Motif]:
    """The patterns of a file by name, for `find`. The format is told by the content.

    With `lines`, each line that is not blank is a pattern as it stands, as suits text and logs.
    """
    with naming(path):
        text = read_text(path)
        text = text if lines else text.replace("\xa0", " ")
        named: Iterable[tuple[str, str | Motif]]
        if lines:
            named = ((line, line) for line in text.split("\n") if line.strip())
        elif is_meme(text):
            named = ((motif.name, motif) for motif in parse_meme(text))
        elif is_transfac(text):
            named = ((motif.name, motif) for motif in parse_transfac(text, stem(path)))
        elif has_blocks(text):
            named = ((motif.name, motif) for motif in parse_blocks(text, stem(path)))
        elif _FASTA.search(text):
            named = _fasta(text)
        elif re.search(r"^PA {3}", text, re.MULTILINE):
            named = _prosite(text)
        else:
            named = _table_or_list(text)
        if not (found := _by_name(named)):
            raise DataError("it holds no pattern")
        return found


def _by_name(named: Iterable[tuple[str, str | Motif]]) -> dict[str, str | Motif]:
    """Different patterns of one name are numbered, so that none is lost."""
    found: dict[str, str | Motif] = {}
    copies: dict[str, int] = {}
    for name, pattern in named:
        key = name
        while found.setdefault(key, pattern) != pattern:
            copies[name] = copies.get(name, 1) + 1
            key = f"{name}#{copies[name]}"
    if copies:
        log.warning("patterns that share a name are numbered, as in '%s#2'", next(iter(copies)))
    return found
