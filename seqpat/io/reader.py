"""Read sequences from any supported file, telling the format by its content."""

import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import get_args

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet, SequenceSet
from seqpat.core.circles import arc
from seqpat.core.encoding import infer_alphabet, recode
from seqpat.core.mixtures import MixtureError, is_plainly_dna
from seqpat.core.options import one_of
from seqpat.errors import DataError, OptionError
from seqpat.io import files
from seqpat.io.fasta import HEADER, parse_fasta, parse_fastq
from seqpat.io.files import PathLike
from seqpat.io.genbank import ENTRY, parse_entries
from seqpat.io.streams import Symbols, parse_bytes, parse_column, parse_stream

FORMAT_WINDOW = 1 << 16  # characters in which a format shows: more than any title takes

_FASTQ = re.compile(r"^[^\S\n]*@.*\n[\w.*?-]*[^\S\n]*$", re.MULTILINE)
_SPAN = re.compile(r"(?:(.*):)?(\d[\d,]*)(?:-|\.\.)(\d[\d,]*)")


def _parse_any(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    head = text[:FORMAT_WINDOW]
    if not head or text.isspace():
        raise DataError("it is empty", "check the step that made it")
    if head[0] != ">" or head[3:4] == ";":  # FASTA does not wait for the rarer readers to load
        from seqpat.io.other_formats import other_format, parse_other

        if form := other_format(head):
            return parse_other(text, form, alphabet)
    marks = [mark for form in (HEADER, ENTRY, _FASTQ) if (mark := form.search(head))]
    first = min(marks, key=lambda mark: mark.start(), default=None) or HEADER.search(text)
    if first is None:
        from seqpat.io.bare import parse_bare
        from seqpat.io.other_formats import below_title, parse_other
        from seqpat.io.sequence_tables import is_sequence_table, parse_sequence_table

        if head.startswith("##gff"):
            cure = "give the FASTA that it annotates"
            raise DataError("it is a GFF file without sequences", cure)
        if titled := below_title(text, head):
            return parse_other(*titled, alphabet)
        if is_sequence_table(text):
            return parse_sequence_table(text, alphabet)
        return parse_bare(text, name, alphabet)
    if first.re is ENTRY:
        return parse_entries(text, alphabet, name)
    return parse_fastq(text, alphabet) if first.re is _FASTQ else parse_fasta(text, alphabet)


def repeated_names(names: Collection[str]) -> list[str]:
    """Those of several records. Sorting their hashes first is quicker than a set."""
    hashes = np.sort(np.fromiter(map(hash, names), np.int64, len(names)))
    if not (hashes[1:] == hashes[:-1]).any():
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def _reported(found: SequenceSet) -> SequenceSet:
    if not log.isEnabledFor(logging.WARNING):
        return found
    empty = [found.names[k] for k in np.flatnonzero(found.lengths == 0).tolist()]
    for what, names in (
        ("names that several records share", repeated_names(found.names)),
        ("records without letters", empty),
    ):
        if names:
            from seqpat.io.labels import some

            files.notice(what + " (%s): %s", f"{len(names):,}", some(names))
    return found


def parse_sequences(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a text in any format. `name` is for one that has none."""
    return _reported(_parse_any(text, name, alphabet))


def split_selector(source: PathLike) -> tuple[PathLike, str | None]:
    """`FILE:NAME` as the file and the rest. An existing path wins over that reading."""
    text = os.fspath(source)
    cuts = [len(text), *(k for k in reversed(range(len(text))) if text[k] == ":")]
    for cut in cuts:
        file = files.split_sheet(text[:cut])[0]
        if file == "-" or (cut and os.path.exists(file)):  # noqa: PTH110 (never raises)
            return (source, None) if cut == len(text) else (text[:cut], text[cut + 1 :])
    return source, None


def _select(sequences: SequenceSet, selector: str) -> SequenceSet:
    span = None if selector in sequences.names else _SPAN.fullmatch(selector)
    if span is None:
        return sequences.with_records([sequences[selector]])
    if span[1] is None and len(sequences) > 1:
        raise DataError("it has several records", "name one, as in FILE:NAME:START-END")
    record = sequences[0 if span[1] is None else span[1]]
    start, end = (int(number.replace(",", "")) for number in span.groups()[1:])
    if 1 <= start <= end <= len(record):
        return sequences.with_records([record[start - 1 : end]])
    size = end - start + 1 + len(record) * (end < start)
    if not (record.circular and 1 <= start <= len(record) and end and size <= len(record)):
        limits = f"give START-END within 1-{len(record)}"
        limits += ", or up to once round" if record.circular else "; it is not marked as a circle"
        raise DataError(f"there is no region {start}-{end}", limits, record=record.name)
    name = f"{record.name}:{start}-{end}"
    files.notice("%s crosses the origin, so positions count from its own start", name)
    return arc(sequences.with_records([record]), start - 1, size, name)


def _parse_one(text: str, name: str, selector: str) -> SequenceSet:
    """A record among others of another kind is judged by itself, and whole."""
    try:
        found, is_mixed = _parse_any(text, name, None), False
    except MixtureError:
        found, is_mixed = _parse_any(text, name, PROTEIN), True  # which has all of DNA's letters
    picked = _select(found, selector)
    if picked.alphabet == PROTEIN and "alphabet=protein" not in text[:FORMAT_WINDOW]:
        whole = found[picked.names[0]] if picked.names[0] in found.names else picked[0]
        letters = whole.spelling or b""
        if (is_mixed or is_plainly_dna(letters)) and infer_alphabet(letters) == DNA:
            return recode(picked, DNA)
    return picked


def read(
    path: PathLike,
    *,
    alphabet: Alphabet | str | None = None,
    symbols: Symbols | None = None,
    column: str | None = None,
    group_by: str | None = None,
    per_line: bool = False,
) -> SequenceSet:
    """The sequences of a file, of `FILE:NAME`, of `FILE:NAME:START-END` or of `-`.

    FASTA, FASTQ, GenBank, alignments and the other formats need no options, compressed or not.
    `symbols` or `column` reads any other stream; `per_line` or `group_by` cuts it into sequences.
    """
    one_of(get_args(Symbols), symbols=symbols)
    if column and (symbols or per_line):
        raise OptionError("`column` goes with `group_by`, not with `symbols` or `per_line`")
    if group_by and not column:
        raise OptionError("`group_by` needs `column`")
    if per_line and symbols == "bytes":
        raise OptionError("bytes have no lines", "use `per_line` with `symbols='chars'`")
    path, selector = split_selector(path)
    name = files.stem(path)
    with files.naming(path):
        if symbols == "bytes":
            found = parse_bytes(files.read_bytes(path), name, alphabet)
        elif column:
            found = parse_column(files.read_text(path), name, column, group_by, alphabet)
        elif symbols:
            found = parse_stream(files.read_text(path), name, symbols, per_line, alphabet)
        elif per_line:
            from seqpat.io.bare import parse_lines

            found = parse_lines(files.read_text(path), alphabet)
        elif selector is not None and alphabet is None:
            return replace(_parse_one(files.read_text(path), name, selector), source=name)
        else:
            found = parse_sequences(files.read_text(path), name, alphabet)
        if not len(found) or (symbols and not len(found.codes)):
            raise DataError("it is empty", "check the step that made it")
        # The set is not yet shared, and building it again would check every code again.
        vars(found)["source"] = name
        return found if selector is None else _select(found, selector)


def read_batches(
    path: PathLike, *, alphabet: Alphabet | str | None = None
) -> Iterator[SequenceSet]:
    """A FASTA file of any size as sets of whole records, some 32 MB at a time.

    State the alphabet, or each batch infers its own. Other formats come as one batch.
    """
    if split_selector(path)[1] is not None or files.split_sheet(path)[1]:
        yield read(path, alphabet=alphabet)
        return
    name = files.stem(path)
    with files.naming(path):
        held = b""
        for block in files.blocks(path):
            cut = held.rfind(b"\n>") + 1 if held.startswith(b">") else 0
            if cut:
                yield replace(
                    parse_sequences(files.decode(held[:cut]), name, alphabet), source=name
                )
            held = held[cut:] + block
            files.check_size(len(held))
        yield replace(parse_sequences(files.decode(held), name, alphabet), source=name)
