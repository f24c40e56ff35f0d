"""Read sequences from any supported file, telling the format by its content."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from seqpat.core import Alphabet, SequenceSet
from seqpat.core.encoding import from_letters
from seqpat.core.options import one_of
from seqpat.errors import DataError, OptionError
from seqpat.io import files
from seqpat.io.fasta import HEADER, parse_bare, parse_fasta, parse_fastq
from seqpat.io.files import PathLike
from seqpat.io.genbank import ENTRY, parse_entries
from seqpat.io.streams import Symbols, parse_bytes, parse_column, parse_stream

FORMAT_WINDOW = 1 << 16  # characters in which a format shows: more than any title takes

_FASTQ = re.compile(r"^[^\S\n]*@.*\n[\w.*?-]*[^\S\n]*$", re.MULTILINE)
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)
_SPAN = re.compile(r"(?:(.*):)?(\d[\d,]*)(?:-|\.\.)(\d[\d,]*)")


def parse_sequences(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a text in any format. `name` is for bare letters."""
    head = text[:FORMAT_WINDOW]
    if not head or text.isspace():
        raise DataError("it is empty", "check the step that made it")
    if _WEB_PAGE.match(head):
        raise DataError("it is a web page or XML, not sequences", "download it again as FASTA")
    marks = [mark for form in (HEADER, ENTRY, _FASTQ) if (mark := form.search(head))]
    first = min(marks, key=lambda mark: mark.start(), default=None) or HEADER.search(text)
    if first is None:
        if head.startswith("##gff"):
            raise DataError(
                "it is a GFF file without sequences", "give the FASTA that it annotates"
            )
        return parse_bare(text, name, alphabet)
    if first.re is _FASTQ:
        return parse_fastq(text, alphabet)
    return parse_entries(text, alphabet) if first.re is ENTRY else parse_fasta(text, alphabet)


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
    if not 1 <= start <= end <= len(record):
        limits = f"give START-END within 1-{len(record)}"
        raise DataError(f"there is no region {start}-{end}", limits, record=record.name)
    return sequences.with_records([record[start - 1 : end]])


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

    FASTA, FASTQ, GenBank, EMBL, Swiss-Prot and bare letters need no options, compressed or not.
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
            lines = parse_stream(files.read_text(path), name, "chars", True, None)
            if len(lines) and str(lines[0]).startswith(">"):
                raise DataError(
                    "it is FASTA, whose records are already apart", "leave out `per_line`"
                )
            found = from_letters([str(line).strip() for line in lines], lines.names, alphabet)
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
    if split_selector(path)[1] is not None:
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
