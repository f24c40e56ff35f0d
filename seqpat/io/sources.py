"""Several files as one set, with a record or more for each."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from seqpat.compute import log, require_memory
from seqpat.core import Array, SequenceSet
from seqpat.core.conversion import renamed
from seqpat.core.encoding import share_alphabet
from seqpat.core.traces import Trace
from seqpat.errors import DataError
from seqpat.io import files
from seqpat.io.files import PathLike
from seqpat.io.folders import Member, members
from seqpat.io.labels import some
from seqpat.io.selectors import Selector, split_selector

Value = TypeVar("Value")

_BYTES = 14  # for each character of a text, with its symbols and their trace


def _each(found: list[Member], read: Callable[[str], Value]) -> Iterator[tuple[Member, Value]]:
    """Of a folder's files, those that cannot be read so are left out, with a notice."""
    failed = []
    for member in found:
        try:
            yield member, read(member.path)
        except DataError as error:
            failed.append(error)
            if member.is_named or len(failed) == len(found):
                raise
    for problem in dict.fromkeys(error.problem for error in failed):
        paths = [error.file or "" for error in failed if error.problem == problem]
        log.warning("left out %s, as %s", some(paths), problem)


def read_together(
    paths: Sequence[PathLike], symbols: str | None, read: Callable[[str], SequenceSet]
) -> SequenceSet:
    """A stream is named after its file. Sequences are, if files have names in common."""
    found, source = members(paths, symbols)
    if not symbols:  # a damaged file of sequences is no stray
        found = [member._replace(is_named=True) for member in found]
    parts = list(_each(found, read))
    names = [name for _, part in parts for name in set(part.names)]
    is_clear = not symbols and len(set(names)) == len(names)
    sets = [part if is_clear else renamed(part, member.name) for member, part in parts]
    return replace(SequenceSet.concatenate(share_alphabet(sets)), source=source)


def _text_of(path: PathLike) -> str:
    with files.naming(path):
        return files.read_text(path)


def _lines_of(texts: SequenceSet, name: str) -> Array:
    lines = (texts.traces or {})[name].lines
    assert lines is not None
    return lines


def _picked(texts: SequenceSet, found: list[Member]) -> SequenceSet:
    """In a text, `FILE:START-END` counts lines."""
    records = []
    for member in found:
        record, (path, part) = texts[member.name], split_selector(member.path)
        if part is not None:
            span = Selector(f"{part}-{part}" if part.isdecimal() else part)
            first, end = _lines_of(texts, member.name).searchsorted([span.start, span.end + 1])
            if span.parent is not None or first >= end:
                cure = "give lines that have some, as in FILE:10-25"
                problem = f"there are no {texts.alphabet.unit} in {part!r}"
                raise DataError(problem, cure, file=os.fspath(path))
            record = record[first:end]
        records.append(record)
    return texts.with_records(records)


def _by_line(texts: SequenceSet) -> SequenceSet:
    """A record for each line that has symbols, named by its number."""
    traces, offsets = dict[str, Trace](), [0]
    for record in texts:
        whole, lines = (texts.traces or {})[record.name], _lines_of(texts, record.name)
        own = lines[record.offset : record.offset + len(record)]
        cuts = record.offset + np.flatnonzero(np.diff(own, prepend=0, append=0))
        for start, end in pairwise(cuts.tolist()):
            name = f"{record.name}:" * (len(texts) > 1) + str(lines[start])
            traces[name] = whole.part(start, end)
            offsets.append(offsets[-1] + end - start)
    return SequenceSet(texts.codes, np.array(offsets), texts.alphabet, tuple(traces), traces=traces)


def read_texts(
    paths: Sequence[PathLike],
    symbols: str,
    parse: Callable[[dict[str, str]], SequenceSet],
    per_line: bool,
) -> SequenceSet:
    """Files of code or of prose, which are cut up all at once."""
    found, source = members(paths, symbols)
    whole = {m.name: m._replace(path=os.fspath(split_selector(m.path)[0])) for m in found}
    size = sum(files.stored_size(member.path) for member in whole.values())
    require_memory(_BYTES * size, f"reading this much {symbols}", "give fewer files")
    texts = parse({member.name: text for member, text in _each(list(whole.values()), _text_of)})
    if any(member != whole[member.name] for member in found):
        texts = _picked(texts, [member for member in found if member.name in texts.names])
    if not len(texts.codes):
        problem = f"it has no {'words' if symbols == 'prose' else 'code'}"
        raise DataError(problem, "check the step that made it", file=os.fspath(paths[0]))
    if len(texts) > 1 and not texts.lengths.all():
        texts = texts.select(np.flatnonzero(texts.lengths))
    is_one = len(found) == 1 and found[0].is_named
    source = files.stem(whole[found[0].name].path) if is_one else source
    return replace(_by_line(texts) if per_line else texts, source=source)
