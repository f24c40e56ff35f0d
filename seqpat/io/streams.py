"""Any other stream of symbols: characters, words, lines, bytes or a table's column."""

import re
from typing import Literal, TypeAlias

import numpy as np

from seqpat.core import Alphabet, SequenceSet
from seqpat.core.encoding import TEXT, cut, from_tokens, recode, share_alphabet
from seqpat.errors import DataError, OptionError
from seqpat.io.delimited import parse_sheet

Symbols: TypeAlias = Literal["chars", "words", "lines", "bytes"]

_BYTES = Alphabet(map(chr, range(256)), unit="bytes")


def parse_stream(
    text: str, name: str, symbols: Symbols, per_line: bool, alphabet: Alphabet | str | None
) -> SequenceSet:
    """One sequence, or one for each line that is not blank, named by the line's number."""
    if not per_line:
        return from_tokens([cut(text.rstrip("\n"), symbols)], [name], symbols, alphabet)
    if symbols == "lines":
        raise OptionError("--per-line with --symbols lines would leave one symbol a sequence")
    lines = {str(k): line for k, line in enumerate(text.split("\n"), 1) if re.search(r"\S", line)}
    rows = [cut(line, symbols) for line in lines.values()]
    return from_tokens(rows, list(lines), symbols, alphabet)


def parse_bytes(data: bytes, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """One sequence over all 256 bytes, each shown as the character of its number."""
    found = SequenceSet(np.frombuffer(data, np.uint8), np.array([0, len(data)]), _BYTES, (name,))
    if isinstance(alphabet, Alphabet):
        return recode(found, alphabet)
    return found if alphabet in (None, TEXT) else share_alphabet([found], alphabet)[0]


def parse_column(
    text: str, name: str, column: str, group_by: str | None, alphabet: Alphabet | str | None
) -> SequenceSet:
    """A column's cells in order, as one sequence or one for each key. Empty cells are unknown."""
    sheet = parse_sheet(text, filter(None, (column, group_by)))
    values = sheet.column(column)
    groups: dict[str, list[str]] = {}
    keys = sheet.column(group_by) if group_by else [name] * len(values)
    if "" in keys:
        raise DataError(f"line {sheet.lines[keys.index('')]}: {group_by!r} is empty; fill it in")
    for key, value in zip(keys, values, strict=True):
        groups.setdefault(key, []).append(value)
    return from_tokens(list(groups.values()), list(groups), "values", alphabet)
