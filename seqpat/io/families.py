"""A file as families of records: one, or each alignment of a Stockholm file with its markup."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from seqpat.core import Alphabet, SequenceSet
from seqpat.io import files
from seqpat.io.files import PathLike
from seqpat.io.reader import FORMAT_WINDOW, parse_sequences, parse_texts, read
from seqpat.io.selectors import split_selector

_STOCKHOLM = re.compile(r"^\s*# STOCKHOLM", re.MULTILINE)
_END = re.compile(r"\n//[ \t]*\n")
_MARKUP = re.compile(r"\n#=G(?:F[ \t]+(ID|AC|DE|GA|TC|NC)|C[ \t]+(RF))[ \t]+(.*\S)")


class Family(NamedTuple):
    rows: SequenceSet
    """With their gaps."""
    markup: Mapping[str, str] | None = None
    """Of a Stockholm file: its ID, AC, DE, cut-offs and RF, as far as it has them."""


def _entries(pieces: Iterable[str]) -> Iterator[str]:
    """The text of each alignment. One that is cut short is left for its parser to refuse."""
    held: list[str] = []
    line = ""
    for piece in chain(pieces, ["\n"]):
        *ended, rest = _END.split(line + piece)
        for text in ended:
            yield "".join([*held, text, "\n//\n"])
            held = []
        cut = max(rest.rfind("\n"), 0)
        held.append(rest[:cut])
        line = rest[cut:]
    if (text := "".join([*held, line])).strip():
        yield text


def _markup(text: str) -> dict[str, str]:
    lines: dict[str, list[str]] = {}
    for of_file, of_columns, value in _MARKUP.findall(text):
        lines.setdefault(of_file or of_columns, []).append(value)
    return {tag: ("" if tag == "RF" else " ").join(values) for tag, values in lines.items()}


def _is_named(markup: Mapping[str, str], name: str) -> bool:
    accession = markup.get("AC", "")
    return name in (markup.get("ID"), accession, accession.partition(".")[0])


def read_families(
    source: PathLike, *, alphabet: Alphabet | str | None = None, **reading: Any
) -> Iterator[Family]:
    """One at a time. `FILE:NAME` picks an alignment by its ID or AC, or else a record."""
    path, wanted = split_selector(source)
    if not any(reading.values()) and not (wanted and path == "-"):
        with files.naming(path):
            head = next(rest := files.texts(path))
            name, is_found = files.stem(path), False
            if _STOCKHOLM.search(head, 0, FORMAT_WINDOW):
                for text in _entries(chain([head], rest)):
                    markup = _markup(text)
                    if wanted is None or _is_named(markup, wanted):
                        is_found = True
                        yield Family(
                            replace(parse_sequences(text, name, alphabet), source=name), markup
                        )
            elif is_found := wanted is None:
                yield Family(replace(parse_texts(head, rest, path, alphabet), source=name))
        if is_found:
            return
    yield Family(read(source, alphabet=alphabet, **reading))
